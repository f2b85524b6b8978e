"""Gives pages their type and tags, and events their shortcuts to them."""

from collections.abc import Iterable
from typing import NamedTuple

from highstreet_core.addresses import Address
from highstreet_core.keys import key_of
from highstreet_core.sites import Site
from highstreet_graph.client import Graph
from highstreet_graph.footprint import Footprint


class LabelledPage(NamedTuple):
    page: int
    address: str
    page_type: str | None  # None until it is labelled
    tags: list[str]


def label_pages(graph: Graph, footprint: Footprint) -> None:
    """Labels the pages that have no type yet. Changing a page's labels is left to relabelling."""
    unlabelled = [page.page for page in read_pages(graph, footprint.pages) if page.page_type is None]
    graph.write_rows("label_pages", [labels_of(footprint.site, key, footprint.pages[key]) for key in unlabelled])
    graph.write_rows("shortcut_page_labels", [(placed.session, placed.key) for placed in footprint.events])


def read_pages(graph: Graph, keys: Iterable[int]) -> list[LabelledPage]:
    records = graph.read_rows("read_pages", list(keys))
    return [LabelledPage(key, address, page_type, sorted(tags)) for key, address, page_type, tags in records]


def labels_of(site: Site, page: int, address: Address) -> dict[str, object]:
    """A row for the statement `label_pages`."""
    names = [("type", site.labeller.type_of(address)), *(("tag", tag) for tag in site.labeller.tags_of(address))]
    labels = [{"key": label_key(site.site, kind, name), "kind": kind, "name": name} for kind, name in names]
    return {"site": site.site, "page": page, "labels": labels}


def label_key(site: str, kind: str, name: str) -> int:
    return key_of("page label", site, kind, name)
