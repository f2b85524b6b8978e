"""Loads a day again from the lake."""

import logging
from collections.abc import Iterator
from datetime import date

from highstreet.jobs.graph_steps import GRAPH_STEPS, export_dimensions, export_facts, footprints_of
from highstreet.jobs.stores import Stores

log = logging.getLogger(__name__)


def replay_day(stores: Stores, day: date, site: str | None = None) -> int:
    """Adds what the graph and the warehouse lack of a UTC day, and returns the number of events read.

    Days can go in any order: the events of a session that crosses midnight are spliced in like any late event.
    """
    if site:
        stores.sites.get(site)
    events = sum(stores.write_in_steps(_steps(stores, day, site)))
    log.info("Replayed %s: %s events.", day, f"{events:,}")
    return events


def _steps(stores: Stores, day: date, site: str | None) -> Iterator[int]:
    for events in stores.lake.read_day(day, stores.settings.batch_events):
        chosen = [event for event in events if site in (None, event.site)]
        footprints = footprints_of(stores, chosen)
        for footprint in footprints:
            for step in GRAPH_STEPS.values():
                step(stores.graph, footprint)
        export_dimensions(stores, footprints)
        export_facts(stores, footprints)
        yield len(chosen)
