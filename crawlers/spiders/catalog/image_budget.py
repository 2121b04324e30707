"""Spends the end of `max_pages` on whole items, not on a few images each of many pages that then cannot be stored."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from scrapy.settings import BaseSettings

from crawlers.core.budget import Budget, pages_in_flight
from crawlers.core.hosts import Hosts
from crawlers.core.lifecycle import Lifecycle
from crawlers.core.memo import Memo

_POLL = 0.05


def limit_pages_in_flight(settings: BaseSettings, budget: int) -> None:
    most = min(settings.getint("CONCURRENT_REQUESTS"), pages_in_flight(budget))
    settings.set("CONCURRENT_REQUESTS", most, "spider")


class ImageBudget:
    def __init__(self, budget: Budget, memo: Memo, hosts: Hosts, life: Lifecycle) -> None:
        self._budget, self._memo, self._hosts, self._life = budget, memo, hosts, life
        self._waiting = 0

    @asynccontextmanager
    async def reserved(self, keys: list[str]) -> AsyncIterator[Callable[[str], None]]:
        """Keeps a request free for each memo key that is not known yet, until the function given is called with it."""
        reserved = set() if self._budget.limit is None else await self._turn(keys)
        self._budget.reserve(len(reserved))

        def settle(key: str) -> None:
            self._budget.release(key in reserved)
            reserved.discard(key)

        try:
            yield settle
        finally:
            self._budget.release(len(reserved))

    async def _turn(self, keys: list[str]) -> set[str]:
        """A page that does not fit goes last: what it then fetches is kept for a run with a larger budget."""
        self._waiting += 1
        try:
            while unknown := {key for key in keys if await self._memo.recall(key) is None}:
                if self._budget.has_room(len(unknown)) or self._hosts.leases <= self._waiting:
                    break
                await self._life.sleep(_POLL)
            return unknown
        finally:
            self._waiting -= 1
