"""A named crawl in Redis: the connection, its keys, and starting it afresh."""

import logging
import secrets
import time
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager
from importlib.resources import files
from itertools import islice
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from crawlers.errors import ForageError, InputError, refuse_newer
from crawlers.frontier.base import Tally
from crawlers.frontier.calls import ThreadedCalls

logger = logging.getLogger(__name__)

T = TypeVar("T")

FORMAT = 1
_QUEUE = (b"tasks", b"queue:", b"hosts", b"leases", b"resting", b"failed", b"deaths", b"suspects")
_UNAVAILABLE = (redis.ConnectionError, redis.TimeoutError)


def connect(url: str, say: Callable[[str], None] = logger.info, timeout: float = 30) -> Any:
    """`say` is told what could not be checked."""
    try:
        once = Retry(NoBackoff(), 0)
        client = redis.Redis.from_url(url, socket_timeout=timeout, socket_connect_timeout=min(timeout, 5), retry=once)
        server = _describe(client, say)
    except (ValueError, TypeError):
        advice = "in a password, write / as %2F, # as %23 and ? as %3F"
        raise InputError(f"REDIS_URL is not an address such as redis://host:6379/0 ({advice})") from None
    except redis.RedisError as error:
        raise ForageError(f"cannot connect to Redis: {error}") from None
    if int(str(server["redis_version"]).replace(" ", ".").partition(".")[0]) < 7:
        raise ForageError(f"Redis {server['redis_version']} is too old; a shared crawl needs 7 or newer")
    if server.get("maxmemory") and str(server.get("maxmemory_policy")).startswith("allkeys"):
        raise ForageError("this Redis evicts keys when it is full, which loses pages; set maxmemory-policy noeviction")
    return client


def _describe(client: Any, say: Callable[[str], None]) -> dict[str, Any]:
    """Managed servers often forbid or rename INFO. Scripts know the version from Redis 7 on."""
    try:
        return dict(client.info())
    except redis.ResponseError:
        version = client.eval("return redis.REDIS_VERSION or '6 or older'", 0).decode()
    say(
        "This Redis role may not run INFO, so its eviction policy was not checked. Keep maxmemory-policy at "
        "noeviction, or a full Redis loses pages."
    )
    return {"redis_version": version}


def crawl_names(client: Any) -> list[str]:
    return sorted({key.decode()[len("forage:{") : -len("}:meta")] for key in client.scan_iter("forage:{*}:meta", 1000)})


class RedisCrawl:
    """Touches only keys that start with `forage:{NAME}:`."""

    def __init__(self, client: Any, name: str, patience: float = 0.0) -> None:
        self.client, self.name = client, name
        self.patience = patience
        """Seconds to wait for a Redis that is unreachable."""
        self.hurried: Callable[[], bool] = lambda: False
        self.calls = ThreadedCalls()
        self._script = client.register_script(files(__package__).joinpath("redis.lua").read_text(encoding="utf-8"))

    def key(self, suffix: str) -> str:
        return f"forage:{{{self.name}}}:{suffix}"

    def joining(self) -> AbstractContextManager[Any]:
        """The lock under which a worker joins the crawl, starts it afresh or begins a pass."""
        lock: AbstractContextManager[Any] = self.client.lock(self.key("joining"), timeout=60)
        return lock

    def run(self, operation: str, worker: str, *arguments: Any) -> Any:
        return self.with_retries(self._script, [self.key("meta")], [operation, worker, *arguments])

    def with_retries(self, call: Callable[..., T], *arguments: Any) -> T:
        """Block while Redis is down, since a worker can do nothing without it. Every call is safe to repeat."""
        give_up_at = None
        while True:
            if self.calls.error:
                raise self.calls.error
            try:
                return call(*arguments)
            except _UNAVAILABLE as error:
                if give_up_at is None:
                    logger.warning("Redis is unreachable, and will be tried again: %s", error)
                    give_up_at = time.monotonic() + self.patience
                if time.monotonic() >= give_up_at or self.hurried():
                    self.patience = 0.0
                    raise ForageError(f"Redis is still unreachable: {error}") from None
                time.sleep(0.2)
            except redis.RedisError as error:
                if str(error).startswith("GONE"):
                    cause = "it was deleted, or Redis restarted without its data"
                    raise ForageError(f"Redis no longer has the crawl {self.name}: {cause}") from None
                raise ForageError(f"Redis refused a command: {error}") from None

    def meta(self) -> dict[str, str]:
        fields = self.with_retries(self.client.hgetall, self.key("meta"))
        meta = {name.decode(): value.decode() for name, value in fields.items()}
        refuse_newer(f"the crawl {self.name}", int(meta.get("format", FORMAT)), FORMAT)
        return meta

    def tally(self) -> Tally:
        return Tally(*self.run("tally", ""))

    def live_workers(self) -> list[str]:
        seconds, microseconds = self.with_retries(self.client.time)
        now = seconds * 1000 + microseconds // 1000
        return [
            name.decode() for name in self.with_retries(self.client.zrangebyscore, self.key("workers"), now, "+inf")
        ]

    def create(self, spider: str, generation: str | None = None) -> None:
        """Make what is missing of the crawl's keys."""
        fields = {"format": FORMAT, "spider": spider, "generation": generation or secrets.token_hex(4)}
        if not self.client.exists(self.key("leases")):
            self.client.xgroup_create(self.key("leases"), "workers", mkstream=True)
        with self.client.pipeline() as step:
            for name, value in (fields | dict.fromkeys(("waiting", "done", "spent", "order"), 0)).items():
                step.hsetnx(self.key("meta"), name, value)
            step.execute()

    def forget(self, level: int, keep: Container[bytes] = ()) -> None:
        """1 drops the queue; 2 also forgets pages; 3 also forgets images. `keep` has whole keys."""
        doomed = (key for key in self._doomed(level) if key not in keep)
        while keys := list(islice(doomed, 1000)):
            self.client.unlink(*keys)
        if level == 1 and self.client.exists(self.key("meta")):
            self.client.hset(self.key("meta"), "waiting", 0)

    def _doomed(self, level: int) -> Iterator[bytes]:
        prefix = self.key("").encode()
        for key in self.client.scan_iter(prefix + b"*", 1000):
            suffix = key[len(prefix) :]
            if suffix in (b"joining", b"workers") or suffix.startswith(b"hold:"):
                continue
            if level >= 3 or (level == 2 and suffix != b"images") or suffix.startswith(_QUEUE):
                yield key
