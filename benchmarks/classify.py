"""How many real pages a second the default classifier handles on one core, parsing included.

HIGHSTREET_REAL_DATA names the folder of the real data. Each page is classified once, so no cache has seen it.
"""

import gzip
import os
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from highstreet_crawler.reading.page import parse_page
from highstreet_crawler.reading.saved import read_index
from highstreet_ml.pages.model import load_model


def measure(index: Path) -> str:
    model = load_model()
    pages = [(saved.url, gzip.decompress(saved.path.read_bytes())) for saved in read_index(index)]
    parsing_s, started_s, started_cpu_s = 0.0, time.perf_counter(), time.process_time()
    for url, body in pages:
        before_s = time.process_time()
        page = parse_page(url, body)
        parsing_s += time.process_time() - before_s
        model.classify(page)
    wall_s, cpu_s = time.perf_counter() - started_s, time.process_time() - started_cpu_s
    mean_kb = sum(len(body) for _, body in pages) / len(pages) / 1e3
    return (
        f"{index.parent.name}: {len(pages)} pages of {mean_kb:.0f} kB on average, {len(pages) / wall_s:.0f} a second "
        f"({len(pages) / cpu_s:.0f} by CPU time, {parsing_s / cpu_s:.0%} of it parsing)"
    )


def main() -> None:
    folder = Path(os.environ.get("HIGHSTREET_REAL_DATA", ""))
    if not (folder / "pages").is_dir():
        print("Skipped: set HIGHSTREET_REAL_DATA to the folder of the real data sets.", file=sys.stderr)
        return
    with threadpool_limits(1):
        for name in ("pages", "products"):
            print(measure(folder / name / "index.jsonl"))


if __name__ == "__main__":
    main()
