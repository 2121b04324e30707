"""One page in the browser: waiting, scrolling and pressing until it shows all that it has."""

import asyncio
from contextlib import suppress
from importlib.resources import files
from time import monotonic

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page
from scrapy.http import TextResponse
from scrapy.settings import BaseSettings

from crawlers.core.services import Services
from crawlers.middlewares.browser.deadline import Deadline
from crawlers.middlewares.browser.long_polls import LongPolls
from crawlers.middlewares.browser.look import Look
from crawlers.middlewares.browser.resources import Resources
from crawlers.middlewares.browser.traffic import Traffic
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
        self._document = document
        self._timeout = settings.getfloat("RENDER_TIMEOUT")
        self._timer_wait = settings.getfloat("RENDER_WAIT")
        self.deadline = Deadline(self._timeout)
        self._patience = PATIENCE * self._timer_wait
        self.traffic = Traffic(services, resources, long_polls, document, self.deadline, patience=self._patience)
        self._has_list = self._has_given_up = False
        self._is_at_rest = False
        """Whether the latest wait ended in time. What the page asks for after that is not waited for, or missed."""
        self.still_polls = False
        """Whether the page was taken for complete though it had not stopped asking."""
        self.still_spins = False
        """Whether it was taken for complete in spite of a spinner, since it shows what it polls."""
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
        self.is_unfinished |= self._has_given_up
        if not self._is_at_rest:
            await self.traffic.finish()
            await page.evaluate(_PARSED)  # A script that never came may have held up the parser.
        return str(await page.evaluate("__forage.html()"))

    async def _explore(self, page: Page, button: str | None, label: str | None) -> None:
        await page.evaluate("__forage.growth()")
        rounds = in_vain = only_links = 0
        has_ticker = False
        limit = f"it still grew after {MAX_ROUNDS} rounds of scrolling or pressing"
        for _ in range(MAX_ROUNDS):
            started, responses = monotonic(), self.traffic.responses
            self.traffic.note_prompt()
            await page.evaluate("__forage.scroll()")
            is_pressed = bool(button) and await page.evaluate("it => __forage.press(it)", [button, label])
            self.traffic.note_activity()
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
                if not (rounds and self.traffic.is_waiting):
                    self.is_unfinished = self.traffic.has_asked_too_much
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
        has_waited = False
        while not self.traffic.has_ended:
            look = Look(**await page.evaluate("__forage.look()"))
            lacks_content = self._lacks_content(look)
            if lacks_content and may_leave and self.traffic.leave_late():
                break
            timers = [length for length in look.timers if length <= self._patience]
            pause = max(timers) + self._timer_wait if timers else QUIET
            if (lacks_content or look.is_short) and self.traffic.not_asking_for(
                look, lacks_content=lacks_content
            ) < pause:
                if self.deadline.left > 0:
                    has_waited = True
                    await asyncio.sleep(0.2)
                    continue
                self._is_at_rest = False
                cause = f"it still seemed to wait for its content after {self._timeout:g} s (RENDER_TIMEOUT)"
            elif not (lacks_content and (cause := self._why_no_content(look))):
                self.still_polls = self.traffic.has_polls and bool(look.requests or look.timers)
                self.still_spins = look.is_busy and self.traffic.has_shown_poll(look)
                return has_waited
            self.is_unfinished = True
            self.traffic.note_partial(cause)
            break
        return False

    def _why_no_content(self, look: Look) -> str:
        """What a page that has stopped asking may still be waiting for. Empty if it has all that it will get."""
        if self.traffic.is_kept:
            return "it has next to no content, and was kept from reloading or leaving"
        if look.has_stream:
            return "it seems to wait for its content from a WebSocket or an event stream"
        has_long_timer = any(self._patience < length <= self._timeout for length in look.timers)
        if has_long_timer and self.traffic.has_asked_for_content(look):
            return f"it seems to wait for its content on a timer of more than {self._patience:g} s; raise RENDER_WAIT"
        return ""

    async def _give_up_long_polls(self, page: Page, *, is_time_up: bool = False) -> bool:
        """If the page has its content."""
        if not (overdue := self.traffic.overdue(is_time_up=is_time_up)):
            return False
        seconds = self.deadline.left + min(_LOOKING, self._timeout / 2)
        try:
            look = Look(**await asyncio.wait_for(page.evaluate("__forage.look()"), seconds))
        except TimeoutError:
            return False
        if self._lacks_content(look) or (look.has_spinner and not all(each.asked.is_channel for each in overdue)):
            await asyncio.sleep(QUIET)
            return False
        for request in overdue:
            if self.traffic.give_up(request) and not request.asked.is_channel:
                reason = f"{request.url} was taken for a long poll; raise RENDER_TIMEOUT if it is only slow"
                self.traffic.note_partial(reason)
                self._has_given_up = True
        return True

    async def _settle(self, page: Page, *, is_patient: bool = True) -> bool:
        """Whether the page comes to rest in time: loaded, asking for nothing but polls, and with no short timer.

        Only a patient wait is held up by a timer that an earlier one gave up on.
        """
        self._is_at_rest = False
        while self.deadline.left > 0 and not self.traffic.has_ended:
            await asyncio.sleep(0.05)
            await self._give_up_long_polls(page)
            if self.traffic.quiet_for() < QUIET:
                continue
            loaded, timers, open_requests = await page.evaluate("it => __forage.state(it)", is_patient)
            idle = self.traffic.quiet_for(open_requests)
            if loaded and idle >= (max(QUIET, self._timer_wait) if timers else QUIET):
                if timers:
                    await page.evaluate("__forage.rested()")
                self._is_at_rest = True
                return not self.traffic.has_ended
        return False

    async def report(self) -> None:
        """Raises what spoilt the page. What it only had to do without goes to `failed.csv`."""
        if missed := self.traffic.missed():
            await self._committer.commit(missed)
