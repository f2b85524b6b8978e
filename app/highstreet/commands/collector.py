"""`highstreet collector` and `highstreet snippet`: how hits get from a shop's pages into Kafka."""

from typing import Annotated

import typer

from highstreet_core.settings import load_settings

app = typer.Typer()


@app.command()
def collector(
    port: Annotated[int, typer.Option(min=1, max=65_535)] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 listens on every interface.")] = "127.0.0.1",
    workers: Annotated[int, typer.Option(min=1, help="Processes. Each uses up to one core.")] = 1,
) -> None:
    """Serve the tracker and write its hits to Kafka, until stopped."""
    from highstreet_ingestion.collector.server import serve

    settings = load_settings()
    settings.require("kafka_bootstrap")
    settings.require("mongo_uri")
    serve(host, port, workers)


@app.command()
def snippet(
    site: Annotated[str, typer.Option(help="The site's id.")],
    collector_url: Annotated[str | None, typer.Option(help="Where shoppers' browsers reach the collector.")] = None,
    script_name: Annotated[str, typer.Option(help="Any path that ends in .js.")] = "tracker.js",
    endpoint: Annotated[str | None, typer.Option(help="The path or URL that batches are posted to.")] = None,
    events: Annotated[str, typer.Option(help="Event types to capture, with commas. Without it, all.")] = "",
    require_consent: Annotated[bool, typer.Option("--require-consent", help="Do nothing before consent.")] = False,
    cookie_domain: Annotated[str | None, typer.Option(help="Follow a shopper across its subdomains.")] = None,
) -> None:
    """Print the script tag for a site's pages."""
    from highstreet_core.mongo import open_database
    from highstreet_core.site_store import SiteStore
    from highstreet_ingestion.collector.snippet import script_tag

    settings = load_settings()
    tag = script_tag(
        SiteStore(open_database(settings)).get(site).config,
        collector_url or settings.require("collector_url"),
        script_name=script_name,
        endpoint=endpoint,
        events=events.replace(",", " ").split(),
        require_consent=require_consent,
        cookie_domain=cookie_domain,
    )
    typer.echo(tag)
