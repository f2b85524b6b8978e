"""`highstreet dashboards`: the YAML files into and out of Superset."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from highstreet_core.assets import asset_folder
from highstreet_core.errors import UserError
from highstreet_core.settings import load_settings

app = typer.Typer(name="dashboards", help="Import, export and warm Superset's dashboards.", no_args_is_help=True)
log = logging.getLogger(__name__)

Folder = Annotated[Path | None, typer.Option(help="Holds shared.yaml, datasets/ and dashboards/. By default, ours.")]
Slugs = Annotated[list[str] | None, typer.Argument(help="Dashboards by URL slug. Without any, Highstreet's.")]


@app.command("import")
def import_(folder: Folder = None) -> None:
    """Import the YAML files, overwriting edits made in Superset, and set up the analysts' role."""
    from highstreet.dashboards import publish_dashboards

    publish_dashboards(load_settings(), folder, force=True)


@app.command()
def export(slugs: Slugs = None, folder: Folder = None) -> None:
    """Write edits made in Superset back into the YAML files, and print those that changed."""
    from highstreet.dashboards import export_dashboards

    for path in export_dashboards(load_settings(), folder or asset_folder("superset"), slugs or ()):
        typer.echo(path)


@app.command()
def warm(slugs: Slugs = None, site: Annotated[str | None, typer.Option(help="By default, the latest.")] = None) -> None:
    """Open each dashboard in Chromium, which fills the cache, and fail if a chart does."""
    from highstreet.dashboards import warm_dashboards

    runs = warm_dashboards(load_settings(), slugs or (), site)
    for run in runs:
        typer.echo(f"{run.dashboard}\t{run.chart}\t{run.error or f'{len(run.rows)} rows'}")
    if failed := [run for run in runs if run.error]:
        raise UserError(f"{len(failed)} of {len(runs)} charts failed, the first being {failed[0].chart!r}")
