"""Keeps each page type's tree of element labels in the graph, and links elements and events to it.

When groups join, the label with the most links stays and the others become `FormerLabel`s that point to it. Their links
move over a bounded chunk at a time, so that no batch waits for history.
"""

from collections import defaultdict
from collections.abc import Sequence

from highstreet_graph.client import ROWS_PER_TRANSACTION, Graph
from highstreet_graph.footprint import Footprint, PlacedElement
from highstreet_graph.label_tree import Label, LabelTree
from highstreet_graph.page_labels import label_key, read_pages


def label_elements(graph: Graph, footprint: Footprint) -> None:
    label_new_elements(graph, footprint.site.site, footprint.elements)
    targeted = [(placed.session, placed.key) for placed in footprint.events if placed.target]
    graph.write_rows("shortcut_element_labels", targeted)


def label_new_elements(graph: Graph, site: str, elements: Sequence[PlacedElement]) -> None:
    """Labels those of the elements that have no label yet. Their pages have a type already."""
    found = graph.read_rows("find_unlabelled_elements", [(placed.page, placed.key) for placed in elements])
    unlabelled = {key for record in found for key in record["keys"]}
    new = [placed for placed in elements if placed.key in unlabelled]
    page_types = {page.page: page.page_type for page in read_pages(graph, {placed.page for placed in new})}
    by_type = defaultdict(list)
    for placed in new:
        by_type[str(page_types[placed.page])].append(placed)
    links = [link for page_type, members in by_type.items() for link in _grow_tree(graph, site, page_type, members)]
    graph.write_rows("label_elements", links)


def read_tree(graph: Graph, site: str, page_type: str) -> LabelTree:
    root = label_key(site, "type", page_type)
    return LabelTree(root, [Label(*record) for record in graph.read("read_element_labels", tree=root)])


def has_links_to_move(graph: Graph) -> bool:
    return bool(graph.read("find_joined_labels"))


def move_links(graph: Graph, limit: int = ROWS_PER_TRANSACTION) -> None:
    """Moves up to `limit` links from former labels to the labels that they joined."""
    graph.write_together(("move_links", {"limit": limit}), ("delete_former_labels", {}))


def _grow_tree(
    graph: Graph, site: str, page_type: str, members: list[PlacedElement]
) -> list[tuple[int, int, int, int]]:
    """Saves the tree with the members' signatures in it, and returns the links that they need."""
    root = label_key(site, "type", page_type)
    tree = read_tree(graph, site, page_type)
    signatures = {placed.signature for placed in members}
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
    return [(placed.page, placed.key, root, labels[placed.signature]) for placed in members]
