"""What a reader is given, and what it must be.

A reader turns one document into values, and touches no database, learner or network. It, its document and its result
can all be pickled, so that it runs in a reader process. `ForageSpider.read_page` is the one place that calls it.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.http import Response

from crawlers.web.urls import PageUrl

T = TypeVar("T")

_SENT, _RECEIVED = WeakValueDictionary[int, Response](), WeakValueDictionary[int, Response]()
"""The responses that went to a reader process, and their copies there, by the id of the original."""


class Document:
    """Pickled as its URL, status, headers and body. Of its request, only the plain values in `meta` go along."""

    def __init__(self, response: Response, url: str | None = None) -> None:
        self.response = response
        self._url = url

    @property
    def url(self) -> str:
        """The address by which the crawl knows the page."""
        return PageUrl.of(self.response, self._url)

    @property
    def meta(self) -> dict[str, Any]:
        return self.response.request.meta if self.response.request else {}

    def __reduce__(self) -> tuple[Any, ...]:
        response = self.response
        parts = {"url": response.url, "status": response.status, "body": response.body, "flags": response.flags}
        parts |= {"headers": dict(response.headers), "protocol": response.protocol, "ip_address": response.ip_address}
        if encoding := getattr(response, "encoding", None):
            parts["encoding"] = encoding
        plain = {name: value for name, value in self.meta.items() if _is_plain(value)}
        _SENT[id(response)] = response
        return _rebuilt, (type(response), parts, plain, self._url, id(response))


Reader: TypeAlias = Callable[[Document], T]


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return value is None or type(value) in (str, int, float, bool, bytes)


def _rebuilt(kind: type[Response], parts: dict[str, Any], meta: dict[str, Any], url: str | None, key: int) -> Document:
    response = _RECEIVED[key] = kind(**parts, request=Request(parts["url"], meta={"verbatim_url": True} | meta))
    return Document(response, url)


def to_send_back(text: str) -> object:
    """What to pickle in place of a text. That of a whole response need not travel, since the crawl has it too."""
    keys = [key for key, response in _RECEIVED.items() if getattr(response, "text", None) is text]
    return _TextOf(keys[-1]) if keys else text


class _TextOf:
    def __init__(self, key: int) -> None:
        self._key = key

    def __reduce__(self) -> tuple[Any, ...]:
        return _text_of, (self._key,)


def _text_of(key: int) -> str:
    return (_RECEIVED.get(key) or _SENT[key]).text
