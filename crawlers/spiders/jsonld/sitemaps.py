"""Finding pages through sitemaps, and asking again only for those that their dates do not vouch for."""

import math
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from typing import ClassVar
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.http import Response

from crawlers.core.collector import Outputs
from crawlers.core.interruptions import Postponed
from crawlers.core.spider import ForageSpider
from crawlers.errors import Unusable
from crawlers.outputs import Count, Output, Seen, Task
from crawlers.sitemaps.backlog import Backlog
from crawlers.sitemaps.discovery import discover
from crawlers.sitemaps.lastmod import read_cut_off
from crawlers.sitemaps.listing import Listing
from crawlers.sitemaps.parser import Sitemap
from crawlers.spiders.jsonld.arguments import JsonldArguments
from crawlers.spiders.jsonld.shared_dates import SharedDates
from crawlers.web.holding import has_own_record
from crawlers.web.scope import Scope
from crawlers.web.urls import origin_of, resolve

_FILE_NAME = re.compile(r"\.(?:xml|gz|txt|rss|atom)(?:\?|$)", re.IGNORECASE)
_NO_HOME_PAGE = (401, 403, 404, 410)


class SitemapSpider(ForageSpider[JsonldArguments]):
    """A page that would be read from the cache with no request waits in the backlog until every sitemap is read."""

    ungated_kinds = frozenset({"sitemap"})
    pass_tables: ClassVar[tuple[str, ...]] = ("sitemaps", "backlog", "lastmods")

    def read(self, response: Response, task: Task) -> AsyncIterator[Output]:
        raise NotImplementedError

    def restore(self) -> None:
        cut_off = read_cut_off(self.args.lastmod) if self.args.lastmod else None
        # A budget is for pages: reading all of a large index first could use it up.
        self.listing = Listing(self.db, cut_off, pages_first=self.args.max_pages is not None)
        self._scope = Scope(self.args.scope, filter(None, map(resolve, self.args.sitemap_urls)))
        self._backlog = Backlog(self.db)
        self._trust_seconds = self.settings.getfloat("LASTMOD_TRUST_DAYS") * 86400
        shares_dates = self.frontier.shared and self.args.refresh
        self._shared_dates = SharedDates(self.services.memo.store) if shares_dates else None
        if self._shared_dates:
            self.frontier.on_lease = self._shared_dates.look_up
        self._in_doubt = WeakValueDictionary[bytes, Request]()
        """Requests in flight that took their date while a sitemap was unread."""

    def scope_for(self, task: Task) -> Scope:
        return self._scope

    def seeds(self) -> Iterator[Output]:
        tasks = [self.seed(url, kind="sitemap") for url in self.args.sitemap_urls]
        yield from tasks
        yield Backlog.expect(tasks)

    def task_again(self, task: Task) -> Task:
        """Only a date that a sitemap gives in this pass vouches for a copy."""
        return replace(task, data={name: value for name, value in task.data.items() if name != "lastmod"})

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if task.kind == "page":
            # A page with nothing of its own may have been a holding page, in words that nobody recognises.
            request.meta["cache_check"] = has_own_record
        agreed = self._shared_dates.of(task) if self._shared_dates and task.kind == "page" else None
        if task.kind == "page" and (lastmod := agreed or self.listing.lastmod(task)):
            # A worker knows only the sitemaps that it read itself, so alone it cannot tell that a date is the latest.
            fresh_after = math.inf if self.frontier.shared and not agreed else lastmod.settled_at
            request.meta.update(cache_tag=lastmod.start.astimezone(UTC).isoformat(), cache_fresh_after=fresh_after)
            request.meta["cache_max_age"] = self._trust_seconds
        if task.kind == "page" and self._awaits_sitemaps:
            # A copy with a later date is worth waiting for too: the sitemap that gave that date may be still to come.
            request.meta.update(cache_later_tag=True, asked_at=time.time())
            self._in_doubt[task.key] = request
        elif task.kind == "sitemap" and task.parent is None and _is_root(task.asked):
            request.meta["handle_httpstatus_list"] = _NO_HOME_PAGE
        return request

    def redirected(self, task: Task, url: str) -> Outputs:
        hop = Backlog.hop(task, url)
        if task.parent is None:
            self._scope.add(url)
        if task.kind == "sitemap":
            return [hop] if hop.key == task.key else [hop, Backlog.expect([hop]), Backlog.tick_off(task)]
        return [Backlog.put_off(task) if self._is_unconfirmed(task) else hop]

    async def parse_sitemap(self, response: Response, task: Task) -> AsyncIterator[Output]:
        sitemap = Sitemap(response.body, response.url)
        named = task.asked
        # A web page where the user named a file is an error page, and is reported.
        is_home = not sitemap.is_evident if _is_root(named) else sitemap.form == "HTML" and not _FILE_NAME.search(named)
        if task.parent is None and (is_home or named.endswith("/robots.txt")):
            notes = await self._discover(response, task)
        else:
            notes = await self.queue(sitemap, task)
        await self._tick_off(task)
        for note in notes:
            yield note

    async def parse_page(self, response: Response, task: Task) -> AsyncIterator[Output]:
        if self._is_unconfirmed(task):
            yield Backlog.put_off(task)
            yield Count("pages", -1)  # it is counted when it comes back
            yield Count("pages from cache", -1)
        else:
            async for output in self.read(response, task):
                yield output

    def failed(self, task: Task, reason: Unusable) -> Outputs:
        return self._give_up(task) if task.kind == "sitemap" else ()

    def drained(self) -> Outputs:
        if self._awaits_sitemaps and not self.services.budget.has_room():
            return ()
        return (pages := self._backlog.release()) and [*pages, Backlog.tick_off_all()]

    async def queue(self, sitemap: Sitemap, task: Task) -> list[Output]:
        """Commits the entries as they are read, so that a large sitemap is never held whole as tasks."""
        notes: list[Output] = []
        for batch in self.listing.batches(sitemap, task, notes):
            again = await self._shared_dates.note(batch) if self._shared_dates else ()
            await self.commit([*batch, *again, Backlog.expect(batch)])
        return notes

    @property
    def _awaits_sitemaps(self) -> bool:
        return not self.frontier.shared and self._backlog.awaits_sitemaps

    def _is_unconfirmed(self, task: Task) -> bool:
        """Whether the response came from the cache with no request, under a date that may not be the page's latest."""
        request = self._in_doubt.pop(task.key, None) if self._in_doubt else None
        return request is not None and request.meta.get("cache_confirmed", math.inf) < request.meta["asked_at"]

    async def _tick_off(self, sitemap: Task) -> None:
        await self.commit([Backlog.tick_off(sitemap)])
        while not self._awaits_sitemaps and (pages := self._backlog.release()):
            await self.commit(pages)

    async def _give_up(self, sitemap: Task) -> AsyncIterator[Output]:
        with suppress(Postponed):
            await self._tick_off(sitemap)
        yield Backlog.tick_off(sitemap)

    async def _discover(self, response: Response, task: Task) -> list[Output]:
        async def probe(url: str) -> list[Output] | None:
            if url != response.url and await self.frontier.calls.run(self.frontier.knows, Task(url, "sitemap").key):
                return []
            answer = response if url == response.url else await self.fetch(Request(url))
            sitemap = Sitemap(answer.body, answer.url)
            notes = await self.queue(sitemap, task)
            if answer.url != url:
                notes.append(Seen(url, "read"))
            return notes if sitemap.listed else None

        return await discover(response.url, getattr(response, "text", ""), probe)


def _is_root(url: str) -> bool:
    return url == f"{origin_of(url)}/"
