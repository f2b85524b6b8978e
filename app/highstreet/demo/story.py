"""The demo's simulated days: halfway through, a rival undercuts one of our products, and fewer shoppers buy it."""

from datetime import date
from urllib.parse import urlsplit

from highstreet.demo.catalogue import UNDERCUT_DAY, UNDERCUT_SKU, Item
from highstreet.demo.rivals import RIVALS
from highstreet.demo.shop import demo_site
from highstreet.demo.shoppers import Crowd
from highstreet_core.shops import Shop
from highstreet_core.sites import Site

DAYS = 8
CRAWLED_DAYS = (0, UNDERCUT_DAY)
_REQUESTS_PER_SECOND = 200  # these shops are ours to hurry


def story_site(shop_url: str) -> Site:
    """The rivals are on the ports after the shop's."""
    host, port = urlsplit(shop_url).hostname, urlsplit(shop_url).port or 80
    own, *rivals = (
        Shop(name=name, seeds=[f"http://{host}:{port + offset}/"], requests_per_second=_REQUESTS_PER_SECOND)
        for offset, name in enumerate(["our shop", *(rival.name for rival in RIVALS)])
    )
    return demo_site().model_copy(update={"own_shop": own, "rivals": rivals})


def story_crowd(first_day: date) -> Crowd:
    return Crowd(days=DAYS, sessions_per_day=300, first_day=first_day, buy_chance=_buy_chance)


def _buy_chance(item: Item, day: int) -> float:
    return 0.04 if item.sku == UNDERCUT_SKU and day >= UNDERCUT_DAY else 0.18
