"""Pairs the variants of two products that are the same."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from highstreet_ml.matching.listings import COLOURS, Listing, fold
from highstreet_ml.matching.quantities import amount_in, pack_of_option, split_pack

_SPELLINGS = COLOURS | {
    "small": "s", "klein": "s", "medium": "m", "mittel": "m", "large": "l", "gross": "l", "xsmall": "xs",
    "extrasmall": "xs", "xlarge": "xl", "extralarge": "xl", "xxlarge": "xxl", "2xl": "xxl", "3xl": "xxxl",
    "marine": "navy", "marineblau": "navy", "navyblue": "navy",
}  # fmt: skip
_MAX_PRICE_RATIO = 3
_NO_CHOICE = {"default", "defaulttitle", "onesize", "einheitsgrosse", ""}
_WORDS = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+")


@dataclass(frozen=True, eq=False)
class Variant:
    key: int
    options: Mapping[str, str]
    gtins: frozenset[str] = frozenset()

    @cached_property
    def pack(self) -> int | None:
        return next(filter(None, (pack_of_option(*option) for option in self.options.items())), None)

    @cached_property
    def values(self) -> frozenset[str]:
        """Shops name options differently, so only the values count; a quantity is compared per unit instead."""
        chosen = (value for name, value in self.options.items() if not pack_of_option(name, value))
        return frozenset(map(_spell_alike, chosen)) - _NO_CHOICE


@dataclass(frozen=True, eq=False)
class ShopProduct:
    key: int
    shop: str
    url: str
    listing: Listing
    variants: tuple[Variant, ...]

    @cached_property
    def pack(self) -> int | None:
        return split_pack(self.listing.title)[1]

    @cached_property
    def title_values(self) -> frozenset[str]:
        """The options that a title may hold, where a shop lists each colour or size as a product of its own."""
        words = _WORDS.findall(fold(self.listing.title))
        joined = (f"{first} {second}" for first, second in pairwise(words))
        return frozenset(map(_spell_alike, [*words, *joined]))


class VariantPair(NamedTuple):
    own: Variant
    rival: Variant
    factor: Decimal  # turns the rival's price into that of as much as the own variant holds


def pair_variants(own: ShopProduct, rival: ShopProduct) -> Iterator[VariantPair]:
    """By GTIN, or else by options. Where a rival has the same pack size, its other sizes are left out."""
    by_gtin = {gtin: variant for variant in rival.variants for gtin in variant.gtins}
    if _repeats_gtins(own) or _repeats_gtins(rival):
        by_gtin = {}
    shared = {value for variant in own.variants for value in variant.values}
    shared &= {value for variant in rival.variants for value in variant.values}
    by_values = defaultdict(list)
    for variant in rival.variants:
        by_values[variant.values & shared].append(variant)
    for variant in own.variants:
        alike = [other for other in by_values[variant.values & shared] if _agree(own, variant, rival, other)]
        pairs = [VariantPair(variant, other, _factor(own, variant, rival, other)) for other in alike]
        if same := [by_gtin[gtin] for gtin in variant.gtins if gtin in by_gtin]:
            yield VariantPair(variant, same[0], Decimal(1))
        else:
            yield from [pair for pair in pairs if pair.factor == 1] or pairs


def has_doubtful_quantity(own: ShopProduct, rival: ShopProduct) -> bool:
    """Another volume or weight, or a pack size that the prices belie, as when "X20" is a model and not twenty."""
    ours, theirs = own.listing.price, rival.listing.price
    if own.pack != rival.pack and ours and theirs:
        per_piece = ours / (own.pack or 1), theirs / (rival.pack or 1)
        if max(per_piece) > _MAX_PRICE_RATIO * min(per_piece):
            return True
    return _amount_ratio(own, rival) != 1


def _amount_ratio(own: ShopProduct, rival: ShopProduct) -> Decimal:
    first, second = amount_in(own.listing.title), amount_in(rival.listing.title)
    return first.value / second.value if first and second and first.unit == second.unit else Decimal(1)


def _repeats_gtins(product: ShopProduct) -> bool:
    """Some shops give every variant the product's GTIN."""
    return len(product.listing.gtins) < sum(len(variant.gtins) for variant in product.variants)


def _agree(own: ShopProduct, variant: Variant, rival: ShopProduct, other: Variant) -> bool:
    """A value that only one side offers as an option must be in the other's title, unless it is no real choice."""
    if len(own.variants) == len(rival.variants) == 1 and not (variant.values and other.values):
        return True
    return variant.values - other.values <= rival.title_values and other.values - variant.values <= own.title_values


def _factor(own: ShopProduct, variant: Variant, rival: ShopProduct, other: Variant) -> Decimal:
    return _amount_ratio(own, rival) * (variant.pack or own.pack or 1) / (other.pack or rival.pack or 1)


def _spell_alike(value: str) -> str:
    text = fold(value).strip()
    if (amount := amount_in(text)) and len(_WORDS.findall(text)) <= 3 and text[0].isdigit():
        return f"{amount.value.normalize():f} {amount.unit}"
    text = "".join(_WORDS.findall(text)).replace(",", ".")
    return _SPELLINGS.get(text, text)
