"""Matches the user's own catalogue against rivals' products."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from highstreet_ml.matching.blocking import find_candidates
from highstreet_ml.matching.identifiers import identifiers_of
from highstreet_ml.matching.listings import Parts, split_listing
from highstreet_ml.matching.model import PairModel
from highstreet_ml.matching.quantities import split_pack
from highstreet_ml.matching.variants import ShopProduct, has_doubtful_quantity

SURE = 0.7  # a wrong match raises a false alarm, so this is above the threshold with the best F1
DOUBTFUL = 0.15
_CLEAR_LEAD = 0.05  # over the second best
_MAX_PRODUCTS_PER_IDENTIFIER = 50  # more means that it is a placeholder
_PAIRS_AT_ONCE = 20_000


class Match(NamedTuple):
    own: ShopProduct
    rival: ShopProduct
    score: float
    found_by: str  # review, gtin, mpn or title


class Matches(NamedTuple):
    sure: list[Match]
    doubtful: list[Match]


def match_catalogues(
    model: PairModel,
    own: Sequence[ShopProduct],
    rivals: Sequence[ShopProduct],
    decisions: Mapping[tuple[int, int], bool],
) -> Matches:
    """`decisions` are the analysts', by own and rival key. They win; then identifiers; then the likeliest title."""
    by_key = {product.key: product for product in (*own, *rivals)}
    confirmed = [pair for pair, same in decisions.items() if same and by_key.keys() >= set(pair)]
    sure = [Match(by_key[own_key], by_key[rival_key], 1.0, "review") for own_key, rival_key in confirmed]
    doubtful: list[Match] = []
    for match in _by_identifier(own, rivals):
        if (match.own.key, match.rival.key) not in decisions:
            is_sure = match.found_by == "gtin" or not has_doubtful_quantity(match.own, match.rival)
            (sure if is_sure else doubtful).append(match)
    settled = {match.rival for match in (*sure, *doubtful)}
    for best, *others in _by_title(model, own, [rival for rival in rivals if rival not in settled], decisions):
        is_clear = not others or best.score - others[0].score >= _CLEAR_LEAD
        is_sure = best.score >= SURE and is_clear and not has_doubtful_quantity(best.own, best.rival)
        (sure if is_sure else doubtful).append(best)
    return Matches(sure, doubtful)


def parts_of(product: ShopProduct) -> Parts:
    """A pack size makes no other product, so the title loses it and the price becomes that of one piece."""
    listing = product.listing
    title, pack = split_pack(listing.title)
    return split_listing(
        msgspec.structs.replace(listing, title=title, price=listing.price and listing.price / (pack or 1))
    )


def _by_identifier(own: Sequence[ShopProduct], rivals: Sequence[ShopProduct]) -> Iterator[Match]:
    owners = defaultdict(list)
    for product in own:
        for identifier in identifiers_of(product.listing):
            owners[identifier].append(product)
    for rival in rivals:
        groups = [owners.get(identifier, ()) for identifier in sorted(identifiers_of(rival.listing))]
        found = [product for group in groups if len(group) <= _MAX_PRODUCTS_PER_IDENTIFIER for product in group]
        for product in dict.fromkeys(found):
            yield Match(product, rival, 1.0, "gtin" if product.listing.gtins & rival.listing.gtins else "mpn")


def _by_title(
    model: PairModel,
    own: Sequence[ShopProduct],
    rivals: Sequence[ShopProduct],
    decisions: Mapping[tuple[int, int], bool],
) -> list[list[Match]]:
    """For each rival product that has any, the matches that are not out of the question, the likeliest first."""
    own_parts, rival_parts = list(map(parts_of, own)), list(map(parts_of, rivals))
    pairs = (
        pair
        for pair in find_candidates(own_parts, rival_parts)
        if (own[pair[0]].key, rivals[pair[1]].key) not in decisions
    )
    found = defaultdict(list)
    while chunk := list(islice(pairs, _PAIRS_AT_ONCE)):
        scores = model.score([(own_parts[at], rival_parts[other]) for at, other in chunk])
        for (at, other), score in zip(chunk, scores, strict=True):
            if score >= DOUBTFUL:
                found[other].append(Match(own[at], rivals[other], score, "title"))
    return [sorted(matches, key=lambda match: (-match.score, match.own.key)) for matches in found.values()]
