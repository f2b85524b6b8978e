"""Finds a clicked element in a screenshot, and the click's place inside it.

Shoppers' windows differ in width, and pages of one type in length, so a click's place in its own document says little.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from highstreet.heatmaps.screenshots import Box, Layout
from highstreet_core.elements import signature_of
from highstreet_core.events import Element


class Click(NamedTuple):
    signature: int
    rank: int | None
    across: int | None  # pixels from the element's left edge; None for a click by keyboard
    down: int | None
    target_left: int | None
    target_top: int | None
    width: int | None
    height: int | None
    viewport_width: int | None


class Placer:
    """`chains` gives each clicked signature's elements, the target first."""

    def __init__(self, layout: Layout, chains: Mapping[int, Sequence[Element]]) -> None:
        self._layout = layout
        self._elements = [
            signature_of(node.element.tag, node.element.id, node.element.name, node.element.type, node.element.classes)
            for node in layout.nodes
        ]
        self._visible: defaultdict[tuple[str, ...], list[tuple[int, Box]]] = defaultdict(list)
        for index, node in enumerate(layout.nodes):
            if node.box:
                self._visible[_slot(self._elements[index])].append((index, node.box))
        self._candidates = {signature: self._find(chain) for signature, chain in chains.items()}
        self._chosen: dict[tuple[int | None, ...], Box | None] = {}

    def place(self, click: Click) -> tuple[Box, float, float] | None:
        """The element's box and the point in the screenshot. None where the screenshot does not show them."""
        key = (click.signature, click.rank, click.target_left, click.target_top, click.viewport_width)
        if key not in self._chosen:
            self._chosen[key] = self._choose(click)
        if (box := self._chosen[key]) is None:
            return None
        left, top, width, height = box
        x, y = left + _inside(click.across, click.width, width), top + _inside(click.down, click.height, height)
        return (box, x, y) if 0 <= x <= self._layout.width and 0 <= y <= self._layout.image_height else None

    def _find(self, chain: Sequence[Element]) -> list[tuple[int, Box]]:
        """Visible elements that would share the chain's label: those with its very classes, if there are any."""
        alike = [(index, box) for index, box in self._visible[_slot(chain[0])] if self._has_chain(index, chain)]
        return [(index, box) for index, box in alike if self._elements[index] == chain[0]] or alike

    def _has_chain(self, index: int | None, chain: Sequence[Element]) -> bool:
        for wanted in chain:
            if index is None or not _is_alike(self._elements[index], wanted):
                return False
            index = self._layout.nodes[index].parent
        return True

    def _choose(self, click: Click) -> Box | None:
        """By rank among siblings. The links of a grid's cards all have the same, so then the nearest one wins."""
        candidates = self._candidates.get(click.signature, [])
        ranked = [box for index, box in candidates if click.rank in (None, self._layout.nodes[index].rank)]
        if not ranked and len(candidates) == 1:  # its rank differs because its siblings do
            ranked = [candidates[0][1]]
        shift = (self._layout.width - (click.viewport_width or self._layout.width)) / 2  # most layouts are centred
        left, top = (click.target_left or 0) + shift, click.target_top or 0
        return min(ranked, key=lambda box: (box[0] - left) ** 2 + (box[1] - top) ** 2, default=None)


def _slot(element: Element) -> tuple[str, ...]:
    return element.tag, element.id, element.name, element.type


def _is_alike(one: Element, other: Element) -> bool:
    """Many shops put the product's name among the classes and in the id of `body`."""
    if one.tag == other.tag == "body":
        return True
    return _slot(one) == _slot(other) and (
        one.classes == other.classes or not set(one.classes).isdisjoint(other.classes)
    )


def _inside(offset: int | None, size_then: int | None, size_now: float) -> float:
    """An older tracker sends no size. A pointer can lie outside its target, on a child that overflows."""
    if offset is None:
        return size_now / 2
    scaled = offset * size_now / size_then if size_then else offset
    margin = min(1, size_now / 2)
    return min(max(scaled, margin), size_now - margin)
