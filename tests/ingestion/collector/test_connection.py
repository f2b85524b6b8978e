"""Joining the records of one moment, on real Kafka."""

import asyncio
from contextlib import closing

import pytest

from highstreet_ingestion.backlog import find_backlog, read_backlog
from highstreet_ingestion.collector.connection import Connection
from highstreet_ingestion.lake import Lake
from highstreet_ingestion.records import MAX_RECORD_BYTES, decode_record, events_record
from highstreet_ingestion.topic import PARTITIONS, ensure_topic, open_consumer, open_producer, send_records
from tests.graph.helpers import event


def write_at_once(settings, records):
    async def write():
        with closing(open_producer(settings)) as producer:
            connection = Connection(producer, settings.kafka_topic, len(producer.partitions_for(settings.kafka_topic)))
            await asyncio.gather(*map(connection.write, records))
            await asyncio.to_thread(producer.flush)

    ensure_topic(settings)
    asyncio.run(write())


def read_all(settings):
    with closing(open_consumer(settings)) as consumer:
        return list(read_backlog(consumer, find_backlog(settings, Lake(settings.lake), consumer)))


@pytest.mark.parametrize(("name_chars", "most_records"), [(10, PARTITIONS), (60_000, 60)])
def test_joined_events_arrive_whole_in_the_partition_of_their_key(settings, name_chars, most_records):
    batches = [[event("shop", n, user=f"u{user}", name="]}" * name_chars) for n in range(2)] for user in range(60)]
    records = [events_record(batch) for batch in batches]

    write_at_once(settings, records)
    joined = read_all(settings)
    send_records(settings, records)

    assert len(joined) <= most_records
    assert max(len(record.value) for record in joined) <= MAX_RECORD_BYTES
    arrived = [one for record in joined for one in decode_record(record.value)[0]]
    assert sorted(arrived, key=lambda one: int(one.user[1:])) == [one for batch in batches for one in batch]
    places = {(one.user, record.partition) for record in read_all(settings) for one in decode_record(record.value)[0]}
    assert len(places) == len(batches)
