"""The one search of a whole page that every response gets. The checks of its meta tags and headlines share it."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from ahocorasick_rs import BytesAhoCorasick
from scrapy.http import Response, TextResponse

T = TypeVar("T")

_META = re.compile(rb"""<(?i:meta)[\s/](?>[^<>=]++|=\s*+(?>"[^"]*+"|'[^']*+')?+)*+""")
_HEADLINE = re.compile(rb"<(?i:title|h[12])\b[^<>]{0,500}+>((?>[^<]++|<(?!/(?i:title|h[12])\b))*+)")
_HEADLINE_BYTES = 300
_HEADLINE_REACH = 1000
"""Bytes that hold the longest start tag and the text after it."""
_META_STARTS = [b"<me", b"<mE", b"<Me", b"<ME"]
_STARTS = BytesAhoCorasick([*_META_STARTS, b"<ti", b"<tI", b"<Ti", b"<TI", b"<h1", b"<H1", b"<h2", b"<H2"])
"""It passes over a page several times as fast as a regular expression does."""
_WINDOW, _MAX_STARTS = 2**18, 20_000


class Excerpt(NamedTuple):
    """All that looks like a meta tag, the title or a main heading, in scripts and comments too.

    What it lacks, the page lacks. For what it has, a parser must say what that means. A page with very many such tags
    is its own excerpt.
    """

    meta_tags: bytes
    """In lower case."""
    headlines: bytes
    """The start of each one's content."""


def once_per_response(function: Callable[[Response], T]) -> Callable[[Response], T]:
    known = WeakKeyDictionary[Response, T]()

    @wraps(function)
    def remembered(response: Response) -> T:
        if (value := known.get(response)) is None:
            value = known[response] = function(response)
        return value

    return remembered


@once_per_response
def excerpt_of(response: Response) -> Excerpt:
    body = response.body
    if (starts := _starts_in(body)) is None:
        return Excerpt(body.lower(), body)
    tags = b">".join([tag[0] for tag in _meta_tags(body, starts.meta_tags)])
    return Excerpt(tags.lower(), b" ".join(_headlines(body, starts.headlines)))


def opening_with(response: TextResponse, mark: re.Pattern[bytes]) -> str:
    """The page as far as the last meta tag that holds the mark in lower case. That is less to parse."""
    body = response.body
    if starts := _starts_in(body):
        ends = (tag.end() + 1 for tag in _meta_tags(body, starts.meta_tags) if mark.search(tag[0].lower()))
        body = body[: max(ends, default=0)]
    return body.decode(response.encoding, "replace").removeprefix("\ufeff")


class _Starts(NamedTuple):
    meta_tags: list[int]
    headlines: list[int]


def _starts_in(body: bytes) -> _Starts | None:
    """None if there are too many to look at one by one."""
    starts = _Starts([], [])
    for offset in range(0, len(body), _WINDOW):
        found = _STARTS.find_matches_as_indexes(memoryview(body)[offset : offset + _WINDOW + 2])
        starts.meta_tags.extend([offset + start for kind, start, _ in found if kind < len(_META_STARTS)])
        starts.headlines.extend([offset + start for kind, start, _ in found if kind >= len(_META_STARTS)])
        if sum(map(len, starts)) > _MAX_STARTS:
            return None
    return starts


def _meta_tags(body: bytes, starts: list[int]) -> Iterator[re.Match[bytes]]:
    end = 0
    for start in starts:
        if start >= end and (tag := _META.match(body, start)):
            end = tag.end()
            yield tag


def _headlines(body: bytes, starts: list[int]) -> Iterator[bytes]:
    end = 0
    for start in starts:
        if start >= end and (headline := _HEADLINE.match(body, start, start + _HEADLINE_REACH)):
            text = headline[1][:_HEADLINE_BYTES]
            end = headline.start(1) + len(text)
            yield text
