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
_RECEIPT = re.compile(
    rb'\s*(?:"?(?:ok|success|pong|true|1)"?|\{\s*(?:"(?:ok|success|status|result)"\s*:\s*(?:true|1|"ok"|"success")\s*)?\})?\s*'
    rb"|GIF8.*",
    re.IGNORECASE | re.DOTALL,
)
"""A response that only says that the request has arrived."""
_CHANNEL = re.compile(
    r"[?&]transport=(?:polling|longPolling)\b|/(?:xhr|xhr_send|xhr_streaming|cometd/connect|message-bus/\w+/poll)(?:\?|$)"
)
"""The long polls of Socket.IO, SignalR, SockJS, CometD and MessageBus."""
_GREETINGS = 8
"""A channel's first responses, which may open the session and bring the page's content."""


class PageRequest(NamedTuple):
    """A request without the time or random number that keeps it out of caches."""

    url: str
    body: str
    is_channel: bool = False
    """Whether its protocol is one by which a server pushes messages."""

    @classmethod
    def of(cls, url: str, body: bytes | None = None, accept: str = "") -> Self:
        if _CHANNEL.search(url):
            return cls(url.partition("?")[0], "", is_channel=True)
        url, text = (_CACHE_BUSTER.sub("", part) for part in (url.partition("#")[0], (body or b"").decode("latin-1")))
        return cls(url, text, is_channel=accept == "text/event-stream" and not body)


class Polls:
    def __init__(self) -> None:
        self._responses: dict[PageRequest, int] = {}
        self._repeats: Counter[PageRequest] = Counter()
        self._polls: set[PageRequest] = set()
        self._messages = 0
        self._heartbeats: set[str] = set()

    def __contains__(self, asked: PageRequest) -> bool:
        return asked in self._polls

    def __bool__(self) -> bool:
        return bool(self._polls)

    def add(self, asked: PageRequest) -> None:
        self._polls.add(asked)

    def has_url(self, url: str) -> bool:
        return PageRequest.of(url).url in {poll.url for poll in self._polls}

    def is_heartbeat(self, url: str) -> bool:
        """Whether the last response from there, whatever the query, had nothing that a page could show."""
        return url.partition("?")[0] in self._heartbeats

    def note(self, asked: PageRequest, body: bytes, status: int = 200) -> None:
        """A request that is told that its content is not ready does end, and must be waited for."""
        if asked.is_channel:
            self._messages += 1
            if self._messages >= _GREETINGS:
                self._polls.add(asked)
            return
        is_receipt = status != HTTPStatus.ACCEPTED and len(body) <= _LONGEST_STATUS and _RECEIPT.fullmatch(body)
        (self._heartbeats.add if is_receipt else self._heartbeats.discard)(asked.url.partition("?")[0])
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
