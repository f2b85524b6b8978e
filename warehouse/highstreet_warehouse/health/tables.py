"""The record of finished batches and of what they rejected."""

import pyarrow as pa

from highstreet_warehouse.delta import TableSpec

_TIME = pa.timestamp("us", tz="UTC")

BATCHES = TableSpec(
    "pipeline_batches",
    pa.schema(
        [
            ("batch", pa.int64()),
            ("events", pa.int64()),
            ("rejects", pa.int64()),
            ("started", _TIME),
            ("finished", _TIME),
            ("duration_s", pa.float64()),
            ("lag_s", pa.float64()),  # from the receipt of its oldest event until it finished
        ]
    ),
    sort_by=("batch",),
)
REJECTS = TableSpec(
    "pipeline_rejects",
    pa.schema(
        [("batch", pa.int64()), ("time", _TIME), ("site", pa.string()), ("reason", pa.string()), ("count", pa.int64())]
    ),
    sort_by=("batch",),
)
TABLES = (BATCHES, REJECTS)
