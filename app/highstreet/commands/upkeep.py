"""`highstreet check`, `forget`, `backup` and `restore`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from highstreet_core.settings import load_settings

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command()
def check(
    everything: Annotated[bool, typer.Option("--all", help="Every batch in the ledger, not a sample.")] = False,
) -> None:
    """Check that the lake, the graph and the warehouse agree and are fresh."""
    from highstreet.jobs import check as job
    from highstreet.jobs.stores import open_stores

    with open_stores(load_settings()) as stores:
        compared = job.check(stores, everything=everything)
    log.info("The stores agree on the %s events compared.", f"{compared:,}")


@app.command()
def forget(
    site: Annotated[str, typer.Option(help="The site that knows the user.")],
    user: Annotated[str, typer.Option(help="The user's id, as the tracker or the imported file gave it.")],
) -> None:
    """Remove a user from every store, and turn away what still arrives for them."""
    from highstreet.jobs import forget as job
    from highstreet.jobs.stores import open_stores

    with open_stores(load_settings()) as stores:
        erased = job.forget(stores, site, user)
    log.info("Removed %s events." if erased else "Found %s events of that user; later ones are turned away.", erased)


@app.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Copy MongoDB, the lake and the warehouse, while the pipeline runs."""
    from highstreet.jobs import backup as job
    from highstreet.jobs.stores import open_stores

    with open_stores(load_settings()) as stores:
        job.backup(stores, folder)
    log.info("Backed up to %s.", folder)


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(help="What `highstreet backup` made.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard the sites and data that are here.")] = False,
) -> None:
    """Bring a backup back, and rebuild the graph from it."""
    from highstreet.jobs import backup as job
    from highstreet.jobs.stores import open_stores

    with open_stores(load_settings()) as stores:
        job.restore(stores, folder, replace=replace)
    log.info("Restored from %s.", folder)
