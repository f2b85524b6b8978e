"""Each chart of each dashboard, uncached, through Superset, on a simulated warehouse; and what a batch costs there.

The warehouse holds 10 million events, 90 days of prices and 90 days of batches. Superset runs on a scratch home.
"""

import argparse
import copy
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from benchmarks import simulated_health, simulated_prices
from benchmarks import simulated_usage as shop
from highstreet import stack
from highstreet.dashboards import ChartRun, SupersetClient, warm_dashboards
from highstreet_core.settings import Settings
from highstreet_warehouse.health.tables import REJECTS
from highstreet_warehouse.usage.store import Usage
from highstreet_warehouse.warehouse import Warehouse

DAY_EVENTS = 250_000
BATCHES = {3_000: 7, 50_000: 3}  # how many of each size
RANGES = {"all time": "No filter", "odd bounds": "2026-03-02T10:07:11 : 2026-04-08T17:53:00"}


def build(warehouse: str, days: int) -> None:
    write_usage(warehouse, days)
    time_batches(warehouse, days)
    until = shop.START + timedelta(days=days)
    simulated_prices.write(Warehouse(warehouse), until)
    simulated_health.write(Warehouse(warehouse), until)


def is_built(warehouse: str) -> bool:
    """By the table that is written last."""
    return bool(Warehouse(warehouse).table(REJECTS.name).files())


def write_usage(warehouse: str, days: int) -> None:
    usage = Usage(warehouse)
    usage.write_site(shop.SITE)
    usage.write_pages(shop.SITE.site, shop.pages())
    usage.write_signatures(shop.SITE.site, shop.signatures())
    for day in range(days):
        during = {"start": shop.START + timedelta(days=day), "span": timedelta(days=1)}
        usage.write_events(shop.SITE, shop.events(DAY_EVENTS, first=day * DAY_EVENTS, users=days * 67_500, **during))


def time_batches(warehouse: str, days: int) -> None:
    """Sessions span several batches, and each batch starts without cached logs, as in a new process."""
    for hour, (size, count) in enumerate(BATCHES.items()):
        stored = Usage(warehouse).count_events(shop.SITE.site)
        during = {"start": shop.START + timedelta(days=days, hours=hour), "span": timedelta(minutes=5)}
        events = shop.events(count * size, first=stored, users=10**6, **during).sort_by("time")
        seconds = []
        for start in range(0, events.num_rows, size):
            began = time.perf_counter()
            Usage(warehouse).write_events(shop.SITE, events.slice(start, size))
            seconds.append(time.perf_counter() - began)
        print(f"a batch of {size:,} on {stored:,} events: {statistics.median(seconds):.2f} s", flush=True)


def time_chart(superset: SupersetClient, run: ChartRun, time_range: str, repeats: int) -> float:
    """The median of some requests, each the browser's own with the cache turned off."""
    body = copy.deepcopy(run.query) | {"force": True}
    for query in body["queries"]:
        query["time_range"] = time_range
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        superset.request("POST", "chart/data", json=body)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def time_charts(own: Settings, slugs: list[str], repeats: int) -> None:
    try:
        settings = stack.up(own, ["superset"])
        runs = warm_dashboards(settings, slugs)
        print(f"{'chart':<68}{'rows':>6}" + "".join(f"{f'{name}, s':>15}" for name in RANGES))
        with SupersetClient(settings) as superset:
            for run in runs:
                if run.error:
                    raise SystemExit(f"{run.dashboard}: {run.chart}: {run.error}")
                seconds = "".join(f"{time_chart(superset, run, bounds, repeats):>15.2f}" for bounds in RANGES.values())
                print(f"{f'{run.dashboard}: {run.chart}':<68}{len(run.rows):>6}{seconds}", flush=True)
    finally:
        stack.down(own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="only these dashboards")
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="requests for each chart and range")
    parser.add_argument("--home", type=Path, help="keeps the warehouse; one that is there is reused, and only read")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch)
        own = Settings(home=home, warehouse_uri=str(home / "warehouse"))
        if not is_built(own.warehouse):
            write_usage(f"{scratch}/small", days=1)
            time_batches(f"{scratch}/small", days=1)
            build(own.warehouse, days=max(1, options.events // DAY_EVENTS))
        time_charts(own, options.slugs, options.repeats)


if __name__ == "__main__":
    main()
