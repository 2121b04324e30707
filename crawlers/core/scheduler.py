"""Scrapy's scheduler, backed by the frontier: a task is leased only when a connection is free for it."""

import asyncio
from collections import deque
from collections.abc import Coroutine
from typing import Any, Self, TypeVar, cast

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawlers.core.budget import pages_in_flight
from crawlers.core.carrier import Carrier
from crawlers.core.crawl import Crawl
from crawlers.core.detours import Detours
from crawlers.core.hooks import SpiderHooks
from crawlers.core.media import hold_back_unfinished_items, media_pipelines
from crawlers.core.services import Services, services_of
from crawlers.core.slots import most_connections
from crawlers.core.spider_middlewares import SpiderMiddlewares
from crawlers.core.visit import Visit, VisitContext
from crawlers.db.sqlite import many_reads
from crawlers.frontier.base import Verdict
from crawlers.outputs import URGENT, Task
from crawlers.runs.outcome import Outcome

T = TypeVar("T")

POLICY_PATIENCE = 0.05
"""Seconds before a policy that has more tasks, but offered none, is asked again."""


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler, spider: SpiderHooks, services: Services) -> None:
        self._crawl = Crawl(crawler, spider, services)
        self._spider, self._services = spider, services
        self._life, self._hosts, self._budget = services.life, services.hosts, services.budget
        detours = Detours(services.memo, services.policy, services.fetcher)
        self._context = VisitContext(crawler, spider, services, SpiderMiddlewares(crawler, services.gate), detours)
        self._capacity = min(crawler.settings.getint("CONCURRENT_REQUESTS"), most_connections())
        self._slots = services.hosts.slots
        self._carrier = Carrier(crawler, services.life)
        self._is_leasing = False
        self._wakes_seen = 0
        self._resent: deque[Request] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None
        self._expecting = False
        self._drained = self._is_closing = False
        # Item pipelines and extensions are open only then.
        crawler.signals.connect(self._start, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, cast("SpiderHooks", crawler.spider), services_of(crawler))

    def open(self, spider: Spider) -> None:
        self._crawl.open()
        for pipeline in media_pipelines(self._context.crawler):
            hold_back_unfinished_items(pipeline)
            if self._budget.limit is not None:
                self._capacity = min(self._capacity, pages_in_flight(self._budget.limit))
        args, pages = self._services.args, self._services.run.counts["pages"]
        waits_for_hosts = not args.render and getattr(args, "source", "web") != "warc"
        self._slots.configure(learns=self._spider.has_policy(), pages=pages, waits_for_hosts=waits_for_hosts)

    def close(self, reason: str) -> Deferred[None]:
        if self._timer:
            self._timer.cancel()
        self._is_closing = True
        while self._resent:
            self._give_back(self._resent.popleft().callback.__self__.task)  # type: ignore[union-attr]
        return deferred_from_coro(self._crawl.end(reason))

    def enqueue_request(self, request: Request) -> bool:
        """Take a request that a downloader middleware wants sent again, or one given to `engine.crawl`."""
        if isinstance(getattr(request.callback, "__self__", None), Visit):
            self._resent.append(request)  # its lease goes on
        elif self._life.opened:
            self._life.start_job(self._queue(request))
        return True

    def next_request(self) -> None:
        """Start all that may start now. The engine gets none of them, since the carrier is quicker."""
        while self._resent:
            self._carrier.start(self._resent.popleft())
        life = self._life
        if life.stopping or not life.started:
            self._expecting = False
        elif not self._crawl.frontier.shared:
            with life.stopping_on_error(), many_reads(self._services.run.db):
                while request := _at_once(self._lease()):
                    self._carrier.start(request)
        elif not self._is_leasing and self._wakes_seen != life.wakes:
            self._is_leasing = True
            life.start_job(self._lease_from_redis())

    def has_pending_requests(self) -> bool:
        """The engine calls an idle crawl finished, so one that is not is closed from here, with its reason."""
        if self._closing or self._has_work():
            return True
        with self._life.stopping_on_error():
            if reason := self._crawl.why_unfinished():
                self._closing = asyncio.create_task(self._close_for(reason))
        return self._closing is not None

    async def _close_for(self, reason: str) -> None:
        if (engine := self._context.crawler.engine).spider:
            await engine.close_spider_async(reason=reason)

    def _has_work(self) -> bool:
        life = self._life
        if self._resent or self._hosts.leases or life.jobs:
            return True
        if life.stopping:
            return False
        if life.started and self._crawl.frontier.shared and self._wakes_seen != life.wakes:
            return True
        with life.stopping_on_error():
            if self._expecting:
                return True
            if not self._drained and not self._hosts.parked:
                life.start_job(self._ask_for_more())
                return True
        return False

    def __len__(self) -> int:
        """The waiting tasks, for extensions that watch the queue."""
        return self._crawl.frontier.tally().waiting if self._life.opened else 0

    def _start(self) -> None:
        async def start() -> None:
            await self._crawl.start(await self._context.middlewares.start())

        if self._life.opened:
            self._life.start_job(start())

    async def _queue(self, request: Request) -> None:
        self._services.collector.add_request(outcome := Outcome(), request, None, announce=False)
        await self._services.committer.submit(outcome)

    async def _lease_from_redis(self) -> None:
        """It runs beside the engine, and again whenever something else has woken that since it last looked."""
        life = self._life
        try:
            self._wakes_seen = life.wakes
            while request := await self._lease():
                self._resent.append(request)
                life.wake()
                self._wakes_seen = life.wakes
        finally:
            self._is_leasing = False
            self._wakes_seen += 1  # the end of a job wakes the engine

    async def _lease(self) -> Request | None:
        hosts = self._hosts
        self._expecting = False
        if hosts.leases >= self._capacity or not self._budget.has_room():
            return None
        hosts.start_round()
        while self._has_room() and (task := await self._next_task()):
            if self._is_closing or self._life.stopping:
                self._give_back(task)
                return None
            self._drained = False
            hosts.note_lease(task.host)
            if request := Visit(self._context, task).begin():
                return request
        self._wake_later()
        return None

    def _has_room(self) -> bool:
        return self._hosts.leases < self._capacity and self._slots.has_room() and not self._life.stopping

    def _give_back(self, task: Task) -> None:
        self._services.committer.submit(Outcome(task, Verdict.AGAIN))

    async def _next_task(self) -> Task | None:
        frontier, ready = self._crawl.frontier, self._hosts.ready
        run = frontier.calls.run
        if self._spider.has_policy():
            if workers := self._services.committer.workers:
                await workers.hear()
            if task := await run(frontier.lease, ready, URGENT):
                return task
            while frontier.open_to_choice and (chosen := self._spider.choose(ready)):
                if task := await run(frontier.take, chosen):
                    return task
            if frontier.open_to_choice and self._spider.holds_back():
                return None
        return await run(frontier.lease, ready)

    def _wake_later(self) -> None:
        hosts = self._hosts
        changes = hosts.soonest, self._crawl.frontier.next_change(), self._slots.next_change()
        waits = [wait for wait in changes if wait is not None]
        is_idle = not (waits or hosts.leases or hosts.parked)
        if self._spider.holds_back() or (is_idle and self._spider.has_more()):
            waits.append(POLICY_PATIENCE)
        if self._timer:
            self._timer.cancel()
        self._expecting = bool(waits)
        self._timer = asyncio.get_running_loop().call_later(min(waits) + 0.001, self._life.wake) if waits else None

    async def _ask_for_more(self) -> None:
        self._drained, passes = True, self._crawl.passes
        has_more = await self._services.committer.commit(self._spider.drained())
        if (has_more or (passes and await passes.ask_for_unmet())) and self._budget.has_room():
            self._drained = False


def _at_once(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never waits, as none does on a frontier in SQLite."""
    try:
        work.send(None)
    except StopIteration as end:
        return cast("T", end.value)
    raise AssertionError("it waited")
