"""The micro-batch: from Kafka to the warehouse, a bounded batch at a time."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from math import inf

import pyarrow as pa

from highstreet.jobs.erased import ErasedUsers
from highstreet.jobs.graph_steps import (
    Contents,
    export_dimensions,
    finish_export,
    read_contents,
    run_steps,
    starting_over_if_wiped,
    unfinished_batches,
    write_graph,
)
from highstreet.jobs.ledger import Batch, State
from highstreet.jobs.relabel import relabel
from highstreet.jobs.stores import Stores
from highstreet_graph.element_labels import has_links_to_move, move_links
from highstreet_ingestion import landing


def land(stores: Stores) -> Batch | None:
    """Lands Kafka's new records as a batch, unless an earlier one is unfinished. Returns the one to work on."""
    with stores.writer.held():
        if not unfinished_batches(stores):
            _land_next(stores)
        return next(iter(stores.ledger.unfinished()), None)


def advance(stores: Stores, to: State = "exported") -> None:
    """Takes the oldest unfinished batch through the steps that it lacks, up to the state `to`."""
    with stores.writer.held():
        for batch in unfinished_batches(stores)[:1]:
            run_steps(stores, batch, to)


def catch_up(stores: Stores, budget_s: float = inf) -> None:
    """Works off batches until Kafka's records as of now are exported. Once the time is spent it lands no more."""
    deadline = time.monotonic() + budget_s
    line, last = _Line(stores), inf
    while True:
        with stores.writer.held(), starting_over_if_wiped(stores):
            batches = [batch for batch in unfinished_batches(stores) if batch.number <= last]
            if not batches and last < inf:
                break
            is_drained = line.take_turn(batches, may_land=last == inf)
            if is_drained or time.monotonic() > deadline:
                last = min(last, stores.ledger.newest_number())
    while time.monotonic() < deadline and has_links_to_move(stores.graph):
        with stores.writer.held():
            move_links(stores.graph)


def process(stores: Stores) -> None:
    """All that the clickstream's DAGs do, without Airflow."""
    for site in stores.applied.outdated():
        relabel(stores, site)
    catch_up(stores)


class _Line:
    """Neo4j's writes are the limit, so while one batch is loaded, the one before is finished and the next one lands.

    Another writer may finish any of them between two turns. It does so before it changes a site's version or forgets a
    user, so what was read of a batch holds for as long as that batch is unfinished.
    """

    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._contents: dict[tuple[int, datetime], Contents] = {}

    def take_turn(self, batches: list[Batch], *, may_land: bool) -> bool:
        """Returns whether Kafka was found to hold no more."""
        oldest_number = batches[0].number if batches else inf
        self._contents = {key: held for key, held in self._contents.items() if key[0] >= oldest_number}
        loaded = [batch for batch in batches[:1] if batch.state in ("events_loaded", "linked")]
        waiting = batches[len(loaded) :]
        for batch in loaded:
            export_dimensions(self._stores, self._read(batch).footprints)
        loading = [(batch, self._read(batch)) for batch in waiting[:1]]
        with ThreadPoolExecutor(max_workers=1) as beside:
            is_drained = beside.submit(self._finish_and_land, loaded, may_land and len(waiting) < 2)
            for batch, contents in loading:
                write_graph(self._stores, batch, contents, to="events_loaded")
            return is_drained.result()

    def _finish_and_land(self, loaded: list[Batch], may_land: bool) -> bool:
        for batch in loaded:
            write_graph(self._stores, batch, self._read(batch))
            finish_export(self._stores, batch, self._read(batch))
            del self._contents[batch.number, batch.landed_at]
            gc.collect()  # the drivers' cycles hold on to whole answers
            pa.default_memory_pool().release_unused()
        if not may_land:
            return False
        landed = _land_next(self._stores)
        if landed:
            self._read(self._stores.ledger.unfinished()[-1])
        return not (landed and landed.is_full)

    def _read(self, batch: Batch) -> Contents:
        key = batch.number, batch.landed_at
        if key not in self._contents:
            self._contents[key] = read_contents(self._stores, batch)
        return self._contents[key]


def _land_next(stores: Stores) -> landing.Landed | None:
    limit, keep = stores.settings.batch_events, ErasedUsers(stores.database).keeper()
    landed = landing.land(stores.settings, stores.lake, limit, keep)
    if landed:
        stores.ledger.open_up_to(landed.batch)
    stores.ledger.note_poll()
    return landed
