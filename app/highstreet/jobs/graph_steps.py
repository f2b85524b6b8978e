"""The steps that take events from the lake to the warehouse. Each can be rerun without changing the result."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from highstreet.jobs.erased import ErasedUsers
from highstreet.jobs.health import export_health
from highstreet.jobs.ledger import STATES, Batch, State
from highstreet.jobs.stores import Stores
from highstreet_core.events import Event
from highstreet_graph import chains, element_labels, export, load, page_labels
from highstreet_graph.footprint import Footprint

log = logging.getLogger(__name__)


def footprints_of(stores: Stores, events: Iterable[Event]) -> list[Footprint]:
    """One for each site."""
    by_site = defaultdict(list)
    for event in filter(ErasedUsers(stores.database).keeper(), events):
        by_site[event.site].append(event)
    return [Footprint(stores.applied.get(site).config, site_events) for site, site_events in by_site.items()]


def load_csv(stores: Stores, footprint: Footprint) -> None:
    load.load_nodes(stores.graph, stores.csv_files, footprint)


def link_next(stores: Stores, footprint: Footprint) -> None:
    chains.link_sessions(stores.graph, footprint.sessions)


def label_pages(stores: Stores, footprint: Footprint) -> None:
    page_labels.label_pages(stores.graph, footprint)


def label_elements(stores: Stores, footprint: Footprint) -> None:
    element_labels.label_elements(stores.graph, footprint)


def export_to_warehouse(stores: Stores, footprint: Footprint) -> None:
    """Dimensions go first, so that no fact is ever without its labels."""
    site, usage = footprint.site, stores.usage
    pages = export.export_pages(stores.graph, footprint.pages)
    signatures = export.export_signatures(stores.graph, footprint, pages, usage.read_signatures(site.site))
    events = export.export_events(stores.graph, footprint)
    stores.writer.check()
    usage.write_site(site)
    usage.write_pages(site.site, pages)
    usage.write_signatures(site.site, signatures)
    usage.write_events(site, events)


# By the state that each leaves a batch in.
STEPS: dict[State, Callable[[Stores, Footprint], None]] = {
    "loaded": load_csv,
    "linked": link_next,
    "pages_labelled": label_pages,
    "elements_labelled": label_elements,
    "exported": export_to_warehouse,
}


def run_steps(stores: Stores, batch: Batch, to: State = "exported") -> None:
    """The caller holds the writer's lock."""
    states = STATES[STATES.index(batch.state) + 1 : STATES.index(to) + 1]
    events = stores.lake.read_batch(batch.number) if states else []
    footprints = footprints_of(stores, events)
    timings = []
    for state in states:
        started = time.perf_counter()
        for footprint in footprints:
            STEPS[state](stores, footprint)
        if state == "exported":
            export_health(stores, batch, events)
        stores.ledger.advance(batch.number, state)
        timings.append(f"{state.replace('_', ' ')} in {time.perf_counter() - started:.1f} s")
    if timings:
        log.info("Batch %d, %s events: %s.", batch.number, f"{len(events):,}", ", ".join(timings))


def finish_batches(stores: Stores) -> None:
    """For a job that needs the stores to agree. The caller holds the writer's lock."""
    stores.ledger.open_up_to(stores.lake.last_batch())
    for batch in stores.ledger.unfinished():
        run_steps(stores, batch)
