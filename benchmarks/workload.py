"""A simulated workload with the shape of a large shop's two hours."""

import random
from itertools import accumulate

from highstreet_core.events import Element, Event
from highstreet_core.sites import Site

EVENTS, USERS, PAGES, PAGE_TYPES = 281_882, 27_996, 13_896, 28
START_MS, SPAN_MS = 1_750_000_000_000, 7_200_000
_TARGETS_PER_TYPE = 56
_VIEW_SHARE = 0.4
_ELEMENT_EVENTS = ("click", "click", "click", "focus", "blur", "keyup")


def workload_site(name):
    return Site(
        site=name,
        hosts=["shop.example"],
        page_labels={f"TYPE-{number}": f"/type-{number}/*" for number in range(PAGE_TYPES)},
        tags={"FIRST": "/type-0/**"},
        goals={"buy": ["TYPE-1", {"page": "TYPE-2", "click": "div.part-1 a"}, "TYPE-3"]},
    )


def workload(site, period=0, events=EVENTS):
    """In order of time. Each period is two more hours, with users and pages of its own. Fewer events scale all down."""
    chance = random.Random(period)
    users, pages = (max(1, round(count * events / EVENTS)) for count in (USERS, PAGES))
    popularity = list(accumulate(1 / (rank + 200) for rank in range(pages)))
    unseen = list(range(pages))
    lengths = [1] * users
    for user in chance.choices(range(users), [chance.expovariate(1) for _ in range(users)], k=events - users):
        lengths[user] += 1
    made = []
    for user, length in enumerate(lengths):
        time_ms = START_MS + period * SPAN_MS + chance.randrange(SPAN_MS)
        who = {"site": site, "user": f"u{period}-{user}", "session": "s", "device": ("desktop", "mobile")[user % 2]}
        for counter in range(length):
            time_ms += chance.randrange(500, 20_000)
            if counter == 0 or chance.random() < _VIEW_SHARE:
                page = unseen.pop() if unseen else chance.choices(range(pages), cum_weights=popularity)[0]
                what = {"type": "pageview"}
            else:
                chain = chance.choice(_TEMPLATES[page % PAGE_TYPES])
                what = {"type": chance.choice(_ELEMENT_EVENTS), "chain": chain, "width": 120, "height": 40, "rank": 1}
                what |= {"x": chance.randrange(1_200), "y": chance.randrange(2_000)}
            url = f"https://shop.example/type-{page % PAGE_TYPES}/page-{period}-{page}"
            when = {"time_ms": time_ms, "received_ms": time_ms, "clock_ms": time_ms, "counter": counter}
            made.append(
                Event(id=f"e{counter}", url=url, viewport_width=1280, viewport_height=800, **who, **what, **when)
            )
    return sorted(made, key=lambda event: event.time_ms)


def _template(page_type):
    """The chains of a page type's targets, each seven elements deep."""
    root = (Element("main", classes=(f"layout-{page_type}",)), Element("div", id="app"), Element("body"))
    return [
        (
            Element(("a", "button", "input")[target % 3], classes=(f"target-{target}", "mt-2"), top=80, left=40),
            Element("div", classes=(f"item-{target // 2}", "flex")),
            Element("div", classes=(f"group-{target // 4}",)),
            Element("div", classes=(f"part-{target // 10}",)),
            *root,
        )
        for target in range(_TARGETS_PER_TYPE)
    ]


_TEMPLATES = [_template(page_type) for page_type in range(PAGE_TYPES)]
