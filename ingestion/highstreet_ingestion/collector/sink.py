"""Writes records to Kafka from the event loop, and fails quickly while Kafka is away."""

import asyncio
import logging
import time
from collections import deque
from functools import partial

from kafka import KafkaProducer
from kafka.errors import KafkaError

from highstreet_core.errors import UserError
from highstreet_core.settings import Settings
from highstreet_ingestion.collector.refusals import Unavailable
from highstreet_ingestion.records import Record
from highstreet_ingestion.topic import ensure_topic, open_producer

ANSWER_TIMEOUT_S = 2
MAX_PENDING_BYTES = 32 * 2**20

_PRODUCER_OPTIONS = {
    "max_block_ms": 1_000,
    "request_timeout_ms": 5_000,
    "delivery_timeout_ms": 8_000,
    "reconnect_backoff_max_ms": 500,
}
_Durable = asyncio.Future[bool]

log = logging.getLogger(__name__)


class _Connection:
    """One producer, from its opening to its first failure.

    Kafka answers for many records at once, on the producer's thread. They share one waking of the event loop, and one
    timer, since either for each record shows in the collector's rate.
    """

    def __init__(self, producer: KafkaProducer) -> None:
        self.producer = producer
        self._loop = asyncio.get_running_loop()
        self.failure: asyncio.Future[Exception] = self._loop.create_future()
        self.pending_bytes = 0  # the producer's own buffer has no limit
        self.is_stalled = False  # a record is overdue, and none was acknowledged since
        self._unanswered: dict[_Durable, float] = {}  # with the time of sending, the oldest first
        self._answers: deque[tuple[_Durable, int, object]] = deque()
        self._is_woken = False
        self._timer: asyncio.TimerHandle | None = None

    def write(self, topic: str, record: Record) -> _Durable:
        durable: _Durable = self._loop.create_future()
        answer = partial(self._note_answer, durable, len(record.value))
        self.pending_bytes += len(record.value)
        self._unanswered[durable] = time.monotonic()
        self._timer = self._timer or self._loop.call_later(ANSWER_TIMEOUT_S, self._give_up_overdue)
        try:
            self.producer.send(topic, key=record.key, value=record.value).add_both(answer)
        except (KafkaError, ValueError) as error:
            answer(error)
        return durable

    def _note_answer(self, durable: _Durable, size_bytes: int, outcome: object) -> None:
        self._answers.append((durable, size_bytes, outcome))
        if not self._is_woken:
            self._is_woken = True
            self._loop.call_soon_threadsafe(self._settle)

    def _settle(self) -> None:
        self._is_woken = False  # first, so that an answer that comes from now on wakes the loop again
        while self._answers:
            durable, size_bytes, outcome = self._answers.popleft()
            self.pending_bytes -= size_bytes
            self.is_stalled = isinstance(outcome, Exception)
            self._end(durable, is_durable=not self.is_stalled)
            if isinstance(outcome, Exception) and not self.failure.done():
                self.failure.set_result(outcome)

    def _give_up_overdue(self) -> None:
        self._timer = None
        for durable, sent_s in list(self._unanswered.items()):
            if (left_s := sent_s + ANSWER_TIMEOUT_S - time.monotonic()) > 0:
                self._timer = self._loop.call_later(left_s, self._give_up_overdue)
                return
            self.is_stalled = True
            self._end(durable, is_durable=False)

    def _end(self, durable: _Durable, *, is_durable: bool) -> None:
        self._unanswered.pop(durable, None)
        if not durable.done():
            durable.set_result(is_durable)


class KafkaSink:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connection: _Connection | None = None

    @property
    def is_ready(self) -> bool:
        return self._connection is not None and not self._connection.is_stalled

    async def write(self, record: Record) -> None:
        """Returns once Kafka has acknowledged the record. After Unavailable, it may or may not still arrive."""
        connection = self._connection
        if (
            connection is None
            or connection.is_stalled
            or connection.pending_bytes > MAX_PENDING_BYTES
            or not await connection.write(self._settings.kafka_topic, record)
        ):
            raise Unavailable("Kafka does not answer")

    async def keep_connected(self) -> None:
        """A producer that has failed is replaced, which also creates the topic again if that is gone."""
        while True:
            self._connection = connection = _Connection(await self._connect())
            log.info("Writing to Kafka's topic %s.", self._settings.kafka_topic)
            error = await connection.failure
            self._connection = None
            log.warning("Answering 503 until Kafka is back: %s", error)
            await asyncio.to_thread(connection.producer.close, timeout=0)

    async def _connect(self) -> KafkaProducer:
        logged = ""
        while True:
            try:
                return await asyncio.to_thread(self._open_producer)
            except (UserError, KafkaError, OSError) as error:
                if str(error) != logged:
                    log.warning("Waiting for Kafka: %s", logged := str(error))
            await asyncio.sleep(0.5)

    def _open_producer(self) -> KafkaProducer:
        ensure_topic(self._settings)
        producer = open_producer(self._settings, **_PRODUCER_OPTIONS)
        try:
            producer.partitions_for(self._settings.kafka_topic)  # or else the first `send` would block on it
        except KafkaError:
            producer.close(timeout=0)
            raise
        return producer
