"""What a page asks of crawlers, in its robots meta tags and its `X-Robots-Tag` headers."""

import re
from collections.abc import Iterator
from functools import lru_cache

from scrapy.http import Response, TextResponse

from crawlers.web.excerpts import excerpt_of, opening_with
from crawlers.web.page import is_html
from crawlers.web.parsing import parse_html

NOFOLLOW = "robots_nofollow"
"""The key in a response's meta that says that its links are left alone."""
MARKS = "robots_marks"
"""The key in a response's meta that has those of `NOTED` which it says, if there are any."""
NOTED = ("noindex", "noai")
"""An item of a page that says one of these has it as a field, with the value true."""

_TOKEN = re.compile(r"[\w-]+")
_NAMED = re.compile(r"compatible;\s*([\w-]+)|\b(Forage)\b", re.IGNORECASE)
_WORD = re.compile(rb"no(?<!\wno)(?:index|follow|ai|ne)\b")
_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT = re.compile(r"\s*([a-z][\w-]*)(?:/[\d.]+)?\s*:(.*)", re.DOTALL)
_SEPARATOR = re.compile(r"[\s,;]+")
_VALUED = re.compile(r"max-[\w-]+\s*:\s*[\w-]+")


@lru_cache(maxsize=64)
def product_tokens(user_agent: str) -> frozenset[str]:
    """The names by which a site may address this agent, also where it starts as a browser's does."""
    named = [inside or own for inside, own in _NAMED.findall(user_agent)]
    first = [token for token in _TOKEN.findall(user_agent)[:1] if not (named and token.lower() == "mozilla")]
    return frozenset(token.lower() for token in (*first, *named))


def wishes_of(response: Response, user_agent: str) -> frozenset[str]:
    """Those of `nofollow`, `noindex` and `noai` that it says to all crawlers, or to this one."""
    tokens = product_tokens(user_agent)
    said = " ".join((*_in_headers(response, tokens), *_in_meta_tags(response, tokens)))
    words = set(_SEPARATOR.split(_VALUED.sub("", said)))
    return frozenset(words | {"nofollow", "noindex"} if "none" in words else words) & {"nofollow", *NOTED}


def _in_headers(response: Response, tokens: frozenset[str]) -> Iterator[str]:
    for value in response.headers.getlist("X-Robots-Tag"):
        is_for_us = True
        for part in value.decode("latin-1").lower().split(","):
            named = _AGENT.match(part)
            if named and named[1] in _WITH_VALUE:
                continue
            if named:
                is_for_us = named[1] in tokens or named[1] == "robots"
            if is_for_us:
                yield named[2] if named else part


def _in_meta_tags(response: Response, tokens: frozenset[str]) -> Iterator[str]:
    if not (isinstance(response, TextResponse) and is_html(response)):
        return
    if _WORD.search(excerpt_of(response).meta_tags):
        for node in parse_html(opening_with(response, _WORD)).css("meta[content]"):
            name = (node.attrs.get("name") or node.attrs.get("http-equiv") or "").strip().lower()
            if name in ("robots", "x-robots-tag") or name in tokens:
                yield (node.attrs.get("content") or "").lower()
