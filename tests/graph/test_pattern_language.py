"""The whole pattern language, from a URL to the labels in Neo4j."""

import pytest

from tests.graph.helpers import event, load, query, site

LISTS = {"CITY": ["são paulo", "rio"], "SKU": [r"re:\d+\.html"], "SIZE": ["s", "m"]}
LABELS = """MATCH (event:Event {site: $site})-[:IN]->(:Page)-[:LABELED]->(label {kind: $kind})<-[:IN]-(event)
    RETURN event.id, label.name"""


def labels_of(pipeline, driver, site_name, urls, kind, **config):
    events = [event(site_name, n, id=url, url=f"https://{url}") for n, url in enumerate(urls)]
    load(pipeline, site(site_name, patterns=LISTS, **config), events)
    return set(query(driver, LABELS, site=site_name, kind=kind))


@pytest.mark.parametrize(
    ("pattern", "matched", "not_matched"),
    [
        ("/", ["/", "//?a=1"], ["/a"]),
        ("/products", ["/products", "//products/", "/%70roducts#top"], ["/Products", "/products/a"]),
        ("/a+b", ["/a+b", "/a%2Bb"], ["/a%20b"]),
        ("/a%2Fb", ["/a%2fb"], ["/a/b", "/a%252Fb"]),
        ("/p/*", ["/p/a"], ["/p", "/p/a/b"]),
        ("/p/**/end", ["/p/end", "/p/a/b/end", "/p/end/end"], ["/p/a", "/end"]),
        ("/{CITY}", ["/rio", "/s%C3%A3o%20paulo"], ["/rome"]),
        ("/{SKU}", ["/12.html"], ["/a12.html", "/12.htmlx"]),
        ("/{!CITY}{!SIZE}", ["/rome"], ["/rio", "/m", "/"]),
        ("/me?mode=orders", ["/me?mode=orders", "/me?x=1&mode=orders"], ["/me", "/me?mode=order"]),
        ("/find?q=*&in=a b", ["/find?q=&in=a+b", "/find?in=a%20b&q=x"], ["/find?in=a+b", "/find?q=x"]),
        ("Shop.Example/a", ["/a"], [".other/a"]),
    ],
)
def test_each_piece(pipeline, driver, site_name, pattern, matched, not_matched):
    wanted = {(f"shop.example{path}", "HIT") for path in matched}
    wanted |= {(f"shop.example{path}", "UNMAPPED") for path in not_matched}
    urls = [url for url, _ in wanted]

    assert labels_of(pipeline, driver, site_name, urls, "type", page_labels={"HIT": pattern}) == wanted


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("/rio/*", "/{CITY}/{SIZE}?a=1"),
        ("/{CITY}/*", "/*/*?a=1"),
        ("/**?a=1", "/{!SKU}/{!SKU}"),
        ("/{!SKU}/**", "/*/*"),
        ("/*/**/**", "/**"),
        ("/**", "shop.example/**/**"),
        ("shop.example/**", "/**"),
    ],
)
def test_the_most_specific_pattern_wins(pipeline, driver, site_name, winner, loser):
    url = "shop.example/rio/m?a=1"
    found = labels_of(pipeline, driver, site_name, [url], "type", page_labels={"LOSER": loser, "WINNER": winner})

    assert found == {(url, "WINNER")}


def test_the_first_declared_breaks_a_tie(pipeline, driver, site_name):
    found = labels_of(pipeline, driver, site_name, ["shop.example/a/b"], "type", page_labels={"Z": "/*/b", "A": "/a/*"})

    assert found == {("shop.example/a/b", "Z")}


def test_a_page_gets_every_matching_tag(pipeline, driver, site_name):
    urls = ["shop.example/x/rio/m", "shop.example/rio", "shop.example/x"]
    found = labels_of(pipeline, driver, site_name, urls, "tag", tags={"CITY": "/**/{CITY}/**", "SIZE": "/**/{SIZE}"})

    assert found == {(urls[0], "CITY"), (urls[0], "SIZE"), (urls[1], "CITY")}
