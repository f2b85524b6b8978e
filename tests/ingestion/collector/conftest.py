import pytest

from highstreet_core.sites import Site
from tests.ingestion.collector.helpers import RunningCollector, Topic, own_topic_and_database


@pytest.fixture(scope="session")
def collector(stores):
    """Serves the site `shop`."""
    with own_topic_and_database(stores) as settings, RunningCollector(settings) as running:
        running.add_site(Site(site="shop", hosts=["shop.example", "*.shop.example", "127.0.0.1", "*.shop.localhost"]))
        yield running.wait_until_healthy()


@pytest.fixture(scope="session")
def topic(collector):
    with Topic(collector.settings) as reader:
        yield reader
