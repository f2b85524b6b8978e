"""Ties the user's own products to their tracked pages by address."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from highstreet_core.addresses import Address, parse_address

_VARIANT_PARAMETERS = ("variant", "attribute_", "variation_id")


def product_address(url: str) -> Address:
    """Without the parameters by which Shopify and WooCommerce choose a variant."""
    address = parse_address(url, hash_mode=True)
    query = tuple(pair for pair in address.query if not pair[0].startswith(_VARIANT_PARAMETERS))
    return Address(address.host, address.port, address.path, query, address.route)


def tie_pages(products: Iterable[tuple[int, str]], pages: Iterable[tuple[int, str]]) -> Iterator[dict[str, int]]:
    """A page shows a product if it has the product's path and all of its parameters; of several, the one with most."""
    by_place: defaultdict[object, dict[frozenset[tuple[str, str]], int]] = defaultdict(dict)
    by_parameter: defaultdict[object, list[frozenset[tuple[str, str]]]] = defaultdict(list)
    for product, url in sorted(products):
        address = product_address(url)
        by_place[_place(address)].setdefault(frozenset(address.query), product)
        for pair in address.query:
            by_parameter[_place(address), pair].append(frozenset(address.query))
    for page, text in pages:
        address = parse_address(text, hash_mode=True)
        place = _place(address)
        queries = [frozenset(), *(query for pair in address.query for query in by_parameter.get((place, pair), ()))]
        if fitting := [query for query in queries if query in by_place.get(place, ()) and query <= set(address.query)]:
            yield {"page": page, "own_product": by_place[place][max(fitting, key=len)]}


def _place(address: Address) -> tuple[object, ...]:
    """Shopify shows a product under each of its collections too."""
    path = address.segments
    in_collection = len(path) >= 4 and (path[-4], path[-2]) == ("collections", "products")
    return address.host.removeprefix("www."), address.port, (*path[:-4], *path[-2:]) if in_collection else path
