"""The steps that take events from the lake to the warehouse. Each can be rerun without changing the result."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from highstreet.jobs.erased import ErasedUsers
from highstreet.jobs.health import export_health
from highstreet.jobs.ledger import STATES, Batch, State
from highstreet.jobs.stores import Stores
from highstreet_core.events import Event
from highstreet_graph import export
from highstreet_graph.chains import link_sessions
from highstreet_graph.client import Graph, NotInGraph
from highstreet_graph.elements import load_elements
from highstreet_graph.events import load_events
from highstreet_graph.footprint import Footprint
from highstreet_graph.pages import load_pages

# By the state that each leaves a batch in.
GRAPH_STEPS: dict[State, Callable[[Graph, Footprint], None]] = {
    "pages_loaded": load_pages,
    "elements_loaded": lambda graph, footprint: load_elements(graph, footprint.site.site, footprint.elements),
    "events_loaded": load_events,
    "linked": lambda graph, footprint: link_sessions(graph, footprint.sessions),
}

log = logging.getLogger(__name__)


class Contents(NamedTuple):
    events: list[Event]
    footprints: list[Footprint]


def unfinished_batches(stores: Stores) -> list[Batch]:
    """Oldest first. The caller holds the writer's lock."""
    stores.ledger.require_matching(stores.lake, stores.settings.lake)
    stores.ledger.open_up_to(stores.lake.last_batch())
    return stores.ledger.unfinished()


def read_contents(stores: Stores, batch: Batch) -> Contents:
    events = stores.lake.read_batch(batch.number)
    return Contents(events, footprints_of(stores, events))


def footprints_of(stores: Stores, events: Iterable[Event]) -> list[Footprint]:
    """One for each site."""
    by_site = defaultdict(list)
    for event in filter(ErasedUsers(stores.database).keeper(), events):
        by_site[event.site].append(event)
    return [Footprint(stores.applied.get(site).config, site_events) for site, site_events in by_site.items()]


def write_graph(stores: Stores, batch: Batch, contents: Contents, to: State = "linked") -> None:
    """The steps that the batch lacks, up to the state `to`."""
    timings = []
    for state, step in GRAPH_STEPS.items():
        if STATES.index(batch.state) < STATES.index(state) <= STATES.index(to):
            started = time.perf_counter()
            for footprint in contents.footprints:
                step(stores.graph, footprint)
            stores.ledger.advance(batch.number, state)
            timings.append(f"{state.replace('_', ' ')} in {time.perf_counter() - started:.1f} s")
    if timings:
        log.info("Batch %d, %s events: %s.", batch.number, f"{len(contents.events):,}", ", ".join(timings))


def export_dimensions(stores: Stores, footprints: Iterable[Footprint]) -> None:
    """They go first, so that no fact is ever without its labels. Nothing may write to the graph meanwhile."""
    for footprint in footprints:
        site, usage = footprint.site, stores.usage
        pages = export.export_pages(stores.graph, footprint.pages)
        signatures = export.export_signatures(stores.graph, footprint, pages, usage.read_signatures(site.site))
        stores.writer.check()
        usage.write_site(site)
        usage.write_pages(site.site, pages)
        usage.write_signatures(site.site, signatures)


def export_facts(stores: Stores, footprints: Iterable[Footprint]) -> None:
    for footprint in footprints:
        events = export.export_events(stores.graph, footprint)
        stores.writer.check()
        stores.usage.write_events(footprint.site, events)


def finish_export(stores: Stores, batch: Batch, contents: Contents) -> None:
    """For a batch whose dimensions are exported."""
    export_facts(stores, contents.footprints)
    export_health(stores, batch, contents.events)
    stores.ledger.advance(batch.number, "exported")
    log.info("Batch %d is exported.", batch.number)


def run_steps(stores: Stores, batch: Batch, to: State = "exported") -> None:
    """The caller holds the writer's lock."""
    if STATES.index(batch.state) >= STATES.index(to):
        return
    contents = read_contents(stores, batch)
    with starting_over_if_wiped(stores):
        write_graph(stores, batch, contents, to)
        if to == "exported":
            export_dimensions(stores, contents.footprints)
            finish_export(stores, batch, contents)


@contextmanager
def starting_over_if_wiped(stores: Stores) -> Iterator[None]:
    """The ledger must not say that a batch is further than the graph is, or no later run could finish it."""
    try:
        yield
    except NotInGraph:
        for batch in stores.ledger.unfinished():
            stores.ledger.advance(batch.number, "landed")
        raise


def finish_batches(stores: Stores) -> None:
    """For a job that needs the stores to agree. The caller holds the writer's lock."""
    for batch in unfinished_batches(stores):
        run_steps(stores, batch)
