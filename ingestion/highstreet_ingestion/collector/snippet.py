"""The script tag that puts the tracker on a site's pages."""

import html
import re
from collections.abc import Sequence
from typing import get_args
from urllib.parse import urlencode

from highstreet_core.errors import UserError
from highstreet_core.events import EventType
from highstreet_core.sites import Site

AUTOMATIC_EVENTS = [name for name in get_args(EventType) if name != "custom"]


def script_tag(
    site: Site,
    collector_url: str,
    *,
    script_name: str = "tracker.js",
    endpoint: str | None = None,
    events: Sequence[str] = (),
    require_consent: bool = False,
    cookie_domain: str | None = None,
) -> str:
    """`collector_url` is the address at which shoppers' browsers reach the collector. No `events` means all."""
    if not re.fullmatch(r"https?://[^\s?#]+", collector_url):
        raise UserError(f"{collector_url!r} is not a collector's address such as https://stats.shop.example")
    if not re.fullmatch(r"[\w./-]+\.js", script_name):
        raise UserError(f"{script_name!r} is not a script's name such as assets/shop.js")
    if unknown := [name for name in events if name not in AUTOMATIC_EVENTS]:
        raise UserError(f"there is no event type {unknown[0]!r} (known: {', '.join(AUTOMATIC_EVENTS)})")
    if cookie_domain and not any(f".{host}".endswith(f".{cookie_domain}") for host in site.hosts):
        raise UserError(f"none of site {site.site!r}'s hosts lies under the cookie domain {cookie_domain!r}")
    options = {
        "site": site.site,
        "endpoint": endpoint,
        "events": ",".join(events),
        "hash": "1" if site.hash_mode else None,
        "consent": "required" if require_consent else None,
        "domain": cookie_domain,
    }
    query = urlencode({name: value for name, value in options.items() if value}, safe=",/:")
    source = f"{collector_url.rstrip('/')}/{script_name.lstrip('/')}?{query}"
    return f'<script async src="{html.escape(source)}"></script>'
