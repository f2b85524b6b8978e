"""Each usage chart, uncached, through Superset, on a simulated shop's 10 million events; and what a batch costs there.

It runs a Superset of its own on a scratch home. Building the warehouse takes about a minute; --home keeps it.
"""

import argparse
import copy
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks import simulated_usage as shop
from highstreet import stack
from highstreet.dashboards import ChartRun, SupersetClient, warm_dashboards
from highstreet_core.settings import Settings
from highstreet_warehouse.usage.store import Usage

DAY_EVENTS = 250_000
BATCH_EVENTS = 3_000
SLUGS = ("overview", "pages", "elements", "flow", "conversion", "comparison")
RANGES = {"all time": "No filter", "odd bounds": "2026-03-02T10:07:11 : 2026-04-08T17:53:00"}


def build(warehouse: str, days: int) -> Usage:
    usage = Usage(warehouse)
    if not usage.count_events(shop.SITE.site):
        usage.write_site(shop.SITE)
        usage.write_pages(shop.SITE.site, shop.pages())
        usage.write_signatures(shop.SITE.site, shop.signatures())
        for day in range(days):
            during = {"start": shop.START + timedelta(days=day), "span": timedelta(days=1)}
            usage.write_events(
                shop.SITE, shop.events(DAY_EVENTS, first=day * DAY_EVENTS, users=days * 67_500, **during)
            )
    return usage


def time_batches(warehouse: str, days: int) -> None:
    """Sessions span several batches, and each batch starts without cached logs, as in a new process."""
    stored = build(warehouse, days).count_events(shop.SITE.site)
    during = {"start": shop.START + timedelta(days=days), "span": timedelta(minutes=5)}
    events = shop.events(7 * BATCH_EVENTS, first=stored, users=10**6, **during).sort_by("time")
    seconds = []
    for start in range(0, events.num_rows, BATCH_EVENTS):
        began = time.perf_counter()
        Usage(warehouse).write_events(shop.SITE, events.slice(start, BATCH_EVENTS))
        seconds.append(time.perf_counter() - began)
    print(f"a batch of {BATCH_EVENTS:,} on {stored:,} events: {statistics.median(seconds):.2f} s")


def time_chart(superset: SupersetClient, run: ChartRun, time_range: str) -> float:
    """The median of three requests, each the browser's own with the cache turned off."""
    body = copy.deepcopy(run.query) | {"force": True}
    for query in body["queries"]:
        query["time_range"] = time_range
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        superset.request("POST", "chart/data", json=body)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def time_charts(home: Path) -> None:
    own = Settings(home=home)
    try:
        settings = stack.up(own, ["superset"])
        runs = warm_dashboards(settings, SLUGS)
        print(f"{'chart, in seconds':<48}" + "".join(f"{name:>12}" for name in RANGES))
        with SupersetClient(settings) as superset:
            for run in runs:
                seconds = "".join(f"{time_chart(superset, run, bounds):>12.2f}" for bounds in RANGES.values())
                print(f"{f'{run.dashboard}: {run.chart}':<48}{seconds}", flush=True)
    finally:
        stack.down(own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--home", type=Path, help="a folder to keep the warehouse in, and to reuse")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch)
        time_batches(f"{scratch}/small", days=1)
        time_batches(Settings(home=home).warehouse, days=max(1, options.events // DAY_EVENTS))
        time_charts(home)


if __name__ == "__main__":
    main()
