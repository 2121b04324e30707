"""Tells from the latest response to each of a page's requests whether the page still asks for its content."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import unescape
from typing import NamedTuple

from crawlers.middlewares.browser.look import Look
from crawlers.middlewares.browser.polls import NOT_READY, PageRequest, digest_of

_LISTED = 5
"""How many texts from a response's lists a page must show. A status may have a title, a message and a hint."""
_LONGEST = 100_000
"""Bytes of a response that are kept."""
_RECEIPT = re.compile(rb'\s*"?(?:ok|success|pong)"?\s*|GIF8.*', re.IGNORECASE | re.DOTALL)
"""Only says that the request has arrived. An empty response or `{"ok": true}` may also mean "not yet"."""
_NO_DATA = re.compile(rb"\s*(?:\{\s*\}|null)\s*")
_ENTRY = re.compile(r"<(?:li|tr|article)\b", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[^\W\d]{2}")


class _Latest(NamedTuple):
    body: bytes | None
    """None if the request failed."""
    digest: int
    since: float
    """When the same response, but for its figures, first came."""
    at: float
    empty_until: float
    """When `{}` or `null` last came, or the response that followed it."""


class LatestResponses:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._latest: dict[PageRequest, _Latest] = {}

    def note(self, asked: PageRequest, body: bytes | None, now: float) -> None:
        body = body and body[:_LONGEST]
        digest, before = digest_of(body or b""), self._latest.pop(asked, None)
        since = before.since if before and before.digest == digest else now
        empty_until = before.empty_until if before else -math.inf
        if _is_empty(body) or (before and _is_empty(before.body)):
            empty_until = now
        self._latest[asked] = _Latest(body, digest, since, now, empty_until)

    def asked_for_content_at(self, look: Look, open_urls: Iterable[str], now: float) -> float:
        """When the page last did so. Neither a heartbeat counts, nor a poll that renews a list on the page."""
        times, is_asking = [-math.inf], {}
        for asked, latest in self._latest.items():
            is_asking[asked.path] = not (_is_heartbeat(asked, latest, look) or self._is_shown(latest, look))
            if is_asking[asked.path]:
                times.append(latest.at)
        return now if any(is_asking.get(PageRequest.of(url).path, True) for url in open_urls) else max(times)

    def got_no_data_at(self, look: Look, open_urls: Iterable[str], now: float) -> float:
        """When the page last read `{}` or `null`, which a poll may get until its data is ready.

        The data that follows counts too, since it comes here before the page has read and shown it.
        """
        times = {
            asked.path: latest.empty_until
            for asked, latest in self._latest.items()
            if (_is_empty(latest.body) or now - latest.empty_until < self._patience) and asked.path not in look.unread
        }
        if any(PageRequest.of(url).path in times for url in open_urls):
            return now
        return max(times.values(), default=-math.inf)

    def has_shown_poll(self, look: Look) -> bool:
        return any(self._is_shown(latest, look) for latest in self._latest.values())

    def _is_shown(self, latest: _Latest, look: Look) -> bool:
        """Whether a poll has long brought the same list, which the page shows, with no sign that more is to come."""
        body = latest.body
        if not body or latest.at - latest.since < self._patience or b"[]" in body or NOT_READY.search(body):
            return False
        data = body.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            with suppress(json.JSONDecodeError):
                data = json.loads(data)
            return len({text for text in _listed(data) if _WORD.search(text) and text in look.text}) >= _LISTED
        return False


def _is_empty(body: bytes | None) -> bool:
    return _NO_DATA.fullmatch(body or b"") is not None


def _is_heartbeat(asked: PageRequest, latest: _Latest, look: Look) -> bool:
    return latest.body is None or asked.path in look.unread or bool(_RECEIPT.fullmatch(latest.body))


def _listed(data: object, *, is_entry: bool = False) -> Iterator[str]:
    """The texts in JSON's arrays, and in HTML that has a list."""
    if isinstance(data, list | dict):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _listed(each, is_entry=is_entry or isinstance(data, list))
    elif isinstance(data, str) and (is_entry or _ENTRY.search(data)):
        yield from (" ".join(unescape(text).split()) for text in _TAG.split(data))
