"""Keeps each page type's tree of element labels in the graph.

When groups join, the label with the most links stays and the others become `FormerLabel`s that point to it. Their links
move over a bounded chunk at a time, so that no batch waits for history.
"""

from collections import defaultdict
from collections.abc import Sequence

from highstreet_graph.client import ROWS_PER_TRANSACTION, Graph, Node
from highstreet_graph.footprint import PlacedElement, Signature
from highstreet_graph.label_tree import Label, LabelTree
from highstreet_graph.pages import label_key, require_pages


def grow_trees(graph: Graph, site: str, elements: Sequence[PlacedElement]) -> dict[int, Node]:
    """Adds the elements' signatures to the trees of their pages' types, and returns each element's label."""
    pages = require_pages(graph, {placed.page for placed in elements})
    by_type = defaultdict(list)
    for placed in elements:
        by_type[str(pages[placed.page].page_type)].append(placed)
    nodes = {}
    for page_type, members in by_type.items():
        labels = _grow_tree(graph, site, page_type, {placed.signature for placed in members})
        nodes.update({placed.key: labels[placed.signature] for placed in members})
    return nodes


def read_tree(graph: Graph, site: str, page_type: str) -> LabelTree:
    root = label_key(site, "type", page_type)
    [(labels,)] = graph.read("read_element_labels", tree=root)
    return LabelTree(root, [Label(*label) for label in labels])


def has_links_to_move(graph: Graph) -> bool:
    return bool(graph.read("find_joined_labels"))


def move_links(graph: Graph, limit: int = ROWS_PER_TRANSACTION) -> None:
    """Moves up to `limit` links from former labels to the labels that they joined."""
    graph.write_together(("move_links", {"limit": limit}), ("delete_former_labels", {}))


def _grow_tree(graph: Graph, site: str, page_type: str, signatures: set[Signature]) -> dict[Signature, Node]:
    root = label_key(site, "type", page_type)
    tree = read_tree(graph, site, page_type)
    for signature in signatures:
        tree.add(signature.chain)
    changes = [{"label": label._asdict(), "stored": [old.key for old in stored]} for label, stored in tree.changes()]
    if changes:
        values = {"site": site, "page_type": page_type, "tree": root}
        graph.write_together(
            ("change_element_labels", values | {"rows": [change for change in changes if change["stored"]]}),
            ("create_element_labels", values | {"rows": [change for change in changes if not change["stored"]]}),
        )
    labels = {signature: label.key for signature in signatures if (label := tree.find(signature.chain))}
    nodes = dict(graph.collect_rows("find_element_labels", [(root, key) for key in set(labels.values())]))
    return {signature: nodes[key] for signature, key in labels.items()}
