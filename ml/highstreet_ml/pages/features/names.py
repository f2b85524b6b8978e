"""The words in a page's classes and ids. Themes are written in English whatever language the shop speaks."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from math import log1p

from highstreet_ml.pages.features.outline import Outline

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])")
_THEMES = {
    "product": r"products?|prod|produkt|produit|sku",
    "detail": r"pdp|(?:product|prod|item) (?:details?|single|main|page|view|form|summary|description|gallery|media)"
    r"|single product|template product|buy ?box",
    "listing": r"plp|(?:products?|items?|collection|category|results?) (?:list|listing|grid|results|page|count)"
    r"|template collection|category view|search results?",
    "gallery": r"gallery|zoom|thumbs|thumbnails",
    "variant": r"variants?|variations?|swatch(?:es)?",
    "price": r"prices?",
    "review": r"reviews?|ratings?|stars?",
    "specification": r"specs?|specifications?|attributes?|description",
    "filter": r"filters?|facets?|refinements?|refine|layered",
    "paging": r"pagination|pager|paging",
    "article": r"post|blog|author|byline|comments?|entry|toc",
    "help": r"faqs?|help|policy|contact|login|account|checkout",
}
_THEME_PATTERNS = {theme: re.compile(rf"\b(?:{pattern})\b") for theme, pattern in _THEMES.items()}


def count_names(outline: Outline) -> Counter[str]:
    """Each class and id, as words with spaces between them."""
    written = Counter(block.names for block in outline.blocks if block.names)
    names: Counter[str] = Counter()
    for text, count in written.items():
        for name in text.split()[:40]:
            names[_as_words(name[:80])] += count
    return names


def name_signals(names: Counter[str], outline: Outline) -> dict[str, float]:
    """How many different names belong to each theme, and whether the body's own do."""
    themes = Counter(theme for name in names for theme in _themes_of(name))
    of_body = {theme for name in outline.blocks[0].names.split() for theme in _themes_of(_as_words(name[:80]))}
    return {f"{theme}_names": log1p(themes[theme]) for theme in _THEMES} | {
        f"{theme}_body": float(theme in of_body) for theme in ("detail", "listing", "article")
    }


def name_tokens(names: Counter[str]) -> set[str]:
    """Words and pairs of words, told apart by whether they occur once or throughout the page."""
    tokens = set()
    for name, count in names.items():
        tokens.update(_tokens_of(name, count > 3))
    return tokens


@lru_cache(maxsize=32_768)
def _as_words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


@lru_cache(maxsize=32_768)
def _themes_of(name: str) -> tuple[str, ...]:
    return tuple(theme for theme, pattern in _THEME_PATTERNS.items() if pattern.search(name))


@lru_cache(maxsize=32_768)
def _tokens_of(name: str, is_repeated: bool) -> tuple[str, ...]:
    words = name.split()
    mark = "*" if is_repeated else ""
    return tuple(token + mark for token in (*words, *map(" ".join, pairwise(words))))
