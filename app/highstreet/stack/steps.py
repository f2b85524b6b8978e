"""What installing and preparing a service are made of: locks, private files and commands that run to their end."""

import fcntl
import logging
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from highstreet_core.errors import UserError

log = logging.getLogger(__name__)

_STEP_TIMEOUT_S = 3600
_NEVER_USED = "first migration under way"
_TAIL_BYTES = 32_000
# The most telling first: a root cause, a tool's first complaint, MongoDB's error, a line that sounds like one, any.
_CAUSES = (
    (re.compile(r"^\s*(?:Caused by|cause): (.+)", re.MULTILINE), -1),
    (re.compile(r"^(?:\[ERROR\]|error:|highstreet:) (.+(?:(?<=:)\n.+)?)", re.MULTILINE), 0),
    (re.compile(r'"s":"[EF]", +"c":"(?!ASSERT).*?"msg":(.+)}'), -1),
    (re.compile(r"^(\S.*(?:Error|Exception|ERROR|exception).*)", re.MULTILINE), -1),
    (re.compile(r"^\s*(\S.*)", re.MULTILINE), -1),
)


@contextmanager
def locked(file: Path, waiting: str = "") -> Iterator[None]:
    """Excludes other threads and processes. The system frees the lock of a holder that dies."""
    with file.open("a") as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting:
                log.info(waiting)
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield


def write_private(file: Path, text: str) -> None:
    """Replaces the file in one step with one that only its owner can read."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as handle:
        handle.write(text)
        handle.flush()
        os.fsync(handle.fileno())
    draft.replace(file)


def migrate_once(database: Path, version: str, migrate: Callable[[], None]) -> None:
    """Migrates a SQLite database that is new or was last used by another version of its server."""
    stamp = database.with_suffix(".version")
    found = stamp.read_text() if stamp.exists() else None
    if database.exists() and found == version:
        return
    if not database.exists() or found == _NEVER_USED:  # SQLite cannot roll back an interrupted first migration
        write_private(stamp, _NEVER_USED)
        for leftover in database.parent.glob(f"{database.name}*"):
            leftover.unlink()
    log.info("Preparing %s", database)
    migrate()
    write_private(stamp, version)


def run_step(
    what: str,
    command: Sequence[str | Path],
    *,
    log_file: Path,
    environment: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> None:
    """Runs a command with its output in `log_file`. A failure becomes one line that gives the cause."""
    with log_file.open("ab") as output:
        # The command inherits this lock, so one that outlived a killed `up` ends before its successor starts.
        fcntl.flock(output, fcntl.LOCK_EX)
        output.truncate(0)
        try:
            status = subprocess.run(
                command,
                env={**os.environ, **(environment or {})},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=_STEP_TIMEOUT_S,
            ).returncode
        except subprocess.TimeoutExpired as error:
            raise UserError(f"{what} did not end within an hour (see {log_file})") from error
    if status != 0:
        raise UserError(f"{what} failed: {last_complaint(log_file)} (see {log_file}; `highstreet up` continues)")


def last_complaint(log_file: Path) -> str:
    """The line near a log's end that best says what went wrong."""
    text = log_file.read_bytes()[-_TAIL_BYTES:].decode(errors="replace")
    for pattern, position in _CAUSES:
        if lines := pattern.findall(text):
            return " ".join(lines[position].split())[:400]
    return "it printed nothing"
