"""The collector's rate with batches of ten, beside a handler that only forwards each body to Kafka."""

import asyncio
import itertools
import os
import statistics
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import contextmanager

import httpx
import msgspec
import psutil
import uvloop

from benchmarks.scratch import scratch_stack
from highstreet.demo.shop.survey import SCREENS
from highstreet_core.mongo import open_database
from highstreet_core.settings import load_settings
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site
from highstreet_ingestion.topic import open_producer
from tests.ingestion.collector.helpers import RunningCollector, free_port
from tests.waiting import wait_until

BATCH_EVENTS = 10
CONNECTIONS = 128
USERS = 5_000
PAGES = 14_000
RUN_S = 6
ROUNDS = 3


class Forwarder:
    """The baseline, as an RSGI application: it reads nothing, and answers once Kafka has acknowledged."""

    def __init__(self):
        settings = load_settings()
        self._topic = settings.kafka_topic
        self._producer = open_producer(settings)

    async def __rsgi__(self, scope, protocol):
        loop = asyncio.get_running_loop()
        durable = loop.create_future()
        body = await protocol()
        sent = self._producer.send(self._topic, key=body[:48], value=body)
        sent.add_callback(loop.call_soon_threadsafe, durable.set_result)
        await durable
        protocol.response_empty(204, [])


def make_requests():
    """Each user's batch has two views and eight element events with six ancestors, on two of the pages."""
    now_ms = time.time_ns() // 1_000_000
    agents = itertools.cycle(screen.user_agent for screen in SCREENS.values())
    requests = []
    for user in range(USERS):
        session = uuid.uuid4().hex[:20]
        hits = [
            make_hit(session, counter, (user * 2 + counter // 5) % PAGES, now_ms) for counter in range(BATCH_EVENTS)
        ]
        body = msgspec.json.encode({"site": "shop", "user": uuid.uuid4().hex[:20], "sent_ms": now_ms, "events": hits})
        head = f"POST /collect HTTP/1.1\r\nhost: c\r\nuser-agent: {next(agents)}\r\ncontent-length: {len(body)}\r\n\r\n"
        requests.append(head.encode() + body)
    return requests


def make_hit(session, counter, page, now_ms):
    hit = {"session": session, "id": uuid.uuid4().hex[:20], "clock_ms": now_ms, "counter": counter}
    hit |= {"url": f"https://shop.example/shop/bags/product-{page}", "viewport_width": 1280, "viewport_height": 800}
    if counter % 5 == 0:
        return hit | {"type": "pageview", "scroll_percent": 40}
    tags = ("button", "div", "form", "div", "article", "main", "body")
    chain = [{"tag": tag, "classes": [f"{tag}-{counter}", "row"], "top": page % 900, "left": 80} for tag in tags]
    return hit | {"type": "click", "chain": chain, "x": 90, "y": page % 900, "width": 140, "height": 44, "rank": 1}


async def load(port, requests, run_s, batches_per_s=None):
    """Seconds until each 204. At a set rate they count from when the request was due, not from when it left."""
    numbers = itertools.count()
    latencies_s, failures = [], Counter()
    started = time.perf_counter()

    async def connection():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in numbers:
            due = started + number / batches_per_s if batches_per_s else time.perf_counter()
            if due > started + run_s:
                break
            if batches_per_s:
                await asyncio.sleep(due - time.perf_counter())
            writer.write(requests[number % len(requests)])
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(b"HTTP/1.1 204"):
                latencies_s.append(time.perf_counter() - due)
            else:
                failures[await reader.readline()] += 1
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    if failures:
        print(f"Not counted, since they failed: {dict(failures)}")
    return latencies_s


def measure_rate(process, port, requests):
    """Events a second, and the server's CPU microseconds for each event."""
    cpu_s, started = cpu_seconds(process), time.perf_counter()
    events = len(uvloop.run(load(port, requests, RUN_S))) * BATCH_EVENTS
    return events / (time.perf_counter() - started), (cpu_seconds(process) - cpu_s) * 1e6 / events


def cpu_seconds(process):
    return sum(sum(worker.cpu_times()[:2]) for worker in psutil.Process(process.pid).children())


@contextmanager
def run_forwarder(settings):
    port = free_port()
    options = f"--interface rsgi --factory --no-ws --log-level warning --port {port} benchmarks.collector:Forwarder"
    process = subprocess.Popen(
        [sys.executable, "-m", "granian", *options.split()], env=os.environ | settings.as_environment()
    )
    try:
        wait_until(lambda: answers(port), timeout_s=120)
        yield process, port
    finally:
        process.terminate()
        process.wait()


def answers(port):
    try:
        return httpx.post(f"http://127.0.0.1:{port}/", content=b"{}", trust_env=False).is_success
    except httpx.TransportError:
        return False


def main():
    requests = make_requests()
    with scratch_stack(["kafka", "mongodb"]) as settings, RunningCollector(settings) as collector:
        SiteStore(open_database(settings)).save(Site(site="shop", hosts=["shop.example"]))
        collector.wait_until_healthy()
        with run_forwarder(settings) as forwarder:
            servers = {"forward only": forwarder, "collector": (collector.process, collector.client.base_url.port)}
            for _, port in servers.values():
                uvloop.run(load(port, requests, run_s=3))
            rounds = [[measure_rate(*server, requests) for server in servers.values()] for _ in range(ROUNDS)]
        medians = [[statistics.median(each) for each in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)]
        (baseline, _), (rate, _) = medians
        latencies_s = uvloop.run(load(servers["collector"][1], requests, 10, rate / 2 / BATCH_EVENTS))
    print(
        f"Batches of {BATCH_EVENTS} in {len(requests[0]):,} bytes, {CONNECTIONS} connections, median of {ROUNDS} runs"
    )
    for name, (events_per_s, cpu_us) in zip(servers, medians, strict=True):
        print(f"{name:>12}: {events_per_s:7,.0f} events a second, {cpu_us:.0f} µs of CPU an event")
    percentiles = statistics.quantiles(latencies_s, n=100)
    print(f"The collector reaches {rate / baseline:.0%} of the baseline (target: 60%).")
    print(f"At half its rate: p50 {percentiles[49] * 1e3:.0f} ms, p99 {percentiles[98] * 1e3:.0f} ms (target: 100 ms).")


if __name__ == "__main__":
    main()
