"""Seeded random sessions, awkward on purpose: ties, mixed devices, wrong clocks, long pauses and bursts of clicks."""

import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import msgspec
import pyarrow as pa

from highstreet_core.events import Element
from highstreet_core.keys import key_of
from highstreet_core.sites import Site
from highstreet_warehouse.usage.schemas import EVENTS, PAGES, SIGNATURES

START = datetime(2026, 4, 4, 12, tzinfo=UTC)  # Adelaide, half an hour off, leaves summer time at 16:30
DEVICES = ("desktop", "mobile", "tablet")
ADDRESSES = ("/", "/list/shoes", "/list/sale", "/item/shoes", "/item/sale", "/basket", "/pay", "/about")
CHAINS = {  # by the title of their label
    "button.add": [
        [Element("button", classes=("add",)), Element("body")],
        [Element("button", classes=("add", "big")), Element("body")],
    ],
    "span": [[Element("span"), Element("button", classes=("add",)), Element("body")]],
    "<i>a</i>": [[Element("a"), Element("body")]],
}
SOURCES = (
    {},
    {"referrer": "https://www.search.example/?q=shoes"},
    {"referrer": "https://shop.example/about"},
    {"referrer": "https://mail.example/", "utm_source": "News", "utm_medium": "Email", "utm_campaign": "Spring"},
    {"utm_source": "poster"},
)


def make_site(name="shop", **changes):
    config = {
        "site": name,
        "hosts": ["shop.example"],
        "timezone": "Australia/Adelaide",
        "page_labels": {"HOME": "/", "LIST": "/list/*", "ITEM": "/item/*", "BASKET": "/basket", "PAY": "/pay"},
        "tags": {"SALE": "/*/sale", "SHOES": "/*/shoes"},
        "goals": {
            "pay": ["BASKET", "PAY"],
            "twice": ["LIST", "LIST"],
            "order": [{"page": "SALE", "click": "button.add"}, "BASKET", {"event": "order"}],
        },
    }
    return Site.model_validate(config | changes)


def make_events(seed, sessions=120):
    """Plain dicts: a fact's columns, and the address, chain and title that its keys stand for."""
    chance = random.Random(seed)
    events = []
    for session in range(sessions):
        shopper = {"user": key_of("user", chance.randrange(sessions // 3)), "session": key_of("session", session)}
        device, source, address = chance.choice(DEVICES), chance.choice(SOURCES), chance.choice(ADDRESSES)
        time = START + timedelta(minutes=chance.randrange(600), milliseconds=chance.choice([0, chance.randrange(999)]))
        wrong_ms = chance.choice([0, 0, -86_400_000, 3_600_000])
        kind = "pageview"
        for counter in range(chance.choice([1, 1, 2, 6, 15, 40])):
            if counter:
                kinds = ["pageview"] * 5 + ["click", "click", "tap", "custom", "scroll", "focus"]
                in_burst = kind == "click" and chance.random() < 0.6
                kind = kind if in_burst else chance.choice(kinds)
                time += timedelta(milliseconds=chance.choice([400, 1000, 1001] if in_burst else [0, 9000, 900_000]))
            if kind == "pageview" or chance.random() < 0.05:
                address = chance.choice(ADDRESSES)
            event = shopper | {
                "key": key_of(session, counter),
                "id": str(chance.random()),
                "time": time,
                "clock_ms": round(time.timestamp() * 1000) + wrong_ms,
                "counter": session * 100 + counter,
                "type": kind,
                "device": device if chance.random() < 0.95 else chance.choice(DEVICES),
                "address": address,
                "page": key_of(address),
            }
            events.append(event | _details(chance, kind) | (source if chance.random() < 0.7 else {}))
    return events


def _details(chance, kind):
    if kind == "custom":
        value = chance.choice([None, Decimal("19.99"), Decimal("5")])
        return {
            "name": chance.choice(["order", "order", "other"]),
            "value": value,
            "currency": chance.choice(["AUD", "nzd"]),
        }
    if kind in ("pageview", "scroll") or chance.random() < 0.1:
        return {}
    title = chance.choice(list(CHAINS))
    chain = chance.choice(CHAINS[title])
    place = {"x": chance.choice([0, 0, 18, 36]), "y": chance.choice([0, 24]), "rank": chance.choice([1, 2])}
    return place | {"title": title, "chain": chain, "signature": key_of(chain), "dead": chance.random() < 0.2}


def labels_of(site, address):
    """A page's type and tags."""
    parsed = site.address_of(f"https://shop.example{address}")
    return site.labeller.type_of(parsed), site.labeller.tags_of(parsed)


def write_dimensions(usage, site):
    pages = [
        {"page": key_of(address), "address": f"shop.example{address}", "page_type": page_type, "tags": tags}
        for address in ADDRESSES
        for page_type, tags in [labels_of(site, address)]
    ]
    signatures = [
        {
            "page_type": page_type,
            "signature": key_of(chain),
            "chain": msgspec.json.encode(chain).decode(),
            "label": key_of(page_type, title),
            "selector": f"body > {title}",
            "title": title,
        }
        for page_type in {page["page_type"] for page in pages}
        for title, chains in CHAINS.items()
        for chain in chains
    ]
    usage.write_site(site)
    usage.write_pages(site.site, pa.Table.from_pylist(pages, PAGES))
    usage.write_signatures(site.site, pa.Table.from_pylist(signatures, SIGNATURES), replace=True)


def as_facts(events):
    return pa.Table.from_pylist(events, EVENTS)
