"""`highstreet events`: files into Kafka, and Kafka into the warehouse."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from highstreet_core.events import Device
from highstreet_core.settings import load_settings

app = typer.Typer(name="events", help="Import events, and process those that are waiting.", no_args_is_help=True)
log = logging.getLogger(__name__)


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="CSV, JSON Lines, Parquet or .xlsx.")],
    site: Annotated[str, typer.Option(help="The site that the events belong to.")],
    timezone: Annotated[str | None, typer.Option(help="For times without an offset. Default: the site's.")] = None,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/2024.")] = None,
    decimal_mark: Annotated[Literal[".", ","] | None, typer.Option(help="How to read 1,234.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Where it cannot be told from the file.")] = None,
    device: Annotated[Device | None, typer.Option(help="For rows that name none.")] = None,
) -> None:
    """Send a file's events to Kafka. Importing a file twice changes nothing."""
    from highstreet.jobs.event_import import import_events
    from highstreet_ingestion.importing import ImportOptions

    options = ImportOptions(
        timezone=timezone, day_first=day_first, decimal_mark=decimal_mark, encoding=encoding, device=device
    )
    imported = import_events(load_settings(), site, file, options)
    log.info("Sent %s events to Kafka; %s rows were rejected.", f"{imported.events:,}", f"{imported.rejects:,}")


@app.command()
def process() -> None:
    """Run the micro-batch until caught up, without Airflow. Safe while the DAG runs."""
    from highstreet.jobs import clickstream
    from highstreet.jobs.stores import open_stores

    with open_stores(load_settings()) as stores:
        clickstream.process(stores)
    log.info("Caught up.")
