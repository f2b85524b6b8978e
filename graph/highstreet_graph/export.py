"""Reads facts and dimensions out of the graph, in the warehouse's schemas."""

from collections.abc import Iterable, Mapping

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from highstreet_graph.client import Graph, in_chunks, require_all
from highstreet_graph.element_labels import read_tree
from highstreet_graph.footprint import Footprint
from highstreet_graph.label_tree import LabelTree
from highstreet_graph.pages import read_pages
from highstreet_warehouse.usage.schemas import EVENTS, PAGES, SIGNATURES, read_chain

# Neo4j has no decimals, so a value is stored as text.
_EVENT_AS_READ = pa.struct(EVENTS.set(EVENTS.get_field_index("value"), pa.field("value", pa.string())))
_EVENTS_PER_READ = 2_000


def export_events(graph: Graph, footprint: Footprint) -> pa.Table:
    chunks = in_chunks([(placed.session, placed.key) for placed in footprint.events], _EVENTS_PER_READ)
    parts = [pa.array(list(graph.collect_rows("export_events", chunk)), _EVENT_AS_READ) for chunk in chunks]
    events = pa.chunked_array(parts, _EVENT_AS_READ)
    require_all(events, footprint.events)
    return pa.Table.from_struct_array(events).cast(EVENTS)


def export_pages(graph: Graph, keys: Iterable[int]) -> pa.Table:
    return pa.Table.from_pylist([page._asdict() for page in read_pages(graph, keys) if page.page_type], PAGES)


def export_signatures(graph: Graph, footprint: Footprint, pages: pa.Table, exported: pa.Table) -> pa.Table:
    """The batch's new targets, and the `exported` rows of its page types whose label has changed since."""
    require_all(pages, footprint.pages)
    page_types = dict(zip(pages["page"].to_pylist(), pages["page_type"].to_pylist(), strict=True))
    targets = {(page_types[placed.page], placed.target.signature) for placed in footprint.events if placed.target}
    trees = {name: read_tree(graph, footprint.site.site, name) for name in {page_type for page_type, _ in targets}}
    current = {(label.key, label.selector) for tree in trees.values() for label in tree.labels()}
    chains = {
        (page_type, signature.key): msgspec.json.encode(signature.chain).decode() for page_type, signature in targets
    }
    for row in exported.filter(pc.is_in(exported["page_type"], pa.array(trees, pa.string()))).to_pylist():
        if (row["label"], row["selector"]) in current:
            chains.pop((row["page_type"], row["signature"]), None)
        else:
            chains[row["page_type"], row["signature"]] = row["chain"]
    return _label_chains(trees, chains)


def export_all_signatures(graph: Graph, site: str, exported: pa.Table) -> pa.Table:
    """Every `exported` signature again, under each page type that it is now found in."""
    known = dict(zip(exported["signature"].to_pylist(), exported["chain"].to_pylist(), strict=True))
    found = {record[0]: record[1] for record in graph.read("list_signatures", site=site)}
    chains = {(page_type, key): known[key] for page_type, keys in found.items() for key in keys if key in known}
    return _label_chains({page_type: read_tree(graph, site, page_type) for page_type in found}, chains)


def _label_chains(trees: Mapping[str, LabelTree], chains: Mapping[tuple[str, int], str]) -> pa.Table:
    """A chain has no label only while relabelling is under way, and that ends by exporting them all."""
    rows = [
        {"page_type": page_type, "signature": key, "chain": chain}
        | {"label": label.key, "selector": label.selector, "title": label.title}
        for (page_type, key), chain in chains.items()
        if (label := trees[page_type].find(read_chain(chain)))
    ]
    return pa.Table.from_pylist(rows, SIGNATURES)
