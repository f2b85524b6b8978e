import pytest

from highstreet.jobs.stores import connect_neo4j, open_stores


@pytest.fixture
def pipeline(settings):
    with open_stores(settings) as opened:
        yield opened


@pytest.fixture(scope="session")
def driver(stores):
    with connect_neo4j(stores) as opened:
        yield opened
