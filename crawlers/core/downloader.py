"""The one door to the network: a request waits its turn and is counted here, after every middleware."""

from time import monotonic

from scrapy import Request, Spider, signals
from scrapy.core import downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from crawlers.core.hops import next_request, passed_by
from crawlers.core.interruptions import LoginRefused, NotConnected, Postponed
from crawlers.core.request_meta import VISIT
from crawlers.core.services import services_of
from crawlers.core.signals import send, side_response_received
from crawlers.core.slots import being_read
from crawlers.web.urls import host_of

GRACE = 5.0
"""Seconds that a download may go on once the crawl is stopping."""


class Downloader(downloader.Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        services = services_of(crawler)
        self._life, self._hosts, self._budget = services.life, services.hosts, services.budget
        self._policy, self._requests = services.policy, services.requests

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        """For `engine.download_async`, which brings each request that it is given back here, past every middleware."""
        return deferred_from_coro(self._fetch(request))

    def needs_backout(self) -> bool:
        """Never: the scheduler limits the leases."""
        return False

    async def download(self, request: Request) -> Response | Request:
        self.active.add(request)
        being_read.set(None)  # this task may have been started from another page's
        try:
            result = await self.middleware.download_async(self._send, request)
            if isinstance(result, Request) and (visit := request.meta.get(VISIT)):
                visit.adopt(result)
            return result
        finally:
            self.active.discard(request)

    async def _fetch(self, request: Request) -> Response | Request:
        result = await (self._follow if self._requests.follows_redirects(request) else self.download)(request)
        if isinstance(result, Response):
            send(self.crawler, side_response_received, request=result.request or request, response=result)
        return result

    async def _follow(self, request: Request) -> Response | Request:
        """The response, or the request for where it redirects to."""
        as_asked = request.copy()  # middlewares add what holds for this address alone
        result = await self.download(request)
        if isinstance(result, Request):
            return result
        result.request = result.request or request
        if self._requests.handles(result):
            return result
        url = self._policy.redirect(result, passed_by(request), is_page=True)
        return next_request(as_asked, result.status, url) if url else result

    async def _send(self, request: Request) -> Response:
        meta, name = request.meta, host_of(request.url)
        visit = meta.get(VISIT)
        if delay := meta.get("host_delay"):
            self._hosts.ask_delay(name, delay)
        if visit and self._life.stopping:
            raise Postponed
        if visit:
            self._hosts[name].outage.check()
        async with self._hosts.turn(name, patient=visit is None) as host:
            counted = not meta.get("unbudgeted")
            if counted:
                await self._budget.spend()
                host.last_start = monotonic()  # Redis may have taken its time
            if visit:
                visit.note_sent()
            started = monotonic()
            send(self.crawler, signals.request_reached_downloader, request=request)
            try:
                async with self._life.until_stopped(GRACE):
                    response = await self.handlers.download_request_async(request)
            except NotConnected as error:
                if counted and not isinstance(error, LoginRefused):
                    self._budget.refund()
                raise
            else:
                send(self.crawler, signals.response_downloaded, request=request, response=response)
            finally:
                send(self.crawler, signals.request_left_downloader, request=request)
            self._hosts.note_response(name, response, meta.get("download_latency") or monotonic() - started)
            return response
