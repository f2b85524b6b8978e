"""Writing a site's usage to the warehouse."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

from highstreet_core.goals import ClickPoint
from highstreet_core.patterns import UNMAPPED
from highstreet_core.sites import Site
from highstreet_warehouse.catalog import derivations
from highstreet_warehouse.data_files import Where
from highstreet_warehouse.delta import Table, TableSpec
from highstreet_warehouse.usage import schemas, tables
from highstreet_warehouse.usage.derivation import FACT_COLUMNS, derive
from highstreet_warehouse.warehouse import Warehouse

_QUARTER = timedelta(minutes=15)


class Usage:
    """The caller holds the graph writer's lock, and writes dimensions before facts.

    Each method can be run again after being killed at any point, with the same result.
    """

    def __init__(self, warehouse_uri: str) -> None:
        self._warehouse = Warehouse(warehouse_uri)

    def write_site(self, site: Site) -> None:
        """Copies what reports and dashboards need of the configuration."""
        row = {
            "site": site.site,
            "timezone": site.timezone,
            "page_types": list(dict.fromkeys([*site.page_labels, UNMAPPED])),
            "tags": list(site.tags),
            "goals": [{"name": name, "points": [str(point) for point in goal]} for name, goal in site.goals.items()],
        }
        table = self._table(tables.SITES)
        if table.read(_of(site.site)).to_pylist() != [row]:
            table.replace(pa.Table.from_pylist([row], tables.SITES.schema), _of(site.site))

    def write_pages(self, site: str, pages: pa.Table) -> None:
        self._write_changes(tables.PAGES, site, pages, ["page"])

    def write_signatures(self, site: str, signatures: pa.Table, *, replace: bool = False) -> None:
        """With `replace`, these become the site's only signatures."""
        if replace:
            self._table(tables.SIGNATURES).replace(_with_site(site, signatures), _of(site))
        else:
            self._write_changes(tables.SIGNATURES, site, signatures, ["signature", "page_type"])

    def read_pages(self, site: str) -> pa.Table:
        return self._table(tables.PAGES).read(_of(site), schemas.PAGES.names)

    def read_signatures(self, site: str) -> pa.Table:
        return self._table(tables.SIGNATURES).read(_of(site), schemas.SIGNATURES.names)

    def write_events(self, site: Site, events: pa.Table) -> None:
        """Adds or corrects facts, and derives the sessions that they belong to afresh."""
        if events.num_rows:
            events = events.select(schemas.EVENTS.names).cast(schemas.EVENTS)
            touched = self._locate_sessions(site.site, events)
            self._write_changes(tables.EVENTS, site.site, events, ["key"], touched)
            self._derive(site, touched)

    def rebuild(self, site: Site, step_events: int = 100_000) -> Iterator[float]:
        """Derives every session afresh, a bounded step at a time, and yields the share that is done.

        Nothing is held between steps, so batches may be written in between.
        """
        windows = self._warehouse.query(
            derivations()["windows"], {"site": site.site, "events": step_events}
        ).to_pylist()
        for done, window in enumerate(windows, start=1):
            during: Where = [*_of(site.site), ("time", ">=", window["first"]), ("time", "<=", window["last"])]
            events = self._table(tables.EVENTS).read(during, ["session", "time"])
            if events.num_rows:
                self._derive(site, self._locate_sessions(site.site, events))
            yield done / len(windows)

    def erase_user(self, site: str, user_key: int) -> int:
        """Returns how many facts went. They stay on disk until the warehouse is vacuumed."""
        theirs: Where = [*_of(site), ("user", "=", user_key)]
        erased = self._table(tables.EVENTS).delete(theirs)
        for spec in tables.DERIVED:
            self._table(spec).delete(theirs)
        return erased

    def count_events(self, site: str) -> int:
        return sum(file.rows for file in self._table(tables.EVENTS).files(_of(site)))

    def _table(self, spec: TableSpec) -> Table:
        return self._warehouse.table(spec.name)

    def _locate_sessions(self, site: str, events: pa.Table) -> Where:
        """Selects every row of these events' sessions, in any table, while ruling out the files of other times."""
        theirs: Where = [*_of(site), ("session", "in", pc.unique(events["session"]).to_pylist())]
        known = self._table(tables.SLICES).read(theirs, ["time"])
        span = pc.min_max(pa.concat_tables([known, events.select(["time"])])["time"]).as_py()
        return [*theirs, ("time", ">", span["min"] - _QUARTER), ("time", "<", span["max"] + _QUARTER)]

    def _write_changes(self, spec: TableSpec, site: str, rows: pa.Table, keys: Sequence[str], near: Where = ()) -> None:
        """Writes the rows that are new or differ from the stored ones. The first key is a number."""
        table = self._table(spec)
        rows = _with_site(site, rows).select(spec.schema.names).cast(spec.schema)
        near = [*_of(site), *near]
        stored = table.read([*near, (keys[0], "in", rows[keys[0]].to_pylist())])
        if not stored.num_rows and len(pc.unique(rows[keys[0]])) == rows.num_rows:
            table.append(rows)
            return
        sql = f"(SELECT DISTINCT ON ({', '.join(keys)}) * FROM given ORDER BY ALL) EXCEPT FROM stored"
        table.upsert(self._warehouse.query(sql, given=rows, stored=stored), keys, near)

    def _derive(self, site: Site, touched: Where) -> None:
        facts = self._table(tables.EVENTS).read(touched, FACT_COLUMNS)
        pages = self._table(tables.PAGES).read(_those_in(site.site, facts, "page"), ["page", "page_type", "tags"])
        has_clicks = any(isinstance(point, ClickPoint) for goal in site.goals.values() for point in goal)
        wanted = _those_in(site.site, facts if has_clicks else facts.slice(0, 0), "signature")
        derived = derive(site, facts, pages, self._table(tables.SIGNATURES).read(wanted, ["signature", "chain"]))

        def replace(spec: TableSpec) -> None:
            self._table(spec).replace(_with_site(site.site, derived[spec.name]), touched)

        *others, last = tables.DERIVED
        with ThreadPoolExecutor() as pool:
            for writing in [pool.submit(replace, spec) for spec in others]:
                writing.result()
        replace(last)


def _of(site: str) -> Where:
    return [("site", "=", site)]


def _those_in(site: str, facts: pa.Table, column: str) -> Where:
    return [*_of(site), (column, "in", pc.unique(facts[column]).drop_null().to_pylist())]


def _with_site(site: str, rows: pa.Table) -> pa.Table:
    return rows.append_column("site", pa.repeat(site, rows.num_rows))
