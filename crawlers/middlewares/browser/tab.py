"""One page in the browser: waiting, scrolling and pressing until it shows all that it has."""

import asyncio
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import NamedTuple

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy.http import TextResponse
from scrapy.settings import BaseSettings

from crawlers.core.services import Services
from crawlers.middlewares.browser.deadline import Deadline
from crawlers.middlewares.browser.long_polls import LongPolls
from crawlers.middlewares.browser.resources import Resources
from crawlers.middlewares.browser.traffic import MAX_REQUESTS, Traffic
from crawlers.outputs import Missed
from crawlers.web.urls import origin_of

MAX_ROUNDS = 100
"""Of scrolling to the end of a page, or pressing its button."""
QUIET = 0.3
"""Seconds without a request before a page counts as settled."""
PATIENCE = 5
"""As a multiple of RENDER_WAIT: the longest timer that a page which lacks its content is waited for."""

_TICKING = 3
"""Rounds that bring nothing but links, after which the page is watched to see whether they come unprompted."""
_LOOKING = 5
"""Seconds past RENDER_TIMEOUT for a page to say what it shows. A synchronous request keeps it from doing so."""
_PARSED = """document.readyState != "loading"
  || new Promise(done => document.addEventListener("readystatechange", () => done(true)))"""
_HELPERS = files(__package__).joinpath("page.js").read_text("utf-8")


