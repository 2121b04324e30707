"""Where a redirect takes a Scrapy request: to a new task if it was queued, and else to a new request."""

from dataclasses import replace
from typing import Any

from scrapy import Request

from crawlers.core.request_meta import FORM_HOPS, without_download_keys
from crawlers.core.response_policy import REDIRECTS
from crawlers.errors import Unusable
from crawlers.outputs import Task
from crawlers.web.urls import canonical, origin_of

_OF_THE_BODY = ("Content-Type", "Content-Length", "Content-Encoding", "Content-Language", "Content-Location")
_OF_THE_ORIGIN = ("Authorization", "Cookie")
_ANSWERS = "answers"
"""In a task's data: the pages that the forms before it led to, if each of those forms was on the last such page."""
_KEPT_ANSWERS = 8
_REASONS = "redirect_reasons"


def next_task(task: Task, status: int, url: str) -> Task:
    """A form's answer is named after the form, so it is read although the crawl has seen its address before."""
    hop, data = task.redirected(url), dict(task.data)
    method = data.get("method", "GET")
    dropped = _dropped_headers(task.url, url, method, status)
    if _turns_into_get(method, status):
        data = {name: value for name, value in data.items() if name not in ("method", "body")}
        data["after_post"] = True
    data["headers"] = {name: values for name, values in data.get("headers", {}).items() if name not in dropped}
    data[_REASONS] = [*data.get(_REASONS, [])[: len(task.via)], _reason(status)]
    data.pop("cookies", None)  # they are in the jar by now
    if "meta" in data:
        data["meta"] = _meta_for(data["meta"], task.url, url)
    if _answer(data, url) in data.get(_ANSWERS, ()):  # as when a login fails, and its form has a new token each time
        raise Unusable(f"form loop: it leads back to {url} again; send it with dont_filter=True if it should")
    if data.get("dont_filter") and task.name is None and canonical(url) != canonical(task.url):  # a start URL
        hop.name = f"{canonical(task.url)} {canonical(url)}"
    return replace(hop, data=data)


def redirect_meta(task: Task) -> dict[str, Any]:
    """What Scrapy's redirect middlewares would have noted on the way to the task."""
    return _told(list(task.via), task.data.get(_REASONS, [])) if task.via else {}


def earlier_answers(page: Task | None, request: Request) -> dict[str, list[str]]:
    """What a request's task must know of the page that gave it, so that forms do not lead in a circle."""
    if page is None or not page.data.get("after_post") or request.method == "GET" or request.dont_filter:
        return {}
    return {_ANSWERS: [*page.data.get(_ANSWERS, ()), _answer(page.data, page.url)][-_KEPT_ANSWERS:]}


def next_request(request: Request, status: int, url: str) -> Request:
    via = [*request.meta.get("redirect_urls", ()), request.url]
    meta = _meta_for(without_download_keys(request.meta), request.url, url)
    meta |= {"verbatim_url": True, "first_url": meta.get("first_url", via[0])}
    meta |= _told(via, [*request.meta.get(_REASONS, ()), _reason(status)])
    meta[FORM_HOPS] = request.meta.get(FORM_HOPS, 0)
    hop = request.replace(url=url, meta=meta, cookies=None, cls=Request)
    if _turns_into_get(request.method, status):
        hop = hop.replace(method="GET", body=b"", meta=meta | {FORM_HOPS: len(via)})
    for name in _dropped_headers(request.url, url, request.method, status):
        hop.headers.pop(name, None)
    return hop


def passed_by(request: Request) -> list[str]:
    """The addresses to which a redirect would be a loop. A form often leads back to its own."""
    return list(request.meta.get("redirect_urls", ()))[request.meta.get(FORM_HOPS, 0) :]


def _reason(status: int) -> int | str:
    return status if status in REDIRECTS else "meta refresh"


def _told(via: list[str], reasons: list[int | str]) -> dict[str, Any]:
    return {"redirect_urls": via, _REASONS: list(reasons), "redirect_times": len(via)}


def _turns_into_get(method: str, status: int) -> bool:
    """As in a browser, most redirects do that to a POST, and so does a page that refreshes."""
    if status == 303 or status not in REDIRECTS:
        return method not in ("GET", "HEAD")
    return status in (301, 302) and method == "POST"


def _dropped_headers(source: str, url: str, method: str, status: int) -> tuple[str, ...]:
    of_the_origin = _OF_THE_ORIGIN if origin_of(url) != origin_of(source) else ()
    return of_the_origin + (_OF_THE_BODY if _turns_into_get(method, status) else ())


def _meta_for(meta: dict[str, Any], source: str, url: str) -> dict[str, Any]:
    """A login that names no domain is for the origin that it was sent to."""
    if origin_of(url) == origin_of(source) or meta.get("http_auth_domain"):
        return meta
    return {name: value for name, value in meta.items() if name not in ("http_user", "http_pass")}


def _answer(data: dict[str, Any], url: str) -> str:
    return f"{data.get('callback', 'parse')} {canonical(url)}"
