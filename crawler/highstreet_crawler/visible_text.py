"""A page's text, for quick judgements about the page as a whole."""

from highstreet_crawler.reading.page import Page

_UNSEEN = frozenset({"script", "style", "noscript", "template"})


def visible_text(page: Page, limit_chars: int = 200_000) -> str:
    """The body's words outside scripts and styles. It stops soon after `limit_chars`."""
    pieces, size = [], 0
    for node in page.tree.body.traverse(include_text=True) if page.tree.body else ():
        if node.is_text_node and node.parent and node.parent.tag not in _UNSEEN:
            text = " ".join((node.text_content or "").split())
            if text:
                pieces.append(text)
                size += len(text)
            if size > limit_chars:
                break
    return " ".join(pieces)
