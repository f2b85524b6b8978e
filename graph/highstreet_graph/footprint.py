"""Everything that a batch touches in one site's graph, each thing once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from highstreet_core.addresses import Address
from highstreet_core.elements import signature_of
from highstreet_core.events import Element, Event
from highstreet_core.keys import key_of, page_key, session_key, user_key
from highstreet_core.sites import Site


@dataclass(frozen=True, slots=True, eq=False)
class Signature:
    """What lasts of an element and its ancestors. It is the same on every page."""

    key: int
    chain: tuple[Element, ...]  # the element first


class Signatures:
    """Makes each distinct signature once."""

    def __init__(self) -> None:
        self._known: dict[tuple[Signature | None, Element], Signature] = {}

    def of(self, element: Element, parent: Signature | None) -> Signature:
        own = signature_of(element.tag, element.id, element.name, element.type, element.classes)
        if (parent, own) not in self._known:
            key = key_of("signature", parent and parent.key, own.tag, own.id, own.name, own.type, own.classes)
            self._known[parent, own] = Signature(key, (own, *(parent.chain if parent else ())))
        return self._known[parent, own]


class PlacedElement(NamedTuple):
    page: int
    key: int
    parent: int | None
    element: Element
    signature: Signature


class PlacedEvent(NamedTuple):
    session: int
    key: int
    user: int
    page: int
    target: PlacedElement | None
    event: Event


_Step = tuple[Element, tuple[str, ...], Signature]  # with what identifies it among its siblings


class Footprint:
    """Of an event that came twice it keeps the first receipt."""

    def __init__(self, site: Site, events: Iterable[Event]) -> None:
        self.site = site
        self.users: dict[int, str] = {}
        self.pages: dict[int, Address] = {}
        self._sessions: dict[tuple[str, str], tuple[int, int]] = {}
        self._urls: dict[str, int] = {}
        self._elements: dict[tuple[int, tuple[str, ...]], PlacedElement] = {}
        self._steps: dict[tuple[Element, ...], list[_Step]] = {}
        self._signatures = Signatures()
        first_receipts: dict[int, PlacedEvent] = {}
        for placed in map(self._place_event, sorted(events, key=lambda event: event.received_ms)):
            first_receipts.setdefault(placed.key, placed)
        # In the order of their indexes, which keeps Neo4j's writes close together.
        self.events = sorted(first_receipts.values(), key=lambda placed: (placed.session, placed.key))
        self.elements = sorted(self._elements.values(), key=lambda placed: (placed.page, len(placed.signature.chain)))
        del self._elements, self._steps  # a backlog keeps two footprints in memory

    @property
    def sessions(self) -> list[int]:
        return sorted(session for _, session in self._sessions.values())

    def _place_event(self, event: Event) -> PlacedEvent:
        user, session = self._place_session(event)
        page = self._place_page(event.url)
        return PlacedEvent(
            session, key_of("event", session, event.id), user, page, self._place_chain(page, event), event
        )

    def _place_session(self, event: Event) -> tuple[int, int]:
        identity = event.user, event.session
        if identity not in self._sessions:
            user = user_key(self.site.site, event.user)
            self.users[user] = event.user
            self._sessions[identity] = user, session_key(self.site.site, *identity)
        return self._sessions[identity]

    def _place_page(self, url: str) -> int:
        if url not in self._urls:
            address = self.site.address_of(url)
            self._urls[url] = page_key(self.site.site, str(address))
            self.pages[self._urls[url]] = address
        return self._urls[url]

    def _place_chain(self, page: int, event: Event) -> PlacedElement | None:
        placed, within = None, page
        for element, identity, signature in self._steps_of(event.chain):
            parent, placed = placed, self._elements.get((within, identity))
            if placed is None:
                key = key_of("element", within, *identity)
                placed = PlacedElement(page, key, parent.key if parent else None, element, signature)
                self._elements[within, identity] = placed
            within = placed.key
        return placed

    def _steps_of(self, chain: tuple[Element, ...]) -> list[_Step]:
        """From the body down. Pages of one kind repeat the same chains."""
        if (steps := self._steps.get(chain)) is None:
            steps = self._steps[chain] = []
            for element in reversed(chain):
                identity = element.tag, element.id, element.name, element.type, *sorted(element.classes)
                steps.append((element, identity, self._signatures.of(element, steps[-1][2] if steps else None)))
        return steps
