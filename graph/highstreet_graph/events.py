"""Events and their users.

An event is created with all its links but NEXT in one transaction. That makes a rerun safe, and costs Neo4j far less
than adding the links to stored nodes afterwards.
"""

from collections.abc import Iterable
from operator import attrgetter

from highstreet_core.clock import now_ms
from highstreet_core.events import Element
from highstreet_graph.client import Graph, Node, require_all
from highstreet_graph.csv_files import Row
from highstreet_graph.elements import find_elements
from highstreet_graph.footprint import Footprint, PlacedEvent
from highstreet_graph.pages import require_pages

_FIELDS = (
    "id", "type", "device", "time_ms", "received_ms", "clock_ms", "counter", "rank", "x", "y", "width", "height",
    "viewport_width", "viewport_height", "scroll_percent", "name", "value", "currency", "sku", "referrer", "utm_source",
    "utm_medium", "utm_campaign", "utm_term", "utm_content",
)  # fmt: skip
_LINKS = ("user_node", "page_node", "page_label_nodes", "target_nodes")
_HEADER = (*_LINKS, "session", "key", "target_left", "target_top", "dead", *_FIELDS)
_read_fields = attrgetter(*_FIELDS)
_NO_TARGET = Element("")


def load_events(graph: Graph, footprint: Footprint) -> None:
    """Their pages and elements are stored and labelled already."""
    new, received_earlier = _compare(graph, footprint)
    graph.write_rows("keep_first_receipt", received_earlier)
    site, user_keys = footprint.site.site, sorted({placed.user for placed in new})
    users = dict(graph.load("load_users", ("key", "id"), user_keys, lambda key: (key, footprint.users[key]), site=site))
    pages = {
        key: (page.node, _spaced(page.label_nodes))
        for key, page in require_pages(graph, {placed.page for placed in new}).items()
    }
    wanted = {placed.target.key: placed.target for placed in new if placed.target}
    targets = {key: _spaced(element) for key, element in find_elements(graph, wanted.values()).items()}
    require_all(targets, wanted)

    def row_of(placed: PlacedEvent) -> Row:
        return users[placed.user], *pages[placed.page], placed.target and targets[placed.target.key], *_own(placed)

    graph.load("load_events", _HEADER, new, row_of, site=site, now_ms=now_ms())


def _compare(graph: Graph, footprint: Footprint) -> tuple[list[PlacedEvent], list[dict[str, int]]]:
    """The events that the graph lacks, and those that it holds from a later receipt (a replay can do that)."""
    stored = dict(graph.collect_rows("find_events", footprint.sessions))
    earlier = [
        {"session": session, "key": key, "time_ms": event.time_ms, "received_ms": event.received_ms}
        for session, key, *_, event in footprint.events
        if key in stored and event.received_ms < stored[key]
    ]
    return [placed for placed in footprint.events if placed.key not in stored], earlier


def _spaced(nodes: Iterable[Node | None]) -> str:
    return " ".join([str(node) for node in nodes if node is not None])


def _own(placed: PlacedEvent) -> Row:
    event = placed.event
    target = event.chain[0] if event.chain else _NO_TARGET
    return placed.session, placed.key, target.left, target.top, event.dead or None, *_read_fields(event)
