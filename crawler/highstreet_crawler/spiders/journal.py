"""A crawl's state on disk: one line for each thing that happened. Reading the lines again gives the state back."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from highstreet_core.formats import check_format
from highstreet_core.offers import PageClass, Product
from highstreet_crawler.spiders.frontier import Link
from highstreet_crawler.spiders.results import SampledPage, SkippedPage, Status

FORMAT_VERSION = 1


class _Step(msgspec.Struct, tag=True, kw_only=True, omit_defaults=True):
    pass


class Started(_Step):
    format: int
    shop: str  # its configuration, as JSON
    at: datetime


class Seeded(_Step):
    links: list[Link]


class SitemapsRead(_Step):
    links: list[Link]
    products: list[str]  # the keys of the pages that a product sitemap lists


class Taken(_Step):
    key: str
    requests: int  # so far


class Read(_Step):
    key: str
    url: str  # after redirects
    page_class: PageClass
    rendered: bool
    links: list[Link]
    listing: str  # a digest of where it links to
    rivals: list[str]
    needs_rendering: bool = False
    product: Product | None = None
    identities: list[str] = []  # two pages that share one show the same product


class Postponed(_Step):
    key: str


class Left(_Step):
    key: str | None  # None where only a part of the page, or a sitemap, was left
    page: SkippedPage
    hides_products: bool = False


class Sampled(_Step):
    slot: str
    page: SampledPage


class Finished(_Step):
    status: Status
    reason: str | None
    requests: int
    at: datetime


Step = Started | Seeded | SitemapsRead | Taken | Read | Postponed | Left | Sampled | Finished


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "journal.jsonl"

    def append(self, step: Step) -> None:
        with self.path.open("ab") as file:
            file.write(msgspec.json.encode(step) + b"\n")

    def replay(self) -> Iterator[Step]:
        """Cuts the file off at a line that a kill or a full disk left unfinished."""
        decoder = msgspec.json.Decoder(Step)
        with self.path.open("a+b") as file:
            file.seek(0)
            for line in file:
                try:
                    step = decoder.decode(line if line.endswith(b"\n") else b"")
                except msgspec.DecodeError:
                    file.truncate(file.tell() - len(line))
                    return
                if isinstance(step, Started):
                    check_format(str(self.path), step.format, FORMAT_VERSION)
                yield step
