"""The time that one page has in the browser."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from crawlers.errors import Unusable

_OPENING = 60
"""Seconds for the browser to open a tab."""
_LAST_WORDS = 15
"""Seconds past RENDER_TIMEOUT in which the page must hand over its document."""


class Deadline:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._limit = asyncio.timeout(None)
        self._until = monotonic()

    @property
    def left(self) -> float:
        return self._until - monotonic()

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        try:
            async with self._limit:
                self.extend(_OPENING)
                yield
        except TimeoutError:
            raise Unusable(f"render timed out: scripts ran for {self._timeout:g} s", retryable=True) from None

    def restart(self) -> None:
        self._until = monotonic()
        self.extend(self._timeout)

    def extend(self, seconds: float) -> None:
        self._until += seconds
        if not self._limit.expired():
            self._limit.reschedule(asyncio.get_running_loop().time() + self.left + min(self._timeout, _LAST_WORDS))
