from datetime import UTC, datetime

import pytest

from highstreet_core.offers import Offer, Product
from highstreet_crawler.spiders import CrawlResult, SampledPage
from highstreet_crawler.spiders.results import CrawlCounts
from highstreet_ml.pages.features.marks import is_marked_product
from highstreet_ml.pages.labelling import Evidence, Labeller
from tests.ml.pages.helpers import markup, page

SHOP = "https://shop.example"
PRODUCTS = [f"/products/stoneware-mug-{number}" for number in range(9)]
MENU = ["/", *PRODUCTS[6:]]


def seen(path, links=(), *, marked=False, in_sitemap=False):
    links = [SHOP + link for link in [*MENU, *links]]
    sampled = SampledPage(url=SHOP + path, links=links, in_product_sitemap=in_sitemap, rendered=False, html_file="")
    return Evidence(sampled, marked)


def labels(*pages, found=PRODUCTS, found_by="json-ld", status="complete"):
    """The labels of `pages` in a crawl that also sampled the first five products."""
    now = datetime.now(UTC)
    crawl = CrawlResult(
        shop="shop", status=status, reason=None, started_at=now, finished_at=now, counts=CrawlCounts(), skipped=[],
        products=[Product(url=SHOP + path, offer=Offer(), found_by={"name": found_by}) for path in found],
        candidate_rivals={}, sample=[],
    )  # fmt: skip
    products = [seen(path, marked=found_by == "json-ld", in_sitemap=found_by == "sitemap") for path in PRODUCTS[:5]]
    labeller = Labeller(crawl, [*products, *pages])
    return [labeller.label(own) for own in pages]


def test_all_three_classes_on_a_shop_with_markup():
    assert labels(
        seen(PRODUCTS[5], PRODUCTS[:4], marked=True),
        seen("/mugs", PRODUCTS[:3]),
        seen("/sale", [f"/collections/sale{path}?utm_source=x" for path in PRODUCTS[3:6]]),
        seen("/help", ["/help/returns"]),
    ) == [("product", "markup"), ("catalog", "links"), ("catalog", "links"), ("other", "neither")]


def test_a_page_with_one_product_and_a_folder_above_the_products_get_no_label():
    assert labels(seen("/blog/one-mug", PRODUCTS[:1]), seen("/products/")) == [(None, None)] * 2


def test_a_product_sitemap_stands_in_for_markup():
    pages = seen(PRODUCTS[5], in_sitemap=True), seen("/", PRODUCTS[:3], in_sitemap=True), seen("/help")

    assert labels(*pages, found_by="sitemap") == [("product", "sitemap"), ("catalog", "links"), ("other", "neither")]


def test_what_the_classifier_found_is_never_a_label():
    pages = seen(PRODUCTS[5]), seen("/mugs", PRODUCTS[:5]), seen("/help")

    assert labels(*pages, found_by="page") == [(None, None)] * 3


def test_a_box_of_bestsellers_makes_no_catalog():
    posts = [seen(f"/blog/{number}", PRODUCTS[:3]) for number in range(4)]

    assert labels(*posts) == [("other", "neither")] * 4


def test_a_page_that_may_link_to_products_that_a_partial_crawl_missed_gets_no_label():
    pages = seen("/plates", [f"/products/plate-{number}" for number in range(5)]), seen("/help", ["/help/returns"])

    assert labels(*pages, status="partial") == [(None, None), ("other", "neither")]


@pytest.mark.parametrize(
    ("head", "is_product"),
    [
        (markup("Mug"), True),
        (markup("Mug") * 2, True),
        ('<meta property="og:type" content="product">', True),
        (markup("Mug") + markup("Plate"), False),
        ('<script type="application/ld+json">{"@type":"ItemList","item":{"@type":"Product"}}</script>', False),
        ('<meta property="og:type" content="product.group">', False),
    ],
)
def test_markup_makes_a_product_only_of_a_page_about_one(head, is_product):
    assert is_marked_product(page("", head=head)) == is_product
