"""The files that `LOAD CSV` reads."""

import csv
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_LEFT_BEHIND_AFTER_S = 3_600


class ImportFolder:
    """Neo4j's import directory, as this machine sees it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def offer(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
        """Writes a file and gives the URL under which Neo4j can read it meanwhile."""
        path = self._folder / f"highstreet-{uuid.uuid4().hex}.csv"
        try:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(_BackslashGuard(file.write))
                writer.writerow(header)
                writer.writerows(rows)
            yield f"file:///{path.name}"
        finally:
            path.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Removes the files of writers that were killed."""
        for path in self._folder.glob("highstreet-*.csv"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _LEFT_BEHIND_AFTER_S:
                    path.unlink()


class _BackslashGuard:
    r"""Writes `\` as `\_`, which the load statements undo.

    With Neo4j's default `legacy_quote_escaping`, a backslash before a quote or another backslash is misread.
    """

    def __init__(self, write: Callable[[str], int]) -> None:
        self._write = write

    def write(self, line: str) -> int:
        return self._write(line.replace("\\", "\\_"))
