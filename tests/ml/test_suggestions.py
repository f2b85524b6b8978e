"""Simulated shops in the address styles of common platforms, and one real day."""

import csv
from collections import Counter, defaultdict
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from highstreet_core.addresses import parse_address
from highstreet_core.patterns import UNMAPPED
from highstreet_core.site_yaml import read_site
from highstreet_core.sites import Site
from highstreet_ml.suggestions import SeenPage, accept, suggest_labels, with_needs

BARE = Site(site="shop", hosts=["shop.example"])
DEPARTMENTS = ["women", "men", "kids", "home-and-garden", "sale", "sport"]
SHELVES = ["tops", "shoes", "gift-baskets", "coats", "lamps"]
WORDS = "blue red linen wool picnic classic slim mug shirt basket order lamp scarf".split()
PURCHASE_TYPES = {"BASKET", "CHECKOUT", "SHIPPING", "PAYMENT", "REVIEW", "YOUR-INFO", "ORDER-COMPLETED", "ORDERS"}

# Templates by type: {d} is a department, {s} a shelf, {n} a product's name and {i} an id.
STYLES = {
    "collections": {
        "HOME": ["/"], "LISTING": ["/collections/{s}", "/collections/{d}?page=2"],
        "PRODUCT": ["/products/{n}?variant={i}", "/collections/{s}/products/{n}"], "SEARCH": ["/search?q={n}"],
        "BLOG": ["/blogs/news/{n}"], "HELP": ["/pages/returns", "/pages/payment"], "BASKET": ["/cart"],
        "SHIPPING": ["/checkouts/_token_?step=shipping"], "PAYMENT": ["/checkouts/_token_?step=payment"],
        "ORDER-COMPLETED": ["/checkouts/_token_/thank_you"], "ACCOUNT": ["/account", "/account/addresses"],
        "ORDERS": ["/account/orders/{i}"], "SIGN-IN": ["/account/login"],
    },
    "html files": {
        "HOME": ["/"], "LISTING": ["/{d}.html", "/{d}/{s}.html"], "PRODUCT": ["/{n}.html"],
        "SEARCH": ["/catalogsearch/result/?q={n}"], "BASKET": ["/checkout/cart/"], "CHECKOUT": ["/checkout/"],
        "ORDER-COMPLETED": ["/checkout/onepage/success"], "SIGN-IN": ["/customer/account/login"],
    },
    "one script": {
        "HOME": ["/", "/index.php?route=common/home"], "LISTING": ["/index.php?route=product/category&path={i}"],
        "PRODUCT": ["/index.php?route=product/product&product_id={i}"], "BASKET": ["/index.php?route=checkout/cart"],
        "CHECKOUT": ["/index.php?route=checkout/checkout"], "ORDER-COMPLETED": ["/index.php?route=checkout/success"],
    },
    "locales and ids": {
        "HOME": ["/de-de", "/fr-fr/"], "LISTING": ["/de-de/{d}/{s}", "/fr-fr/{d}", "/fr-fr/{d}/page/2"],
        "PRODUCT": ["/de-de/{d}/{s}/{n}-{i}", "/fr-fr/{d}/{n}-{i}"], "BASKET": ["/de-de/warenkorb", "/fr-fr/panier"],
        "PAYMENT": ["/de-de/kasse/zahlung"], "SEARCH": ["/de-de/suche?q={n}"],
    },
    "levels": {
        "HOME": ["/"], "LISTING": ["/shop", "/shop/{s}", "/shop/{s}/page/3"], "PRODUCT": ["/shop/{s}/{n}"],
        "SEARCH": ["/?s={n}"], "BASKET": ["/bag"], "CHECKOUT": ["/checkout"],
        "ORDER-COMPLETED": ["/checkout/order-received/{i}"],
    },
    "name before id": {
        "HOME": ["/"], "LISTING": ["/c/{d}/{s}-{i}"], "PRODUCT": ["/{n}/dp/B0{i}"],
        "REVIEWS": ["/{n}/dp/B0{i}/reviews"],
        "BASKET": ["/gp/cart/view.html"], "SHIPPING": ["/checkout/1"], "PAYMENT": ["/checkout/2"],
    },
    "numbered": {
        "HOME": ["/"], "LISTING": ["/{i}-{s}"], "PRODUCT": ["/{d}/{i}-{n}.html"], "BASKET": ["/cart?action=show"],
        "CHECKOUT": ["/order"], "ORDER-COMPLETED": ["/order-confirmation?id_order={i}"],
    },
    "tagged ids": {
        "HOME": ["/uk/en/"], "LISTING": ["/uk/en/{d}-{s}-l1234.html"], "PRODUCT": ["/uk/en/{n}-p0{i}.html"],
        "BASKET": ["/uk/en/shop/cart"], "PAYMENT": ["/uk/en/shop/{i}/payment"],
    },
    "lists among items": {
        "HOME": ["/"], "LISTING": ["/{d}", "/{d}/{s}"], "PRODUCT": ["/{d}/{s}/{n}", "/{d}/{n}"], "BASKET": ["/basket"],
    },
    "in a folder": {
        "HOME": ["/store"], "LISTING": ["/store/{s}"], "PRODUCT": ["/store/{s}/{i}"], "BASKET": ["/store/basket"],
        "REVIEW": ["/store/confirm"], "ORDER-COMPLETED": ["/store/success"],
    },
    "a script for each type": {
        "HOME": ["/default.aspx"], "LISTING": ["/category.aspx?id={i}"], "PRODUCT": ["/product.aspx?id={i}"],
        "BASKET": ["/ShoppingCart.aspx"], "CHECKOUT": ["/CheckoutStep1.aspx"], "PAYMENT": ["/CheckoutStep2.aspx"],
    },
    "deep controllers": {
        "HOME": ["/en_GB/home"], "LISTING": ["/en_GB/{d}/{s}/"], "PRODUCT": ["/en_GB/{n}/{i}.html"],
        "BASKET": ["/on/site/x/Cart-Show"], "PAYMENT": ["/on/site/x/Checkout-Begin?stage=payment"],
        "SEARCH": ["/on/site/x/Search-Show?q={n}"], "SIGN-IN": ["/on/site/x/Login-Show"],
    },
}  # fmt: skip


