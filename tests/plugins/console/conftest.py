"""The console in the running Airflow, whose database and topic its sites go into."""

import uuid

import httpx
import pytest

from highstreet import stack as local_stack
from highstreet_core.mongo import open_database
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site


@pytest.fixture(scope="session")
def passwords(stack):
    return {login.user: login.password for login in local_stack.logins(stack) if login.service == "airflow"}


@pytest.fixture(scope="session")
def tokens(stack, passwords):
    def token_of(user):
        login = {"username": user, "password": passwords[user]}
        return httpx.post(f"{stack.airflow_url}/auth/token", json=login, trust_env=False, timeout=60).json()

    return {user: token_of(user)["access_token"] for user in passwords}


@pytest.fixture
def client(stack, tokens):
    """Gives a client with a user's cookie, or with none."""
    clients = []

    def of(user=None):
        cookies = {"_token": tokens[user]} if user else {}
        clients.append(
            httpx.Client(base_url=f"{stack.airflow_url}/highstreet", cookies=cookies, trust_env=False, timeout=120)
        )
        return clients[-1]

    yield of
    for each in clients:
        each.close()


@pytest.fixture
def page(browser, stack, tokens):
    """The admin's tab, in which a script's error fails the test."""
    with browser.new_context(base_url=f"{stack.airflow_url}/highstreet/") as context:
        context.add_cookies([{"name": "_token", "value": tokens["admin"], "url": stack.airflow_url}])
        context.set_default_timeout(120_000)
        errors = []
        context.on("weberror", lambda failure: errors.append(failure.error))
        yield context.new_page()
        assert errors == []


@pytest.fixture(scope="session")
def store(stack):
    return SiteStore(open_database(stack))


@pytest.fixture(scope="module")
def site(store):
    """The id of a site that a module's tests share."""
    name = f"site-{uuid.uuid4().hex[:12]}"
    store.save(Site(site=name, hosts=["shop.example"]))
    return name
