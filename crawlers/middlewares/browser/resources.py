"""A page's scripts and data, fetched as the crawl fetches anything: guarded, polite, proxied and counted."""

from collections.abc import Callable
from typing import NamedTuple

from scrapy import Request, signals
from scrapy.http import Response
from scrapy.signalmanager import SignalManager

from crawlers.core.fetch import Fetcher
from crawlers.utils.locks import Locks
from crawlers.web.urls import resolve

KEPT_SCRIPT_BYTES = 64 * 1024**2

_ON_SENDING = "on_sending"
_FOR_THE_PAGE = [status for status in range(300, 500) if status not in (408, 429)]
_OURS_TO_SET = {"host", "connection", "content-length", "accept-encoding", "user-agent", "transfer-encoding"}
_OF_THE_TRANSFER = {"connection", "content-length", "content-encoding", "transfer-encoding", "keep-alive"}


class Resource(NamedTuple):
    url: str
    """After redirects."""
    status: int
    headers: dict[str, str]
    body: bytes


def headers_for_browser(response: Response) -> dict[str, str]:
    named = {name.decode("latin-1").lower(): values for name, values in response.headers.items()}
    return {
        name: (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        for name, values in named.items()
        if name not in _OF_THE_TRANSFER
    }


class Resources:
    def __init__(self, fetcher: Fetcher, events: SignalManager) -> None:
        events.connect(self._on_sent, signals.request_reached_downloader)
        events.connect(self._on_ended, signals.request_left_downloader)
        self._fetcher = fetcher
        self._scripts: dict[str, Resource] = {}
        self._script_bytes = 0
        self._loading = Locks()

    async def script(self, url: str, headers: dict[str, str], page: str) -> Resource:
        """A site's pages share their scripts, so the latest used are kept."""
        async with self._loading[url]:
            if known := self._scripts.pop(url, None):
                self._scripts[url] = known
                return known
            script = await self.load(url, "GET", headers, None, page)
        if "no-store" not in script.headers.get("cache-control", ""):
            self._scripts[url] = script
            self._script_bytes += len(script.body) + len(url)
            while self._script_bytes > KEPT_SCRIPT_BYTES:
                oldest = next(iter(self._scripts))
                self._script_bytes -= len(self._scripts.pop(oldest).body) + len(oldest)
        return script

    async def load(
        self,
        url: str,
        method: str,
        headers: dict[str, str],
        body: bytes | None,
        page: str,
        on_sending: Callable[[bool], None] | None = None,
    ) -> Resource:
        """Redirects are followed here, since a browser that is handed one would follow it by itself."""
        headers = {name: value for name, value in headers.items() if name not in _OURS_TO_SET and name[0] != ":"}
        meta = {"handle_httpstatus_list": _FOR_THE_PAGE, "dont_retry": method != "GET", "verbatim_url": True}
        meta |= {"sent_by": page, _ON_SENDING: on_sending}
        request = Request(url, method=method, headers=headers, body=body, meta=meta)
        response = await self._fetcher.fetch(request, as_browser=True)
        landing = url if response.url == resolve(url) else response.url
        return Resource(landing, response.status, headers_for_browser(response), response.body)

    def _on_sent(self, request: Request) -> None:
        if tell := request.meta.get(_ON_SENDING):
            tell(True)

    def _on_ended(self, request: Request) -> None:
        if tell := request.meta.get(_ON_SENDING):
            tell(False)
