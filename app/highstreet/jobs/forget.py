"""Removes a user from every store."""

from datetime import timedelta

from highstreet.jobs import clickstream
from highstreet.jobs.erased import ErasedUsers
from highstreet.jobs.stores import Stores
from highstreet_core.keys import user_key
from highstreet_graph.removal import erase_user
from highstreet_ingestion.backlog import delete_landed
from highstreet_warehouse.usage.tables import TABLES
from highstreet_warehouse.warehouse import Warehouse


def forget(stores: Stores, site: str, user: str) -> int:
    """Returns how many of their events the warehouse held. If it is interrupted, run it again."""
    stores.sites.get(site)
    ErasedUsers(stores.database).add(site, user)
    clickstream.catch_up(stores)  # drops what Kafka still holds of theirs
    with stores.writer.held():
        stores.lake.erase_user(site, user)
        erase_user(stores.graph, user_key(site, user))
        erased = stores.usage.erase_user(site, user_key(site, user))
        warehouse = Warehouse(stores.settings.warehouse)
        for spec in TABLES:
            warehouse.table(spec.name).vacuum(keep=timedelta(0))
        delete_landed(stores.settings, stores.lake)
    return erased
