"""Files that ship with Highstreet but are not Python packages."""

from pathlib import Path
from typing import Literal


def asset_folder(name: Literal["dags", "superset", "ingestion/tracker"]) -> Path:
    """The folder in a checkout, or else its copy in the installed wheel."""
    parent = Path(__file__).resolve().parents[1]
    in_checkout = parent.name == "core" and (parent.parent / "pyproject.toml").is_file()
    return parent.parent / name if in_checkout else parent / "highstreet_assets" / name


def dag_ids() -> list[str]:
    return sorted(path.stem for path in asset_folder("dags").glob("*.py"))
