"""`highstreet config`: a site's YAML into and out of MongoDB."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from highstreet_core.settings import load_settings

app = typer.Typer(name="config", help="Load and show a site's configuration.", no_args_is_help=True)
log = logging.getLogger(__name__)


@app.command()
def load(file: Annotated[Path, typer.Argument(help="The site's YAML.")]) -> None:
    """Check a site's YAML and save it as a new version."""
    from highstreet_core.mongo import open_database
    from highstreet_core.site_store import SiteStore
    from highstreet_core.site_yaml import read_site

    site = read_site(file)
    saved = SiteStore(open_database(load_settings())).save(site, saved_by="config load")
    log.info("Site %s is at version %d.", site.site, saved.version)


@app.command()
def show(
    site: Annotated[str | None, typer.Option(help="One site. Without it, all of them.")] = None,
    version: Annotated[int | None, typer.Option(help="An earlier version.")] = None,
) -> None:
    """Print configuration as YAML that `config load` reads."""
    from highstreet_core.mongo import open_database
    from highstreet_core.site_store import SiteStore
    from highstreet_core.site_yaml import write_site

    store = SiteStore(open_database(load_settings()))
    names = [site] if site else store.names()
    typer.echo("---\n".join(write_site(store.get(name, version).config) for name in names), nl=False)
