"""The browser, through scrapy-playwright. Each page gets a context of its own, so nothing carries over."""

import asyncio
import os
import socket
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawlers.core.downloader import GRACE
from crawlers.core.interruptions import Transient
from crawlers.core.services import Services
from crawlers.errors import ForageError, TooLarge
from crawlers.middlewares.browser.long_polls import LongPolls
from crawlers.middlewares.browser.resources import Resources
from crawlers.middlewares.browser.tab import Tab
from crawlers.web.urls import host_of

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    # What a proxy does not carry: name look-ups and WebRTC's UDP.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_WINDOW = {"width": 1280, "height": 4000}  # Tall, so that what loads when it comes into view does.


class Chromium:
    def __init__(self, crawler: Crawler, services: Services, program: str) -> None:
        self._settings = settings = crawler.settings
        self._services = services
        self._resources = Resources(services.fetcher, crawler.signals)
        self._long_polls = LongPolls(settings.getfloat("RENDER_WAIT"))
        self._polling_hosts: set[str] = set()
        self._tabs = asyncio.Semaphore(max(1, settings.getint("RENDER_PAGES")))
        self._numbers = count()
        self._starting = asyncio.Lock()
        self._started = False
        # The browser's proxy is a port that we hold and never listen on. Whatever a tab does not hand to the crawl
        # (WebSockets, pop-ups, prefetches, the browser's own traffic) ends there.
        self._dead_end = socket.socket()
        self._dead_end.bind(("127.0.0.1", 0))
        proxy = {"server": f"http://127.0.0.1:{self._dead_end.getsockname()[1]}", "bypass": "<-loopback>"}
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root.
        self._handler = ScrapyPlaywrightDownloadHandler(crawler)
        self._handler.config = replace(
            self._handler.config,
            browser_type_name="chromium",
            cdp_url=None,
            connect_url=None,
            startup_context_kwargs={},
            navigation_timeout_ms=0,
            target_closed_max_retries=0,
            launch_options={
                "executable_path": program,
                "args": _FLAGS,
                "proxy": proxy,
                "chromium_sandbox": settings.getbool("RENDER_SANDBOX") and not is_root,
                "handle_sigint": False,
                "handle_sigterm": False,
            },
        )

    async def render(self, request: Request, document: TextResponse) -> Response:
        """The document as its scripts leave it, or a redirect if they leave for another page."""
        async with self._tabs:
            await self._start()
            tab = Tab(self._settings, self._services, self._resources, self._long_polls, document)
            name = f"page {next(self._numbers)}"
            try:
                async with self._services.life.until_stopped(GRACE), tab.deadline.enforced():
                    opened = await self._handler.download_request(self._request(document.url, name, tab))
                    button, label = request.meta.get("press"), request.meta.get("press_text")
                    html = await tab.read(opened.meta["playwright_page"], button, label)
            except BrowserError as error:
                if not tab.traffic.left_for:
                    raise Transient(f"the browser failed: {error.message.splitlines()[0]}") from None
            finally:
                await tab.traffic.close()
                if context := self._handler.context_wrappers.get(name):
                    with suppress(BrowserError):
                        await context.context.close()
        await tab.report()
        if tab.traffic.left_for:
            return Response(document.url, status=302, headers={"Location": tab.traffic.left_for}, request=request)
        if tab.still_spins:
            self._services.life.say(f"{document.url} was read in spite of its spinner, since it shows what it polls.")
        elif tab.still_polls and (host := host_of(document.url)) not in self._polling_hosts:
            self._polling_hosts.add(host)
            self._services.life.say(
                f"{document.url} looked complete, and was read while it still polled. "
                f"If pages of {host} lack content, raise RENDER_WAIT."
            )
        body = html.encode(errors="replace")
        if 0 < (limit := self._settings.getint("DOWNLOAD_MAXSIZE")) < len(body):
            raise TooLarge(f"too large: more than {limit} bytes once rendered (DOWNLOAD_MAXSIZE)")
        headers = document.headers.copy()
        headers["Content-Type"], headers["Content-Length"] = "text/html; charset=utf-8", len(body)
        flags = [*document.flags, "rendered", *(["unfinished"] if tab.is_unfinished else [])]
        return HtmlResponse(document.url, headers=headers, body=body, encoding="utf-8", flags=flags, request=request)

    async def close(self) -> None:
        with suppress(BrowserError):
            await self._handler.close()
        self._dead_end.close()

    async def _start(self) -> None:
        """scrapy-playwright starts with the engine and has no public call to start later, on first need."""
        async with self._starting:
            try:
                if not self._started:
                    await self._handler._maybe_launch_in_thread()
                    self._started = True
                await self._handler._maybe_launch_browser()
            except BrowserError as error:
                cause = error.message.splitlines()[0]
                if self._handler.config.launch_options["chromium_sandbox"]:
                    cause += "; if its sandbox cannot work here, as in some containers, pass -s RENDER_SANDBOX=False"
                raise ForageError(f"cannot start Chromium: {cause}") from None

    def _request(self, url: str, name: str, tab: Tab) -> Request:
        context: dict[str, Any] = {
            "user_agent": self._settings["USER_AGENT"],
            "viewport": _WINDOW,
            "service_workers": "block",
            "accept_downloads": False,
        }
        meta = {
            "verbatim_url": True,
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context": name,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": tab.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        return Request(url, meta=meta)
