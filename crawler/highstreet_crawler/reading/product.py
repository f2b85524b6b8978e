"""What a product page says."""

from collections.abc import Mapping

from highstreet_core.offers import Offer, Product
from highstreet_crawler.reading.currencies import currency_of
from highstreet_crawler.reading.markup import items_of, text_of
from highstreet_crawler.reading.money import find_prices, parse_stated_amount
from highstreet_crawler.reading.page import Page


def read_product(page: Page, selectors: Mapping[str, str] | None = None) -> Product:
    """The page's main product. What the page does not say is None."""
    heading = page.tree.css_first("h1")
    name = text_of(heading.text()) if heading else page.title
    for item in page.markup.of_type("Product"):
        for offer in items_of(item.get("offers")):
            price = parse_stated_amount(text_of(offer.get("price")))
            currency = currency_of(text_of(offer.get("priceCurrency")))
            return Product(url=page.url, name=name, offer=Offer(price=price, currency=currency))
    for node in page.tree.css((selectors or {}).get("price", "[class*=price]")):
        for found in find_prices(node.text(), page.locale):
            return Product(url=page.url, name=name, offer=Offer(price=found.amount, currency=found.currency))
    return Product(url=page.url, name=name, offer=Offer())
