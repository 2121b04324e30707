"""`max_pages`: the one owner of how many requests have been sent, are promised, and may still be sent."""

import math

from crawlers.core.interruptions import BudgetSpent
from crawlers.frontier.state import RequestCounter

BUDGET_PER_PAGE_IN_FLIGHT = 8


def pages_in_flight(budget: int) -> int:
    """How many pages with images may be asked for at once. Their images are not known yet, and must have room."""
    return max(2, budget // BUDGET_PER_PAGE_IN_FLIGHT)


class Budget:
    _counter: RequestCounter

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self.spent_before = 0
        """What the crawl had spent when this run of the command began."""
        self.sent = 0
        """The requests of this run of the command."""
        self._reserved = 0

    def open(self, counter: RequestCounter) -> None:
        self._counter, self.spent_before = counter, counter.spent

    @property
    def spent(self) -> int:
        """Over all runs and workers."""
        return self._counter.spent

    @property
    def unspent(self) -> float:
        return math.inf if self.limit is None else self.limit - self.spent

    def has_room(self, requests: int = 1) -> bool:
        """Whether so many requests fit beside those that are reserved."""
        return self._reserved + requests <= self.unspent

    def reserve(self, requests: int = 1) -> None:
        """Keep room for requests that are about to be sent, so that no further task is leased in their place."""
        self._reserved += requests

    def release(self, requests: int = 1) -> None:
        self._reserved -= requests

    async def spend(self) -> None:
        """Count one request before it is sent, or raise `BudgetSpent`."""
        if not await self._counter.calls.run(self._counter.spend, self.limit):
            raise BudgetSpent
        self.sent += 1

    def refund(self) -> None:
        """Take back the count of a request that reached no server."""
        self._counter.calls.post(self._counter.refund)
        self.sent -= 1
