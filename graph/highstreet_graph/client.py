"""Runs the named statements under `cypher/`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from neo4j import Driver, ManagedTransaction, NotificationMinimumSeverity, Record, Session

from highstreet_core.formats import check_format
from highstreet_graph.csv_files import ImportFolder, as_maps

FORMAT_VERSION = 1
ROWS_PER_TRANSACTION = 10_000
ROWS_PER_LOAD = 4_000
_LOAD_CSV = "LOAD CSV WITH HEADERS FROM $url AS row"

Node = str  # its element id, which finds it faster than an index does, and holds while the writer's lock is held
Statement = tuple[str, dict[str, Any]]
_Row = TypeVar("_Row")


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
        self._import_folder = import_folder and ImportFolder(import_folder)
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

    def collect_rows(self, name: str, rows: Sequence[object]) -> Iterator[Any]:
        """For a statement that returns one list, which the driver reads several times faster than as many records."""
        return (item for (items,) in self.read_rows(name, rows) for item in items)

    def load(self, name: str, header: Sequence[str], rows: Sequence[Sequence[object]], **values: Any) -> list[Any]:
        """Runs a `LOAD CSV` statement on these rows, in one transaction. Returns the list that it returns, if any.

        A server that shares no folder with this machine is sent the same rows over Bolt.
        """
        if self._import_folder is None:
            statement = cypher(name).replace(_LOAD_CSV, "UNWIND $rows AS row")
            records = self._write([(statement, values | {"rows": as_maps(header, rows)})])
        else:
            with self._import_folder.offer(header, rows) as url:
                records = self.write(name, url=url, **values)
        return list(records[0][0]) if records else []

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
