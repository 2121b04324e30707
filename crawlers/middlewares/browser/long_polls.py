"""Tells a request that its server holds open on purpose from one that is only slow."""

from dataclasses import dataclass
from time import monotonic

from crawlers.middlewares.browser.polls import PageRequest

_REMEMBERED = 1000


@dataclass
class OpenRequest:
    url: str
    asked: PageRequest
    is_needed: bool
    """A script, or what scrolling or pressing asked for."""
    sent_at: float | None = None
    """None while it waits for its turn at the host."""
    is_given_up: bool = False

    def note_sending(self, is_sending: bool) -> None:
        self.sent_at = monotonic() if is_sending else None


class LongPolls:
    """Shared by a crawl's pages, so that not each of them waits long for the same request."""

    def __init__(self, wait: float) -> None:
        self._wait = wait
        self._unanswered: dict[int, None] = {}

    def is_overdue(self, request: OpenRequest, now: float, *, is_time_up: bool = False) -> bool:
        """One of no known kind may only be slow, so the first page to send it waits for all of RENDER_TIMEOUT."""
        if request.sent_at is None or (request.is_needed and not request.asked.is_channel):
            return False
        is_known = request.asked.is_channel or hash(request.asked) in self._unanswered
        return (is_known or is_time_up) and now - request.sent_at >= self._wait

    def give_up(self, request: OpenRequest) -> None:
        request.is_given_up = True
        self._unanswered[hash(request.asked)] = None
        if len(self._unanswered) > _REMEMBERED:
            del self._unanswered[next(iter(self._unanswered))]
