"""The passes of a shared crawl. Workers pool their sightings in Redis, so that each folder learns the whole pass.

A worker that ends a pass leaves a snapshot of all that the crawl then knows. It stays during the next pass, for a
folder that left early, missed passes or is new.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import compress, islice
from typing import TYPE_CHECKING, NamedTuple

from crawlers.errors import ForageError
from crawlers.utils import jsontext

if TYPE_CHECKING:
    from crawlers.frontier.redis_crawl import RedisCrawl

Row = tuple[bytes, float, bool, bytes]
"""A page's key, when it was read, whether it gave items, and the record."""

EARLIER_PAGES, EARLIER_BASELINE = "earlier pages", "earlier baseline"
_EARLIER_PASS, _UNPOOLED = "earlier pass", "unpooled"
_BATCH = 500


class EndedPass(NamedTuple):
    number: int
    generation: str
    size: int
    """How many sightings were pooled. It grows if a worker goes on with a pass that had ended."""
    requests: int
    is_snapshot: bool
    """If not, its pages are only its sightings: it ran without `refresh`, or an older Forage ended it."""


def has_ended(crawl: "RedisCrawl", budget: int | None) -> bool:
    meta = crawl.meta()
    if not meta or "pass" in meta:
        return "pass ended" in meta
    tally, spent = crawl.tally(), int(meta["spent"])  # it ran without `refresh`
    return bool(spent) and (not (tally.waiting or tally.leased) or (budget is not None and spent >= budget))


def has_open_pass(crawl: "RedisCrawl") -> bool:
    """Whether a worker that joined now might read pages of a pass."""
    return "pass" in (meta := crawl.meta()) and ("pass ended" not in meta or any(crawl.tally()[:2]))


def note(crawl: "RedisCrawl", name: str, value: int = 1) -> None:
    crawl.with_retries(crawl.client.hset, crawl.key("meta"), name, value)


def size(crawl: "RedisCrawl", pool: str) -> int:
    return int(crawl.with_retries(crawl.client.hlen, crawl.key(pool)))


def end(crawl: "RedisCrawl", sighted: int, snapshot: Iterable[Row]) -> None:
    """Workers that merged as many sightings write the same snapshot, which counts only once it is whole."""
    if (before := int(crawl.meta().get("snapshot", -1))) < sighted:
        publish(crawl, f"snapshot:{sighted}", snapshot)
        if int(crawl.meta().get("snapshot", -1)) < sighted:
            note(crawl, "snapshot", sighted)
        crawl.with_retries(crawl.client.unlink, crawl.key(f"snapshot:{before}"))
    note(crawl, "pass ended")


def earlier(crawl: "RedisCrawl") -> EndedPass | None:
    text = crawl.with_retries(crawl.client.get, crawl.key(_EARLIER_PASS))
    return EndedPass(*jsontext.loads(text)) if text else None


def set_aside(crawl: "RedisCrawl") -> None:
    """Make the pass that has ended the earlier one, unless that is done."""
    key, meta, last = crawl.key, crawl.meta(), earlier(crawl)
    if meta and not (last and last.generation == meta["generation"]):
        is_snapshot = "snapshot" in meta
        sighted = int(meta["snapshot"]) if is_snapshot else size(crawl, "sightings")
        ended = EndedPass(int(meta.get("pass", 1)), meta["generation"], sighted, int(meta["spent"]), is_snapshot)
        names = {f"snapshot:{sighted}" if is_snapshot else "sightings": EARLIER_PAGES, "baseline": EARLIER_BASELINE}
        if "pass" not in meta or "begun without refresh" in meta:
            _forget_unread(crawl)
            names["seen"] = _UNPOOLED
        with crawl.client.pipeline() as step:
            for name, later in names.items():
                step.unlink(key(later)).rename(key(name), key(later))
            step.set(key(_EARLIER_PASS), jsontext.dumps(list(ended)))
            step.execute(raise_on_error=False)  # a pool may be empty


def lasting_keys(crawl: "RedisCrawl") -> set[bytes]:
    """Those that stay when a pass begins."""
    return {crawl.key(name).encode() for name in (_EARLIER_PASS, EARLIER_PAGES, EARLIER_BASELINE, _UNPOOLED)}


def unpooled(crawl: "RedisCrawl", pages: Iterable[bytes]) -> Iterator[bytes]:
    """Those that a worker read without `refresh`, which may have left their items in its folder alone."""
    pages, key = iter(pages), crawl.key(_UNPOOLED)
    if crawl.with_retries(crawl.client.exists, key):
        while batch := list(islice(pages, _BATCH)):
            yield from compress(batch, crawl.with_retries(crawl.client.smismember, key, batch))


def _forget_unread(crawl: "RedisCrawl") -> None:
    for name in ("tasks", "failures"):
        pages = (page for page, _ in crawl.client.hscan_iter(crawl.key(name), count=_BATCH))
        while batch := list(islice(pages, _BATCH)):
            crawl.client.srem(crawl.key("seen"), *batch)


def publish(crawl: "RedisCrawl", pool: str, rows: Iterable[Row]) -> None:
    for fields in _batches(rows):
        crawl.calls.post(crawl.with_retries, crawl.client.hset, crawl.key(pool), None, None, fields)


def leave(crawl: "RedisCrawl", version: str, rows: Iterable[Row], is_late: Callable[[], bool]) -> None:
    """Pool a share unless Redis has this version. A part of one does no harm, but a full Redis stops every worker."""
    client, key, sent = crawl.client, crawl.key("sightings"), list[bytes]()
    if crawl.with_retries(client.sismember, crawl.key("shares"), version):
        return
    try:
        for fields in _batches(rows):
            if is_late():
                raise ForageError("the copy was cut short")
            if not _has_room(crawl, sum(map(len, fields.values()))):
                raise ForageError("Redis would be over half full")
            crawl.with_retries(client.hset, key, None, None, fields)
            sent += fields
        crawl.with_retries(client.sadd, crawl.key("shares"), version)
    except ForageError as error:
        if sent and "memory" in str(error):
            crawl.with_retries(client.hdel, key, *sent)
        raise


def _has_room(crawl: "RedisCrawl", size: int) -> bool:
    with suppress(ForageError):  # a role may not run INFO
        memory = crawl.with_retries(crawl.client.info, "memory")
        return not 0 < memory.get("maxmemory", 0) < 2 * (memory["used_memory"] + size)
    return True


def _batches(rows: Iterable[Row]) -> Iterator[dict[bytes, bytes]]:
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        yield {b"%s%d" % (page, has): b"%r %s" % (time, record) for page, time, has, record in batch}


def pooled(crawl: "RedisCrawl", pool: str) -> Iterator[Row]:
    cursor = None
    while cursor != 0:
        cursor, fields = crawl.with_retries(crawl.client.hscan, crawl.key(pool), cursor or 0, None, _BATCH)
        for field, value in fields.items():
            time, _, record = value.partition(b" ")
            yield field[:-1], float(time), field.endswith(b"1"), record
