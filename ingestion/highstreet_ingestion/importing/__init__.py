"""Turns a file of events into the records that the collector would have sent."""

from highstreet_ingestion.importing.event_file import BadRow, EventFile
from highstreet_ingestion.importing.options import ImportOptions

__all__ = ["BadRow", "EventFile", "ImportOptions"]
