"""The collector while Kafka or MongoDB is away, and when it is killed itself."""

from urllib.parse import urlsplit

import pytest
from pydantic import SecretStr

from highstreet_core.mongo import open_database
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site
from tests.ingestion.collector.helpers import (
    Relay,
    RunningCollector,
    Topic,
    make_batch,
    own_topic_and_database,
    wait_until,
)
from tests.topics import delete_topic


@pytest.fixture(scope="module")
def relayed(stores):
    """A collector that starts while both servers are away. Yields it, its relays and the direct settings."""
    uri = stores.require("mongo_uri")
    mongo_port = urlsplit(uri).port
    with (
        own_topic_and_database(stores) as direct,
        Relay(int(stores.kafka_bootstrap.rpartition(":")[2])) as kafka,
        Relay(mongo_port) as mongo,
    ):
        SiteStore(open_database(direct)).save(Site(site="shop", hosts=["shop.example"]))
        addresses = {
            "kafka_bootstrap": f"127.0.0.1:{kafka.port}",
            "mongo_uri": SecretStr(uri.replace(f":{mongo_port}", f":{mongo.port}")),
        }
        kafka.cut()
        mongo.cut()
        with RunningCollector(direct.model_copy(update=addresses)) as collector:
            assert wait_until(collector.health, timeout_s=120).items() >= {("kafka", False), ("sites", False)}
            assert collector.client.post("/collect", json=make_batch()).status_code == 503
            kafka.is_open = mongo.is_open = True
            yield collector.wait_until_healthy(), kafka, mongo, direct


def test_without_kafka_the_answer_is_503_and_later_batches_do_not_pile_up(relayed):
    collector, kafka, _, direct = relayed
    batches = [make_batch() for _ in range(20)]
    kafka.cut()

    answers = [collector.client.post("/collect", json=batch) for batch in batches]

    assert {(answer.status_code, answer.headers["retry-after"]) for answer in answers} == {(503, "2")}
    assert collector.health()["kafka"] is False
    kafka.is_open = True
    assert collector.post(batches[0]).status_code == 204
    with Topic(direct) as topic:
        assert [len(topic.events_of(batch["user"])) for batch in batches] == [1] + [0] * 19


def test_without_mongodb_known_sites_go_on_and_others_are_asked_to_retry(relayed):
    collector, _, mongo, _ = relayed
    mongo.cut()

    assert collector.client.post("/collect", json=make_batch(site="new")).status_code == 503
    assert collector.post(make_batch()).status_code == 204

    mongo.is_open = True


def test_a_deleted_topic_is_made_again(relayed):
    collector, _, _, direct = relayed
    batch = make_batch()
    delete_topic(direct)

    wait_until(lambda: collector.client.post("/collect", json=make_batch()).status_code == 503)

    assert collector.post(batch).status_code == 204
    with Topic(direct) as topic:
        assert len(topic.events_of(batch["user"])) == 1


def test_workers_share_their_metrics_and_end_when_the_parent_is_killed(settings):
    with RunningCollector(settings, "--workers", "2") as collector:
        collector.add_site(Site(site="shop", hosts=["shop.example"]))
        collector.wait_until_healthy()
        for _ in range(20):
            collector.post(make_batch(), headers={"connection": "close"})

        assert 'highstreet_collector_events_total{site="shop"} 20.0' in collector.client.get("/metrics").text

        collector.process.kill()
        wait_until(lambda: collector.health() is None)
