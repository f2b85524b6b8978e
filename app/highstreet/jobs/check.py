"""Checks that the lake, the graph and the warehouse agree and are fresh."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from highstreet.jobs.graph_steps import finish_batches, footprints_of
from highstreet.jobs.stores import Stores
from highstreet_core.errors import UserError
from highstreet_graph.audit import audit
from highstreet_graph.footprint import Footprint
from highstreet_ingestion.backlog import find_waiting
from highstreet_ingestion.landing import LOST_REASON
from highstreet_warehouse.usage.tables import EVENTS
from highstreet_warehouse.warehouse import Warehouse

STALE_AFTER = timedelta(minutes=15)
RECENT = timedelta(minutes=75)  # an hourly check overlaps the one before
OLDER_SAMPLED = 3


def check(stores: Stores, *, everything: bool = False) -> int:
    """Compares recent batches and a sample of older ones, event by event. Returns the number of events compared."""
    findings = list(_staleness(stores))
    faults: Counter[str] = Counter()
    compared = sum(stores.write_in_steps(_compare(stores, everything, faults)))
    findings += [f"{count:,} {fault}" for fault, count in sorted(faults.items())]
    if findings:
        advice = "; backfill clickstream_replay to mend the graph and the warehouse" if faults else ""
        raise UserError(f"the check failed: {'; '.join(findings)}{advice}")
    return compared


def _staleness(stores: Stores) -> Iterator[str]:
    now = datetime.now(UTC)
    for batch in stores.ledger.unfinished():
        if now - batch.landed_at > STALE_AFTER:
            yield f"batch {batch.number} has been unfinished since {batch.landed_at:%Y-%m-%d %H:%M} UTC"
    polled_at = stores.ledger.last_poll_at()
    if polled_at and now - polled_at > STALE_AFTER and (waiting := find_waiting(stores.settings, stores.lake).records):
        yield f"{waiting:,} records wait in Kafka, which was last read at {polled_at:%Y-%m-%d %H:%M} UTC"
    for number in stores.ledger.exported_since(now - RECENT):
        rejects = stores.lake.read_rejects(number).to_pylist()
        yield from (reject["sample"] for reject in rejects if reject["reason"] == LOST_REASON)


def _compare(stores: Stores, everything: bool, faults: Counter[str]) -> Iterator[int]:
    """A batch a step. The graph is asked only about batches that its retention still covers."""
    now, warehouse = datetime.now(UTC), Warehouse(stores.settings.warehouse)
    numbers = stores.ledger.exported_since(now - timedelta(days=stores.settings.graph_retention_days) + RECENT)
    if not everything:
        recent = len(stores.ledger.exported_since(now - RECENT))
        numbers = numbers[:recent] + random.sample(numbers[recent:], min(OLDER_SAMPLED, len(numbers[recent:])))
    for number in numbers:
        finish_batches(stores)  # whose events are in their sessions but not yet in their chains
        footprints = footprints_of(stores, stores.lake.read_batch(number))
        for footprint in footprints:
            faults.update(audit(stores.graph, footprint) + _audit_warehouse(warehouse, footprint))
        yield sum(len(footprint.events) for footprint in footprints)


def _audit_warehouse(warehouse: Warehouse, footprint: Footprint) -> Counter[str]:
    keys = [placed.key for placed in footprint.events]
    stored = warehouse.table(EVENTS.name).read([("site", "=", footprint.site.site), ("key", "in", keys)], ["key"])
    distinct = len(stored["key"].unique())
    return Counter(
        {
            "events are missing from the warehouse": len(keys) - distinct,
            "events are in the warehouse twice": stored.num_rows - distinct,
        }
    )
