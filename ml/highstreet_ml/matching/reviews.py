"""Doubtful pairs of products, and analysts' decisions on them, which persist and win."""

from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec
from pymongo import UpdateOne

from highstreet_core.errors import UserError
from highstreet_core.keys import hex_key_of
from highstreet_core.mongo import Document, MongoDatabase


class Side(msgspec.Struct):
    shop: str
    url: str
    title: str
    brand: str
    price: str


class Review(msgspec.Struct):
    id: str
    own: Side
    rival: Side
    score: float
    same: bool | None = None
    decided_by: str = ""


class Reviews:
    def __init__(self, database: MongoDatabase) -> None:
        self._reviews = database.match_reviews

    def propose(self, site: str, pairs: Iterable[tuple[Side, Side, float]]) -> None:
        """Makes these the pairs that wait for review. Decided ones stay as they are."""
        self._reviews.create_index([("site", 1), ("same", 1), ("score", -1)])
        proposed_at = datetime.now(UTC)
        updates = [
            UpdateOne(
                {"_id": hex_key_of(site, own.url, rival.shop, rival.url)},
                {
                    "$set": msgspec.to_builtins({"site": site, "own": own, "rival": rival, "score": score})
                    | {"proposed_at": proposed_at},
                    "$setOnInsert": {"same": None},
                },
                upsert=True,
            )
            for own, rival, score in pairs
        ]
        if updates:
            self._reviews.bulk_write(updates, ordered=False)
        self._reviews.delete_many({"site": site, "same": None, "proposed_at": {"$ne": proposed_at}})

    def waiting(self, site: str, limit: int = 50) -> list[Review]:
        """Likeliest first."""
        return list(map(_read, self._reviews.find({"site": site, "same": None}, sort=[("score", -1)], limit=limit)))

    def count_waiting(self, site: str) -> int:
        return self._reviews.count_documents({"site": site, "same": None})

    def decided(self, site: str, limit: int = 50) -> list[Review]:
        """Newest first. A limit of 0 gives all."""
        wanted = {"site": site, "same": {"$ne": None}}
        return list(map(_read, self._reviews.find(wanted, sort=[("decided_at", -1)], limit=limit)))

    def decide(self, site: str, review_id: str, same: bool | None, decided_by: str) -> None:
        """None takes a decision back."""
        decision = {"same": same, "decided_by": decided_by, "decided_at": datetime.now(UTC)}
        if not self._reviews.update_one({"_id": review_id, "site": site}, {"$set": decision}).matched_count:
            raise UserError("that pair no longer waits for review")


def _read(document: Document) -> Review:
    return msgspec.convert(document | {"id": document["_id"]}, Review)
