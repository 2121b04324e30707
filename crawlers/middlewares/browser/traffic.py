"""Answers the requests of one page in the browser, and keeps track of them."""

import asyncio
import codecs
import re
from base64 import b64decode
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error as BrowserError
from playwright.async_api import Route
from scrapy.http import TextResponse

from crawlers.core.interruptions import Transient
from crawlers.core.services import Services
from crawlers.errors import Unusable
from crawlers.middlewares.browser.deadline import Deadline
from crawlers.middlewares.browser.long_polls import OpenRequest
from crawlers.middlewares.browser.polls import PageRequest, Polls
from crawlers.middlewares.browser.resources import Resource, Resources, headers_for_browser
from crawlers.outputs import Missed
from crawlers.web.urls import host_of, origin_of, resolve

MAX_REQUESTS = 300

_FETCHED = {"script", "xhr", "fetch"}
# These get a stand-in and not an error, on which a page may replace its images or refuse to start.
_STAND_INS = {
    "image": ("image/gif", b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")),
    "stylesheet": ("text/css", b""),
    "document": ("text/html", b""),
}
_LABELS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
}
_KNOWN_TO_BOTH = re.compile(r"cp125\d|cp866|koi8-[ru]|iso8859-\d+|gb18030")


class Traffic:
    def __init__(self, services: Services, resources: Resources, document: TextResponse, deadline: Deadline) -> None:
        self._hosts, self._resources, self._document, self._deadline = services.hosts, resources, document, deadline
        self._closed = asyncio.Event()
        self._is_shown = self._is_over = False
        self.pending: dict[asyncio.Task[Resource], OpenRequest] = {}
        self.polls = Polls()
        self.requests = self.responses = 0
        self.active_at = self.answered_at = monotonic()
        """The last response that was not to a poll, and the last that was not to a heartbeat."""
        self.is_exploring = self.has_asked = self.is_kept = False
        self.error: Exception | None = None
        self.missed: list[Missed] = []
        self.left_for: str | None = None
        """Where the page's script or meta refresh sent the browser."""
        self.late_target: str | None = None
        """Where it would have, once scrolling had begun."""

    @property
    def has_ended(self) -> bool:
        return bool(self.left_for or self.error)

    def awaited(self) -> list[str]:
        return [request.url for request in self.pending.values() if request.asked not in self.polls]

    def note_partial(self, cause: str) -> None:
        self.missed.append(Missed(self._document.url, f"rendered in part: {cause}"))

    async def close(self) -> None:
        self._closed.set()
        await self.cancel_loads()

    async def cancel_loads(self) -> None:
        self._is_over = True
        pending = list(self.pending)
        for load in pending:
            load.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    async def answer(self, route: Route) -> None:
        request = route.request
        with suppress(BrowserError):  # The page may close at any time.
            if request.is_navigation_request() and request.frame.parent_frame is None:
                await self._navigate(route)
            elif request.resource_type in _STAND_INS:
                kind, body = _STAND_INS[request.resource_type]
                await route.fulfill(content_type=kind, body=body)
            elif request.resource_type in _FETCHED and (resource := await self._load(route)):
                headers = dict(resource.headers)
                # Where this is absent, Playwright adds one that lets any page read the response.
                headers.setdefault("access-control-allow-origin", "none")
                await route.fulfill(status=resource.status, headers=headers, body=resource.body)
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        if not self._is_shown:
            self._is_shown = True
            self.active_at = self.answered_at = monotonic()
            self._deadline.restart()
            charset, body = _encoded(self._document)
            headers = headers_for_browser(self._document) | {"content-type": f"text/html; charset={charset}"}
            headers.pop("content-disposition", None)
            await route.fulfill(headers=headers, body=body)
            return
        target, is_late = resolve(route.request.url), self._is_over or self.is_exploring
        if route.request.method == "GET" and target != resolve(self._document.url):
            if is_late:
                self.late_target = resolve(route.request.url, routes=True)
            else:
                self.left_for = resolve(route.request.url, routes=True)
        self.is_kept = True
        await route.fulfill(status=204)  # The browser then stays where it is.

    async def _load(self, route: Route) -> Resource | None:
        request, url = route.request, resolve(route.request.url)
        headers = await request.all_headers()
        self.requests += 1
        if self.requests == MAX_REQUESTS + 1:
            self.note_partial(f"more than {MAX_REQUESTS} requests")
        if url is None or self._is_over or self.requests > MAX_REQUESTS:
            return None
        is_script = request.resource_type == "script"
        body, page = request.post_data_buffer, self._document.url
        asked = PageRequest.of(request.url, body, headers.get("accept", ""))
        opened = OpenRequest(url, asked, is_needed=is_script or self.is_exploring)
        load = asyncio.create_task(
            self._resources.script(url, headers, page)
            if is_script
            else self._resources.load(url, request.method, headers, body, page, opened.note_sending)
        )
        self.pending[load] = opened
        host = self._hosts[host_of(url)]
        self._deadline.extend(max(host.delay, host.asked_delay))  # Our own politeness is not the page's slowness.
        await asyncio.wait([load])
        del self.pending[load]
        if load.cancelled():
            if opened.is_given_up:  # Told of a failure, the page would ask again or show an error.
                await self._closed.wait()
            return None
        if load.exception():
            self.polls.note(asked, b"")
        else:
            self.polls.note(asked, load.result().body, load.result().status)
        if not self.polls.is_heartbeat(request.url):
            self.answered_at = monotonic()
            self.has_asked |= not is_script
        if asked not in self.polls:
            self.active_at = monotonic()
            self.responses += 1
        try:
            resource = load.result()
        except Exception as error:
            self._note(url, error)
            return None
        # The browser did not see the redirect, so it cannot keep another origin's data from the page.
        is_foreign = origin_of(resource.url) != origin_of(url)
        allowed = resource.headers.get("access-control-allow-origin") in ("*", origin_of(self._document.url))
        return resource if is_script or allowed or not is_foreign else None

    def _note(self, url: str, error: Exception) -> None:
        is_own = origin_of(url) == origin_of(self._document.url)
        if not isinstance(error, Unusable):  # The budget is spent, or the crawl is stopping.
            self.error = error
        elif is_own and isinstance(error, Transient):
            self.error = self.error or Unusable(f"not rendered: {url}: {error}", retryable=True)
        else:
            self.missed.append(Missed(url, f"not loaded for rendering: {error}"))


def _encoded(document: TextResponse) -> tuple[str, bytes]:
    """In its own encoding where the browser knows that, since the queries of its links and requests are sent in it."""
    name = codecs.lookup(document.encoding).name
    if label := _LABELS.get(name) or (name if _KNOWN_TO_BOTH.fullmatch(name) else None):
        return label, document.body
    return "utf-8", document.text.encode(errors="replace")
