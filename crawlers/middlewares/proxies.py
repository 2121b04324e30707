"""Proxies: `PROXIES` in rotation, or `HTTP_PROXY` and `HTTPS_PROXY`. With any set, no request goes around them."""

import logging
import re
from dataclasses import dataclass
from time import monotonic
from typing import Self
from urllib.parse import quote, unquote
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawlers.core.crawl import Crawl, crawl_of
from crawlers.core.interruptions import ProxyDown, Transient
from crawlers.errors import ForageError, InputError
from crawlers.lists import read_list
from crawlers.secrets import conceal, conceal_in
from crawlers.web.urls import host_of

logger = logging.getLogger(__name__)

DEAD_AFTER = 4
"""Failures in a row that are surely the proxy's. One that may be the site's counts a third."""
LONGEST_REST = 300

_HEADER = re.compile(r"prox(?:y|ies)(?:[ _-]?(?:url|address))?|urls?")
_HOST = r"(?P<host>\[[0-9a-fA-F:]+\]|[\w.-]+)"
_ADDRESS = re.compile(
    rf"(?:(?P<scheme>\w+)://)?(?:(?P<user>[^:@]*)(?::(?P<password>.*))?@)?{_HOST}(?::(?P<port>\d{{1,5}}))?/?"
)
_VENDOR_ADDRESS = re.compile(rf"(?P<scheme>){_HOST}:(?P<port>\d{{1,5}}):(?P<user>[^:]+):(?P<password>.+)")


@dataclass(eq=False)
class Proxy:
    name: str
    url: str
    """With its user name and password."""
    strikes: float = 0.0
    rests: int = 0
    resting_until: float = 0.0
    used: float = 0.0
    last_error: str = ""


def read_proxy(text: str, place: str) -> Proxy:
    """`[scheme://][user:password@]host:port`, or `host:port:user:password` as vendors list them."""
    conceal_in(text)
    match = _VENDOR_ADDRESS.fullmatch(text) or _ADDRESS.fullmatch(text)
    if not match or not (match["port"] or match["scheme"]) or int(match["port"] or 0) > 65535:
        raise InputError(f"{place} is not a proxy address such as http://user:password@host:port")
    scheme = (match["scheme"] or "http").lower()
    if scheme not in ("http", "https"):
        raise InputError(f"{place} is a {scheme} proxy; only http and https proxies work")
    name = match["host"].lower() + (f":{match['port']}" if match["port"] else "")
    conceal(match["password"] or "")
    login = ":".join(quote(unquote(match[part] or ""), safe="") for part in ("user", "password"))
    return Proxy(name, f"{scheme}://{login + '@' if match['user'] else ''}{name}")


def read_proxies(settings: BaseSettings) -> list[Proxy]:
    value = settings.get("PROXIES")
    if not value:
        return []
    try:
        entries = read_list(value if isinstance(value, str) else " ".join(value), r"[\s,]+", _HEADER)
        return [read_proxy(text, f"entry {n}{place}") for n, (text, place) in enumerate(entries, 1)]
    except InputError as error:
        raise InputError(f"PROXIES: {error}") from None


class ProxyMiddleware:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._backoff = crawl.settings.getfloat("RETRY_BACKOFF")
        self._environment: dict[str, str] = {}
        if listed := read_proxies(crawl.settings):
            self._pools = {"http": listed, "https": listed}
            return
        self._environment = getproxies_environment()
        self._pools = {
            scheme: [read_proxy(self._environment[scheme], f"{scheme.upper()}_PROXY")]
            for scheme in ("http", "https")
            if scheme in self._environment
        }
        if not self._pools:
            raise NotConfigured
        self._pools.setdefault("https", self._pools.get("http", []))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawl_of(crawler))

    async def process_request(self, request: Request) -> None:
        pool = self._pools.get(request.url.partition(":")[0])
        if pool and not proxy_bypass_environment(host_of(request.url), self._environment):
            proxy = await self._pick(pool)
            request.meta["proxy"], request.meta["proxy_in_use"] = proxy.url, proxy

    def process_response(self, request: Request, response: Response) -> Response:
        if proxy := request.meta.pop("proxy_in_use", None):
            proxy.strikes = 0
            if response.status in (502, 503, 504):
                self._rest(proxy, 0, f"HTTP {response.status}")
            else:
                proxy.rests = 0
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        proxy = request.meta.pop("proxy_in_use", None)
        if proxy and isinstance(exception, ProxyDown):
            self._rest(proxy, 1, str(exception))
            return request.copy()
        if proxy and isinstance(exception, Transient):  # inside an https tunnel, the site is as likely at fault
            self._rest(proxy, 1 / 3 if request.url.startswith("http:") else 0, str(exception))
        return None

    async def _pick(self, pool: list[Proxy]) -> Proxy:
        """The longest unused of those that are not resting. A dead one gets another try after each rest."""
        while alive := [proxy for proxy in pool if proxy.strikes < DEAD_AFTER]:
            now = monotonic()
            usable = [p for p in pool if p.resting_until <= now] or [p for p in alive if p.strikes < 1]
            if usable:
                proxy = min(usable, key=lambda proxy: proxy.used)
                proxy.used = now
                return proxy
            await self._crawl.sleep(min(min(proxy.resting_until for proxy in alive) - now, 8 * self._backoff))
            min(alive, key=lambda proxy: proxy.resting_until).resting_until = 0.0
        which = "the proxy is" if len(pool) == 1 else f"all {len(pool)} proxies are"
        raise ForageError(f"{which} dead, and nothing is sent direct ({pool[0].name}: {pool[0].last_error})")

    def _rest(self, proxy: Proxy, strike: float, why: str) -> None:
        now = monotonic()
        if proxy.resting_until > now and proxy.strikes >= 1:  # requests that were already on their way count once
            return
        proxy.strikes += strike
        proxy.last_error = why
        proxy.resting_until = now + min(self._backoff * 2.0 ** min(proxy.rests, 10), LONGEST_REST)
        proxy.rests += 1
        logger.warning("Proxy %s rests: %s", proxy.name, why)
