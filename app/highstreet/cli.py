"""The `highstreet` command."""

import importlib
import io
import logging
import pkgutil
import sys

import typer

from highstreet import commands
from highstreet.extras import advise_on_missing
from highstreet_core.errors import UserError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="What shoppers do on your pages, what rivals charge, and the two joined.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        add_completion=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> None:
    """Data goes to standard output; progress, logs and a user's mistake, as one line, go to standard error."""
    _log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # also under cron, whose locale is ASCII
    try:
        build_app()()
    except UserError as error:
        sys.exit(f"highstreet: {error}")
    except ModuleNotFoundError as error:
        if not (advice := advise_on_missing(error.name or "")):
            raise
        sys.exit(f"highstreet: {advice}")


def _log_to_stderr() -> None:
    logging.captureWarnings(True)  # libraries' deprecations are not the user's business
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.name.startswith("highstreet"))
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[handler])
