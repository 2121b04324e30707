"""One worker's tie to a shared crawl: its heartbeat, its leases and claims, and restoring what Redis has lost."""

import logging
import os
import secrets
import socket
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any

from crawlers.errors import ForageError
from crawlers.frontier.base import pack
from crawlers.frontier.redis_crawl import RedisCrawl
from crawlers.frontier.redis_steps import Steps
from crawlers.outputs import Task

logger = logging.getLogger(__name__)

POLL = 0.1
"""Seconds between looks at the queue while other workers may add to it."""
BEATS_PER_LEASE = 6
TASKS_PER_STEP = 2000
"""Redis does nothing else while a script runs, so a large sitemap is queued in several steps."""


def fields_of(task: Task) -> tuple[Any, ...]:
    """A task as `redis.lua` takes it."""
    return task.key, repr(float(task.priority)), task.depth, task.host, pack(task)


class RedisWorker:
    def __init__(self, crawl: RedisCrawl, lease_seconds: float, db: sqlite3.Connection | None) -> None:
        """`db` is the run's. Without it, what Redis loses can be restored only while this process lives."""
        self.crawl = crawl
        self.name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(2)}"
        self.lease_ms = int(lease_seconds * 1000)
        self.leases: dict[bytes, bytes] = {}
        """The id of each lease, by its task's key."""
        self.claims: set[str] = set()
        self.before_restoring: Callable[[], None] = lambda: None
        """Sends what else Redis has lost, while its tasks still count as open. It may run in any thread."""
        self.steps = Steps(db or sqlite3.connect(""))
        crawl.calls.after_each = self.steps.save
        self._leased_tasks: dict[bytes, Task] = {}
        self._generation = crawl.meta()["generation"]
        # After a kill, Redis may know of a step that was never recorded here. No number is used twice.
        self._numbers = count(max(self.steps.last, self._last_step_in_redis()) + 1)
        self.run("beat", self.lease_ms)
        self._closed = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="redis-heartbeat", daemon=True)
        self._heart.start()

    def next_step(self) -> int:
        return next(self._numbers)

    def save_steps(self) -> None:
        if not self.crawl.calls.in_thread:
            self.steps.save()

    def hold(self, task: Task, lease: bytes) -> None:
        self.leases[task.key], self._leased_tasks[task.key] = lease, task

    def drop(self, key: bytes) -> None:
        self.leases.pop(key, None)
        self._leased_tasks.pop(key, None)

    def run(self, operation: str, *arguments: Any) -> Any:
        return self.run_with(operation, lambda: arguments)

    def run_with(self, operation: str, arguments: Callable[[], Sequence[Any]]) -> Any:
        """`arguments` is called for each try, since leases get new ids when they are restored."""
        while True:
            state, result, self.steps.granted, self.steps.refunded = self._send(operation, *arguments())
            if state == b"OK":
                return result
            if state == b"LOST":
                self._restore()
            else:
                time.sleep(POLL)

    def close(self) -> None:
        self._closed.set()
        crawl, client, self.crawl.patience = self.crawl, self.crawl.client, 0.0
        if crawl.calls.error:  # a thread may still be waiting on a connection
            return
        self._heart.join(5)
        with suppress(ForageError):
            crawl.with_retries(client.zrem, crawl.key("workers"), self.name)
            # Deleting a consumer deletes its pending entries, which nobody could then reclaim.
            stream = crawl.key("leases")
            if not crawl.with_retries(client.xpending_range, stream, "workers", "-", "+", 1, self.name):
                crawl.with_retries(client.xgroup_delconsumer, stream, "workers", self.name)
        client.close()

    def _send(self, operation: str, *arguments: Any) -> Any:
        steps, pause = self.steps, self.lease_ms // BEATS_PER_LEASE + 1000
        known = f"{self._generation} {steps.id} {steps.last} {steps.granted} {steps.refunded} {pause}"
        return self.crawl.run(operation, f"{self.name}|{known}", *arguments)

    def _last_step_in_redis(self) -> int:
        return int(self.crawl.with_retries(self.crawl.client.hget, self.crawl.key("steps"), self.steps.id) or 0)

    def _restore(self) -> None:
        logger.warning("Redis has gone back to an earlier state, so this worker restores its part of the crawl")
        self.before_restoring()
        kept = self._last_step_in_redis()
        changes = self.steps.after(kept)
        while step := list(islice(changes, TASKS_PER_STEP)):
            self._send("restore", kept, *(field for change in step for field in change))
        self._send("restore", self.steps.last)
        for key, task in self._leased_tasks.items():
            self.leases[key] = self._send("lease_again", *fields_of(task), self.leases[key])[1] or self.leases[key]

    def _beat(self) -> None:
        """In a thread, so that a long parse is not taken for a death."""
        while not self._closed.wait(self.lease_ms / 1000 / BEATS_PER_LEASE):
            try:
                if ids := list(self.leases.values()):
                    self._send("renew", *ids, "JUSTID")
                for claim in list(self.claims):
                    self.crawl.with_retries(self.crawl.client.pexpire, claim, self.lease_ms)
                self._send("beat", self.lease_ms)
            except ForageError as error:
                logger.warning("No heartbeat: %s", error)
