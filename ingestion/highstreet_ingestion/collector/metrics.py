"""What the collector tells Prometheus. Workers count in files of one folder, so that any of them can give the sum."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_ACCEPTED = Counter("highstreet_collector_events", "Events that Kafka acknowledged.", ["site"])
REFUSED = Counter("highstreet_collector_refused", "Hits that were refused.", ["site", "reason"])
UNAVAILABLE = Counter("highstreet_collector_unavailable", "Requests that were answered with 503.")
KAFKA_WAIT = Histogram(
    "highstreet_collector_kafka_wait_seconds",
    "Time until Kafka acknowledged a batch.",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2),
)


@cache
def accepted_of(site: str) -> Counter:
    return _ACCEPTED.labels(site)


def render_metrics() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
