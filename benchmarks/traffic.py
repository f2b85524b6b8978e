"""Sends numbered events to a collector at a steady rate, trying again as the tracker does."""

import threading
import time
from contextlib import suppress

import httpx
import msgspec

from benchmarks.workload import workload
from highstreet.demo.shop.survey import SCREENS
from highstreet_core.clock import now_ms

_FIELDS = ("session", "id", "type", "url", "clock_ms", "counter", "chain", "x", "y")


class Traffic(threading.Thread):
    """The workload's events in order of time, one request for each user's share of every second."""

    def __init__(self, collector_url, site, events_per_second, most_s):
        super().__init__(daemon=True)
        self.acknowledged = {}  # by user and id: when the event happened, on the monotonic clock
        self._client = httpx.Client(base_url=collector_url, timeout=20, trust_env=False)
        self._site, self._rate = site, events_per_second
        self._events = workload(site, events=int(events_per_second * most_s))
        self._events.sort(key=lambda event: (event.time_ms // 120_000, event.user))
        self._stopping = threading.Event()

    def stop(self):
        """Returns once the request in flight is acknowledged, so that no event's fate is unknown."""
        self._stopping.set()
        self.join(300)
        assert not self.is_alive(), "the collector never came back"

    def run(self):
        started, sent = time.monotonic(), 0
        while sent < len(self._events) and not self._stopping.wait(started + sent / self._rate - time.monotonic()):
            batch = [self._events[sent]]
            batch += [event for event in self._events[sent + 1 : sent + 10] if event.user == batch[0].user]
            happened = min(time.monotonic(), started + sent / self._rate)
            self._send(batch)
            self.acknowledged |= {(event.user, event.id): happened for event in batch}
            sent += len(batch)

    def _send(self, batch):
        clock_ms = now_ms()
        hits = [{name: getattr(event, name) for name in _FIELDS} | {"clock_ms": clock_ms} for event in batch]
        for _ in range(1_000):
            body = {"site": self._site, "user": batch[0].user, "sent_ms": now_ms(), "events": hits}
            headers = {"user-agent": SCREENS[batch[0].device].user_agent}
            with suppress(httpx.TransportError):
                if self._client.post("/collect", content=msgspec.json.encode(body), headers=headers).is_success:
                    return
            time.sleep(0.3)
        raise TimeoutError("the collector accepts nothing")
