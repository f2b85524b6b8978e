"""Applies a site's latest labels and goals to all its history."""

import logging
from collections.abc import Iterator

from highstreet.jobs.graph_steps import finish_batches
from highstreet.jobs.stores import Stores
from highstreet_core.lock import Lock
from highstreet_core.sites import Site
from highstreet_graph import export
from highstreet_graph.relabel import list_pages, relabel_site

log = logging.getLogger(__name__)


def relabel(stores: Stores, site: str, *, force: bool = False) -> None:
    """Does only what the change calls for, unless forced. Live batches go on between its steps."""
    with Lock(stores.database, f"relabelling of {site}").held():
        stores.write_in_steps(_steps(stores, site, force))


def _steps(stores: Stores, site: str, force: bool) -> Iterator[object]:
    latest, before = stores.sites.get(site), None if force else stores.applied.of_history(site)
    if before and before.version == latest.version:
        return
    finish_batches(stores)  # which started under the version before
    stores.applied.start(latest)
    config = latest.config
    labels_changed = before is None or not config.has_same_labels(before.config)
    if labels_changed:
        yield from relabel_site(stores.graph, config)
        _export_labels(stores, config)
    stores.usage.write_site(config)
    if labels_changed or (before and (before.config.goals, before.config.hosts) != (config.goals, config.hosts)):
        yield from stores.usage.rebuild(config)
    stores.applied.finish(latest)
    log.info("Site %s follows version %d of its configuration.", site, latest.version)


def _export_labels(stores: Stores, config: Site) -> None:
    graph, usage, site = stores.graph, stores.usage, config.site
    usage.write_pages(site, export.export_pages(graph, list_pages(graph, site)))
    usage.write_signatures(site, export.export_all_signatures(graph, site, usage.read_signatures(site)), replace=True)
