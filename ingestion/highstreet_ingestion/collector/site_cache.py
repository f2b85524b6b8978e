"""The sites that the collector serves, kept in memory so that collection outlasts MongoDB."""

import asyncio
import logging

from pydantic import ValidationError
from pymongo.errors import PyMongoError

from highstreet_core.errors import UserError
from highstreet_core.mongo import open_database
from highstreet_core.settings import Settings
from highstreet_core.site_store import SiteStore
from highstreet_core.sites import Site
from highstreet_ingestion.collector.refusals import Refusal, Unavailable

REFRESH_S = 3
LOOK_UP_TIMEOUT_S = 2

log = logging.getLogger(__name__)


class SiteCache:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sites: dict[str, Site] = {}
        self._is_current = False
        self._look_up: asyncio.Task[None] | None = None
        self.is_loaded = False

    def __contains__(self, name: str) -> bool:
        return name in self._sites

    async def get(self, name: str) -> Site:
        """A site that was saved a moment ago is found. Raises Refusal, or Unavailable if MongoDB cannot tell."""
        if site := self._sites.get(name):
            return site
        if self._is_current:
            if self._look_up is None or self._look_up.done():
                self._look_up = asyncio.create_task(self._load(only_new=True))
            done, _ = await asyncio.wait([self._look_up], timeout=LOOK_UP_TIMEOUT_S)
            if site := self._sites.get(name):
                return site
            if done and self._is_current:
                raise Refusal("unknown site", f"there is no site {name!r}", status=403)
        raise Unavailable("MongoDB does not answer")

    async def keep_current(self) -> None:
        while True:
            await self._load(only_new=False)
            await asyncio.sleep(REFRESH_S)

    async def _load(self, *, only_new: bool) -> None:
        try:
            self._sites |= await asyncio.to_thread(self._read, set(self._sites) if only_new else set())
        except (UserError, PyMongoError, ValidationError) as error:
            if self._is_current or not self.is_loaded:
                log.warning("Going on with %d known sites: %s", len(self._sites), str(error).splitlines()[0][:200])
            self._is_current = False
        else:
            self._is_current = self.is_loaded = True

    def _read(self, known: set[str]) -> dict[str, Site]:
        store = SiteStore(open_database(self._settings))
        return {name: store.get(name).config for name in store.names() if name not in known}
