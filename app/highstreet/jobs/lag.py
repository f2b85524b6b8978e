"""How far the warehouse is behind Kafka."""

from datetime import UTC, datetime

from highstreet.jobs.ledger import Ledger
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_ingestion.lake import Lake
from highstreet_ingestion.landing import waiting_records


def pipeline_lag(settings: Settings) -> dict[str, int | str | None]:
    ledger = Ledger(open_database(settings))
    unfinished, exported_at = ledger.unfinished(), ledger.last_exported_at()
    return {
        "waiting_records": waiting_records(settings, Lake(settings.lake)),
        "unfinished_batches": len(unfinished),
        "oldest_unfinished_s": round((datetime.now(UTC) - unfinished[0].landed_at).total_seconds())
        if unfinished
        else 0,
        "last_exported_at": exported_at.isoformat(timespec="seconds") if exported_at else None,
    }
