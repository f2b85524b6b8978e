"""What a shopper did: the record that travels from the collector to the graph."""

from typing import Literal

import msgspec

EventType = Literal["pageview", "click", "tap", "swipe", "focus", "blur", "keyup", "scroll", "custom"]
Device = Literal["desktop", "mobile", "tablet"]


class Element(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One element as the page had it. Offsets are CSS pixels from the top left of the document."""

    tag: str
    id: str = ""
    name: str = ""
    type: str = ""
    classes: tuple[str, ...] = ()
    top: int | None = None
    left: int | None = None


class Event(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """One accepted event. It is identified by site, user, session and id, and ordered by clock, counter and id."""

    site: str
    user: str
    session: str
    id: str
    type: EventType
    url: str
    device: Device
    time_ms: int  # since the epoch, corrected for a wrong device clock
    received_ms: int
    clock_ms: int  # the device's own clock, uncorrected
    counter: int = 0

    # The session's traffic source, on whichever of its events carry it.
    referrer: str | None = None
    utm_source: str | None = None
    utm_medium: str | None = None
    utm_campaign: str | None = None
    utm_term: str | None = None
    utm_content: str | None = None

    viewport_width: int | None = None
    viewport_height: int | None = None
    scroll_percent: int | None = None  # how far down the document the viewport's lower edge has been

    # Element events. The pointer is in CSS pixels from the top left of the document.
    chain: tuple[Element, ...] = ()  # the target first, then its ancestors up to body
    x: int | None = None
    y: int | None = None
    width: int | None = None
    height: int | None = None
    rank: int | None = None  # among like siblings, from 1
    dead: bool = False  # a click or tap after which nothing happened

    # The shop's own events.
    name: str | None = None
    value: str | None = None  # a decimal number
    currency: str | None = None
    sku: str | None = None
