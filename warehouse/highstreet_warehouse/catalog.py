"""Every name that the warehouse's SQL may use.

Each folder of this package adds its own: tables as `TABLES` in `tables.py`, and views or macros as `sql/NAME.sql`.
"""

import importlib
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from highstreet_warehouse.delta import TableSpec

_PACKAGE = Path(__file__).parent
_COMMENT = re.compile(r"^\s*--.*|\s--\s.*", re.MULTILINE)


@cache
def table_specs() -> Mapping[str, TableSpec]:
    modules = [f"{__package__}.{path.parent.name}.tables" for path in sorted(_PACKAGE.glob("*/tables.py"))]
    return {spec.name: spec for module in modules for spec in importlib.import_module(module).TABLES}


@cache
def definitions() -> Mapping[str, str]:
    """The statement that creates each view and macro, without its comments."""
    return {path.stem: _COMMENT.sub("", path.read_text("utf-8")) for path in sorted(_PACKAGE.glob("*/sql/*.sql"))}


def names_in(sql: str) -> list[str]:
    """The tables, views and macros that a statement may refer to."""
    words = dict.fromkeys(re.findall(r"\w+", sql.lower()))
    return [word for word in words if word in table_specs() or word in definitions()]
