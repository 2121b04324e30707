"""Scrapy's `Request` as a task, so that it waits in the frontier, survives a kill and can go to any worker."""

import base64
import hashlib
import json
import math
import secrets
from collections.abc import AsyncIterable, Iterable, Iterator
from inspect import isawaitable
from typing import Any

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from crawlers.core.hops import earlier_answers, next_task, redirect_meta
from crawlers.core.interruptions import (
    BadStatus,
    ConnectionLost,
    ConnectionRefused,
    NotConnected,
    TimedOut,
    UnknownHost,
)
from crawlers.core.request_meta import refuse_taken_keys, without_download_keys
from crawlers.core.response_policy import REDIRECTS
from crawlers.errors import ForageError, TooLarge, Unusable
from crawlers.outputs import Task
from crawlers.web.urls import canonical, resolve

REQUEST = "scrapy.Request"
"""The kind of such a task."""

_SCRAPY_ERRORS = (
    (TimedOut, exceptions.DownloadTimeoutError),
    (UnknownHost, exceptions.CannotResolveHostError),
    (ConnectionRefused, exceptions.DownloadConnectionRefusedError),
    (TooLarge, exceptions.DownloadCancelledError),
    (ConnectionLost, exceptions.DownloadFailedError),
    (NotConnected, exceptions.DownloadFailedError),
)


class RequestTasks:
    """Stands in for the spider's hooks wherever a task came from a `Request`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._listed: Iterable[str] = ()
        self._firsts: dict[str, str] = {}

    def task_of(self, request: Request, page: Task | None, place: str | None) -> Task | None:
        """None if it names no web address. `place` tells a `dont_filter` request from all others, also on a resume."""
        is_rendered = request.meta.get("render", getattr(self._crawler.spider, "args").render)  # noqa: B009
        if (url := resolve(request.url, routes=bool(is_rendered))) is None:
            return None
        depth = page.depth + 1 if page else 0
        priority = request.priority - depth * self._crawler.settings.getint("DEPTH_PRIORITY")
        data = self._stored(request) | earlier_answers(page, request)
        name = self._name(request, url, data, place)
        return Task(url, REQUEST, data, priority, depth, page.url if page else None, name)

    def purpose_of(self, request: Request) -> str:
        """What tells start requests apart on every run. Headers and proxies do not, since spiders often rotate them."""
        data = self._stored(request)
        meta = {name: value for name, value in data.get("meta", {}).items() if name != "proxy"}
        parts = [request.url, meta, *(data.get(name) for name in ("method", "body", "callback", "cb_kwargs"))]
        return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=12).hexdigest()

    def wants(self, task: Task) -> bool:
        return True

    def request_for(self, task: Task) -> Request:
        data = task.data
        meta = {**data.get("meta", {}), "verbatim_url": True, "depth": task.depth, **redirect_meta(task)}
        if task.attempts and isinstance(own_retries := meta.get("retry_times", 0), int):
            meta["retry_times"] = own_retries + task.attempts
        headers = {name: [_bytes(value) for value in values] for name, values in data.get("headers", {}).items()}
        return Request(
            task.url,
            callback=self._method(data.get("callback")),
            errback=self._method(data.get("errback")),
            method=data.get("method", "GET"),
            headers=headers,
            body=base64.b64decode(data.get("body", "")),
            cookies=data.get("cookies"),
            meta=meta,
            encoding=data.get("encoding", "utf-8"),
            priority=data.get("priority", 0),
            dont_filter=data.get("dont_filter", False),
            flags=data.get("flags"),
            cb_kwargs=data.get("cb_kwargs"),
        )

    def handles(self, response: Response) -> bool:
        """Whether the callback asked for responses with this status, in any of Scrapy's ways."""
        meta, status, settings = response.meta, response.status, self._crawler.settings
        own = meta.get("handle_httpstatus_list", getattr(self._crawler.spider, "handle_httpstatus_list", ()))
        if 200 <= status < 300:
            return False
        if meta.get("handle_httpstatus_all") or status in own:
            return True
        is_allowed = settings.getbool("HTTPERROR_ALLOW_ALL") or str(status) in map(
            str, settings.getlist("HTTPERROR_ALLOWED_CODES")
        )
        return is_allowed and not (status in REDIRECTS and self.follows_redirects(response))

    def follows_redirects(self, message: Request | Response) -> bool:
        return self._crawler.settings.getbool("REDIRECT_ENABLED") and not message.meta.get("dont_redirect")

    def hop(self, task: Task, status: int, url: str) -> Task:
        """The task for a redirect's target. As in Scrapy, one that leads to a start URL reads it once more."""
        hop = next_task(task, status, url)
        if hop.name is None and canonical(url) != canonical(task.url) and self._start_url_like(url):
            hop.name = _start_url_again(url, hop.data)
        return hop

    def parse(self, response: Response, task: Task) -> Any:
        """What the callback returns. The response's request is made to look as the spider wrote it."""
        request, spider = response.request, self._crawler.spider
        assert request is not None and spider is not None
        request.callback, request.errback = (self._method(task.data.get(name)) for name in ("callback", "errback"))
        return _outputs((request.callback or spider._parse)(response, **request.cb_kwargs))

    def failed(self, task: Task, error: Exception, response: Response | None) -> Any:
        """What the errback returns, given the failure that Scrapy would give it."""
        if not (errback := self._method(task.data.get("errback"))):
            return ()
        failure = Failure(_as_in_scrapy(error, response))  # type: ignore[no-untyped-call,unused-ignore]
        failure.request = self.request_for(task)  # type: ignore[attr-defined]
        return _outputs(errback(failure))

    def _name(self, request: Request, url: str, data: dict[str, Any], place: str | None) -> str | None:
        is_plain = request.method == "GET" and not request.body
        is_plain &= self._crawler.settings.getpriority("REQUEST_FINGERPRINTER_CLASS") == 0
        if is_plain and not request.dont_filter:
            # A link to a start URL is fetched again if it is for another callback, as it is in Scrapy.
            return _start_url_again(url, data) if not _is_bare(data) and self._start_url_like(url) else None
        is_first = is_plain and place and place.startswith("start") and place.endswith(" 1")
        listed = self._start_url_like(url) if is_first and _is_bare(data) and "meta" not in data else None
        if listed and (listed == request.url or Request(listed).url == request.url):
            return None  # Scrapy's default `start`. A link back to that page needs no second request.
        fingerprint = self._crawler.request_fingerprinter.fingerprint(request).hex()
        return f"{fingerprint} {place or secrets.token_hex(8)}" if request.dont_filter else fingerprint

    def _start_url_like(self, url: str) -> str | None:
        """The first of `start_urls` that names the same page."""
        urls: Iterable[str] = getattr(self._crawler.spider, "start_urls", ())
        if self._listed is not urls:
            self._listed, self._firsts = urls, {}
            for each in [] if isinstance(urls, Iterator) else urls:
                if address := resolve(each, routes=True):
                    self._firsts.setdefault(canonical(address), each)
        return self._firsts.get(canonical(url)) if self._firsts else None

    def _stored(self, request: Request) -> dict[str, Any]:
        refuse_taken_keys(request)
        data = {
            "callback": self._name_of(request, "callback"),
            "errback": self._name_of(request, "errback"),
            "method": request.method != "GET" and request.method,
            "headers": {_text(name): list(map(_text, values)) for name, values in request.headers.items()},
            "body": base64.b64encode(request.body).decode(),
            "cookies": request.cookies,
            "meta": without_download_keys(request.meta),
            "encoding": request.encoding != "utf-8" and request.encoding,
            "priority": request.priority,
            "dont_filter": request.dont_filter,
            "flags": request.flags,
            "cb_kwargs": request.cb_kwargs,
        }
        for part in ("meta", "cb_kwargs", "cookies"):
            if problem := _not_json(data[part], part):
                raise ForageError(
                    f"the request for {request.url} cannot be stored: {problem}. Use JSON values there (text, numbers, "
                    "lists and dicts); dict(item) makes one of an item"
                )
        return {name: value for name, value in data.items() if value}

    def _name_of(self, request: Request, role: str) -> str | None:
        if (method := getattr(request, role)) is None:
            return None
        spider, name = self._crawler.spider, getattr(method, "__name__", "")
        if getattr(method, "__self__", None) is spider:
            names = [name] if getattr(spider, name, None) == method else dir(type(spider))
            if found := next((each for each in names if getattr(type(spider), each, None) is method.__func__), None):
                return found
        raise ForageError(
            f"the request for {request.url} cannot be stored: its {role} {name or method!r} is not a method of the "
            "spider. Make it one, and pass values to it in cb_kwargs"
        )

    def _method(self, name: str | None) -> Any:
        if name and not callable(getattr(self._crawler.spider, name, None)):
            raise ForageError(f"requests are waiting for the method {name}, which the spider no longer has")
        return name and getattr(self._crawler.spider, name)


