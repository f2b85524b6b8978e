"""Nodes arrive through `LOAD CSV`.

Neo4j's writes are the pipeline's limit, so the many elements and events are looked up first and only the new ones are
created. A node and its relationships are made in one transaction, which is what makes a rerun safe.
"""

import time
from collections.abc import Sequence
from operator import attrgetter

from highstreet_core.events import Element
from highstreet_graph.client import Graph, in_chunks
from highstreet_graph.csv_files import ImportFolder
from highstreet_graph.footprint import Footprint, PlacedElement, PlacedEvent

_EVENT_FIELDS = (
    "id", "type", "device", "time_ms", "received_ms", "clock_ms", "counter", "rank", "x", "y", "width", "height",
    "viewport_width", "viewport_height", "scroll_percent", "name", "value", "currency", "sku", "referrer", "utm_source",
    "utm_medium", "utm_campaign", "utm_term", "utm_content",
)  # fmt: skip
_EVENT_HEADER = ("session", "key", "user", "page", "element", "target_left", "target_top", "dead", *_EVENT_FIELDS)
_ELEMENT_HEADER = ("page", "key", "parent", "signature", "tag", "id", "name", "type", "classes")
_read_event_fields = attrgetter(*_EVENT_FIELDS)
_NO_TARGET = Element("")


def load_nodes(graph: Graph, folder: ImportFolder, footprint: Footprint) -> None:
    graph.ensure_schema()
    folder.sweep()

    def load(statements: Sequence[str], header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        for chunk in in_chunks(rows):
            with folder.offer(header, chunk) as url:
                values = {"url": url, "site": footprint.site.site, "now_ms": time.time_ns() // 1_000_000}
                graph.write_together(*((name, values) for name in statements))

    load(["load_users"], ("key", "id"), sorted(footprint.users.items()))
    load(["load_pages"], ("key", "address"), [(key, str(address)) for key, address in footprint.pages.items()])
    load(["load_elements", "load_parents"], _ELEMENT_HEADER, list(map(_element_row, _new_elements(graph, footprint))))
    new_events, received_earlier = _compare_events(graph, footprint)
    load(["load_events"], _EVENT_HEADER, list(map(_event_row, new_events)))
    graph.write_rows("keep_first_receipt", received_earlier)


def _new_elements(graph: Graph, footprint: Footprint) -> list[PlacedElement]:
    found = graph.read_rows("find_elements", [(placed.page, placed.key) for placed in footprint.elements])
    stored = {key for record in found for key in record["keys"]}
    return [placed for placed in footprint.elements if placed.key not in stored]


def _compare_events(graph: Graph, footprint: Footprint) -> tuple[list[PlacedEvent], list[dict[str, int]]]:
    """The events that the graph lacks, and those that it holds from a later receipt (a replay can do that)."""
    stored = {record["key"]: record["received_ms"] for record in graph.read_rows("find_events", footprint.sessions)}
    earlier = [
        {"session": session, "key": key, "time_ms": event.time_ms, "received_ms": event.received_ms}
        for session, key, *_, event in footprint.events
        if key in stored and event.received_ms < stored[key]
    ]
    return [placed for placed in footprint.events if placed.key not in stored], earlier


def _element_row(placed: PlacedElement) -> tuple[object, ...]:
    element = placed.element
    keys = placed.page, placed.key, placed.parent, placed.signature.key
    return *keys, element.tag, element.id, element.name, element.type, " ".join(sorted(element.classes))


def _event_row(placed: PlacedEvent) -> tuple[object, ...]:
    event = placed.event
    target = event.chain[0] if event.chain else _NO_TARGET
    keys = placed.session, placed.key, placed.user, placed.page, placed.target and placed.target.key
    return *keys, target.left, target.top, event.dead or None, *_read_event_fields(event)
