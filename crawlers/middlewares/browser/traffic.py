"""Answers the requests of one page in the browser, and keeps track of them."""

import asyncio
import codecs
import re
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from playwright.async_api import Error as BrowserError
from playwright.async_api import Route
from scrapy.http import TextResponse

from crawlers.core.interruptions import Transient
from crawlers.core.services import Services
from crawlers.errors import Unusable
from crawlers.middlewares.browser.deadline import Deadline
from crawlers.middlewares.browser.long_polls import LongPolls, OpenRequest
from crawlers.middlewares.browser.look import Look
from crawlers.middlewares.browser.polls import PageRequest, Polls
from crawlers.middlewares.browser.resources import Resource, Resources, headers_for_browser
from crawlers.middlewares.browser.responses import LatestResponses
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
    """Its public fields are only to be read."""

    def __init__(
        self,
        services: Services,
        resources: Resources,
        long_polls: LongPolls,
        document: TextResponse,
        deadline: Deadline,
        *,
        patience: float,
    ) -> None:
        self._hosts, self._resources, self._document, self._deadline = services.hosts, resources, document, deadline
        self._long_polls, self._polls, self._latest = long_polls, Polls(), LatestResponses(patience)
        self._pending: dict[asyncio.Task[Resource], OpenRequest] = {}
        self._closed = asyncio.Event()
        self._is_shown = self._is_exploring = self._is_over = False
        self._requests = 0
        self._active_at = monotonic()
        self._scripted_at = monotonic()
        """When the document or the last script came."""
        self._error: Exception | None = None
        self._missed: list[Missed] = []
        self._late_target: str | None = None
        self.responses = 0
        """How many were not to polls."""
        self.is_kept = False
        """Whether the page tried to reload or leave."""
        self.left_for: str | None = None
        """Where the page's script or meta refresh sent the browser."""

    @property
    def has_ended(self) -> bool:
        return bool(self.left_for or self._error)

    @property
    def has_polls(self) -> bool:
        return bool(self._polls)

    @property
    def is_waiting(self) -> bool:
        """Whether a request that is no poll has no response yet."""
        return bool(self._awaited())

    @property
    def has_asked_too_much(self) -> bool:
        return self._requests > MAX_REQUESTS

    def quiet_for(self, open_urls: Sequence[str] = ()) -> float:
        """Seconds with no request but polls. The page knows of some open requests that have not yet come here."""
        if not all(map(self._polls.has_url, open_urls)):
            self.note_activity()
        return 0 if self.is_waiting else monotonic() - self._active_at

    def not_asking_for(self, look: Look, *, lacks_content: bool) -> float:
        """Seconds since the page seemed to ask for its content. One that has some does so only if it gets no data."""
        now, urls = monotonic(), [*look.requests, *(each.asked.url for each in self._pending.values())]
        if lacks_content:
            return now - max(self._scripted_at, self._latest.asked_for_content_at(look, urls, now))
        return now - self._latest.got_no_data_at(look, urls, now)

    def has_asked_for_content(self, look: Look) -> bool:
        return self._latest.asked_for_content_at(look, (), monotonic()) > 0

    def has_shown_poll(self, look: Look) -> bool:
        return self._latest.has_shown_poll(look)

    def note_activity(self) -> None:
        self._active_at = monotonic()

    def note_prompt(self) -> None:
        """The page is about to be scrolled or pressed."""
        self._is_exploring = True
        self._polls.prompt()

    def note_partial(self, cause: str) -> None:
        self._missed.append(Missed(self._document.url, f"rendered in part: {cause}"))

    def leave_late(self) -> bool:
        """Lets the page go where it wanted to once scrolling had begun. Whether there is such a place."""
        self.left_for = self.left_for or self._late_target
        return bool(self.left_for)

    def overdue(self, *, is_time_up: bool) -> list[OpenRequest]:
        """The requests that the page is waiting for, if all of them may be long polls."""
        now, sent = monotonic(), [each for each in self._awaited() if each.sent_at]
        return sent if all(self._long_polls.is_overdue(each, now, is_time_up=is_time_up) for each in sent) else []

    def give_up(self, request: OpenRequest) -> bool:
        """Whether it was still open. It is cancelled, since it takes up one of the host's few connections."""
        if not any(load.cancel() for load, each in self._pending.items() if each is request):
            return False
        self._long_polls.give_up(request)
        self._polls.add(request.asked)
        return True

    async def finish(self) -> None:
        """The page is about to be read, without the responses that have not come."""
        self._missed += [Missed(each.url, "not loaded for rendering: no response in time") for each in self._awaited()]
        await self._cancel_loads()

    async def close(self) -> None:
        self._closed.set()
        await self._cancel_loads()

    def missed(self) -> list[Missed]:
        """What the page had to do without. Raises what spoilt it."""
        if self._error:
            raise self._error
        return self._missed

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

    def _awaited(self) -> list[OpenRequest]:
        return [request for request in self._pending.values() if request.asked not in self._polls]

    async def _cancel_loads(self) -> None:
        self._is_over = True
        pending = list(self._pending)
        for load in pending:
            load.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    async def _navigate(self, route: Route) -> None:
        if not self._is_shown:
            self._is_shown = True
            self._active_at = self._scripted_at = monotonic()
            self._deadline.restart()
            charset, body = _encoded(self._document)
            headers = headers_for_browser(self._document) | {"content-type": f"text/html; charset={charset}"}
            headers.pop("content-disposition", None)
            await route.fulfill(headers=headers, body=body)
            return
        target, is_late = resolve(route.request.url), self._is_over or self._is_exploring
        if route.request.method == "GET" and target != resolve(self._document.url):
            if is_late:
                self._late_target = resolve(route.request.url, routes=True)
            else:
                self.left_for = resolve(route.request.url, routes=True)
        self.is_kept = True
        await route.fulfill(status=204)  # The browser then stays where it is.

    async def _load(self, route: Route) -> Resource | None:
        request, url = route.request, resolve(route.request.url)
        headers = await request.all_headers()
        self._requests += 1
        if self._requests == MAX_REQUESTS + 1:
            self.note_partial(f"more than {MAX_REQUESTS} requests")
        if url is None or self._is_over or self._requests > MAX_REQUESTS:
            return None
        is_script = request.resource_type == "script"
        body, page = request.post_data_buffer, self._document.url
        asked = PageRequest.of(request.url, body, headers)
        opened = OpenRequest(url, asked, is_needed=is_script or self._is_exploring)
        load = asyncio.create_task(
            self._resources.script(url, headers, page)
            if is_script
            else self._resources.load(url, request.method, headers, body, page, opened.note_sending)
        )
        self._pending[load] = opened
        host = self._hosts[host_of(url)]
        self._deadline.extend(max(host.delay, host.asked_delay))  # Our own politeness is not the page's slowness.
        await asyncio.wait([load])
        del self._pending[load]
        if load.cancelled():
            if opened.is_given_up:  # Told of a failure, the page would ask again or show an error.
                await self._closed.wait()
            return None
        response = None if load.exception() else load.result()
        self._polls.note(asked, *((response.body, response.status) if response else (b"", 200)))
        if not is_script:
            self._latest.note(asked, response.body if response else None, monotonic())
        elif response:
            self._scripted_at = monotonic()
        if asked not in self._polls:
            self.note_activity()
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
            self._error = error
        elif is_own and isinstance(error, Transient):
            self._error = self._error or Unusable(f"not rendered: {url}: {error}", retryable=True)
        else:
            self._missed.append(Missed(url, f"not loaded for rendering: {error}"))


def _encoded(document: TextResponse) -> tuple[str, bytes]:
    """In its own encoding where the browser knows that, since the queries of its links and requests are sent in it."""
    name = codecs.lookup(document.encoding).name
    if label := _LABELS.get(name) or (name if _KNOWN_TO_BOTH.fullmatch(name) else None):
        return label, document.body
    return "utf-8", document.text.encode(errors="replace")
