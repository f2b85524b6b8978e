"""A real collector in a process of its own, and a reader of what it wrote to Kafka."""

import os
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager, suppress

import httpx
from kafka import TopicPartition

from highstreet_core.clock import now_ms
from highstreet_core.mongo import open_database
from highstreet_core.site_store import SiteStore
from highstreet_ingestion.records import decode_record
from highstreet_ingestion.topic import PARTITIONS, ensure_topic, open_consumer
from tests.topics import delete_topic
from tests.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_hit(**fields):
    hit = {"session": "s", "id": uuid.uuid4().hex, "type": "pageview", "url": "https://shop.example/"}
    return hit | {"clock_ms": now_ms()} | fields


def make_batch(*hits, **fields):
    batch = {"site": "shop", "user": uuid.uuid4().hex, "sent_ms": now_ms()}
    return batch | {"events": list(hits or [make_hit()])} | fields


class RunningCollector:
    def __init__(self, settings, *options):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.settings = settings.model_copy(update={"collector_url": self.url})
        self.client = httpx.Client(base_url=self.url, timeout=30, trust_env=False)
        command = [sys.executable, "-m", "highstreet", "collector", "--port", str(port), *options]
        self.process = subprocess.Popen(command, env=os.environ | settings.as_environment())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        self.process.wait()

    def health(self):
        """None until it listens."""
        with suppress(httpx.TransportError):
            return self.client.get("/health").json()

    def wait_until_healthy(self):
        wait_until(lambda: self.health() == {"kafka": True, "sites": True, "devices": True}, timeout_s=120)
        return self

    def add_site(self, site):
        SiteStore(open_database(self.settings)).save(site)

    def post(self, batch, path="/collect", **options):
        """Tries again after a 503, as the tracker does: on a busy machine Kafka can be late."""
        return self.request("POST", path, json=batch, **options)

    def request(self, *arguments, **options):
        return wait_until(lambda: (answer := self.client.request(*arguments, **options)).status_code != 503 and answer)


class Topic:
    """Everything in the settings' topic so far, with repeats left out as the pipeline leaves them out."""

    def __init__(self, settings):
        ensure_topic(settings)
        self._consumer = open_consumer(settings)
        self._consumer.assign([TopicPartition(settings.kafka_topic, number) for number in range(PARTITIONS)])
        self._consumer.seek_to_beginning()
        self._events, self._rejects = {}, {}
        self.raw = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._consumer.close()

    def events_of(self, user):
        self._catch_up()
        own = [event for event in self._events.values() if event.user == user]
        return sorted(own, key=lambda event: (event.clock_ms, event.counter))

    def count_of(self, site, reason):
        self._catch_up()
        return sum(reject.count for reject in self._rejects.values() if (reject.site, reject.reason) == (site, reason))

    def _catch_up(self):
        ends = self._consumer.end_offsets(list(self._consumer.assignment()))
        while any(self._consumer.position(partition) < end for partition, end in ends.items()):
            for records in self._consumer.poll(timeout_ms=100).values():
                for record in records:
                    self.raw += record.key or b""
                    self.raw += record.value
                    events, rejects = decode_record(record.value)
                    self._events = {(event.user, event.id): event for event in events} | self._events
                    self._rejects |= {reject.id: reject for reject in rejects}


@contextmanager
def own_topic_and_database(stores):
    name = f"test_{uuid.uuid4().hex[:12]}"
    settings = stores.model_copy(update={"kafka_topic": name, "mongo_database": name})
    try:
        yield settings
    finally:
        open_database(settings).client.drop_database(name)
        delete_topic(settings)


class Relay:
    """Stands between the collector and a server of the test stack, so that the server can seem to be away."""

    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.port = self._listener.getsockname()[1]
        self.is_open = True
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self):
        self.is_open = False
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self.is_open:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self._target))
                self._sockets += [client, server]
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        """Kafka tells clients its own address, which is swapped for the relay's."""
        own, advertised = (b"127.0.0.1" + port.to_bytes(4) for port in (self.port, self._target))
        with suppress(OSError):
            while data := source.recv(65_536):
                sink.sendall(data.replace(advertised, own))
