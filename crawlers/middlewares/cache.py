"""The HTTP cache. It asks the server every time, unless the spider has said how long a copy stays fresh.

A spider says so in a request's meta; a copy is fresh when every statement that is given holds:

- `cache_max_age`: it was confirmed at most this many seconds ago (`math.inf` for ever).
- `cache_fresh_after`: it was confirmed after this Unix time.
- `cache_tag`: it was stored under the same tag, such as a sitemap's `lastmod`.

With `cache_check`, a function of the copy, only a copy that passes is fresh, and a redirect only if its target's does.
With `cache_later_tag`, a copy whose tag sorts after the request's is given too, for the spider to judge.
A response from the cache has the flag `cached`, and `cache_confirmed` in its meta.
"""

import asyncio
import hashlib
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.statscollectors import StatsCollector

from crawlers.core.response_policy import REDIRECTS, TEMPORARY_REDIRECTS
from crawlers.core.services import services_of
from crawlers.core.sessions import Sessions
from crawlers.middlewares.cachefile import CacheEntry, CacheFile
from crawlers.utils.files import why_no_folder
from crawlers.web.holding import holding_page
from crawlers.web.refresh import refresh_target
from crawlers.web.responses import STOPPED, header, listed, response_of
from crawlers.web.urls import resolve

T = TypeVar("T")

