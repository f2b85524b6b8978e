"""The stores that the clickstream's jobs work on."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from deltalake.exceptions import DeltaError
from neo4j import Driver, GraphDatabase
from neo4j.exceptions import AuthError, ConfigurationError, ServiceUnavailable, SessionExpired
from pymongo.errors import ConnectionFailure

from highstreet.jobs.ledger import AppliedSites, Ledger
from highstreet_core.errors import UserError
from highstreet_core.lock import Lock
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_core.site_store import SiteStore
from highstreet_graph.client import Graph
from highstreet_graph.csv_files import ImportFolder
from highstreet_ingestion.lake import Lake
from highstreet_warehouse.usage.store import Usage

Connect = Callable[[], Driver]
_Result = TypeVar("_Result")


class Stores:
    """Whoever writes to the lake, the graph or the usage tables holds `writer`."""

    def __init__(self, settings: Settings, connect: Connect) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.sites = SiteStore(self.database)
        self.applied = AppliedSites(self.database)
        self.ledger = Ledger(self.database)
        self.writer = Lock(self.database, "graph writer")
        self._connect = connect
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
        driver = self._connect()
        driver.verify_connectivity()
        return Graph(driver, self.writer.check)

    @cached_property
    def csv_files(self) -> ImportFolder:
        return ImportFolder(Path(self.settings.require("neo4j_import_folder")))


def connect_neo4j(settings: Settings) -> Driver:
    login = settings.neo4j_user, settings.require("neo4j_password")
    return GraphDatabase.driver(settings.require("neo4j_uri"), auth=login, telemetry_disabled=True)


@contextmanager
def open_stores(settings: Settings, connect: Connect | None = None) -> Iterator[Stores]:
    """`connect` gives Neo4j's driver where it does not come from the settings. A store that is away is named."""
    make_driver = connect or (lambda: connect_neo4j(settings))
    again = "nothing is lost, and running again goes on from here"
    with ExitStack() as to_close:
        try:
            yield Stores(settings, lambda: to_close.enter_context(make_driver()))
        except (ServiceUnavailable, SessionExpired) as error:
            raise UserError(f"Neo4j does not answer (see `highstreet status`); {again}") from error
        except AuthError as error:
            raise UserError("Neo4j refused the login: check HIGHSTREET_NEO4J_USER and _PASSWORD") from error
        except ConfigurationError as error:
            raise UserError(f"HIGHSTREET_NEO4J_URI cannot be used: {error}") from error
        except ConnectionFailure as error:
            raise UserError(f"MongoDB does not answer (see `highstreet status`); {again}") from error
        except (OSError, DeltaError) as error:
            if "No space left on device" not in str(error):
                raise
            raise UserError(f"the disk is full; {again}") from error
