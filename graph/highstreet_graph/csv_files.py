"""The files that `LOAD CSV` reads, and the same rows for a server that cannot reach a file."""

import csv
import io
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from neo4j.exceptions import ClientError

from highstreet_core.errors import UserError

Row = Sequence[object]

_LEFT_BEHIND_AFTER_S = 3_600
_SETTING = "HIGHSTREET_NEO4J_IMPORT_FOLDER"


class ImportFolder:
    """Neo4j's import directory, as this machine sees it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sweep()

    @contextmanager
    def offer(self, content: bytes) -> Iterator[str]:
        """Writes a file and gives the URL under which Neo4j can read it meanwhile."""
        path = self._folder / f"highstreet-{uuid.uuid4().hex}.csv"
        try:
            path.write_bytes(content)
            yield f"file:///{path.name}"
        except (FileNotFoundError, PermissionError) as error:
            raise UserError(f"cannot write to {self._folder} ({_SETTING}): {error.strerror}") from error
        except ClientError as error:
            if not str(error.code).endswith("ExternalResourceFailed"):
                raise
            raise UserError(
                f"Neo4j cannot read the files in {self._folder}: set {_SETTING} to its import directory, "
                "or unset it to send batches over Bolt"
            ) from error
        finally:
            path.unlink(missing_ok=True)

    def _sweep(self) -> None:
        """Removes the files of writers that were killed."""
        for path in self._folder.glob("highstreet-*.csv"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _LEFT_BEHIND_AFTER_S:
                    path.unlink()


def as_csv(header: Sequence[str], rows: Iterable[Row]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows([header, *rows])
    return _guard(text.getvalue()).encode()


def as_maps(header: Sequence[str], rows: Iterable[Row]) -> list[dict[str, object]]:
    """What `LOAD CSV` would make of the rows: an empty field is no value."""
    return [
        {
            name: _guard(value) if isinstance(value, str) else value
            for name, value in zip(header, row, strict=True)
            if value is not None and value != ""
        }
        for row in rows
    ]


def _guard(text: str) -> str:
    r"""Writes `\` as `\_`, which the load statements undo.

    With Neo4j's default `legacy_quote_escaping`, a backslash before a quote or another backslash is misread.
    """
    return text.replace("\\", "\\_")
