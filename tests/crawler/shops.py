"""Small shops for the crawl's tests, built from a dict of paths."""

import json
from contextlib import contextmanager
from urllib.parse import urlsplit

from highstreet.demo.server import Response, Server
from highstreet_core.shops import Shop
from highstreet_crawler.classifier import PriceCountClassifier
from highstreet_crawler.spiders import crawl_shop

CHALLENGE = "<html><title>Just a moment...</title><body><h1>Verify you are human</h1></body></html>"


def html(body, title="Shop", head=""):
    return f"<!doctype html><html lang='en'><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def links(*urls):
    return "".join(f'<p><a href="{url}">Link</a></p>' for url in urls)


def cards(*urls):
    return "".join(
        f'<div><a href="{url}"><img src="/picture.png">Thing</a> <span>${at + 10}.00</span></div>'
        for at, url in enumerate(urls)
    )


def product(name, price="20.00", head="", body="", **fields):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD"}
    markup = json.dumps({"@type": "Product", "name": name, "offers": offer, **fields})
    script = f'<script type="application/ld+json">{markup}</script>'
    return html(f"<h1>{name}</h1><p class='price'>${price}</p>{body}", name, head + script)


def products(count, folder="/products"):
    return {f"{folder}/thing-{number}": product(f"Thing {number}") for number in range(count)}


def redirect(url):
    return Response(status=302, headers={"Location": url})


@contextmanager
def serve(pages, host="127.0.0.1"):
    """A page is HTML, a Response, or a function of the request. The key `*` answers for every other path."""

    def app(request):
        is_for_robots = request.path in ("/robots.txt", "/sitemap.xml")
        page = pages.get(request.path, None if is_for_robots else pages.get("*"))
        page = page(request) if callable(page) else page
        if page is None:
            return Response("", 404)
        return page if isinstance(page, Response) else Response(page)

    with Server(app, host=host) as server:
        yield server


def make_shop(*seeds, **fields):
    return Shop(name="shop", seeds=list(seeds), **{"requests_per_second": 1e6} | fields)


def crawl(server, folder, classifier=None, **fields):
    return crawl_shop(make_shop(server.url, **fields), classifier or PriceCountClassifier(), folder)


def found(result):
    return sorted(urlsplit(one.url).path for one in result.products)


def reasons(result):
    return {urlsplit(page.url).path: page.reason for page in result.skipped}


def asked(server):
    return [request.path for request in server.requests]
