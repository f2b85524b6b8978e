"""Elements. Each is created with its parent and its label in one transaction, which is what makes a rerun safe."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from highstreet_graph.client import ROWS_PER_LOAD, Graph, Node, in_chunks
from highstreet_graph.element_labels import grow_trees
from highstreet_graph.footprint import PlacedElement

_HEADER = (
    "parent_row", "parent_node", "label_node", "page", "key", "signature", "tag", "id", "name", "type", "classes",
)  # fmt: skip


class StoredElement(NamedTuple):
    node: Node
    label_node: Node | None  # None only in the middle of relabelling


def load_elements(graph: Graph, site: str, elements: Sequence[PlacedElement]) -> None:
    """Adds the elements that the graph lacks, and labels those without a label.

    Their pages have a type already, and a parent comes before its children unless it is stored.
    """
    stored = find_elements(graph, elements)
    unlabelled = [placed for placed in elements if placed.key not in stored or not stored[placed.key].label_node]
    labels = grow_trees(graph, site, unlabelled)
    graph.write_rows("label_elements", [(stored[key].node, label) for key, label in labels.items() if key in stored])
    nodes = {key: element.node for key, element in stored.items()}
    for chunk in in_chunks([placed for placed in unlabelled if placed.key not in stored], ROWS_PER_LOAD):
        positions: dict[int | None, int] = {placed.key: position for position, placed in enumerate(chunk)}
        rows = [
            (positions.get(placed.parent), nodes.get(placed.parent or 0), labels[placed.key], *_own(placed))
            for placed in chunk
        ]
        created = graph.load("load_elements", _HEADER, rows, site=site)
        nodes.update(zip((placed.key for placed in chunk), created, strict=True))


def find_elements(graph: Graph, elements: Iterable[PlacedElement]) -> dict[int, StoredElement]:
    found = graph.collect_rows("find_elements", sorted({(placed.page, placed.key) for placed in elements}))
    return {key: StoredElement(node, label_node) for key, node, label_node in found}


def _own(placed: PlacedElement) -> tuple[object, ...]:
    element = placed.element
    keys = placed.page, placed.key, placed.signature.key
    return *keys, element.tag, element.id, element.name, element.type, " ".join(sorted(element.classes))