def seen(path, views=1, signatures=()):
    return SeenPage(parse_address(f"shop.example{path}"), views, frozenset(signatures))


def simulate(style):
    chance, views, truth = Random(1), Counter(), {}
    for page_type, templates in style.items():
        for _ in range({"PRODUCT": 400, "LISTING": 300, "HOME": 150}.get(page_type, 30)):
            name, number = "-".join(chance.sample(WORDS, chance.randint(2, 4))), chance.randint(10_000, 99_999)
            path = chance.choice(templates).format(
                d=chance.choice(DEPARTMENTS), s=chance.choice(SHELVES), n=name, i=number
            )
            address = parse_address(f"shop.example{path}")
            views[address] += 1
            truth[address] = page_type
    return [SeenPage(address, count) for address, count in views.items()], truth.get


def judge(site, pages, true_type):
    """The share of views under a suggestion whose commonest type is their own, and the merged purchase steps."""
    suggestions = suggest_labels(site, pages)
    assert len(suggestions) <= 25
    labeller, views = accept(site, suggestions).labeller, defaultdict(Counter)
    for page in pages:
        views[labeller.type_of(page.address)][true_type(page.address)] += page.views
    groups = [views[suggestion.label] for suggestion in suggestions]
    right = sum(max(types.values()) for types in groups)
    merged = [set(types) for types in groups if len(types) > 1 and PURCHASE_TYPES & set(types)]
    return right / sum(page.views for page in pages), merged