class Look(NamedTuple):
    is_bare: bool
    """Whether the page has next to no text outside its menus."""
    is_busy: bool
    has_spinner: bool
    """Also one amid plenty of text, or a progress bar with a value, which say little."""
    has_stream: bool
    requests: list[str]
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
        self._committer, self._sessions = services.committer, services.policy.sessions
        self._long_polls, self._document = long_polls, document
        self._timeout = settings.getfloat("RENDER_TIMEOUT")
        self._timer_wait = settings.getfloat("RENDER_WAIT")
        self.deadline = Deadline(self._timeout)
        self.traffic = Traffic(services, resources, document, self.deadline)
        self._has_list = self._has_given_up = False
        self.still_polls = False
        """Whether the page was taken for complete though it had not stopped asking."""
        self.is_unfinished = False
        """Whether a limit ended the waiting, scrolling or pressing."""

    async def attach(self, page: Page, _request: object) -> None:
        await page.add_init_script(_HELPERS.replace("> LONGEST", f"> {1000 * self._timer_wait}"))
        root = f"{origin_of(self._document.url)}/"
        for name, value in list(self._sessions.cookies_for_scripts(self._document.url)):
            with suppress(BrowserError):  # one that a browser would not have taken
                await page.context.add_cookies([{"name": name, "value": value, "url": root}])
        await page.route("**", self.traffic.answer)

    async def read(self, page: Page, button: str | None, label: str | None) -> str:
        """The page's HTML, once neither scrolling nor the button, a CSS selector, brings more."""
        is_settled = await self._settle(page)
        if not (is_settled or self.traffic.has_ended) and await self._give_up_long_polls(page, is_time_up=True):
            self.deadline.restart()
            is_settled = await self._settle(page)
        if is_settled:
            await self._explore(page, button, label)
            if not self.is_unfinished and await self._wait_for_content(page, may_leave=not button):
                await self._settle(page)
                await self._explore(page, button, label)
        if self.traffic.has_ended:
            return ""
        if not is_settled:
            self.is_unfinished = True
            self.traffic.note_partial(f"it was still busy after {self._timeout:g} s (RENDER_TIMEOUT)")
        self.traffic.missed += [
            Missed(url, "not loaded for rendering: no response in time") for url in self.traffic.awaited()
        ]
        self.is_unfinished |= self._has_given_up
        await self.traffic.cancel_loads()
        await page.evaluate(_PARSED)  # A script that never came may have held up the parser.
        return str(await page.evaluate("__forage.html()"))

    async def _explore(self, page: Page, button: str | None, label: str | None) -> None:
        self.traffic.is_exploring = True
        await page.evaluate("__forage.growth()")
        rounds = in_vain = only_links = 0
        has_ticker = False
        limit = f"it still grew after {MAX_ROUNDS} rounds of scrolling or pressing"
        for _ in range(MAX_ROUNDS):
            started, responses = monotonic(), self.traffic.responses
            self.traffic.polls.prompt()
            await page.evaluate("__forage.scroll()")
            is_pressed = bool(button) and await page.evaluate("it => __forage.press(it)", [button, label])
            self.traffic.active_at = monotonic()
            is_settled = await self._settle(page, is_patient=in_vain > 0 or not rounds)
            has_links, is_larger, has_moved = await page.evaluate("__forage.growth()")
            if has_links and not (is_larger or has_moved or is_pressed or self.traffic.responses > responses):
                only_links += 1
                if only_links == _TICKING:
                    has_ticker, is_larger = await self._grows_by_itself(page, 2 * (monotonic() - started))
                has_links = not has_ticker
            if not (has_links or is_larger):
                in_vain += 1
                if is_settled and (is_pressed or rounds) and in_vain < 2:  # a busy browser can miss one round
                    continue
                if not (rounds and self.traffic.awaited()):
                    self.is_unfinished = self.traffic.requests > MAX_REQUESTS
                    return
            rounds, in_vain = rounds + 1, 0
            self._has_list |= has_links
            if not is_settled:
                limit = f"it still grew after {self._timeout:g} s (RENDER_TIMEOUT)"
                break
        self.is_unfinished = True
        self.traffic.note_partial(limit)

    async def _grows_by_itself(self, page: Page, seconds: float) -> tuple[bool, bool]:
        """Whether a page that is left alone gets new links, as from a carousel, and whether it gets larger."""
        await asyncio.sleep(min(seconds, self.deadline.left))
        has_links, is_larger, _ = await page.evaluate("__forage.growth()")
        return has_links, is_larger

    def _lacks_content(self, look: Look) -> bool:
        return look.is_busy or (look.is_bare and not self._has_list)

    async def _wait_for_content(self, page: Page, *, may_leave: bool) -> bool:
        """Whether a settled page lacked its content, and has got it since. One that still waits for it is reported."""
        patience, has_waited = PATIENCE * self._timer_wait, False
        while not self.traffic.has_ended:
            look = Look(**await page.evaluate("__forage.look()"))
            timers = [length for length in look.timers if length <= patience]
            if not self._lacks_content(look):
                self.still_polls = bool(self.traffic.polls and (look.requests or look.timers))
                return has_waited
            if self.traffic.late_target and may_leave:
                self.traffic.left_for = self.traffic.late_target
                break
            urls = [*look.requests, *(each.asked.url for each in self.traffic.pending.values())]
            is_asking = not all(map(self.traffic.polls.is_heartbeat, urls))
            idle = 0 if is_asking else monotonic() - self.traffic.answered_at
            if idle < (max(timers) + self._timer_wait if timers else QUIET):
                if self.deadline.left > 0:
                    has_waited = True
                    await asyncio.sleep(0.2)
                    continue
                cause = f"it still seemed to wait for its content after {self._timeout:g} s (RENDER_TIMEOUT)"
            elif self.traffic.is_kept:
                cause = "it has next to no content, and was kept from reloading or leaving"
            elif look.has_stream:
                cause = "it seems to wait for its content from a WebSocket or an event stream"
            elif self.traffic.has_asked and any(patience < length <= self._timeout for length in look.timers):
                cause = f"it seems to wait for its content on a timer of more than {patience:g} s; raise RENDER_WAIT"
            else:
                self.still_polls = bool(self.traffic.polls and look.timers)
                return has_waited
            self.is_unfinished = True
            self.traffic.note_partial(cause)
            break
        return False

    async def _give_up_long_polls(self, page: Page, *, is_time_up: bool = False) -> bool:
        """If the page has its content. They are cancelled, since each takes up one of the host's few connections."""
        traffic, now = self.traffic, monotonic()
        sent = {
            load: each for load, each in traffic.pending.items() if each.sent_at and each.asked not in traffic.polls
        }
        if not (sent and all(self._long_polls.is_overdue(each, now, is_time_up=is_time_up) for each in sent.values())):
            return False
        seconds = self.deadline.left + min(_LOOKING, self._timeout / 2)
        try:
            look = Look(**await asyncio.wait_for(page.evaluate("__forage.look()"), seconds))
        except TimeoutError:
            return False
        if self._lacks_content(look) or (look.has_spinner and not all(each.asked.is_channel for each in sent.values())):
            await asyncio.sleep(QUIET)
            return False
        for load, request in sent.items():
            if load.cancel():
                self._long_polls.give_up(request)
                traffic.polls.add(request.asked)
                if not request.asked.is_channel:
                    reason = f"{request.url} was taken for a long poll; raise RENDER_TIMEOUT if it is only slow"
                    traffic.note_partial(reason)
                    self._has_given_up = True
        return True

    async def _settle(self, page: Page, *, is_patient: bool = True) -> bool:
        """Whether the page comes to rest in time: loaded, asking for nothing but polls, and with no short timer.

        Only a patient wait is held up by a timer that an earlier one gave up on.
        """
        while self.deadline.left > 0 and not self.traffic.has_ended:
            await asyncio.sleep(0.05)
            await self._give_up_long_polls(page)
            if self.traffic.awaited() or monotonic() - self.traffic.active_at < QUIET:
                continue
            loaded, timers, open_requests = await page.evaluate("it => __forage.state(it)", is_patient)
            if not all(map(self.traffic.polls.has_url, open_requests)):
                self.traffic.active_at = monotonic()
            idle = 0 if self.traffic.awaited() else monotonic() - self.traffic.active_at
            if loaded and idle >= (max(QUIET, self._timer_wait) if timers else QUIET):
                if timers:
                    await page.evaluate("__forage.rested()")
                return not self.traffic.has_ended
        return False

    async def report(self) -> None:
        """Raises what spoilt the page. What it only had to do without goes to `failed.csv`."""
        if self.traffic.error:
            raise self.traffic.error
        if self.traffic.missed:
            await self._committer.commit(self.traffic.missed)
