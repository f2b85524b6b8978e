"""Accuracy and speed of reading real product pages: `HIGHSTREET_REAL_DATA=FOLDER python -m benchmarks.extract`."""

import hashlib
import os
import sys
import time
from decimal import Decimal
from pathlib import Path

from highstreet_core.offers import Product
from highstreet_crawler.reading.product import read_product
from highstreet_crawler.reading.saved import SavedPage, read_index

FIELDS = ("price", "sku", "availability")

Reading = tuple[SavedPage, Product]


def is_held_out(page: SavedPage) -> bool:
    """A third of the sites, whose pages are not to be opened while writing rules."""
    return hashlib.sha256(page.entry["site"].encode()).digest()[0] % 3 == 0


def f1(readings: list[Reading], field: str) -> float:
    """Any accepted value is right, and a wrong one costs both precision and recall."""
    right = given = expected = 0
    for page, product in readings:
        accepted = [Decimal(text) if field == "price" else text for text in page.entry["accepted"][field]]
        value = getattr(product.offer, field)
        right += value in accepted
        given += value is not None
        expected += bool(accepted)
    return 2 * right / (given + expected)


def main() -> None:
    if not (folder := os.environ.get("HIGHSTREET_REAL_DATA")):
        print("Skipped: HIGHSTREET_REAL_DATA is not set.", file=sys.stderr)
        return
    pages = read_index(Path(folder, "products", "index.jsonl"))
    started_s = time.process_time()
    readings = [(page, read_product(page.read())) for page in pages]
    print(f"{len(pages) / (time.process_time() - started_s):.1f} pages a CPU second, unpacking and parsing included")
    parts = {
        "working sites": [reading for reading in readings if not is_held_out(reading[0])],
        "held-out sites": [reading for reading in readings if is_held_out(reading[0])],
        "all": readings,
    }
    for name, part in parts.items():
        print(f"{name} ({len(part)} pages): F1", ", ".join(f"{field} {f1(part, field):.3f}" for field in FIELDS))


if __name__ == "__main__":
    main()
