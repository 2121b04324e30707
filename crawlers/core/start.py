"""Queues what a Scrapy spider's `start` yields. It runs again at every resume, and what is known is passed over."""

import logging
import secrets
from collections import Counter
from collections.abc import AsyncIterator
from time import monotonic
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from twisted.python.failure import Failure

from crawlers.core.interruptions import Postponed
from crawlers.core.services import Services
from crawlers.core.signals import send
from crawlers.errors import ForageError
from crawlers.frontier.base import Frontier
from crawlers.outputs import Count, Save, Task
from crawlers.runs.outcome import Outcome
from crawlers.web.urls import origin_of, resolve

logger = logging.getLogger(__name__)

_BATCH, _BATCH_SECONDS = 500, 0.2
_AHEAD = 10_000
"""`start` may never end, so it waits while so many tasks do."""
_ITEMS = "start items"


class Start:
    def __init__(self, crawler: Crawler, services: Services, frontier: Frontier) -> None:
        self._crawler, self._services, self._frontier = crawler, services, frontier
        self._repeats = Counter[str]()
        self._items = 0
        # Tasks of an earlier run may be leased before `start` has named their hosts again.
        db = services.run.db
        db.execute("CREATE TABLE IF NOT EXISTS start_origins (origin TEXT PRIMARY KEY) WITHOUT ROWID")
        for (origin,) in db.execute("SELECT origin FROM start_origins"):
            services.guard.trust(origin)

    async def queue(self, outputs: AsyncIterator[Any]) -> None:
        services, outcome, size, due = self._services, Outcome(has_plain_items=False), 0, 0.0
        async for output in self._until_error(outputs):
            if isinstance(output, Request):
                self._add(outcome, output)
            elif isinstance(output, Task) or await self._is_new_item():
                try:
                    await services.collector.collect(outcome, [output])
                except Postponed:  # by a pipeline that downloads
                    services.life.start_is_cut = True
                    break
                outcome.counts.append(Count(_ITEMS, not isinstance(output, Task)))
            size += 1
            # A slow `start` must not hold back what it has given already.
            if size >= _BATCH or monotonic() >= due or not (services.hosts.leases or self._frontier.tally().waiting):
                await services.committer.submit_alone(outcome)
                services.life.started = True
                services.life.wake()
                outcome, size, due = Outcome(has_plain_items=False), 0, monotonic() + _BATCH_SECONDS
                if not await self._has_room():
                    return
        await services.committer.submit_alone(outcome)

    async def _until_error(self, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """As in Scrapy, what `start` yields before an error is crawled."""
        life, crawler = self._services.life, self._crawler
        try:
            async for output in outputs:
                yield output
        except CloseSpider as wish:
            life.close_for(wish.reason)
        except (ForageError, Postponed):
            raise
        except Exception as error:
            name = type(error).__name__
            logger.error("Error in the spider's start()", exc_info=error)
            send(crawler, signals.spider_error, failure=Failure(error), response=None)
            crawler.stats.inc_value("spider_exceptions/count")
            crawler.stats.inc_value(f"spider_exceptions/{name}")
            life.start_error = ForageError(
                f"the spider's start() raised {name}: {error} (see crawl.log), so only what it had yielded was crawled"
            )

    def _add(self, outcome: Outcome, request: Request) -> None:
        if resolve(request.url):
            origin = origin_of(self._services.guard.trust(request.url))
            outcome.saves.append(Save("INSERT OR IGNORE INTO start_origins VALUES (?)", [(origin,)]))
        place = None
        if request.dont_filter:  # only those that are alike in all else are known by their order
            self._repeats[purpose := self._services.requests.purpose_of(request)] += 1
            place = f"start {purpose} {self._repeats[purpose]}"
        self._services.collector.add_request(outcome, request, place)

    async def _is_new_item(self) -> bool:
        """Items come from no page here, so they are known by their number, and only one worker stores them."""
        run = self._services.run
        if not (folder := run.ledger.mark("folder id", "")):
            run.ledger.set_mark("folder id", folder := secrets.token_hex(8))

        async def own() -> str:
            return str(folder)

        self._items += 1
        return self._items > run.counts_before[_ITEMS] and await self._services.memo(_ITEMS, own) == folder

    async def _has_room(self) -> bool:
        services = self._services
        while self._frontier.tally().waiting > _AHEAD:
            if not services.hosts.leases and (services.budget.unspent <= 0 or services.hosts.parked):
                return False
            await services.life.sleep(0.1)
        return True
