"""Tells a page's polls, which never end, from the requests that fill it."""

import re
from collections import Counter
from http import HTTPStatus
from typing import NamedTuple, Self

REPEATS = 3
"""How often a page must send the same request unprompted, and get the same response but for its figures."""

_CACHE_BUSTER = re.compile(r"\b(?:0\.\d{8,}|1\d{9}|1\d{12})\b")
_FIGURES = re.compile(rb"\d+")
_NOT_READY = re.compile(
    rb"\b(?:busy|pending|queued|running|processing|loading|waiting|started|(?:in.?)?progress|not.?ready)\b"
    rb"|(?:ready|done|finished|completed?)\W{1,3}false",
    re.IGNORECASE,
)
_LONGEST_STATUS = 1000


class PageRequest(NamedTuple):
    """A request without the time or random number that keeps it out of caches."""

    url: str
    body: str

    @classmethod
    def of(cls, url: str, body: bytes | None = None) -> Self:
        return cls(_CACHE_BUSTER.sub("", url.partition("#")[0]), _CACHE_BUSTER.sub("", (body or b"").decode("latin-1")))


class Polls:
    def __init__(self) -> None:
        self._responses: dict[PageRequest, int] = {}
        self._repeats: Counter[PageRequest] = Counter()
        self._polls: set[PageRequest] = set()

    def __contains__(self, asked: PageRequest) -> bool:
        return asked in self._polls

    def has_url(self, url: str) -> bool:
        return PageRequest.of(url).url in {poll.url for poll in self._polls}

    def note(self, asked: PageRequest, body: bytes, status: int = 200) -> None:
        """A request that is told that its content is not ready does end, and must be waited for."""
        digest = hash(_FIGURES.sub(b"", body))
        is_unready = status == HTTPStatus.ACCEPTED or (len(body) <= _LONGEST_STATUS and _NOT_READY.search(body))
        if is_unready or self._responses.get(asked) != digest:
            self._responses[asked], self._repeats[asked] = digest, 0
            self._polls.discard(asked)
        self._repeats[asked] += 1
        if self._repeats[asked] >= REPEATS:
            self._polls.add(asked)

    def prompt(self) -> None:
        """The page was scrolled or pressed. A list whose server keeps the place then asks the same thing again."""
        self._repeats.clear()
