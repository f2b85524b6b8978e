"""From Airflow's connections to Highstreet's clients. For use inside tasks."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neo4j import Driver

    from highstreet.jobs.stores import Stores
    from highstreet_core.settings import Settings

NEO4J_CONNECTION = "highstreet_neo4j"


def task_settings() -> "Settings":
    from highstreet_core.settings import load_settings

    return load_settings()


def task_stores() -> AbstractContextManager["Stores"]:
    from highstreet.jobs.stores import open_stores

    return open_stores(task_settings(), _connect_neo4j)


def _connect_neo4j() -> "Driver":
    from airflow.providers.neo4j.hooks.neo4j import Neo4jHook

    return Neo4jHook(NEO4J_CONNECTION).get_conn()
