"""The server-rendered rival's journal and help centre: many pages that sell nothing."""

import itertools
import random
from collections.abc import Iterable

from highstreet.demo.catalogue import slugify

_THEMES = ("Craft", "Travel", "Home", "Materials", "People", "Seasons")
_ANGLES = ("Notes on", "A short history of", "What we learned from", "In praise of", "A beginner's guide to")
_SUBJECTS = ("slow mornings", "natural dyes", "packing light", "mending", "small workshops", "winter light", "paper")
_TOPICS = ("Delivery", "Returns", "Payment", "Care", "Warranty", "Privacy")
_QUESTIONS = ("How does {} work", "Who can I ask about {}", "What has changed in {}", "Is {} different abroad")
_SENTENCES = (
    "Most good things take longer than anyone plans for.",
    "We asked the people who do this every day, and their answers surprised us.",
    "Start with what you already have, and replace only what wears out.",
    "The details differ from place to place, but the idea stays the same.",
    "If anything is unclear, write to us and we will answer within two working days.",
    "A little attention each week saves a great deal of work later.",
    "Nobody in the workshop could remember who had first done it this way.",
)
_PER_PAGE = 12

Link = tuple[str, str]  # path and title


def write_articles(count: int) -> dict[str, tuple[str, str]]:
    """Title and body by path, for `count` journal posts and half as many help articles, with their index pages."""
    posts = _name("/journal", (f"{a} {s}" for s, a in itertools.product(_SUBJECTS, _ANGLES)), count)
    pages = _index("/journal", "Journal", posts, [(f"/journal/tag/{slugify(theme)}", theme) for theme in _THEMES])
    for at, theme in enumerate(_THEMES):
        pages |= _index(f"/journal/tag/{slugify(theme)}", theme, posts[at :: len(_THEMES)])
    pages |= _articles(posts)
    topics = [(f"/help/{slugify(topic)}", topic) for topic in _TOPICS]
    for path, topic in topics:
        answers = _name(path, (question.format(topic.lower()) for question in _QUESTIONS), count // 2 // len(topics))
        pages |= _index(path, topic, answers) | _articles(answers)
    return pages | _index("/help", "Help centre", topics) | _articles([("/about", "About us")])


def _name(folder: str, titles: Iterable[str], count: int) -> list[Link]:
    first = list(titles)
    later = (f"{title}, part {part}" for part in itertools.count(2) for title in first)
    return [(f"{folder}/{slugify(title)}", title) for title in itertools.islice(itertools.chain(first, later), count)]


def _index(path: str, title: str, entries: list[Link], aside: Iterable[Link] = ()) -> dict[str, tuple[str, str]]:
    starts = range(0, max(len(entries), 1), _PER_PAGE)
    paths = [path if start == 0 else f"{path}/page/{start // _PER_PAGE + 1}" for start in starts]
    pager = _links((page, str(at + 1)) for at, page in enumerate(paths)) if len(paths) > 1 else ""
    pages = {}
    for page, start in zip(paths, starts, strict=True):
        teasers = "".join(
            f'<article><h2><a href="{to}">{text}</a></h2><p>{_paragraph(to, 2)}</p></article>'
            for to, text in entries[start : start + _PER_PAGE]
        )
        pages[page] = (
            title,
            f'<h1>{title}</h1><p class="chips">{_links(aside)}</p>{teasers}<p class="chips">{pager}</p>',
        )
    return pages


def _articles(entries: list[Link]) -> dict[str, tuple[str, str]]:
    pages = {}
    for at, (path, title) in enumerate(entries):
        text = "".join(f"<p>{_paragraph(f'{path}{number}', 5)}</p>" for number in range(5))
        more = f'<h2>Read on</h2><p class="chips">{_links(entries[at + 1 : at + 4])}</p>'
        pages[path] = title, f'<article class="prose"><h1>{title}</h1>{text}</article>{more}'
    return pages


def _paragraph(seed: str, sentences: int) -> str:
    return " ".join(random.Random(seed).sample(_SENTENCES, sentences))


def _links(entries: Iterable[Link]) -> str:
    return "".join(f'<a href="{path}">{title}</a>' for path, title in entries)