@pytest.mark.parametrize("style", STYLES)
def test_common_address_styles(style):
    share, merged = judge(BARE, *simulate(STYLES[style]))
    assert share >= 0.95
    assert merged == []


def test_a_real_shops_day(real_data):
    labelled = read_site(real_data / "clickstream" / "site.yaml")
    with (real_data / "clickstream" / "events.csv").open() as file:
        views = Counter(labelled.address_of(row["url"]) for row in csv.DictReader(file) if row["type"] == "pageview")
    pages = [SeenPage(address, count) for address, count in views.items()]
    share, merged = judge(Site(site="merch", hosts=labelled.hosts), pages, labelled.labeller.type_of)
    print(f"{share:.1%} of views")
    assert share >= 0.85
    assert merged == []


def test_elements_part_pages_that_addresses_cannot_and_join_those_of_one_template():
    header, buy, zoom, sort, card = range(5)
    products = [seen(f"/{one}-{other}", 2, [header, buy, zoom]) for one in WORDS[:5] for other in WORDS[5:9]]
    lists = [seen(f"/{shelf}", 5, [header, sort, card]) for shelf in SHELVES]
    named = [seen(f"/collections/{department}", 5, [sort, card]) for department in DEPARTMENTS]
    labeller = accept(BARE, suggest_labels(BARE, [seen("/", 9, [header]), *products, *lists, *named])).labeller
    assert {labeller.type_of(page.address) for page in lists + named} == {"LISTING"}
    assert {labeller.type_of(page.address) for page in products} == {"PAGE"}


def test_a_rare_purchase_step_is_not_swallowed_by_a_broad_pattern():
    flat = [seen(f"/{one}-{other}", 9) for one in WORDS[:5] for other in WORDS[5:9]]
    suggestions = suggest_labels(BARE, [seen("/", 99), seen("/search", 50), *flat, seen("/payment", 1)], limit=3)
    assert {each.label: each.patterns for each in suggestions} == {
        "PAGE": ["/*"],
        "HOME": ["/"],
        "PAYMENT": ["/payment"],
    }


def test_a_checkout_or_blog_on_a_host_of_its_own_is_not_the_home_page():
    pages = [SeenPage(parse_address(f"{name}.shop.example/"), 1) for name in ("www", "checkout", "blog")]
    labeller = accept(BARE, suggest_labels(BARE, pages)).labeller
    assert [labeller.type_of(page.address) for page in pages] == ["HOME", "CHECKOUT", "BLOG"]


SEGMENTS = st.sampled_from(
    ["en", "cart", "products", "c", "a", "b", "x.html", "12345", "quickview", "page", "2",
     "%2A", "%7Bx%7D", "a%2Fb", "é+ %23"]
)  # fmt: skip
PATHS = st.tuples(st.lists(SEGMENTS, max_size=4), st.sampled_from(["", "?step=pay", "?q=1", "?mode=x/y"]))


@settings(max_examples=60)
@given(st.lists(PATHS, min_size=1, max_size=60), st.integers(1, 25))
def test_accepting_any_suggestion_gives_the_pages_that_it_states_and_changes_no_label(paths, limit):
    own = {"page_labels": {"PRODUCT": ["/**/b"], "OWN": ["/*/*/{LOCALE}"]}, "patterns": {"LOCALE": ["a"]}}
    site = Site(site="shop", hosts=["shop.example"], **own)
    pages = list({seen("/" + "/".join(segments) + query) for segments, query in paths})
    suggestions = suggest_labels(site, pages, limit)
    for suggestion in suggestions:
        labeller = accept(site, with_needs(suggestion.label, suggestions)).labeller
        changes = Counter((site.labeller.type_of(page.address), labeller.type_of(page.address)) for page in pages)
        assert changes[UNMAPPED, suggestion.label] == suggestion.pages
        assert all(before in (UNMAPPED, after) for before, after in changes)
