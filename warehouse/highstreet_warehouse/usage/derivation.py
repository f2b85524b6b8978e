"""The per-session tables, as a pure function of whole sessions' facts."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from highstreet_core.sites import Site
from highstreet_warehouse.catalog import definitions, derivations
from highstreet_warehouse.delta import TableSpec
from highstreet_warehouse.usage import tables
from highstreet_warehouse.usage.goals import follow_goals
from highstreet_warehouse.warehouse import connect

FACT_COLUMNS = (
    *("id", "user", "session", "time", "clock_ms", "counter", "type", "device", "page"),
    *("signature", "rank", "x", "y", "dead", "name", "referrer", "utm_source", "utm_medium", "utm_campaign"),
)
_FROM_SESSIONS = ("site", "time", "device", "user")
_FOLLOWED = pa.schema([field for field in tables.GOALS.schema if field.name not in _FROM_SESSIONS])


def derive(site: Site, facts: pa.Table, pages: pa.Table, signatures: pa.Table) -> Mapping[str, pa.Table]:
    """Each derived table's rows, without their site."""
    given = {"facts": facts, "pages": pages, "signatures": signatures, "referrers": _outside_referrers(site, facts)}
    with connect() as connection, ThreadPoolExecutor(1) as beside:
        for name, rows in given.items():
            connection.register(name, rows)
        for macro in ("signature_key", "quarter_of", "slices_of"):
            connection.execute(definitions()[macro])
        connection.execute(derivations()["trail"])
        # DuckDB gives a batch's few rows to one core, so two tables are derived beside the others.
        others = beside.submit(_select_all, connection.cursor(), tables.MOVES, tables.TOUCHES)
        derived = _select_all(connection, tables.SESSIONS, tables.SLICES)
        goals = _derive_goals(connection, site, derived[tables.SESSIONS.name])
        return derived | others.result() | {tables.GOALS.name: goals}


def _select_all(connection: duckdb.DuckDBPyConnection, *specs: TableSpec) -> dict[str, pa.Table]:
    return {spec.name: connection.sql(derivations()[spec.name]).to_arrow_table() for spec in specs}


def _derive_goals(connection: duckdb.DuckDBPyConnection, site: Site, sessions: pa.Table) -> pa.Table:
    connection.execute(derivations()["steps"])
    steps = connection.sql(derivations()["distinct_steps"]).to_arrow_table()
    trails = connection.sql(derivations()["session_steps"]).to_arrow_table()
    goals = pa.Table.from_pylist(list(follow_goals(site.goals, steps, trails)), _FOLLOWED)
    theirs = sessions.take(pc.index_in(goals["session"], sessions["session"].combine_chunks()))
    for column in ("time", "device", "user"):
        goals = goals.append_column(column, theirs[column])
    return goals


def _outside_referrers(site: Site, facts: pa.Table) -> pa.Table:
    hosts = {referrer: _host_of(referrer) for referrer in pc.unique(facts["referrer"]).drop_null().to_pylist()}
    outside = {
        referrer: host.removeprefix("www.") for referrer, host in hosts.items() if host and not site.has_host(host)
    }
    return pa.table(
        {"referrer": pa.array(list(outside), pa.string()), "host": pa.array(list(outside.values()), pa.string())}
    )


def _host_of(referrer: str) -> str | None:
    try:
        return urlsplit(referrer if "//" in referrer else f"//{referrer}").hostname
    except ValueError:
        return None
