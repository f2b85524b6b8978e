"""From a file through Kafka into the lake and back out, on simulated clicks. Needs Kafka and MongoDB."""

import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import msgspec

from highstreet.jobs.event_import import import_events
from highstreet_core.mongo import open_database
from highstreet_core.settings import load_settings
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site
from highstreet_ingestion.lake import Lake
from highstreet_ingestion.landing import land
from highstreet_ingestion.topic import delete_topic

EVENTS = 50_000
CHAIN_ELEMENTS = 10


def simulated_click(number: int) -> dict[str, object]:
    return {
        "time": 1_700_000_000_000 + number * 100,
        "user": f"user-{number // 10}",
        "type": "click",
        "url": f"https://shop.example/products/{number % 3_000}",
        "device": "mobile",
        "chain": [{"tag": "div", "classes": [f"level-{at}"], "top": number % 7_000} for at in range(CHAIN_ELEMENTS)],
    }


def measure(step: str, work: Callable[[], object]) -> None:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    print(f"{step:<12} {time.perf_counter() - wall_s:6.2f} s, {time.process_time() - cpu_s:6.2f} s of CPU")


def main() -> None:
    name = f"benchmark_{uuid.uuid4().hex[:12]}"
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings().model_copy(update={"kafka_topic": name, "mongo_database": name, "lake_uri": folder})
        file, lake, database = Path(folder, "events.jsonl"), Lake(folder), open_database(settings)
        file.write_bytes(msgspec.json.Encoder().encode_lines(map(simulated_click, range(EVENTS))))
        try:
            SiteStore(database).save(Site(site="shop", hosts=["shop.example"]))
            print(f"{EVENTS:,} clicks with {CHAIN_ELEMENTS} elements each")
            measure("import", lambda: import_events(settings, "shop", file))
            measure("land", lambda: land(settings, lake, EVENTS, lambda _: True))
            measure("read batch", lambda: lake.read_batch(1))
            measure("empty poll", lambda: land(settings, lake, EVENTS, lambda _: True))
        finally:
            delete_topic(settings)
            database.client.drop_database(name)


if __name__ == "__main__":
    main()
