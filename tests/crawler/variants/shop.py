"""A shop made of the pages in `pages/`, and ways to price it."""

import time
from pathlib import Path

from highstreet.demo.server import Response
from highstreet_core.shops import Shop
from highstreet_crawler.variants.pricing import price_products

PAGES = Path(__file__).with_name("pages")
HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><script>
  const $ = (selector) => document.querySelector(selector);
  const $$ = (selector) => [...document.querySelectorAll(selector)];
  const show = (price, sign, delayMs = 0) => fetch(`/quote?price=${price}&delay_ms=${delayMs}`)
    .then((answer) => answer.text()).then((text) => (out.textContent = `${sign}${text}.00`));
</script><body>"""


def fixture_shop(request):
    """`/p/NAME` is a page. Any other path gives back its `price`, with `status`, after `delay_ms`."""
    if request.path.startswith("/p/"):
        file = PAGES / f"{request.path.removeprefix('/p/')}.html"
        return Response(HEAD + file.read_text("utf-8")) if file.exists() else Response(status=404)
    if request.path == "/robots.txt":
        return Response("User-agent: *\nDisallow: /private/\n", content_type="text/plain")
    time.sleep(int(request.query.get("delay_ms", 0)) / 1000)
    return Response(request.query.get("price", ""), int(request.query.get("status", 200)), "text/plain")


def price_pages(server, paths, **settings):
    """Each page's product or failure, by its path."""
    shop = Shop(**{"name": "shop", "seeds": [server.url], "requests_per_second": float("inf")} | settings)
    results = price_products([server.url + path for path in paths], shop)
    return {result.url.removeprefix(server.url): result for result in results}
