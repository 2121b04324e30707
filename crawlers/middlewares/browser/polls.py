"""Tells a page's polls, which never end, from the requests that fill it."""

import re
from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple, Self

REPEATS = 3
"""How often a page must send the same request unprompted, and get the same response but for its figures."""

_CACHE_BUSTER = re.compile(r"\b(?:0\.\d{8,}|1\d{9}|1\d{12})\b")
_FIGURES = re.compile(rb"\d+")
NOT_READY = re.compile(
    rb"\b(?:busy|pending|queued|running|processing|loading|waiting|started|(?:in.?)?progress|not.?ready)\b"
    rb"|(?:ready|done|finished|completed?)\W{1,3}false",
    re.IGNORECASE,
)
_LONGEST_STATUS = 1000
_CHANNEL = re.compile(
    r"[?&]transport=(?:polling|longPolling)\b"  # Socket.IO, and SignalR before ASP.NET Core
    r"|/\d{3}/\w{8,}/xhr(?:_send|_streaming)?(?:\?|$)"  # SockJS, after its server and session
    r"|/message-bus/\w+/poll(?:\?|$)"
)
_BAYEUX = re.compile(rb'"channel"\s*:\s*"/meta/connect"|%22channel%22%3A%22%2Fmeta%2Fconnect%22')
"""CometD and Faye, which may have any address."""
_GREETINGS = 8
"""A channel's first responses, which may open the session and bring the page's content."""


class PageRequest(NamedTuple):
    """A request without the time or random number that keeps it out of caches."""

    url: str
    body: str
    is_channel: bool = False
    """Whether its protocol is one by which a server pushes messages."""

    @property
    def path(self) -> str:
        """The URL without its query."""
        return self.url.partition("?")[0]

    @classmethod
    def of(cls, url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None) -> Self:
        headers = headers or {}
        is_signalr = "x-signalr-user-agent" in headers and "/negotiate" not in url
        if is_signalr or _CHANNEL.search(url) or (body and _BAYEUX.search(body)):
            return cls(url.partition("?")[0], "", is_channel=True)
        url, text = (_CACHE_BUSTER.sub("", part) for part in (url.partition("#")[0], (body or b"").decode("latin-1")))
        return cls(url, text, is_channel=headers.get("accept") == "text/event-stream" and not body)


def digest_of(body: bytes) -> int:
    """The same for responses that differ only in their figures."""
    return hash(_FIGURES.sub(b"", body))


class Polls:
    def __init__(self) -> None:
        self._responses: dict[PageRequest, int] = {}
        self._repeats: Counter[PageRequest] = Counter()
        self._polls: set[PageRequest] = set()
        self._messages = 0

    def __contains__(self, asked: PageRequest) -> bool:
        return asked in self._polls

    def __bool__(self) -> bool:
        return bool(self._polls)

    def add(self, asked: PageRequest) -> None:
        self._polls.add(asked)

    def has_url(self, url: str) -> bool:
        asked = PageRequest.of(url)
        return any(poll.url == asked.url or (poll.is_channel and poll.url == asked.path) for poll in self._polls)

    def note(self, asked: PageRequest, body: bytes, status: int = 200) -> None:
        """A request that is told that its content is not ready does end, and must be waited for."""
        if asked.is_channel:
            self._messages += 1
            if self._messages >= _GREETINGS:
                self._polls.add(asked)
            return
        digest = digest_of(body)
        is_unready = status == HTTPStatus.ACCEPTED or (len(body) <= _LONGEST_STATUS and NOT_READY.search(body))
        if is_unready or self._responses.get(asked) != digest:
            self._responses[asked], self._repeats[asked] = digest, 0
            self._polls.discard(asked)
        self._repeats[asked] += 1
        if self._repeats[asked] >= REPEATS:
            self._polls.add(asked)

    def prompt(self) -> None:
        """The page was scrolled or pressed. A list whose server keeps the place then asks the same thing again."""
        self._repeats.clear()
