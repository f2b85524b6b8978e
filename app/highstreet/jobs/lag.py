"""How far the warehouse is behind Kafka."""

from datetime import UTC, datetime
from typing import NamedTuple

from highstreet.jobs.ledger import Ledger
from highstreet_core.clock import now_ms
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_ingestion.backlog import find_waiting
from highstreet_ingestion.lake import Lake


class Lag(NamedTuple):
    waiting_records: int  # in Kafka
    oldest_waiting_s: int
    unfinished_batches: int
    oldest_unfinished_s: int
    last_exported_at: str | None  # in ISO 8601


def pipeline_lag(settings: Settings) -> Lag:
    ledger = Ledger(open_database(settings))
    waiting = find_waiting(settings, Lake(settings.lake))
    unfinished, exported_at = ledger.unfinished(), ledger.last_exported_at()
    return Lag(
        waiting_records=waiting.records,
        oldest_waiting_s=max(0, now_ms() - waiting.oldest_ms) // 1_000 if waiting.oldest_ms else 0,
        unfinished_batches=len(unfinished),
        oldest_unfinished_s=round((datetime.now(UTC) - unfinished[0].landed_at).total_seconds()) if unfinished else 0,
        last_exported_at=exported_at.isoformat(timespec="seconds") if exported_at else None,
    )
