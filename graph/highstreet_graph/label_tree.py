"""Groups the signatures of one page type into element labels. Nothing here depends on the order of arrival.

Siblings with the same tag, id, name and type form connected groups by shared classes. A group only ever grows or joins
another, so the classes seen so far are all that has to be kept of it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from highstreet_core.events import Element
from highstreet_core.keys import key_of
from highstreet_core.selectors import write_selector

_MOST_SHARED_SHOWN = 3
_MOST_ALTERNATIVES_SHOWN = 8

_Slot = tuple[str, str, str, str]


class Label(NamedTuple):
    """An ElementLabel's properties. Its key follows from its parent's and its first class, so it changes with them."""

    key: int
    parent: int
    tag: str
    id: str
    name: str
    type: str
    classes: list[str]  # of any member
    shared_classes: list[str]  # of every member
    selector: str
    title: str


@dataclass(eq=False)
class _Group:
    slot: _Slot
    classes: set[str]
    shared_classes: set[str]
    stored: list[Label] = field(default_factory=list)
    children: dict[_Slot, list["_Group"]] = field(default_factory=dict)

    def overlapping(self, slot: _Slot, classes: set[str]) -> list["_Group"]:
        siblings = self.children.get(slot, ())
        return [group for group in siblings if not classes.isdisjoint(group.classes) or classes == group.classes]

    def adopt(self, newcomer: "_Group") -> "_Group":
        """Adds a child, which joins every child that it overlaps. Returns the group that it ends up in."""
        overlapping = self.overlapping(newcomer.slot, newcomer.classes)
        if not overlapping:
            self.children.setdefault(newcomer.slot, []).append(newcomer)
            return newcomer
        first, *others = overlapping
        for other in others:
            self.children[newcomer.slot].remove(other)
        for other in (*others, newcomer):
            first.classes |= other.classes
            first.shared_classes &= other.shared_classes
            first.stored += other.stored
            for child in other.each_child():
                first.adopt(child)
        return first

    def each_child(self) -> Iterator["_Group"]:
        return (child for siblings in self.children.values() for child in siblings)


class LabelTree:
    """`root` is the key of the page type's PageLabel."""

    def __init__(self, root: int, stored: Iterable[Label] = ()) -> None:
        self._root_key = root
        self._root = _Group(("", "", "", ""), set(), set())
        self._labels: dict[_Group, Label] | None = None
        groups = {
            label.key: _Group(_slot_of(label), set(label.classes), set(label.shared_classes), [label])
            for label in stored
        }
        for group in groups.values():
            groups.get(group.stored[0].parent, self._root).children.setdefault(group.slot, []).append(group)

    def add(self, chain: Sequence[Element]) -> None:
        """`chain` holds signatures, the element first."""
        self._labels = None
        group = self._root
        for element in reversed(chain):
            group = group.adopt(_Group(_slot_of(element), set(element.classes), set(element.classes)))

    def find(self, chain: Sequence[Element]) -> Label | None:
        group = self._root
        for element in reversed(chain):
            overlapping = group.overlapping(_slot_of(element), set(element.classes))
            if not overlapping:
                return None
            group = overlapping[0]
        return self._current()[group]

    def labels(self) -> list[Label]:
        return list(self._current().values())

    def changes(self) -> Iterator[tuple[Label, list[Label]]]:
        """Each label that differs from what was stored, with the stored ones that it takes the place of."""
        return ((label, group.stored) for group, label in self._current().items() if group.stored != [label])

    def _current(self) -> dict[_Group, Label]:
        if self._labels is None:
            self._labels = dict(_describe(self._root, self._root_key, "", ""))
        return self._labels


def _describe(parent: _Group, parent_key: int, path: str, landmark: str) -> Iterator[tuple[_Group, Label]]:
    """`landmark` is the nearest ancestor with an id or class, which is what a title keeps of the `path`."""
    for group in parent.each_child():
        classes, shared = sorted(group.classes), sorted(group.shared_classes)
        element = Element(*group.slot, classes=tuple(shared[:_MOST_SHARED_SHOWN]))
        step = write_selector(element, any_of=() if shared else classes[:_MOST_ALTERNATIVES_SHOWN])
        key = key_of("element label", parent_key, group.slot, classes[:1])
        title = step if element.id else f"{landmark} {step}".lstrip()
        yield group, Label(key, parent_key, *group.slot, classes, shared, path + step, title)
        yield from _describe(group, key, f"{path}{step} > ", step if element.id or classes else landmark)


def _slot_of(element: Element | Label) -> _Slot:
    return element.tag, element.id, element.name, element.type
