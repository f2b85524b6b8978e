"""From hits to events: the site's hosts, the device's clock, masking and the traffic source."""

import re
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from urllib.parse import unquote_plus

from msgspec.structs import asdict

from highstreet_core.addresses import parse_address
from highstreet_core.events import Device, Event
from highstreet_core.sites import Site
from highstreet_ingestion.checks import MAX_VALUE
from highstreet_ingestion.collector.refusals import Refusal
from highstreet_ingestion.collector.wire import Batch, Hit
from highstreet_ingestion.privacy import mask_text, mask_url

MAX_AGE_DAYS = 90
CLOCK_TOLERANCE_MS = 5_000  # a smaller difference is the network's delay

_UTM = re.compile(r"[?&](utm_(?:source|medium|campaign|term|content))=([^&#]+)", re.IGNORECASE)
_VALUE_STEP = Decimal("0.0001")


def accept(batch: Batch[Hit], site: Site, device: Device, received_ms: int) -> tuple[list[Event], list[Refusal]]:
    """An event or a refusal for each hit."""
    offset_ms = received_ms - batch.sent_ms
    if abs(offset_ms) <= CLOCK_TOLERANCE_MS:
        offset_ms = 0
    oldest_ms = received_ms - MAX_AGE_DAYS * 86_400_000
    events, refusals = [], []
    for hit in batch.events:
        time_ms = min(hit.clock_ms + offset_ms, received_ms)
        event = Event(
            **asdict(hit), site=batch.site, user=batch.user, device=device, time_ms=time_ms, received_ms=received_ms
        )
        try:
            if time_ms < oldest_ms:
                raise Refusal("too old", f"an event may be {MAX_AGE_DAYS} days old")
            _complete(event, site)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            events.append(event)
    return events, refusals


def _complete(event: Event, site: Site) -> None:
    event.url, host = _read_url(event.url)
    if host is None:
        raise Refusal("bad event", "the page's address is not an http or https URL")
    if not site.has_host(host):
        raise Refusal("unknown host", f"{host} is not among the site's hosts", status=403)
    if event.referrer is not None:
        _set_source(event, event.referrer, site)
    if event.type == "custom" and not event.name:
        raise Refusal("bad event", "a custom event needs a name")
    if event.value is not None:
        event.value = _read_value(event.value)
    if event.currency is not None:
        event.currency = event.currency.upper() or None


@lru_cache(maxsize=4_096)
def _read_url(url: str) -> tuple[str, str | None]:
    """The URL masked, and its host unless it is no web address."""
    url = mask_url(url)
    try:
        return url, parse_address.__wrapped__(url).host if url.lower().startswith(("http://", "https://")) else None
    except ValueError:
        return url, None


def _set_source(event: Event, referrer: str, site: Site) -> None:
    """A session that begins on the way from one of the site's own pages has no referrer."""
    referrer, host = _read_url(referrer)
    event.referrer = None if not referrer or (host and site.has_host(host)) else referrer
    for name, value in reversed(_UTM.findall(event.url)):
        setattr(event, name.casefold(), mask_text(unquote_plus(value).replace("\0", ""))[:200])


def _read_value(value: str | float) -> str | None:
    """Rounds to four places, as `0.1 + 0.2` in a browser needs."""
    if value == "":
        return None
    try:
        number = Decimal(str(value)).quantize(_VALUE_STEP)
        if abs(number) <= MAX_VALUE:
            return f"{number.normalize():f}"
    except InvalidOperation:
        pass
    raise Refusal("bad value", f"{str(value)[:30]!r} is not a number such as 19.99 with up to 14 whole digits")
