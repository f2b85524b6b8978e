"""Variants that a page carries as data, so that no browser has to walk its options."""

from highstreet_crawler.reading.embedded import magento, schema_org, shopify, woocommerce
from highstreet_crawler.reading.embedded.variants import Embedded
from highstreet_crawler.reading.markup import Item
from highstreet_crawler.reading.page import Page

__all__ = ["Embedded", "embedded_variants"]


def embedded_variants(page: Page, item: Item) -> Embedded | None:
    """The fullest account that the page gives. `item` is its main product's markup."""
    found = [shopify.read(page), woocommerce.read(page), magento.read(page), schema_org.read(page, item)]
    return max(
        (embedded for embedded in found if embedded and embedded.offers),
        key=lambda embedded: (embedded.is_complete, len(embedded.offers)),
        default=None,
    )
