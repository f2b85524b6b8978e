"""What the *Pipeline health* dashboard shows of a batch."""

from collections.abc import Sequence
from datetime import UTC, datetime

from highstreet.jobs.ledger import Batch
from highstreet.jobs.stores import Stores
from highstreet_core.events import Event
from highstreet_warehouse.health.store import write_health


def export_health(stores: Stores, batch: Batch, events: Sequence[Event]) -> None:
    first_received_ms = min((event.received_ms for event in events), default=None)
    write_health(
        stores.settings.warehouse,
        batch=batch.number,
        events=len(events),
        first_received=None if first_received_ms is None else datetime.fromtimestamp(first_received_ms / 1000, UTC),
        started=batch.landed_at,
        finished=datetime.now(UTC),
        rejects=stores.lake.read_rejects(batch.number),
    )
