"""How far each batch has got, and which version of each site's configuration the graph follows."""

from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from highstreet_core.errors import UserError
from highstreet_core.mongo import Document, MongoDatabase
from highstreet_core.site_store import SiteStore, SiteVersion
from highstreet_ingestion.lake import Lake

State = Literal["landed", "pages_loaded", "elements_loaded", "events_loaded", "linked", "exported"]
STATES: tuple[State, ...] = ("landed", "pages_loaded", "elements_loaded", "events_loaded", "linked", "exported")


class Batch(NamedTuple):
    number: int
    state: State
    landed_at: datetime


class Ledger:
    """A batch is finished only when it is exported."""

    def __init__(self, database: MongoDatabase) -> None:
        self._batches = database.batches
        self._meta = database.meta

    def require_matching(self, lake: Lake, lake_uri: str) -> None:
        """A lake that ends before the ledger is another lake, or an older copy."""
        if (newest := self.newest_number()) > (last_landed := lake.last_batch()):
            raise UserError(
                f"MongoDB's ledger is at batch {newest} but the lake at {lake_uri} ends at {last_landed}: "
                "check HIGHSTREET_LAKE_URI, or restore both from one backup"
            )

    def open_up_to(self, last_landed: int) -> None:
        """Enters the lake's batches that are not here yet. The lake commits first, so a kill between is made good."""
        for number in range(self.newest_number() + 1, last_landed + 1):
            self._batches.create_index([("state", 1), ("_id", 1)])
            self._batches.insert_one({"_id": number, "state": "landed", "landed_at": datetime.now(UTC)})

    def newest_number(self) -> int:
        newest = self._batches.find_one(sort=[("_id", -1)])
        return int(newest["_id"]) if newest else 0

    def unfinished(self) -> list[Batch]:
        """Oldest first."""
        return [_read(document) for document in self._batches.find({"state": {"$in": STATES[:-1]}}, sort=[("_id", 1)])]

    def advance(self, number: int, state: State) -> None:
        self._batches.update_one({"_id": number}, {"$set": {"state": state, "changed_at": datetime.now(UTC)}})

    def last_exported_at(self) -> datetime | None:
        document = self._batches.find_one({"state": "exported"}, sort=[("_id", -1)])
        return document["changed_at"] if document else None

    def exported_since(self, since: datetime) -> list[int]:
        """Newest first."""
        wanted = {"state": "exported", "landed_at": {"$gte": since}}
        return [document["_id"] for document in self._batches.find(wanted, projection=[], sort=[("_id", -1)])]

    def note_poll(self) -> None:
        self._meta.update_one({"_id": "poll"}, {"$set": {"at": datetime.now(UTC)}}, upsert=True)

    def last_poll_at(self) -> datetime | None:
        """When Kafka was last read, whether or not it had anything new."""
        document = self._meta.find_one({"_id": "poll"})
        return document["at"] if document else None

    def expire(self, keep: timedelta) -> None:
        """The newest entry always stays, since it says where the ledger has got to."""
        old = {"state": "exported", "landed_at": {"$lt": datetime.now(UTC) - keep}}
        self._batches.delete_many(old | {"_id": {"$lt": self.newest_number()}})


class AppliedSites:
    """Batches use the applied version of a site. Only relabelling moves it on, and never in the middle of a batch."""

    def __init__(self, database: MongoDatabase) -> None:
        self._applied = database.applied_sites
        self._sites = SiteStore(database)

    def get(self, site: str) -> SiteVersion:
        """A site's first batch applies its latest version."""
        if document := self._applied.find_one({"_id": site}):
            return self._sites.get(site, document["version"])
        latest = self._sites.get(site)
        self._applied.insert_one({"_id": site, "version": latest.version, "history_version": latest.version})
        return latest

    def of_history(self, site: str) -> SiteVersion | None:
        """The version that all history follows, or None while it is part one and part another."""
        document = self._applied.find_one({"_id": site}) or {}
        version = document.get("history_version")
        return None if version is None else self._sites.get(site, version)

    def start(self, site: SiteVersion) -> None:
        change = {"$set": {"version": site.version, "history_version": None}}
        self._applied.update_one({"_id": site.config.site}, change, upsert=True)

    def finish(self, site: SiteVersion) -> None:
        self._applied.update_one({"_id": site.config.site}, {"$set": {"history_version": site.version}})

    def outdated(self) -> list[str]:
        """The sites whose history does not follow their latest version."""
        applied = {document["_id"]: document["history_version"] for document in self._applied.find()}
        return [site.config.site for site in self._sites.latest() if applied.get(site.config.site) != site.version]


def _read(document: Document) -> Batch:
    return Batch(document["_id"], document["state"], document["landed_at"])
