"""What a shop asks for a product and its variants."""

from decimal import Decimal
from typing import Literal

import msgspec

Availability = Literal["InStock", "OutOfStock"]
PageClass = Literal["product", "catalog", "other"]


class Offer(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The terms for one variant. None means that the page does not say; only observed prices are recorded."""

    options: dict[str, str] = {}  # empty for a product without variants
    price: Decimal | None = None
    list_price: Decimal | None = None
    currency: str | None = None  # ISO 4217
    availability: Availability | None = None
    sku: str | None = None
    gtin: str | None = None
    mpn: str | None = None
    unit_price: Decimal | None = None
    unit: str | None = None
    tax_included: bool | None = None
    shipping: Decimal | None = None


class Coverage(msgspec.Struct, kw_only=True):
    """How much of a product's variants was seen."""

    source: Literal["page", "embedded", "browser"]
    combinations: int  # that the options allow, as far as is known
    visited: int
    complete: bool
    notes: list[str] = []  # such as the default that an input box was left at


class Product(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One product page."""

    url: str
    offer: Offer  # what the page shows on arrival
    name: str | None = None
    brand: str | None = None
    image: str | None = None
    variants: list[Offer] = []
    coverage: Coverage | None = None
    found_by: dict[str, str] = {}  # field name to how it was found

    @property
    def offers(self) -> list[Offer]:
        """One for each variant, or the page's own where there are none."""
        return self.variants or [self.offer]
