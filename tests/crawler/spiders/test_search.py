import json

import pytest

from highstreet.demo.server import Response
from highstreet_core.errors import UserError
from highstreet_crawler.spiders.search import search_seeds
from tests.crawler.shops import serve


def test_results_become_seeds_unless_they_are_private_or_files(monkeypatch):
    monkeypatch.setenv("HIGHSTREET_CRAWL_NETWORKS", '["127.0.0.2/31", "127.0.0.4/32"]')
    urls = ["http://127.0.0.1/admin", "http://127.0.0.2/manual.pdf", "http://127.0.0.2/mugs", "http://127.0.0.3/"]
    urls += ["http://127.0.0.4/", "http://127.0.0.2/cups"]
    with serve({"/search": json.dumps({"results": [{"url": url} for url in urls]})}) as searxng:
        seeds = search_seeds(searxng.url, ["stoneware mug"], shops=2)
    assert seeds == ["http://127.0.0.2/mugs", "http://127.0.0.3/", "http://127.0.0.2/cups"]
    assert searxng.requests[0].query == {"q": "stoneware mug", "format": "json"}


@pytest.mark.parametrize(("answer", "cause"), [(Response("", 403), "search.formats"), ("<html>", "as SearXNG does")])
def test_a_search_service_that_gives_no_json_is_named(answer, cause):
    with serve({"/search": answer}) as searxng, pytest.raises(UserError, match=cause):
        search_seeds(searxng.url, ["mug"], shops=2)
