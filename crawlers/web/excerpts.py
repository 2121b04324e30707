"""The one search of a whole page that every response gets. The checks of its meta tags and headlines share it."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from scrapy.http import Response, TextResponse

T = TypeVar("T")

_ATTRIBUTES = rb"""[\s/](?>[^<>=]++|=\s*+(?>"[^"]*+"|'[^']*+')?+)*+"""
_META = rb"(?i:meta)" + _ATTRIBUTES
_HEADLINE = rb"(?i:title|h[12])\b"
_INSIDE = rb"[^<>]{0,500}+>(?>[^<]{1,300}+|<%s|<(?!/%s)){0,300}+" % (_META, _HEADLINE)
# Two plain letters rule out nearly every tag, and sooner than a lookahead or a choice of names does.
_WANTED = re.compile(rb"<[mMtThH][eEiI12](?:(?i:(?<=me)ta)%s|(?i:(?<=ti)tle|(?<=h[12]))\b%s)" % (_ATTRIBUTES, _INSIDE))


def once_per_response(function: Callable[[Response], T]) -> Callable[[Response], T]:
    known = WeakKeyDictionary[Response, T]()

    @wraps(function)
    def remembered(response: Response) -> T:
        if (value := known.get(response)) is None:
            value = known[response] = function(response)
        return value

    return remembered


@once_per_response
def excerpt_of(response: Response) -> bytes:
    """All that looks like a meta tag, the title or a main heading, in scripts and comments too.

    What it lacks, the page lacks. For what it has, a parser must say what that means.
    """
    return b"</h1>".join(_WANTED.findall(response.body))


def opening_with(response: TextResponse, mark: re.Pattern[bytes]) -> str:
    """The page as far as the last part of its excerpt that holds the mark in lower case. That is less to parse."""
    ends = (part.end() + 1 for part in _WANTED.finditer(response.body) if mark.search(part[0].lower()))
    return response.body[: max(ends, default=0)].decode(response.encoding, "replace").removeprefix("\ufeff")
