"""Cards: the repeated tiles of image, link and price that catalogs are made of."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial

from highstreet_ml.pages.features.outline import Block, Outline

MAX_CARD_CHARS = 900
MIN_CARDS = 3

Group = list[int]  # the blocks of cards that look alike


def priced_cards(outline: Outline) -> list[Group]:
    """Groups of alike blocks with a link and a price, the largest group first."""
    return _groups(outline, lambda block: block.prices > 0 and block.links > 0 and block.chars > 12)


def pictured_cards(outline: Outline) -> list[Group]:
    """The same for a link, an image and a caption: catalogs that show no prices, but also lists of articles."""
    return _groups(outline, lambda block: block.images > 0 and block.links > 0 and block.chars > 3)


def covered(outline: Outline, groups: list[Group]) -> list[bool]:
    """For each block, whether it lies in one of these cards."""
    inside = [False] * len(outline.blocks)
    for card in (card for group in groups for card in group):
        end = outline.blocks[card].end
        inside[card:end] = [True] * (end - card)
    return inside


def _groups(outline: Outline, has_parts: Callable[[Block], bool]) -> list[Group]:
    """A card is a smallest block that has all the parts. Cards are alike if the tags above them are."""
    blocks = outline.blocks
    complete = [index for index, block in enumerate(blocks) if has_parts(block)]
    wrappers = {blocks[index].parent for index in complete}
    groups: dict[tuple[str, ...], Group] = defaultdict(list)
    ancestry = cache(partial(_ancestry, blocks))  # cards come in rows under one parent
    for index in complete:
        if index not in wrappers and blocks[index].chars <= MAX_CARD_CHARS:
            groups[blocks[index].tag, *ancestry(blocks[index].parent)].append(index)
    return sorted((group for group in groups.values() if len(group) >= MIN_CARDS), key=len, reverse=True)


def _ancestry(blocks: list[Block], index: int) -> tuple[str, ...]:
    tags: list[str] = []
    while index and len(tags) < 59:
        tags.append(blocks[index].tag)
        index = blocks[index].parent
    return tuple(tags)
