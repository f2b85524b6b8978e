"""The user's own labels: an index of saved pages, or a list of addresses."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from highstreet_core.errors import UserError
from highstreet_core.offers import PageClass
from highstreet_core.tables import Table
from highstreet_crawler.reading.page import Page, UnreadablePage
from highstreet_crawler.reading.saved import SavedPage
from highstreet_ml.pages.examples import CLASSES, Example
from highstreet_ml.pages.features.views import look_view, views_of
from highstreet_ml.pages.screenshots import look_of
from highstreet_ml.pages.shops import shop_of

log = logging.getLogger(__name__)

MAX_ROWS = 100_000

_ALIASES = {
    "url": ["address", "link", "page url"],
    "class": ["label", "page class", "page type"],
    "shop": ["site"],
    "product_range": ["range"],
}
_SPELLINGS: dict[str, PageClass] = {label: label for label in CLASSES} | {"catalogue": "catalog"}


@dataclass(frozen=True)
class LabelledPage:
    url: str
    label: PageClass
    shop: str
    product_range: str | None
    saved: SavedPage | None  # None for an address that has yet to be fetched


def read_labelled(path: Path, default_label: str | None = None) -> list[LabelledPage]:
    """A table with `url`, `class` and optionally `file`, `shop` and `product_range`. One bad row refuses it whole."""
    table = Table(path, required=["url"] if default_label else ["url", "class"], aliases=_ALIASES)
    pages = []
    for row in table:
        if len(pages) == MAX_ROWS:
            raise UserError(f"{path} has over {MAX_ROWS:,} rows")
        try:
            url = _web_address(row["url"])
            label = parse_label(row["class"] or default_label or "")
        except UserError as error:
            raise UserError(f"{path}, line {row.line}: {error}") from error
        file = row["file"].replace("\\", "/")
        saved = SavedPage(file, url, path.parent / file, {}) if file else None
        pages.append(LabelledPage(url, label, row["shop"].lower() or shop_of(url), row["product_range"] or None, saved))
    if not pages:
        raise UserError(f"{path} lists no page")
    return pages


def parse_label(text: str) -> PageClass:
    if label := _SPELLINGS.get(text.lower()):
        return label
    raise UserError(f"{text[:50]!r} is not a class: use product, catalog or other")


def read_saved(pages: Sequence[LabelledPage]) -> Iterator[tuple[LabelledPage, Page]]:
    """A page that cannot be read is logged and left out."""
    for labelled in pages:
        if labelled.saved is None:
            raise UserError(f"{labelled.url} has no `file`: fetch it into the corpus with `highstreet model import`")
        try:
            yield labelled, labelled.saved.read()
        except UnreadablePage as error:
            log.warning("Left out %s: %s", labelled.saved.file, error.reason)


def saved_examples(
    pages: Sequence[LabelledPage], source: str, wanted: Collection[str], camera: Callable[[str], bytes | None] | None
) -> Iterator[Example]:
    for labelled, page in read_saved(pages):
        views = views_of(page, wanted)
        if camera and (screenshot := camera(page.html)):
            views["look"] = look_view(look_of(screenshot))
        yield Example(labelled.label, views, labelled.shop, page.language, labelled.product_range, source)


def _web_address(text: str) -> str:
    url = text if "://" in text else f"https://{text}"
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and " " not in parts.netloc and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UserError(f"{text[:100]!r} is not an http or https address")
    return url
