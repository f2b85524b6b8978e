"""The lake's table of hits: accepted events and rejects, in numbered batches.

Both are in one Delta table, so that a batch's rows, its number and its Kafka offsets are one commit. It is partitioned
by the day of landing, so a batch adds the same few files whether its events span a minute or ten years.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from highstreet_core.events import Element, Event
from highstreet_ingestion.records import Reject
from highstreet_warehouse.data_files import Condition, Where
from highstreet_warehouse.delta import Table, TableSpec

_DAY_MS = 86_400_000
_BATCH_TRANSACTION = "highstreet/batch"

_EVENT_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("site", "user", "session", "id", "type", "url", "device")),
        *((name, pa.int64()) for name in ("time_ms", "received_ms", "clock_ms", "counter")),
        *((name, pa.string()) for name in ("referrer", "utm_source", "utm_medium", "utm_campaign", "utm_term")),
        *((name, pa.string()) for name in ("utm_content", "name", "value", "currency", "sku")),
        *((name, pa.int32()) for name in ("viewport_width", "viewport_height", "scroll_percent")),
        *((name, pa.int32()) for name in ("x", "y", "width", "height", "rank")),
        ("dead", pa.bool_()),
        ("chain", pa.string()),  # JSON: a list of elements, the target first
    ]
)
_REJECT_SCHEMA = pa.schema(
    [
        ("site", pa.string()),
        ("id", pa.string()),
        ("time_ms", pa.int64()),
        ("reason", pa.string()),
        ("count", pa.int64()),
        ("sample", pa.string()),
    ]
)
_BATCH_SCHEMA = pa.schema([("outcome", pa.string()), ("landed_on", pa.date32()), ("batch", pa.int64())])
HITS = TableSpec(
    "hits",
    pa.unify_schemas([_BATCH_SCHEMA, _EVENT_SCHEMA, _REJECT_SCHEMA]),
    partition_by=("outcome", "landed_on"),
    file_rows=100_000,
)

_ACCEPTED: Condition = ("outcome", "=", "accepted")
_REJECTED: Condition = ("outcome", "=", "rejected")
_encode = msgspec.json.Encoder().encode
_decode_chain = lru_cache(maxsize=4_096)(msgspec.json.Decoder(tuple[Element, ...]).decode)


class Lake:
    """Holds an event as often as it was delivered. Whoever writes holds the writer lock."""

    def __init__(self, uri: str) -> None:
        self._table = Table(uri, HITS)

    def last_batch(self) -> int:
        """0 while the lake is empty."""
        return self._table.transaction(_BATCH_TRANSACTION) or 0

    def offset(self, partition: str) -> int | None:
        """Of the first record of a Kafka partition that has not landed. None where none has."""
        return self._table.transaction(f"kafka/{partition}")

    def append(self, events: Sequence[Event], rejects: Sequence[Reject], offsets: Mapping[str, int]) -> int:
        """Commits a batch with the offsets that follow it, and returns its number."""
        batch = self.last_batch() + 1
        today = datetime.now(UTC).date()
        accepted = {name: [getattr(event, name) for event in events] for name in _EVENT_SCHEMA.names}
        accepted["chain"] = [_encode(chain) if chain else None for chain in accepted["chain"]]
        rejected = {name: [getattr(reject, name) for reject in rejects] for name in _REJECT_SCHEMA.names}
        parts = [
            _with_constants(pa.table(columns, schema), outcome=outcome, landed_on=today, batch=batch)
            for outcome, columns, schema in (
                ("accepted", accepted, _EVENT_SCHEMA),
                ("rejected", rejected, _REJECT_SCHEMA),
            )
        ]
        transactions = {f"kafka/{partition}": offset for partition, offset in offsets.items()}
        self._table.append(
            pa.concat_tables(parts, promote_options="default"), transactions | {_BATCH_TRANSACTION: batch}
        )
        return batch

    def read_batch(self, batch: int) -> list[Event]:
        return _events_of(self._table.read([_ACCEPTED, ("batch", "=", batch)], _EVENT_SCHEMA.names))

    def read_day(self, day: date, chunk_events: int = 50_000) -> Iterator[list[Event]]:
        """The events whose time lies in a UTC day, earlier batches first."""
        start_ms = (day - date(1970, 1, 1)).days * _DAY_MS
        in_day: Where = [_ACCEPTED, ("time_ms", ">=", start_ms), ("time_ms", "<", start_ms + _DAY_MS)]
        waiting = _EVENT_SCHEMA.empty_table()
        for first, last in self._batch_ranges(in_day):
            rows = self._table.read([*in_day, ("batch", ">=", first), ("batch", "<=", last)])
            waiting = pa.concat_tables([waiting, rows.sort_by("batch").select(_EVENT_SCHEMA.names)])
            while waiting.num_rows >= chunk_events:
                yield _events_of(waiting.slice(0, chunk_events))
                waiting = waiting.slice(chunk_events)
        if waiting.num_rows:
            yield _events_of(waiting)

    def days(self) -> list[date]:
        """The UTC days that have events."""
        numbers = set()
        for rows in self._table.scan([_ACCEPTED], ["time_ms"]):
            numbers.update(pc.unique(pc.divide(rows["time_ms"], _DAY_MS)).to_pylist())
        return [date(1970, 1, 1) + timedelta(days=number) for number in sorted(numbers)]

    def users(self) -> set[tuple[str, str]]:
        """Each site and user that has events."""
        found = self._table.scan([_ACCEPTED], ["site", "user"])
        distinct = (rows.group_by(["site", "user"]).aggregate([]).to_pylist() for rows in found)
        return {(row["site"], row["user"]) for rows in distinct for row in rows}

    def read_rejects(self, batch: int | None = None) -> pa.Table:
        """`batch`, `time`, `site`, `reason`, `count` and `sample`, of one batch or of all."""
        where: Where = [_REJECTED] if batch is None else [_REJECTED, ("batch", "=", batch)]
        rows = self._table.read(where, ["batch", "time_ms", "site", "reason", "count", "sample"])
        time = rows["time_ms"].cast(pa.timestamp("ms", tz="UTC")).cast(pa.timestamp("us", tz="UTC"))
        return rows.set_column(1, "time", time)

    def known_reject_ids(self, ids: Sequence[str], since_ms: int) -> set[str]:
        rows = self._table.read([_REJECTED, ("time_ms", ">=", since_ms), ("id", "in", ids)], ["id"])
        return set(rows["id"].to_pylist())

    def erase_user(self, site: str, user: str) -> int:
        """Removes a user's events from the table and from the disk. Returns how many there were."""
        erased = self._table.delete([_ACCEPTED, ("site", "=", site), ("user", "=", user)])
        self._table.vacuum(keep=timedelta(0))
        return erased

    def expire(self, before: date) -> int:
        """Removes what landed before a day. Returns the number of rows."""
        return self._table.delete([("landed_on", "<", before)])

    def compact(self) -> None:
        """Merges small files, and deletes those that left the table over an hour ago."""
        self._table.compact()
        self._table.vacuum()

    def _batch_ranges(self, where: Where) -> list[tuple[int, int]]:
        """Ascending ranges of batch numbers that each cover about one file."""
        ends = sorted({file.highest["batch"] for file in self._table.files(where)})
        return [(previous + 1, end) for previous, end in pairwise([0, *ends])]


def _with_constants(rows: pa.Table, **constants: object) -> pa.Table:
    for name, value in constants.items():
        rows = rows.append_column(name, pa.repeat(pa.scalar(value, _BATCH_SCHEMA.field(name).type), rows.num_rows))
    return rows


def _events_of(rows: pa.Table) -> list[Event]:
    columns = {name: rows[name].to_pylist() for name in rows.schema.names if rows[name].null_count < rows.num_rows}
    if "chain" in columns:
        columns["chain"] = [_decode_chain(chain) if chain else () for chain in columns["chain"]]
    return [Event(**dict(zip(columns, values, strict=True))) for values in zip(*columns.values(), strict=True)]