_STATEMENTS = ("cache_max_age", "cache_fresh_after", "cache_tag")
_BYPASS = ("Authorization", "Cookie", "Range", "If-None-Match", "If-Modified-Since")
_VALIDATORS = {"Etag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_NOT_KEPT = {"Set-Cookie", "Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection", "Keep-Alive"}
_MAX_HOPS = 5
_APACHE_TAG = re.compile(r'^(.+)-(?:gzip|br)"$')
"""Apache adds the coding to the ETag of what it compresses, and then knows it only without."""


class CacheMiddleware:
    def __init__(self, file: CacheFile, stats: StatsCollector, sessions: Sessions) -> None:
        self._file, self._stats, self._sessions = file, stats, sessions
        self._thread = ThreadPoolExecutor(1, "cache")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        if reason := why_no_folder(settings["HTTPCACHE_DIR"]):
            services_of(crawler).life.say(f"HTTPCACHE_DIR: {reason}, so this crawl has no cache.")
            raise NotConfigured
        folder = Path(settings["HTTPCACHE_DIR"]).expanduser()
        file = CacheFile(folder, int(settings.getfloat("HTTPCACHE_MAX_MB") * 1024**2))
        cache = cls(file, crawler.stats, services_of(crawler).policy.sessions)
        services_of(crawler).life.at_end.push_async_callback(cache._call, cache._file.close)
        return cache

    async def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if "cache_key" not in meta:  # else it is being sent again, through another proxy
            if not _cacheable(request) or self._sessions.is_personal(request.url):
                return None
            meta["cache_key"] = key = self._key(request)
            meta["cache_entry"] = await self._copy_for(request, key)
            if meta["cache_entry"] is None:
                self._count("miss")
            meta["cache_forget"] = partial(self._thread.submit, self._file.delete, key)
        entry: CacheEntry | None = meta["cache_entry"]
        if entry is None:
            return None
        is_trusted = await self._passes_check(request, entry)
        if is_trusted and _fresh(entry, meta):
            self._count("hit")
            return _response(entry, request)
        if request.method == "GET":
            for validator, condition in _VALIDATORS.items():
                # If the copy is a holding page, the real one is older, and "not modified since" would confirm it.
                if validator == "Last-Modified" and not is_trusted:
                    continue
                if (value := entry.headers.get(validator, [""])[-1]) and value.isascii():
                    request.headers[condition] = _APACHE_TAG.sub(r'\g<0>, \1"', value)
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        key, old = request.meta.pop("cache_key", None), request.meta.pop("cache_entry", None)
        if key is None or "cached" in response.flags:
            return response
        headers = {
            name.decode("latin-1"): [value.decode("latin-1") for value in values]
            for name, values in response.headers.items()
            if name.decode("latin-1") not in _NOT_KEPT
        }
        tag = request.meta.get("cache_tag")
        if response.status == 304 and old:
            self._count("revalidate")
            headers.pop("Content-Type", None)  # many servers put their default type on a 304
            confirmed = CacheEntry(old.status, old.headers | headers, old.body, tag, time.time())
            await self._call(self._file.put, key, confirmed)
            return _response(confirmed, request)
        self._count("invalidate" if old else "firsthand")
        says_nothing = STOPPED in response.flags or holding_page(response)  # of the page as it is now
        if not says_nothing and _worth_keeping(request, response) and not self._sessions.is_personal(request.url):
            self._count("store")
            await self._call(self._file.put, key, CacheEntry(response.status, headers, response.body, tag))
            return response
        self._count("uncacheable")
        if old and not says_nothing and response.status < 500 and response.status != 429:
            await self._call(self._file.delete, key)
        return response

    def _count(self, event: str) -> None:
        self._stats.inc_value(f"httpcache/{event}")

    def _key(self, request: Request) -> bytes:
        """Of every header too, so that whatever a response's `Vary` names is the same."""
        headers = request.headers
        if added := self._sessions.start_headers(request.url):
            headers = Headers(added)
            headers.update(request.headers)
        parts = (request.method, request.url, request.body, sorted(headers.items()))
        return hashlib.blake2b(repr(parts).encode(), digest_size=16).digest()

    async def _copy_for(self, request: Request, key: bytes) -> CacheEntry | None:
        """A file that an earlier version wrote may hold responses that are not the page."""
        entry = await self._call(self._file.get, key)
        if entry is None or entry.status in TEMPORARY_REDIRECTS or holding_page(_copy(entry, request)):
            return None
        return entry

    async def _passes_check(self, request: Request, entry: CacheEntry) -> bool:
        if (check := request.meta.get("cache_check")) is None:
            return True
        copy = _copy(entry, request)
        for _ in range(_MAX_HOPS):
            if copy.status not in REDIRECTS:
                return bool(check(copy))
            request = request.replace(url=resolve(header(copy, "Location"), copy.url) or copy.url)
            if (target := await self._copy_for(request, self._key(request))) is None:
                break
            copy = _copy(target, request)
        return False

    async def _call(self, work: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *args)


def _stated(meta: dict[str, Any]) -> bool:
    return any(meta.get(name) is not None for name in _STATEMENTS)


def _cacheable(request: Request) -> bool:
    if request.meta.get("dont_cache") or any(name in request.headers for name in _BYPASS):
        return False
    return request.method == "GET" or _stated(request.meta)


def _fresh(entry: CacheEntry, meta: dict[str, Any]) -> bool:
    max_age, after, tag = (meta.get(name) for name in _STATEMENTS)
    if meta.get("cache_later_tag") and (entry.tag or "") > (tag or ""):
        return True
    return (
        _stated(meta)
        and (max_age is None or time.time() - entry.confirmed <= max_age)
        and (after is None or entry.confirmed > after)
        and (tag is None or entry.tag == tag)
    )


def _worth_keeping(request: Request, response: Response) -> bool:
    if "*" in listed(response, "Vary"):
        return False
    if b"Set-Cookie" in response.headers and (response.status in REDIRECTS or refresh_target(response)):
        return False  # it may be a cookie check, which a copy without the cookie would never pass
    if _stated(request.meta):
        return response.status == 200 or response.status in REDIRECTS - TEMPORARY_REDIRECTS
    forbidden = "no-store" in listed(response, "Cache-Control").lower()
    return response.status == 200 and not forbidden and any(name in response.headers for name in _VALIDATORS)


def _response(entry: CacheEntry, request: Request) -> Response:
    request.meta["cache_confirmed"] = entry.confirmed
    return _copy(entry, request)


def _copy(entry: CacheEntry, request: Request) -> Response:
    headers = Headers(entry.headers, encoding="latin-1").copy()  # The copy encodes new values as Scrapy does.
    return response_of(request.url, entry.status, headers, entry.body, request, ["cached"])
