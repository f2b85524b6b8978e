"""`highstreet crawl`: a shop's products, and the price of each of their variants."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from highstreet.commands.prices import (
    BudgetOption,
    ChoiceOption,
    InputOption,
    OutputOption,
    RateOption,
    SelectorOption,
    make_shops,
    write_prices,
)
from highstreet_core.errors import UserError
from highstreet_core.offers import Coverage
from highstreet_core.settings import Settings, load_settings
from highstreet_core.shops import Shop

if TYPE_CHECKING:
    from highstreet_crawler.output import Output
    from highstreet_crawler.spiders import CrawlCounts, CrawlResult

app = typer.Typer()
log = logging.getLogger(__name__)

_PROGRESS_INTERVAL_S = 5
_LISTED = 10


@app.command()
def crawl(
    urls: Annotated[list[str] | None, typer.Argument(metavar="URL...", help="Where to start in each shop.")] = None,
    keywords: Annotated[
        list[str] | None,
        typer.Option(help="Keep products with these words in their title; without URLs, search for shops too."),
    ] = None,
    output: OutputOption = None,
    option: ChoiceOption = None,
    input_: InputOption = None,
    selector: SelectorOption = None,
    budget: BudgetOption = 1_000,
    rate: RateOption = 1.0,
    max_pages: Annotated[int, typer.Option(min=1, help="The most pages to read in one shop.")] = 5_000,
    shops: Annotated[int, typer.Option(min=1, help="How many shops to take from a search.")] = 5,
    model: Annotated[Path | None, typer.Option(help="A page classifier's file, in place of the default.")] = None,
) -> None:
    """Find a shop's products and price their variants. Needs no server; run it again to resume."""
    from highstreet_crawler.output import open_output
    from highstreet_crawler.spiders import crawl_shop
    from highstreet_ml.pages.model import load_model

    settings = load_settings(local_stack=False)
    words = [keyword.strip() for text in keywords or () for keyword in text.split(",") if keyword.strip()]
    seeds = urls or _search(settings, words, shops)
    limits = {"max_combinations": budget, "requests_per_second": rate, "max_pages": max_pages}
    wanted = make_shops(seeds, option, input_, selector, keywords=words, **limits)
    classifier, faults = load_model(model), []
    with open_output(output) as opened:
        for shop in wanted:
            folder = settings.home / "crawls" / quote(shop.name, safe="")
            result = crawl_shop(shop, classifier, folder, on_progress=_progress(shop))
            _summarise(result)
            if fault := _write(result, shop, opened):
                faults.append(f"{shop.name} {fault}")
    if faults:
        raise UserError("; ".join(faults))


def _search(settings: Settings, keywords: list[str], shops: int) -> list[str]:
    from highstreet_crawler.spiders.search import search_seeds

    if not keywords:
        raise UserError("give a shop's address, or --keywords to search for shops")
    if not settings.search_url:
        raise UserError("a search by keywords needs HIGHSTREET_SEARCH_URL, the address of a SearXNG instance")
    if seeds := search_seeds(settings.search_url, keywords, shops):
        return seeds
    raise UserError(f"the search found no shop for {', '.join(keywords)}")


def _write(result: "CrawlResult", shop: Shop, output: "Output") -> str | None:
    """Gives what went wrong, if anything. A shop that blocked the crawl is asked for nothing more."""
    if result.status in ("blocked", "failed"):
        for product in result.products:
            if not (product.coverage and product.coverage.source == "embedded"):
                product.coverage = Coverage(source="page", combinations=1, visited=1, complete=False, notes=["blocked"])
            output.write(product)
        return f"{result.status}: {result.reason}"
    failures = write_prices(result.products, shop, output) if result.products else []
    if blocked := next((failure for failure in failures if failure.reason == "blocked"), None):
        return f"blocked: {blocked.detail}"
    if failures and len(failures) == len(result.products):
        return "failed: none of its products could be priced"
    return None


def _progress(shop: Shop) -> Callable[["CrawlCounts"], None]:
    shown_at = float("-inf")

    def show(counts: "CrawlCounts") -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= _PROGRESS_INTERVAL_S:
            shown_at = time.monotonic()
            log.info("%s: pages %d, products %d, queued %d", shop.name, counts.pages, counts.products, counts.queued)

    return show


def _summarise(result: "CrawlResult") -> None:
    counts, reason = result.counts, f" ({result.reason})" if result.reason else ""
    log.info(
        f"{result.shop}: {result.status}{reason}: products {counts.products:,}, pages {counts.pages:,}, "
        f"rendered {counts.rendered:,}, skipped {counts.skipped:,}, requests {counts.requests:,}"
    )
    examples = {page.reason: page.url for page in reversed(result.skipped)}
    for cause, times in Counter(page.reason for page in result.skipped).most_common(_LISTED):
        log.info("  skipped %d, such as %s: %s", times, examples[cause], cause)
    if result.candidate_rivals:
        log.info("  candidate rivals: %s", ", ".join(list(result.candidate_rivals)[:_LISTED]))