async def _outputs(returned: Any) -> Any:
    """A callback or errback may yield its output, or return one value or a list, also from a coroutine."""
    if isawaitable(returned):
        returned = await returned
    if isinstance(returned, Failure):
        return ()
    return returned if isinstance(returned, AsyncIterable) else arg_to_iter(returned)


def _start_url_again(url: str, data: dict[str, Any]) -> str:
    return f"{canonical(url)} for {data.get('callback', 'parse')}"


def _is_bare(data: dict[str, Any]) -> bool:
    return data.get("callback", "parse") == "parse" and "cb_kwargs" not in data


def _not_json(value: object, path: str, depth: int = 0) -> str | None:
    """What would not come back from JSON as it went in. A tuple comes back as a list."""
    if depth > 100:
        return f"{path[:80]}... is nested more than 100 deep"
    if isinstance(value, dict):
        if odd := [key for key in value if not isinstance(key, str)]:
            return f"{path} has the key {odd[0]!r}, which is not text"
        parts = ((f"{path}[{key!r}]", part) for key, part in value.items())
    elif isinstance(value, list | tuple):
        parts = ((f"{path}[{number}]", part) for number, part in enumerate(value))
    elif isinstance(value, float) and not math.isfinite(value):
        return f"{path} is {value}"
    else:
        is_plain = value is None or isinstance(value, str | int | float)
        return None if is_plain else f"{path} is of the type {type(value).__name__}"
    return next(filter(None, (_not_json(part, place, depth + 1) for place, part in parts)), None)


def _as_in_scrapy(error: Exception, response: Response | None) -> BaseException:
    if isinstance(error, BadStatus) and response is not None:
        return HttpError(response, "Ignoring non-200 response")
    if type(error) is Unusable and isinstance(cause := error.__cause__, Exception):  # as from robots.txt's request
        return _as_in_scrapy(cause, None)
    return next((theirs(str(error)) for ours, theirs in _SCRAPY_ERRORS if isinstance(error, ours)), error)


def _text(value: bytes) -> str:
    return value.decode("latin-1")


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")
