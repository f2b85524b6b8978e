"""Recording a finished batch."""

from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from highstreet_warehouse.health.tables import BATCHES, REJECTS
from highstreet_warehouse.warehouse import Warehouse


def write_health(
    warehouse_uri: str,
    *,
    batch: int,
    events: int,
    first_received: datetime | None,
    started: datetime,
    finished: datetime,
    rejects: pa.Table,
) -> None:
    """Replaces what was recorded under this batch's number. `rejects` has time, site, reason and count."""
    warehouse = Warehouse(warehouse_uri)
    counted = (
        rejects.set_column(
            rejects.schema.get_field_index("time"), "time", pc.floor_temporal(rejects["time"], unit="minute")
        )
        .group_by(["time", "site", "reason"])
        .aggregate([("count", "sum")])
        .rename_columns({"count_sum": "count"})
    )
    counted = counted.append_column("batch", pa.repeat(batch, counted.num_rows))
    warehouse.table(REJECTS.name).replace(counted, [("batch", "=", batch)])
    row = {
        "batch": batch,
        "events": events,
        "rejects": sum(counted["count"].to_pylist()),
        "started": started,
        "finished": finished,
        "duration_s": (finished - started).total_seconds(),
        "lag_s": (finished - first_received).total_seconds() if first_received else None,
    }
    warehouse.table(BATCHES.name).replace(pa.Table.from_pylist([row], BATCHES.schema), [("batch", "=", batch)])
