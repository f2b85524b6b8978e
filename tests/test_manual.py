import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def links_of(page):
    return [link.partition("#") for link in re.findall(r"]\((?!https?:)([^)\s]+)\)", page.read_text())]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = [(page.parent / path if path else page, anchor) for path, _, anchor in links_of(page)]

    assert [(to, at) for to, at in targets if not to.exists() or (at and at not in anchors_of(to))] == []


def test_the_readme_lists_every_page():
    assert {ROOT / path for path, _, _ in links_of(PAGES[0])} >= set(PAGES[1:])
