"""What the crawl asks of a page classifier, and one that needs no training."""

import re
from collections.abc import Mapping
from typing import Protocol, get_args
from urllib.parse import unquote, urlsplit

from highstreet_core.offers import PageClass
from highstreet_crawler.reading.markup import has_type
from highstreet_crawler.reading.money import find_prices
from highstreet_crawler.reading.page import Page
from highstreet_crawler.visible_text import visible_text

Probabilities = Mapping[PageClass, float]

_ADDRESS_WORDS: dict[PageClass, re.Pattern[str]] = {
    "other": re.compile(r"/(blogs?|news|journal|magazine?|help|faq|support|about|contact|legal|privacy|terms)\b"),
    "product": re.compile(r"/(produ[ck]t\w?|produit|prodotto|item|artikel|dp|p)/.|/products/.|\d{3}[^/]*$|\.html?$"),
    "catalog": re.compile(r"/([ck]ategor\w+|collections?|[ck]atalog\w*|shop|store|browse|products|c)\b|[?&]page="),
}


class PageClassifier(Protocol):
    def classify(self, page: Page) -> Probabilities:
        """How likely the page is to be a product, a catalog or something else."""

    def score_address(self, url: str) -> Probabilities:
        """The same from the address alone. It decides which links are fetched first."""


def likeliest(probabilities: Probabilities) -> PageClass:
    return max(probabilities, key=probabilities.__getitem__)


class PriceCountClassifier:
    """Markup for one product makes a product. Otherwise no price is `other`, one or two a product, more a catalog."""

    def classify(self, page: Page) -> Probabilities:
        marked = [item for item in page.markup.items if has_type(item, "Product", "ProductGroup")]
        if len(marked) == 1 or page.markup.meta.get("og:type") == "product":
            return _favour("product", 0.95)
        prices = len({price.amount for price in find_prices(visible_text(page), page.locale)})
        return _favour("other" if prices == 0 else "product" if prices <= 2 else "catalog", 0.7)

    def score_address(self, url: str) -> Probabilities:
        parts = urlsplit(url)
        text = unquote(f"{parts.path}?{parts.query}").lower().removesuffix("?")
        for page_class, words in _ADDRESS_WORDS.items():
            if words.search(text):
                return _favour(page_class, 0.7)
        return _favour("other", 0.4)


def _favour(page_class: PageClass, probability: float) -> Probabilities:
    return dict.fromkeys(get_args(PageClass), (1 - probability) / 2) | {page_class: probability}
