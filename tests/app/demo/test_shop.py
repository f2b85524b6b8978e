import httpx
import pytest

from highstreet.demo.catalogue import own_items
from highstreet.demo.server import Server
from highstreet.demo.shop import DemoShop
from highstreet.demo.shop.app import product_path
from highstreet_crawler.reading.page import parse_page
from highstreet_crawler.reading.product import read_product


@pytest.fixture
def client():
    with (
        Server(DemoShop("https://stats.example")) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False) as opened,
    ):
        yield opened


def test_the_crawler_reads_every_variant_from_the_markup(client):
    for item in own_items():
        response = client.get(product_path(item))

        product = read_product(parse_page(str(response.url), response.text))

        offers = {(offer.sku, offer.gtin, offer.price) for offer in product.variants or [product.offer]}
        assert offers == {(variant.sku, variant.gtin, variant.price) for variant in item.variants}


def test_an_order_is_tracked_once_and_empties_the_basket(client):
    shirt = own_items()[0]
    variant = shirt.variants[-1]
    for _ in range(2):
        client.post("/basket/add", data={"product": shirt.sku} | variant.options)

    confirmation = client.post("/checkout").text

    assert f'"sku": "{variant.sku}", "value": "{variant.price * 2}"' in confirmation
    assert "Basket (0)" in confirmation
    assert "purchase" not in client.get("/thank-you").text


def test_a_search_stays_text(client):
    assert "Results for “&lt;b&gt;”" in client.get("/search", params={"q": "<b>"}).text
