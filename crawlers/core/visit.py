"""One lease of a task, from its request to the outcome that settles it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from crawlers.core.cookie_checks import passes_on_the_side
from crawlers.core.detours import Detours, MayHaveMoved, as_first_asked, way_back
from crawlers.core.hooks import SpiderHooks
from crawlers.core.interruptions import BadStatus, NotConnected, Postponed, Skip
from crawlers.core.repeats import note_repeat
from crawlers.core.request_meta import VISIT
from crawlers.core.requests import REQUEST
from crawlers.core.response_policy import SoftNotFound, as_unusable
from crawlers.core.services import Services
from crawlers.core.signals import send
from crawlers.core.spider_middlewares import SpiderMiddlewares, resolved
from crawlers.errors import ForageError, OutOfReach, Unusable, is_fatal
from crawlers.frontier.base import Verdict
from crawlers.outputs import URGENT, Count, Missed, Skipped, Task
from crawlers.runs.outcome import Outcome
from crawlers.web import rules
from crawlers.web.canonical_link import canonical_link
from crawlers.web.shells import SHELLS, is_blank_or_check, is_script_shell
from crawlers.web.wikimedia import is_special_url
from crawlers.web.wishes import MARKS, NOFOLLOW, NOTED, wishes_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class VisitContext:
    """What all visits of a crawl share."""

    crawler: Crawler
    spider: SpiderHooks
    services: Services
    middlewares: SpiderMiddlewares
    detours: Detours


class Visit:
    def __init__(self, context: VisitContext, task: Task) -> None:
        self.task = task
        self._context, self._services, self._spider = context, context.services, context.spider
        self._host = context.services.hosts[task.host]
        self._is_request = task.kind == REQUEST
        self._response: Response | None = None
        self._sent = self._is_read = False
        self._slot = context.services.hosts.slots.take()

    def begin(self) -> Request | None:
        """The request to send; None if the spider wants none, in which case the visit ends by itself."""
        services, task = self._services, self.task
        services.hosts.leases += 1
        services.budget.reserve()
        self._host.leases += 1
        self._host.visits += 1
        self._host.unsent += 1
        handler = services.requests if self._is_request else self._spider
        try:
            if self._spider.has_policy() and task.parent and services.gate.is_filtered(task.url):
                services.life.start_job(self._leave_filtered())
            elif handler.wants(task):
                services.run.crashes.check(task)
                return self._attach(handler.request_for(task))
            else:
                self._pass_over(Outcome(task), rules.NOT_WANTED)
        except Skip as rule:
            self._pass_over(Outcome(task, Verdict.SKIPPED), str(rule))
        except Exception as error:
            services.life.start_job(self.on_failure(Failure(error)))
        return None

    def adopt(self, request: Request) -> Request:
        """Make the response to this request, which a downloader middleware may have put in place of ours, come here."""
        request.callback, request.errback, request.meta[VISIT] = self.on_response, self.on_failure, self
        return request

    def note_sent(self) -> None:
        if not self._sent:
            self._sent = True
            self._services.budget.release()
            self._host.unsent -= 1
            if self._host.delay:
                self._services.life.wake()

    def _attach(self, request: Request) -> Request:
        crawler = self._context.crawler
        if self._is_request:
            request.meta.setdefault("render", self._services.args.render)
        else:
            send(crawler, signals.request_scheduled, request=request)
        crawler.stats.inc_value("scheduler/dequeued")
        crawler.stats.max_value("request_depth_max", self.task.depth)
        return self.adopt(request)

    def _pass_over(self, outcome: Outcome, rule: str) -> None:
        self.note_sent()
        self._submit(replace(outcome, passed_over=True, skipped=[Skipped(self.task.url, rule)]))

    async def _leave_filtered(self) -> None:
        """A policy waits for news of each task that it chose."""
        self._pass_over(await self._tell_spider(Outcome(self.task), Unusable(rules.MIDDLEWARE)), rules.MIDDLEWARE)

    async def on_response(self, response: Response, **_cb_kwargs: Any) -> None:
        self.note_sent()
        self._response = response
        self._services.hosts.slots.note_response(self._slot)
        try:
            await self._services.run.crashes.wait_for_turn(self.task)
            with self._services.run.crashes.reading(self.task):
                outcome = await self._read(response)
        except Exception as error:
            if not isinstance(error, Postponed) and (forget := response.meta.get("cache_forget")):
                forget()
            if isinstance(error, Unusable):
                self._services.hosts.note_failure(self.task, error, response)
            outcome = await self._recover(error)
        outcome.status = response.status
        self._submit(outcome)

    async def on_failure(self, failure: Failure) -> None:
        self.note_sent()
        error = failure.value if isinstance(failure.value, Exception) else Postponed()
        if isinstance(error, NotConnected) and self._services.hosts.should_wait_for_host(self.task.url):
            error = Postponed()
        self._submit(await self._recover(error))

    async def _read(self, response: Response) -> Outcome:
        services, task = self._services, self.task
        if not self._takes_status(response):
            if url := self._redirect(response):
                was_marked = await self._context.detours.check(task, response, url)
                if await passes_on_the_side(services, task, response, url):
                    url = task.url
                return await self._follow(url, response.status, was_marked=was_marked)
            if error := services.policy.error(response):
                raise error
        if "cached" not in response.flags or response.meta.get("download_latency"):
            services.hosts.note_page(task.host)
        self._is_read = True
        services.hosts.note_reading(self._host)
        parse = services.requests.parse if self._is_request else getattr(self._spider, f"parse_{task.kind}")
        outcome = await self._parse(partial(parse, response, task), response)
        is_shell = is_script_shell(response)
        if services.committer.passes:
            outcome.canonical = canonical_link(response.body, task.url)
            outcome.is_blank = not outcome.items and (is_shell or is_blank_or_check(response))
        if outcome.verdict is Verdict.DONE and Skipped(task.url, rules.FILE_TYPE) not in outcome.skipped:
            outcome.counts.append(Count("pages"))
            if is_shell:
                outcome.counts.append(Count(SHELLS))
            if "cached" in response.flags:
                outcome.counts.append(Count("pages from cache"))
        return outcome

    def _takes_status(self, response: Response) -> bool:
        """Whether the callback asked for this status. As in Scrapy, a retryable one has its retries first."""
        if not self._is_request:
            return response.status in response.meta.get("handle_httpstatus_list", ())
        is_retried = self._retry_wait(BadStatus(response.status, "")) is not None
        return not is_retried and self._services.requests.handles(response)

    def _redirect(self, response: Response) -> str | None:
        if self._is_request and not self._services.requests.follows_redirects(response):
            return None
        # A form often leads back to its own address, which is then asked for with GET.
        via = self.task.via[bool(self.task.data.get("after_post")) :]
        return self._services.policy.redirect(response, via, is_page=True)

    async def _parse(self, callback: Callable[[], Any], response: Response) -> Outcome:
        collector, outcome = self._services.collector, Outcome(self.task, has_plain_items=not self._is_request)
        self._note_wishes(outcome, response)
        try:
            await collector.collect(outcome, await self._context.middlewares.around(callback, response), response)
        except CloseSpider as wish:
            await self._close_after_items(wish, outcome)
        except Exception as error:
            if not self._is_request or isinstance(error, Unusable | Postponed) or is_fatal(error):
                raise
            # As in Scrapy, what came before the error is kept. A page that gave items cannot be read a second time.
            reason = str(self._fault(error))
            await collector.process_items(outcome, response)
            if outcome.items:
                outcome.missed.append(Missed(self.task.url, reason))
            else:
                outcome.verdict, outcome.reason = Verdict.FAILED_FOR_NOW, reason
        if outcome.item_error and not outcome.items:  # so the same command may read the page again
            if not self._is_request:
                raise outcome.item_error
            outcome.verdict, outcome.reason = Verdict.FAILED_FOR_NOW, outcome.reason or outcome.missed.pop(0).reason
        return outcome

    async def _close_after_items(self, wish: CloseSpider, outcome: Outcome) -> None:
        """A pipeline may have files to download for them, which a crawl that is stopping would put off."""
        try:
            await self._services.collector.process_items(outcome, self._response)
        finally:
            self._services.life.close_for(wish.reason)

    def _note_wishes(self, outcome: Outcome, response: Response) -> None:
        """A spider that keeps links in a queue of its own finds `nofollow` in the response's meta."""
        settings = self._context.crawler.settings
        wishes = wishes_of(response, settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")
        outcome.marks = {wish: True for wish in NOTED if wish in wishes}
        if outcome.marks:
            response.meta[MARKS] = list(outcome.marks)
        if "nofollow" in wishes and self.task.kind != "sitemap" and settings.getbool("ROBOTSTXT_OBEY"):
            outcome.nofollow = response.meta[NOFOLLOW] = not response.meta.get("dont_obey_robotstxt")

    async def _follow(self, url: str, status: int, *, was_marked: bool) -> Outcome:
        services, outcome, task = self._services, Outcome(self.task, redirect=url), as_first_asked(self.task)
        hop = services.requests.hop(task, status, url) if self._is_request else task.redirected(url)
        is_back = url in (task.url, *task.via) and hop.data.get("method") == task.data.get("method")
        if is_back:  # a cookie check
            hop = way_back(self.task if url == task.url else task, hop)
        hops = [hop] if self._is_request or is_back else self._spider.redirected(task, url)
        await services.collector.collect(outcome, hops)
        if not (outcome.missed or outcome.skipped or is_back):
            await self._context.detours.note(self.task, url, outcome.found, was_marked=was_marked)
        outcome.target = next((task for task in outcome.found if task.url == url), None)
        if outcome.target and outcome.target.key == self.task.key:  # the same page under another spelling
            outcome.found.remove(outcome.target)
            outcome.task, outcome.verdict = outcome.target, Verdict.AGAIN
        elif self._is_request and outcome.target and services.frontier.knows(outcome.target.key):
            note_repeat(outcome, f"{task.asked} redirects to the known page {url}")
        return outcome

    async def _recover(self, error: Exception) -> Outcome:
        task, error = self.task, as_unusable(error)
        if is_fatal(error):
            self._services.life.fail(error)
        if isinstance(error, Postponed) or is_fatal(error):
            return Outcome(replace(task, priority=URGENT), Verdict.AGAIN)
        if not isinstance(error, Unusable):
            error = self._fault(error)
        wait = self._retry_wait(error)
        try:
            sources = await self._context.detours.recall(task, error, is_final=wait is None)
        except ForageError as fault:
            return await self._recover(fault)
        if sources and task.via:  # nobody asked for this address, so the failure is that of the pages that led here
            logger.info("Will retry the pages that redirect to %s (%s)", task.url, error)
            # A policy waits for news of each task that it chose.
            news = await self._tell_spider(Outcome(task), error) if self._spider.has_policy() else Outcome(task)
            return replace(news, found=news.found + sources, skipped=[Skipped(task.url, rules.HOLDING_PAGE)])
        if wait is None:
            outcome = await self._give_up(error)
        else:
            logger.info("Will retry %s (%s)", task.url, error)
            self._context.crawler.stats.inc_value("retry/count")
            priority = -URGENT if isinstance(error, MayHaveMoved) else URGENT
            outcome = Outcome(replace(task, priority=priority, attempts=task.attempts + 1), Verdict.AGAIN, wait)
        outcome.found += sources
        return outcome

    def _retry_wait(self, error: Unusable) -> float | None:
        meta = self.task.data.get("meta", {}) if self._is_request else {}
        retries = 0 if meta.get("dont_retry") else meta.get("max_retry_times")
        return self._services.policy.retry_wait(error, self.task.attempts, retries)

    def _fault(self, error: Exception) -> Unusable:
        """Report an error in the spider's code, or in ours, as Scrapy does."""
        logger.error("Error on %s", self.task.url, exc_info=error)
        crawler, name = self._context.crawler, type(error).__name__
        if self._response is not None:
            send(crawler, signals.spider_error, failure=Failure(error), response=self._response)
            crawler.stats.inc_value("spider_exceptions/count")
            crawler.stats.inc_value(f"spider_exceptions/{name}")
        fault = Unusable(f"error in the crawler: {name}: {error}", retryable=True)
        fault.__cause__ = error
        return fault

    async def _give_up(self, error: Unusable) -> Outcome:
        if isinstance(error, OutOfReach) and self.task.parent and is_special_url(self.task.url):  # on any wiki
            return await self._tell_spider(Outcome(self.task, skipped=[Skipped(self.task.url, rules.WIKI_TOOL)]), error)
        logger.warning("Gave up on %s (%s)", self.task.url, error)
        stats = self._context.crawler.stats
        if self.task.attempts:
            stats.inc_value("retry/max_reached")
        if isinstance(error, BadStatus):
            stats.inc_value("httperror/response_ignored_count")
            stats.inc_value(f"httperror/response_ignored_status_count/{error.status}")
        verdict = Verdict.FAILED_FOR_NOW if error.retryable or self.task.parent is None else Verdict.FAILED
        outcome = Outcome(replace(self.task, attempts=0), verdict, reason=str(error))
        outcome.is_missing = isinstance(error, SoftNotFound) or getattr(error, "status", 0) in (404, 410)
        if isinstance(error, OutOfReach) and verdict is Verdict.FAILED:
            outcome.counts.append(Count("pages out of reach"))
        return await self._tell_spider(outcome, error)

    async def _tell_spider(self, outcome: Outcome, error: Unusable) -> Outcome:
        services = self._services
        outcome.has_plain_items = not self._is_request
        try:
            if self._is_request:
                await self._call_errback(outcome, error)
            else:
                await services.collector.collect(outcome, self._spider.failed(self.task, error))
        except Exception as fault:
            if not (self._is_request and isinstance(fault, Postponed)):
                services.life.fail(fault)
            return Outcome(self.task, Verdict.AGAIN)
        if self._is_request and outcome.items:  # a second try would give them again
            outcome.verdict = Verdict.FAILED
        elif self._is_request and not isinstance(error, OutOfReach) and any(map(self._is_retry, outcome.found)):
            outcome.verdict, outcome.reason = Verdict.DONE, None  # the last try says whether the page failed
        return outcome

    def _is_retry(self, task: Task) -> bool:
        is_same = task.url == self.task.url and task.data.get("body") == self.task.data.get("body")
        return is_same and bool(task.data.get("dont_filter"))

    async def _call_errback(self, outcome: Outcome, error: Unusable) -> None:
        """What it yields before an error is kept. It may well raise its failure again."""
        services, response = self._services, self._response
        try:
            outputs = await resolved(services.requests.failed(self.task, error, response))
            await services.collector.collect(outcome, outputs, response)
        except CloseSpider as wish:
            await self._close_after_items(wish, outcome)
        except Exception as fault:
            if isinstance(fault, Postponed) or is_fatal(fault):
                raise
            logger.error("Error in the errback of %s", self.task.url, exc_info=fault)
        await services.collector.process_items(outcome, response)

    def _submit(self, outcome: Outcome) -> None:
        self._services.hosts.slots.note_outcome(self._slot)
        self._response = None  # Its request leads back here, and a cycle would keep the body for the garbage collector.
        self._host.visits -= 1
        self._host.reading -= self._is_read
        self._host.tried = True
        self._services.committer.submit(outcome).add_done_callback(self._settled)

    def _settled(self, _: object) -> None:
        self._services.hosts.leases -= 1
        self._services.hosts.slots.release(self._slot)
        self._host.leases -= 1
        self._services.life.wake()
