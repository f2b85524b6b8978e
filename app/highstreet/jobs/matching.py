"""Matches a site's own products with its rivals', and joins their prices with its conversion."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from highstreet.jobs.price_history import writer_lock
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site
from highstreet_ml.matching.catalogues import Match, match_catalogues
from highstreet_ml.matching.identifiers import gtins_in
from highstreet_ml.matching.listings import Listing
from highstreet_ml.matching.model import load_model
from highstreet_ml.matching.reviews import Reviews, Side
from highstreet_ml.matching.variants import ShopProduct, Variant, pair_variants
from highstreet_warehouse.opportunities.store import Opportunities
from highstreet_warehouse.prices.runs import product_key
from highstreet_warehouse.warehouse import Warehouse

CATALOGUE_FILE_SHOP = "(own catalogue)"  # what a catalogue file's prices are recorded under
_COLUMNS = ("shop", "product", "variant", "url", "name", "brand", "mpn", "gtin", "options", "price", "currency")

Offer = dict[str, Any]
log = logging.getLogger(__name__)


def match_products(settings: Settings, site: str) -> None:
    """The own catalogue is the crawl of `own_shop` where the site has one, and else the file that was loaded."""
    database, warehouse = open_database(settings), Warehouse(settings.warehouse)
    config = SiteStore(database).get(site).config
    own_shop = config.own_shop.name if config.own_shop else CATALOGUE_FILE_SHOP
    offers = _read_offers(warehouse, site, [own_shop, *(rival.name for rival in config.rivals)])
    currency = next((rows[0]["currency"] for rows in offers.values() if rows[0]["shop"] == own_shop), None)
    products = [_product_of(rows, config, currency) for rows in offers.values()]
    own = [product for product in products if product.shop == own_shop]
    if not own:
        log.info("Site %s has no catalogue of its own yet, so there is nothing to match.", site)
        return
    reviews = Reviews(database)
    decisions = {
        (product_key(site, own_shop, review.own.url), product_key(site, review.rival.shop, review.rival.url)): bool(
            review.same
        )
        for review in reviews.decided(site, limit=0)
    }
    rivals = [product for product in products if product.shop != own_shop]
    sure, doubtful = match_catalogues(load_model(), own, rivals, decisions)
    reviews.propose(site, [(_side(match.own, offers), _side(match.rival, offers), match.score) for match in doubtful])
    with writer_lock(settings):
        opportunities = Opportunities(warehouse, config, own_shop)
        opportunities.write_matches(list(_variant_rows(sure)), {match.rival.key for match in (*sure, *doubtful)})
        opportunities.write_conversion()
    log.info("Site %s: %d matches for %d own products; %d wait for review.", site, len(sure), len(own), len(doubtful))


def _read_offers(warehouse: Warehouse, site: str, shops: Sequence[str]) -> dict[int, list[Offer]]:
    """Delisted variants of rivals too: they were undercuts in their time, and their end is a change."""
    by_product = defaultdict(list)
    rows = warehouse.table("price_offers").read([("site", "=", site), ("shop", "in", shops)], [*_COLUMNS, "listed"])
    for offer in rows.sort_by("variant").to_pylist():
        if offer["listed"] or offer["shop"] != shops[0]:
            by_product[offer["product"]].append(offer)
    return by_product


def _product_of(offers: Sequence[Offer], site: Site, currency: str | None) -> ShopProduct:
    first = _cheapest(offers)
    variants = tuple(
        Variant(offer["variant"], json.loads(offer["options"]), gtins_in([offer["gtin"]])) for offer in offers
    )
    listing = Listing(
        title=first["name"] or "",
        brand=first["brand"] or "",
        mpn=first["mpn"] or "",
        price=_price_in(currency, first, site),
        gtins=frozenset(gtin for variant in variants for gtin in variant.gtins),
    )
    return ShopProduct(first["product"], first["shop"], first["url"], listing, variants)


def _cheapest(offers: Sequence[Offer]) -> Offer:
    return min(offers, key=lambda offer: (offer["price"] is None, offer["price"] or 0))


def _price_in(currency: str | None, offer: Offer, site: Site) -> Decimal | None:
    price: Decimal | None = offer["price"]
    if price is None or offer["currency"] == currency:
        return price
    rate, own_rate = site.exchange_rates.get(offer["currency"]), site.exchange_rates.get(currency or "")
    return price * rate / own_rate if rate and own_rate else None


def _side(product: ShopProduct, offers: dict[int, list[Offer]]) -> Side:
    offer = _cheapest(offers[product.key])
    price = "" if offer["price"] is None else f"{offer['price']:.2f} {offer['currency'] or ''}".strip()
    return Side(product.shop, product.url, product.listing.title, product.listing.brand, price)


def _variant_rows(matches: Sequence[Match]) -> Iterator[dict[str, Any]]:
    for own, rival, score, found_by in matches:
        products = {"own_product": own.key, "shop": rival.shop, "product": rival.key}
        for pair in pair_variants(own, rival):
            variants = {"own_variant": pair.own.key, "variant": pair.rival.key, "factor": float(pair.factor)}
            yield products | variants | {"score": score, "found_by": found_by}
