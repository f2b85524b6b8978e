"""Runs the named statements under `cypher/`."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from neo4j import Driver, ManagedTransaction, NotificationMinimumSeverity, Record, Session

from highstreet_core.errors import UserError
from highstreet_core.formats import check_format
from highstreet_graph.csv_files import ImportFolder, Row, as_csv, as_maps

FORMAT_VERSION = 1
ROWS_PER_TRANSACTION = 10_000
_ROWS_PER_LOAD = 2_000
_LOAD_CSV = "LOAD CSV WITH HEADERS FROM $url AS row"

# A node's id, which finds it faster than an index does and holds while the writer's lock is held. `elementId`, which
# Neo4j now prefers, would double the size of every file.
Node = int
Statement = tuple[str, dict[str, Any]]
_Row = TypeVar("_Row")
_Prepared = TypeVar("_Prepared")


class NotInGraph(UserError):  # noqa: N818
    """What an earlier step loaded is gone."""

    def __init__(self) -> None:
        super().__init__("Neo4j was wiped or replaced in the middle of a batch: run this again to load it afresh")


def require_all(found: Sized, wanted: Sized) -> None:
    if len(found) < len(wanted):
        raise NotInGraph


@cache
def cypher(name: str) -> str:
    return (files(__package__) / "cypher" / f"{name}.cypher").read_text(encoding="utf-8")


def in_chunks(rows: Sequence[_Row], size: int = ROWS_PER_TRANSACTION) -> Iterator[Sequence[_Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


class Graph:
    """`may_write` is called before every transaction that writes, and raises once the writer's lock is lost."""

    def __init__(
        self,
        driver: Driver,
        database: str | None = None,
        import_folder: Path | None = None,
        may_write: Callable[[], None] = lambda: None,
    ) -> None:
        self._driver = driver
        self._database = database
        self._import_folder = ImportFolder(import_folder) if import_folder else None
        self._may_write = may_write

    def ensure_schema(self) -> None:
        existing = {record["name"] for record in self.read("show_constraints")}
        with self._session() as session:
            for statement in cypher("schema").split(";")[:-1]:
                if statement.partition("CREATE CONSTRAINT")[2].split()[0] not in existing:
                    session.run(statement).consume()
        [(version,)] = self.write("record_format", version=FORMAT_VERSION)
        check_format("The usage graph", version, FORMAT_VERSION)

    def read(self, name: str, **values: Any) -> list[Record]:
        with self._session() as session:
            return session.execute_read(lambda transaction: list(transaction.run(cypher(name), values)))

    def read_rows(self, name: str, rows: Sequence[object], **values: Any) -> list[Record]:
        """Binds `$rows` a chunk at a time."""
        return [record for chunk in in_chunks(rows) for record in self.read(name, rows=chunk, **values)]

    def collect_rows(self, name: str, rows: Sequence[object], size: int = ROWS_PER_TRANSACTION) -> Iterator[Any]:
        """For a statement that returns one list, which the driver reads several times faster than as many records."""
        return (item for chunk in in_chunks(rows, size) for item in self.read(name, rows=chunk)[0][0])

    def load(
        self, name: str, header: Sequence[str], items: Sequence[_Row], row_of: Callable[[_Row], Row], **values: Any
    ) -> list[Any]:
        """Runs a `LOAD CSV` statement on the items' rows, in order, and joins the lists that it returns, if any.

        Each chunk is a transaction, and later ones are made ready while Neo4j writes. A server that shares no folder
        with this machine is sent the same rows over Bolt.
        """
        chunks, records = in_chunks(items, _ROWS_PER_LOAD), []
        if self._import_folder is None:
            statement = cypher(name).replace(_LOAD_CSV, "UNWIND $rows AS row")
            for maps in _one_ahead(lambda chunk: as_maps(header, map(row_of, chunk)), chunks):
                records += self._write([(statement, values | {"rows": maps})])
        else:
            for content in _one_ahead(lambda chunk: as_csv(header, map(row_of, chunk)), chunks):
                with self._import_folder.offer(content) as url:
                    records += self.write(name, url=url, **values)
        return [item for (returned,) in records for item in returned]

    def write(self, name: str, **values: Any) -> list[Record]:
        return self.write_together((name, values))

    def write_rows(self, name: str, rows: Sequence[object], **values: Any) -> None:
        """Binds `$rows` a chunk at a time, each in its own transaction."""
        for chunk in in_chunks(rows):
            self.write(name, rows=chunk, **values)

    def write_together(self, *statements: Statement) -> list[Record]:
        """All or nothing. Returns the first statement's records."""
        return self._write([(cypher(name), values) for name, values in statements])

    def write_in_transactions(self, name: str, **values: Any) -> None:
        """For `CALL … IN TRANSACTIONS`, which commits as it goes."""
        self._may_write()
        with self._session() as session:
            session.run(cypher(name), values).consume()

    def _write(self, statements: Sequence[Statement]) -> list[Record]:
        def work(transaction: ManagedTransaction) -> list[Record]:
            self._may_write()
            results = [list(transaction.run(statement, values)) for statement, values in statements]
            return results[0]

        with self._session() as session:
            return session.execute_write(work)

    def _session(self) -> Session:
        return self._driver.session(
            database=self._database,
            fetch_size=-1,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            notifications_min_severity=NotificationMinimumSeverity.OFF,
        )


def _one_ahead(prepare: Callable[[_Row], _Prepared], chunks: Iterable[_Row]) -> Iterator[_Prepared]:
    """Like `map`, but another thread prepares the next while the caller uses one."""
    with ThreadPoolExecutor(max_workers=1) as ahead:
        ready = None
        for chunk in chunks:
            following = ahead.submit(prepare, chunk)
            if ready:
                yield ready.result()
            ready = following
        if ready:
            yield ready.result()
