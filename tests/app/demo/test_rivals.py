from urllib.request import urlopen

import pytest

from highstreet.demo.catalogue import UNDERCUT_DAY, UNDERCUT_SKU, own_items
from highstreet.demo.rivals import RIVALS, PrintShop, ServerShop
from highstreet.demo.server import Server


def test_only_the_planted_product_is_undercut_and_only_from_its_day():
    def undercut(day):
        return {
            (rival.name, listing.item.sku)
            for rival in (kind(60, day=day) for kind in RIVALS)
            for listing in rival.listings
            if listing.item and rival.lowest_price(listing) / listing.pack < listing.item.price / listing.item.pack
        }

    assert UNDERCUT_SKU in {item.sku for item in own_items(4)}
    assert undercut(0) == undercut(UNDERCUT_DAY - 1) == set()
    assert undercut(UNDERCUT_DAY) == undercut(30) == {(ServerShop.name, UNDERCUT_SKU)}


@pytest.mark.parametrize("kind", RIVALS)
def test_the_day_can_be_set_while_a_rival_runs_and_moves_some_prices(kind):
    rival = kind()
    before = {listing.path: rival.lowest_price(listing) for listing in rival.listings}
    with Server(rival) as server:
        urlopen(f"{server.url}/_demo/day", b"7").close()
    changed = [listing for listing in rival.listings if rival.lowest_price(listing) != before[listing.path]]
    assert 0 < len(changed) < len(before) * 0.6


def test_the_print_shop_has_a_product_of_600_combinations():
    assert len({tuple(offer.options.values()) for offer in PrintShop(1).truth()[PrintShop.BIG_PATH]}) == 600
