"""One page in the browser: answering its requests, and telling when it has settled."""

import asyncio
import codecs
import re
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from time import monotonic
from typing import NamedTuple

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy.http import TextResponse
from scrapy.settings import BaseSettings

from crawlers.core.interruptions import Transient
from crawlers.core.services import Services
from crawlers.errors import Unusable
from crawlers.middlewares.browser.long_polls import PATIENCE, LongPolls, OpenRequest
from crawlers.middlewares.browser.polls import PageRequest, Polls
from crawlers.middlewares.browser.resources import Resource, Resources, headers_for_browser
from crawlers.outputs import Missed
from crawlers.web.urls import host_of, origin_of, resolve

MAX_REQUESTS = 300
MAX_ROUNDS = 100
"""Of scrolling to the end of a page, or pressing its button."""
QUIET = 0.3
"""Seconds without a request before a page counts as settled."""

_TICKING = 3
"""Rounds that bring nothing but links, after which the page is watched to see whether they come unprompted."""
_OPENING = 60
"""Seconds for the browser to open a tab."""
_LAST_WORDS = 15
"""Seconds past RENDER_TIMEOUT in which the page must hand over its document."""
_LOOKING = 2
"""Seconds for a page to say what it shows. A synchronous request keeps it from doing so."""
_FETCHED = {"script", "xhr", "fetch"}
# These get a stand-in and not an error, on which a page may replace its images or refuse to start.
_STAND_INS = {
    "image": ("image/gif", b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")),
    "stylesheet": ("text/css", b""),
    "document": ("text/html", b""),
}
_PARSED = """document.readyState != "loading"
  || new Promise(done => document.addEventListener("readystatechange", () => done(true)))"""
_HELPERS = files(__package__).joinpath("page.js").read_text("utf-8")
_LABELS = {
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "big5hkscs": "big5",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
}
_KNOWN_TO_BOTH = re.compile(r"cp125\d|cp866|koi8-[ru]|iso8859-\d+|gb18030")


class Look(NamedTuple):
    is_bare: bool
    """Whether the page has next to no text outside its menus."""
    is_busy: bool
    has_spinner: bool
    """Also one amid plenty of text, which says little."""
    has_stream: bool
    is_asking: bool
    timers: list[float]
    """Their lengths in seconds, with those of intervals."""


class Tab:
    def __init__(
        self,
        settings: BaseSettings,
        services: Services,
        resources: Resources,
        long_polls: LongPolls,
        document: TextResponse,
    ) -> None:
        self._hosts, self._committer, self._sessions = services.hosts, services.committer, services.policy.sessions
        self._resources, self._long_polls, self._document = resources, long_polls, document
        self._timeout = settings.getfloat("RENDER_TIMEOUT")
        self._timer_wait = settings.getfloat("RENDER_WAIT")
        self._deadline = asyncio.timeout(None)
        self._until = self._active_at = self._answered_at = monotonic()
        self._pending: dict[asyncio.Task[Resource], OpenRequest] = {}
        self._closed = asyncio.Event()
        self._polls = Polls()
        self._requests = self._responses = 0
        self._is_shown = self._is_over = self._is_exploring = self._has_list = self._has_asked = self._is_kept = False
        self._late_target: str | None = None
        self.still_polls = False
        """Whether the page was taken for complete though it had not stopped asking."""
        self.is_unfinished = False
        """Whether a limit ended the scrolling or pressing."""
        self._error: Exception | None = None
        self._missed: list[Missed] = []
        self.left_for: str | None = None
        """Where the page's script or meta refresh sent the browser."""

    @asynccontextmanager
    async def deadline(self) -> AsyncIterator[None]:
        try:
            async with self._deadline:
                self._allow(_OPENING)
                yield
        except TimeoutError:
            raise Unusable(f"render timed out: scripts ran for {self._timeout:g} s", retryable=True) from None

    async def attach(self, page: Page, _request: object) -> None:
        await page.add_init_script(_HELPERS.replace("> LONGEST", f"> {1000 * self._timer_wait}"))
        root = f"{origin_of(self._document.url)}/"
        for name, value in list(self._sessions.cookies_for_scripts(self._document.url)):
            with suppress(BrowserError):  # one that a browser would not have taken
                await page.context.add_cookies([{"name": name, "value": value, "url": root}])
        await page.route("**", self._answer)

    async def read(self, page: Page, button: str | None, label: str | None) -> str:
        """The page's HTML, once neither scrolling nor the button, a CSS selector, brings more."""
        if is_settled := await self._settle(page):
            await self._explore(page, button, label)
            if not self.is_unfinished and await self._wait_for_content(page, may_leave=not button):
                await self._settle(page)
                await self._explore(page, button, label)
        if self.left_for or self._error:
            return ""
        if not is_settled:
            self.is_unfinished = True
            reason = f"rendered in part: it was still busy after {self._timeout:g} s (RENDER_TIMEOUT)"
            self._missed.append(Missed(self._document.url, reason))
        self._missed += [Missed(url, "not loaded for rendering: no response in time") for url in self._awaited()]
        await self._cancel_loads()
        await page.evaluate(_PARSED)  # A script that never came may have held up the parser.
        return str(await page.evaluate("__forage.html()"))

    async def _explore(self, page: Page, button: str | None, label: str | None) -> None:
        self._is_exploring = True
        await page.evaluate("__forage.growth()")
        rounds = in_vain = only_links = 0
        has_ticker = False
        limit = f"it still grew after {MAX_ROUNDS} rounds of scrolling or pressing"
        for _ in range(MAX_ROUNDS):
            started, responses = monotonic(), self._responses
            self._polls.prompt()
            await page.evaluate("__forage.scroll()")
            is_pressed = bool(button) and await page.evaluate("it => __forage.press(it)", [button, label])
            self._active_at = monotonic()
            is_settled = await self._settle(page, is_patient=in_vain > 0 or not rounds)
            has_links, is_larger, has_moved = await page.evaluate("__forage.growth()")
            if has_links and not (is_larger or has_moved or is_pressed or self._responses > responses):
                only_links += 1
                if only_links == _TICKING:
                    has_ticker, is_larger = await self._grows_by_itself(page, 2 * (monotonic() - started))
                has_links = not has_ticker
            if not (has_links or is_larger):
                in_vain += 1
                if is_settled and (is_pressed or rounds) and in_vain < 2:  # a busy browser can miss one round
                    continue
                if not (rounds and self._awaited()):
                    self.is_unfinished = self._requests > MAX_REQUESTS
                    return
            rounds, in_vain = rounds + 1, 0
            self._has_list |= has_links
            if not is_settled:
                limit = f"it still grew after {self._timeout:g} s (RENDER_TIMEOUT)"
                break
        self.is_unfinished = True
        self._missed.append(Missed(self._document.url, f"rendered in part: {limit}"))

    async def _grows_by_itself(self, page: Page, seconds: float) -> tuple[bool, bool]:
        """Whether a page that is left alone gets new links, as from a carousel, and whether it gets larger."""
        await asyncio.sleep(min(seconds, self._until - monotonic()))
        has_links, is_larger, _ = await page.evaluate("__forage.growth()")
        return has_links, is_larger

    def _lacks_content(self, look: Look) -> bool:
        return look.is_busy or (look.is_bare and not self._has_list)

    async def _wait_for_content(self, page: Page, *, may_leave: bool) -> bool:
        """Whether a settled page lacked its content, and has got it since. One that still waits for it is reported."""
        patience, has_waited = PATIENCE * self._timer_wait, False
        while not (self.left_for or self._error):
            look = Look(**await page.evaluate("__forage.look()"))
            timers = [length for length in look.timers if length <= patience]
            if not self._lacks_content(look):
                self.still_polls = bool(self._polls and (look.is_asking or look.timers))
                return has_waited
            if self._late_target and may_leave:
                self.left_for = self._late_target
                break
            idle = 0 if self._pending or look.is_asking else monotonic() - self._answered_at
            if idle < (max(timers) + self._timer_wait if timers else QUIET):
                if monotonic() < self._until:
                    has_waited = True
                    await asyncio.sleep(0.2)
                    continue
                cause = f"it still seemed to wait for its content after {self._timeout:g} s (RENDER_TIMEOUT)"
            elif self._is_kept:
                cause = "it has next to no content, and was kept from reloading or leaving"
            elif look.has_stream:
                cause = "it seems to wait for its content from a WebSocket or an event stream"
            elif self._has_asked and any(patience < length <= self._timeout for length in look.timers):
                cause = f"it seems to wait for its content on a timer of more than {patience:g} s; raise RENDER_WAIT"
            else:
                return has_waited
            self.is_unfinished = True
            self._missed.append(Missed(self._document.url, f"rendered in part: {cause}"))
            break
        return False

    async def _give_up_long_polls(self, page: Page) -> None:
        """If the page has its content. They are cancelled, since each takes up one of the host's few connections."""
        sent = {load: each for load, each in self._pending.items() if each.sent_at and each.asked not in self._polls}
        if not (sent and all(self._long_polls.is_overdue(each, monotonic()) for each in sent.values())):
            return
        try:
            look = Look(**await asyncio.wait_for(page.evaluate("__forage.look()"), _LOOKING))
        except TimeoutError:
            return
        if self._lacks_content(look) or (look.has_spinner and not all(each.asked.is_channel for each in sent.values())):
            await asyncio.sleep(QUIET)
            return
        for load, request in sent.items():
            if load.cancel():
                self._long_polls.give_up(request)
                self._polls.add(request.asked)
                if not request.asked.is_channel:
                    reason = f"taken for a long poll of {self._document.url}; raise RENDER_WAIT if it is only slow"
                    self._missed.append(Missed(request.url, f"not loaded for rendering: {reason}"))

    def _awaited(self) -> list[str]:
        return [request.url for request in self._pending.values() if request.asked not in self._polls]

    async def _settle(self, page: Page, *, is_patient: bool = True) -> bool:
        """Whether the page comes to rest in time: loaded, asking for nothing but polls, and with no short timer.

        Only a patient wait is held up by a timer that an earlier one gave up on.
        """
        while monotonic() < self._until and not (self.left_for or self._error):
            await asyncio.sleep(0.05)
            await self._give_up_long_polls(page)
            if self._awaited() or monotonic() - self._active_at < QUIET:
                continue
            loaded, timers, open_requests = await page.evaluate("it => __forage.state(it)", is_patient)
            if not all(map(self._polls.has_url, open_requests)):
                self._active_at = monotonic()
            idle = 0 if self._awaited() else monotonic() - self._active_at
            if loaded and idle >= (max(QUIET, self._timer_wait) if timers else QUIET):
                if timers:
                    await page.evaluate("__forage.rested()")
                return not (self.left_for or self._error)
        return False

    async def close(self) -> None:
        self._closed.set()
        await self._cancel_loads()

    async def _cancel_loads(self) -> None:
        self._is_over = True
        pending = list(self._pending)
        for load in pending:
            load.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    async def report(self) -> None:
        """Raises what spoilt the page. What it only had to do without goes to `failed.csv`."""
        if self._error:
            raise self._error
        if self._missed:
            await self._committer.commit(self._missed)

    def _allow(self, seconds: float) -> None:
        self._until += seconds
        if not self._deadline.expired():
            left = self._until - monotonic() + min(self._timeout, _LAST_WORDS)
            self._deadline.reschedule(asyncio.get_running_loop().time() + left)

    async def _answer(self, route: Route) -> None:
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
            self._until = self._active_at = self._answered_at = monotonic()
            self._allow(self._timeout)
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
        self._is_kept = True
        await route.fulfill(status=204)  # The browser then stays where it is.

    async def _load(self, route: Route) -> Resource | None:
        request, url = route.request, resolve(route.request.url)
        headers = await request.all_headers()
        self._requests += 1
        if self._requests == MAX_REQUESTS + 1:
            self._missed.append(Missed(self._document.url, f"rendered in part: more than {MAX_REQUESTS} requests"))
        if url is None or self._is_over or self._requests > MAX_REQUESTS:
            return None
        is_script = request.resource_type == "script"
        body, page = request.post_data_buffer, self._document.url
        asked = PageRequest.of(request.url, body, headers.get("accept", ""))
        opened = OpenRequest(url, asked, is_needed=is_script or self._is_exploring)
        load = asyncio.create_task(
            self._resources.script(url, headers, page)
            if is_script
            else self._resources.load(url, request.method, headers, body, page, opened.note_sending)
        )
        self._pending[load] = opened
        host = self._hosts[host_of(url)]
        self._allow(max(host.delay, host.asked_delay))  # Our own politeness is not the page's slowness.
        await asyncio.wait([load])
        del self._pending[load]
        if load.cancelled():
            if opened.is_given_up:  # Told of a failure, the page would ask again or show an error.
                await self._closed.wait()
            return None
        self._answered_at = monotonic()
        self._has_asked |= not is_script
        if load.exception():
            self._polls.note(asked, b"")
        else:
            self._polls.note(asked, load.result().body, load.result().status)
        if asked not in self._polls:
            self._active_at = monotonic()
            self._responses += 1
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
