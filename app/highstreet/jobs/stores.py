"""The stores that the clickstream's jobs work on."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TypeVar

from deltalake.exceptions import DeltaError
from neo4j.exceptions import ServiceUnavailable, SessionExpired
from pymongo.errors import ConnectionFailure

from highstreet.jobs.ledger import AppliedSites, Ledger
from highstreet_core.errors import UserError
from highstreet_core.lock import Lock
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_core.site_store import SiteStore
from highstreet_graph.client import Graph
from highstreet_graph.connection import connect_neo4j
from highstreet_ingestion.lake import Lake
from highstreet_warehouse.usage.store import Usage

_Result = TypeVar("_Result")


class Stores:
    """Whoever writes to the lake, the graph or the usage tables holds `writer`."""

    def __init__(self, settings: Settings, to_close: ExitStack) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.sites = SiteStore(self.database)
        self.applied = AppliedSites(self.database)
        self.ledger = Ledger(self.database)
        self.writer = Lock(self.database, "graph writer")
        self._to_close = to_close
        self.reopen_tables()

    def reopen_tables(self) -> None:
        """Forgets what is known of the tables' logs, which is needed once they have been replaced."""
        self.lake = Lake(self.settings.lake)
        self.usage = Usage(self.settings.warehouse)

    def write_in_steps(self, steps: Iterator[_Result]) -> list[_Result]:
        """Holds `writer` for each step of a long job and lets it go in between, so that live batches go on."""
        results: list[_Result] = []
        while True:
            with self.writer.held():
                try:
                    results.append(next(steps))
                except StopIteration:
                    return results

    @cached_property
    def graph(self) -> Graph:
        driver = self._to_close.enter_context(connect_neo4j(self.settings))
        return Graph(driver, self.settings.neo4j_database, self.settings.neo4j_import_folder, self.writer.check)


@contextmanager
def open_stores(settings: Settings) -> Iterator[Stores]:
    """A store that goes away meanwhile is named."""
    _tune_interpreter()
    again = "nothing is lost, and running again goes on from here"
    with ExitStack() as to_close:
        try:
            yield Stores(settings, to_close)
        except (ServiceUnavailable, SessionExpired) as error:
            raise UserError(f"Neo4j does not answer (see `highstreet doctor`); {again}") from error
        except ConnectionFailure as error:
            raise UserError(f"MongoDB does not answer (see `highstreet doctor`); {again}") from error
        except (OSError, DeltaError) as error:
            if "No space left on device" not in str(error):
                raise
            raise UserError(f"the disk is full; {again}") from error


def _tune_interpreter() -> None:
    gc.set_threshold(100_000)  # at the default, a batch's objects are scanned again and again as it grows
    sys.setswitchinterval(0.000_5)  # or else Neo4j stands idle for 5 ms after each answer, while another thread works
