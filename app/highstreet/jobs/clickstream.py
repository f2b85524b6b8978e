"""The micro-batch: from Kafka to the warehouse, a bounded batch at a time."""

import time
from math import inf

from highstreet.jobs.erased import ErasedUsers
from highstreet.jobs.graph_steps import run_steps
from highstreet.jobs.ledger import Batch, State
from highstreet.jobs.relabel import relabel
from highstreet.jobs.stores import Stores
from highstreet_core.errors import UserError
from highstreet_graph.element_labels import has_links_to_move, move_links
from highstreet_ingestion import landing


def land(stores: Stores) -> Batch | None:
    """Lands Kafka's new records as a batch, unless an earlier one is unfinished. Returns the one to work on."""
    with stores.writer.held():
        last_landed = stores.lake.last_batch()
        if last_landed < stores.ledger.newest_number():
            raise UserError(
                f"MongoDB's ledger is at batch {stores.ledger.newest_number()} but the lake at {stores.settings.lake} "
                f"ends at {last_landed}: check HIGHSTREET_LAKE_URI, or restore both from one backup"
            )
        stores.ledger.open_up_to(last_landed)
        if not stores.ledger.unfinished():
            limit, keep = stores.settings.batch_events, ErasedUsers(stores.database).keeper()
            if landed := landing.land(stores.settings, stores.lake, limit, keep):
                stores.ledger.open_up_to(landed.batch, is_full=landed.events + landed.rejects >= limit)
            stores.ledger.note_poll()
        return next(iter(stores.ledger.unfinished()), None)


def advance(stores: Stores, to: State = "exported") -> None:
    """Takes the oldest unfinished batch through the steps that it lacks, up to the state `to`."""
    with stores.writer.held():
        for batch in stores.ledger.unfinished()[:1]:
            run_steps(stores, batch, to)


def catch_up(stores: Stores, budget_s: float = inf) -> None:
    """Works off batches until Kafka's records as of now are exported, or the time is spent."""
    deadline = time.monotonic() + budget_s
    with stores.writer.held():
        landed_before = stores.lake.last_batch()
    while time.monotonic() < deadline and (batch := land(stores)):
        advance(stores)
        if batch.number > landed_before and not batch.is_full:
            break
    while time.monotonic() < deadline and has_links_to_move(stores.graph):
        with stores.writer.held():
            move_links(stores.graph)


def process(stores: Stores) -> None:
    """All that the clickstream's DAGs do, without Airflow."""
    for site in stores.applied.outdated():
        relabel(stores, site)
    catch_up(stores)
