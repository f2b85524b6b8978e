"""Five shoppers with known paths through the demo shop, in Chromium."""

from datetime import UTC, datetime, timedelta

from highstreet.demo.catalogue import own_items
from highstreet.demo.shop.app import product_path
from tests.ingestion.collector.browsing import DESKTOP, PHONE, Tab

# A name's device, its first page, and what it does from there.
SCRIPTS = {
    "ann": (DESKTOP, "/", [
        ("follow", ".card >> nth=0"), ("follow", "#add-to-basket"), ("follow", "#checkout"),
        ("type", "[name=email]"), ("follow", "#place-order"),
    ]),
    "ben": (PHONE, "/", [
        ("follow", ".department >> text=Bags"), ("follow", ".card >> nth=1"), ("back", None),
        ("follow", ".card >> nth=0"), ("rage", ".wishlist"), ("follow", "#add-to-basket"), ("follow", "#checkout"),
        ("follow", "#place-order"),
    ]),
    "cat": (DESKTOP, product_path(own_items()[1]), [("press", ".wishlist"), ("follow", "#add-to-basket")]),
    "dan": (PHONE, "/", []),
    "eve": (DESKTOP, "/register", [("type", "[name=email]"), ("type", "[name=password]"), ("follow", "#register")]),
}  # fmt: skip


def run_scripts(browser, topic, shop_url):
    """Each shopper's events, once they are all in Kafka."""
    return {name: _run(Tab(browser, topic, shop_url, device), *script) for name, (device, *script) in SCRIPTS.items()}


def _run(tab, first_page, steps):
    """The page's clock moves only between steps, so a slow machine changes no rage or dead click."""
    tab.page.clock.pause_at(datetime.now(UTC) + timedelta(seconds=1))
    tab.page.goto(first_page)
    for action, selector in steps:
        if selector:
            tab.page.locator(selector).scroll_into_view_if_needed()
        match action:
            case "follow":
                tab.follow(selector)
            case "back":
                tab.page.go_back()
            case "type":
                tab.press(selector)
                tab.page.keyboard.type("a@b.example")
            case "press" | "rage":
                for _ in range(3 if action == "rage" else 1):
                    tab.press(selector)
                    tab.page.clock.fast_forward(200)
        tab.page.clock.fast_forward(3_000)
    events = tab.leave()
    tab.page.context.close()
    assert tab.errors == []
    return events
