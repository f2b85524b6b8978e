"""`duckdb+highstreet://`: SQLAlchemy's way to the warehouse. Every statement passes its guard."""

import os
from functools import cache
from types import SimpleNamespace

import duckdb
from sqlalchemy import types
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import IdentifierPreparer

from highstreet_core.errors import UserError
from highstreet_warehouse.catalog import definitions, table_specs
from highstreet_warehouse.guard import run_untrusted
from highstreet_warehouse.warehouse import Warehouse

_TYPES = {
    "BIGINT": types.BigInteger,
    "BOOLEAN": types.Boolean,
    "DATE": types.Date,
    "DECIMAL": types.Numeric,
    "DOUBLE": types.Float,
    "INTEGER": types.Integer,
    "TIMESTAMP": types.TIMESTAMP,
    "TIMESTAMP WITH TIME ZONE": types.TIMESTAMP,
}


@cache
def warehouse():
    """One for the process, so that the tables' logs are read once."""
    return Warehouse(os.environ["HIGHSTREET_WAREHOUSE_URI"])


class Cursor:
    description = None
    rowcount = -1

    def execute(self, sql, parameters=None):
        try:
            answer = run_untrusted(warehouse(), sql, parameters or ())
        except UserError as error:
            raise duckdb.ProgrammingError(str(error)) from error
        self.description = [(name, kind, None, None, None, None, None) for name, kind in answer.columns]
        self._rows = answer.rows

    def fetchmany(self, size=1):
        rows, self._rows = self._rows[:size], self._rows[size:]
        return rows

    def fetchall(self):
        return self.fetchmany(len(self._rows))

    def fetchone(self):
        return next(iter(self.fetchmany()), None)

    def close(self):
        self._rows = []


class Connection:
    """Holds nothing, since each statement opens its own database."""

    def cursor(self):
        return Cursor()

    def close(self):
        pass

    commit = rollback = close


class _AlwaysQuoting(IdentifierPreparer):
    def _requires_quotes(self, value):
        return True


class WarehouseDialect(DefaultDialect):
    name = "duckdb"
    driver = "highstreet"
    preparer = _AlwaysQuoting
    supports_native_boolean = True
    supports_native_decimal = True
    supports_statement_cache = True

    @classmethod
    def dbapi(cls):
        return SimpleNamespace(paramstyle="qmark", Error=duckdb.Error, connect=lambda **_: Connection())

    def _get_default_schema_name(self, connection):
        return "main"

    def get_schema_names(self, connection, **_):
        return ["main"]

    def get_table_names(self, connection, schema=None, **_):
        return sorted(table_specs())

    def get_view_names(self, connection, schema=None, **_):
        return sorted(name for name, sql in definitions().items() if sql.split()[1].upper() == "VIEW")

    def has_table(self, connection, table_name, schema=None, **_):
        return table_name in table_specs() or table_name in self.get_view_names(connection)

    def get_columns(self, connection, table_name, schema=None, **_):
        answer = run_untrusted(warehouse(), f"FROM {self.identifier_preparer.quote(table_name)} LIMIT 0")
        return [
            {"name": name, "type": _TYPES.get(kind.partition("(")[0], types.VARCHAR)(), "nullable": True}
            for name, kind in answer.columns
        ]

    def get_pk_constraint(self, connection, table_name, schema=None, **_):
        return {"constrained_columns": [], "name": None}

    def get_indexes(self, connection, table_name, schema=None, **_):
        return []

    get_foreign_keys = get_indexes
