"""Whether a crawl is going on, stopping or failed; the jobs that it waits for; and what it says."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any

from crawlers.core.interruptions import Postponed
from crawlers.errors import ForageError, explained
from crawlers.utils.secrets import printable

logger = logging.getLogger(__name__)


class Lifecycle:
    def __init__(self, wake: Callable[[], None], show: Callable[[str], None]) -> None:
        self._wake = wake
        self.wakes = 0
        self.show = show
        """Puts a line before the user."""
        self.at_end = AsyncExitStack()
        self.jobs: set[asyncio.Task[None]] = set()
        self.opened = self.started = self.stopping = self.interrupted = False
        self.error: ForageError | None = None
        self.limit: str | None = None
        """The `CLOSESPIDER_*` setting, or the spider's own reason, that ended the crawl as a budget would."""
        self.start_error: ForageError | None = None
        """Why the spider's `start` broke off. The crawl goes on, and ends with this error."""
        self.start_is_cut = False
        """Whether the spider's `start` has items left for a later run."""
        self.exit_code = 1
        self._deadlines: dict[asyncio.Timeout, float] = {}

    def wake(self) -> None:
        """Have the engine ask the scheduler again."""
        self.wakes += 1
        self._wake()

    def say(self, line: str) -> None:
        logger.info("%s", line)
        self.show(printable(line))

    def start_job(self, work: Coroutine[Any, Any, None]) -> None:
        """Run something beside the requests. The crawl does not end before it does."""

        async def run() -> None:
            with self.stopping_on_error():
                await work
            self.jobs.discard(job)
            self.wake()

        job = asyncio.create_task(run())
        self.jobs.add(job)

    def stop(self) -> None:
        self.stopping = True
        now = asyncio.get_running_loop().time()
        for deadline, grace in self._deadlines.items():
            if deadline.when() is None:
                deadline.reschedule(now + grace)
        self.wake()

    def close_for(self, reason: str | None) -> None:
        """The spider has raised `CloseSpider`."""
        self.limit = self.limit or reason or "cancelled"
        self.stop()

    def interrupt(self) -> None:
        self.interrupted = True
        self.stop()

    def fail(self, error: Exception) -> None:
        """Stop the crawl, and report the first cause at its end."""
        if not isinstance(error, ForageError):
            logger.error("The crawl cannot go on", exc_info=error)
        self.error = self.error or explained(error)
        self.stop()

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except Postponed:
            pass
        except Exception as error:
            self.fail(error)

    @asynccontextmanager
    async def until_stopped(self, grace: float = 0.0) -> AsyncIterator[None]:
        """Cut the block short with `Postponed` when the crawl has been stopping for `grace` seconds."""
        deadline = asyncio.timeout(grace if self.stopping else None)
        try:
            async with deadline:
                self._deadlines[deadline] = grace
                yield
        except TimeoutError:
            if deadline.expired():
                raise Postponed from None
            raise
        finally:
            del self._deadlines[deadline]

    async def sleep(self, seconds: float) -> None:
        async with self.until_stopped():
            await asyncio.sleep(seconds)
