"""The connection to MongoDB."""

from functools import cache
from typing import Any

from pymongo import MongoClient
from pymongo.database import Database
from pymongo.errors import ConfigurationError, OperationFailure, PyMongoError

from highstreet_core.errors import UserError
from highstreet_core.formats import check_format
from highstreet_core.settings import Settings

FORMAT_VERSION = 1

Document = dict[str, Any]
MongoDatabase = Database[Document]


def open_database(settings: Settings) -> MongoDatabase:
    """Highstreet's database, through one client a process."""
    return _open(settings.require("mongo_uri"), settings.mongo_database)


@cache
def _open(uri: str, name: str) -> MongoDatabase:
    try:
        database = MongoClient[Document](uri, serverSelectionTimeoutMS=5_000, tz_aware=True, journal=True)[name]
        stored = database.meta.find_one({"_id": "format"})
        if stored is None:
            database.meta.update_one({"_id": "format"}, {"$setOnInsert": {"version": FORMAT_VERSION}}, upsert=True)
    except (ConfigurationError, OperationFailure) as error:
        raise UserError(f"MongoDB refused HIGHSTREET_MONGO_URI: {str(error).partition(', full error')[0]}") from error
    except PyMongoError as error:
        raise UserError("MongoDB does not answer: run `highstreet up`, or check HIGHSTREET_MONGO_URI") from error
    check_format(f"MongoDB's database {name}", stored["version"] if stored else FORMAT_VERSION, FORMAT_VERSION)
    return database
