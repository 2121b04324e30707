"""What a pass has learned of each page. Sightings wait in the run's database until the pass ends."""

import hashlib
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from crawlers.frontier.base import Verdict, pack
from crawlers.outputs import Item, Task
from crawlers.runs.history import packed, unpacked
from crawlers.runs.items import stated_time, with_clean_url
from crawlers.runs.ledger import OWN_VISIT
from crawlers.runs.outcome import Outcome
from crawlers.web import rules
from crawlers.web.urls import canonical, without_ids

State = Literal["read", "blank", "copy", "missing", "redirect", "skipped", "unsure"]
"""Only `read` and `missing` prove that an item is gone. A `blank` page counts as read, unless it had items."""

ADOPTED = "adopted"
"""In the `data` of a task that was rebuilt from a run's visits, and so has lost the spider's notes."""
GAVE_ITEMS = "gave items"
"""Beside it, if the page gave any."""
_REPEATS = (" (asked again)", " again")
_NO_ITEM = "no product"
_PUT = """INSERT INTO sightings VALUES (?, ?, ?, ?) ON CONFLICT (page) DO UPDATE
    SET time = excluded.time, has_items = excluded.has_items, record = excluded.record
    WHERE (excluded.has_items, excluded.time) >= (has_items, time)"""

Row = tuple[bytes, float, bool, bytes]


class Sighting(NamedTuple):
    state: State
    items: list[Item]
    url: str | None = None
    """None for items that came from no page."""
    depth: int = 0
    body: str = ""
    """Its task, packed."""
    status: int | None = None
    target: str | None = None
    """The key of the page that it redirects to, in hexadecimal."""
    canonical: str | None = None
    brought_new: bool = False
    is_adopted: bool = False
    copy_of: str | None = None
    gaps: Sequence[str] = ()
    """The further pages of its item that could not be read."""

    def row(self, page: bytes | None, read_at: float) -> Row:
        record = packed(list(self if self.gaps else self[:-1]))  # as short as an earlier release's workers expect
        return page or hashlib.blake2b(record, digest_size=15).digest(), read_at, bool(self.items), record


def as_known(task: Task) -> Task:
    """The task as every pass knows it, however this one came to it."""
    name = task.name
    if name is None and not (task.via or task.attempts):
        return task
    while name and name.endswith(_REPEATS):
        name = name.removesuffix(_REPEATS[0]).removesuffix(_REPEATS[1])
    return replace(task, name=None if name == canonical(task.url) else name, via=(), attempts=0)


def row_of(outcome: Outcome, *, brought_new: bool) -> Row | None:
    if outcome.task is None:
        return Sighting("read", outcome.items).row(None, time.time()) if outcome.items else None
    if outcome.verdict is Verdict.AGAIN:
        return None
    task = as_known(outcome.task)
    target = outcome.target and as_known(outcome.target).key.hex()
    target = target or (outcome.redirect and Task(outcome.redirect, task.kind).key.hex())
    about = task.url, task.depth, pack(task).decode(), outcome.status, target, outcome.canonical, brought_new
    gaps = [canonical(url) for url in outcome.gaps]
    seen = Sighting(_state_of(outcome, task), outcome.items, *about, copy_of=outcome.copy_of, gaps=gaps)
    return seen.row(task.key, time.time())


def keep(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    db.executemany(_PUT, rows)


def read(db: sqlite3.Connection) -> Iterator[tuple[bytes, float, Sighting]]:
    for page, read_at, record in db.execute("SELECT page, time, record FROM sightings ORDER BY time, page"):
        yield page, read_at, Sighting(*unpacked(record))


def adopted(db: sqlite3.Connection, items: Callable[[], Iterable[Item]], started: float) -> Iterator[Row]:
    """The sightings of a crawl that ran without `refresh`, from its visits and its items."""
    sql = f"""SELECT url, kind, depth, parent, time FROM visits
        WHERE verdict = 'done' AND target IS NULL AND {OWN_VISIT} ORDER BY number"""
    pages = {
        without_ids(url): (Task(without_ids(url), kind, {ADOPTED: True}, depth=depth, parent=parent), read_at)
        for url, kind, depth, parent, read_at in db.execute(sql)
    }
    to_come = defaultdict[str, int](int)
    for item in map(with_clean_url, items()):
        to_come[str(item.get("url"))] += 1

    def row(url: str, found: list[Item]) -> Row:
        task, read_at = pages.pop(url)
        task.data |= {GAVE_ITEMS: True} if found else {}
        return Sighting("read", found, url, task.depth, pack(task).decode(), is_adopted=True).row(task.key, read_at)

    held = defaultdict[str, list[Item]](list)
    for item in map(with_clean_url, items()):
        if (url := str(item.get("url"))) not in pages:
            yield Sighting("read", [item], is_adopted=True).row(None, stated_time(item) or started)
            continue
        held[url].append(item)
        if len(held[url]) == to_come[url]:
            yield row(url, held.pop(url))
    yield from (row(url, []) for url in list(pages))


def _state_of(outcome: Outcome, task: Task) -> State:
    if outcome.is_missing or (outcome.verdict is Verdict.DONE and outcome.status in (404, 410)):
        return "missing"
    if outcome.passed_over:
        return "skipped"
    if outcome.verdict is not Verdict.DONE:
        return "skipped" if outcome.verdict is Verdict.FAILED and not outcome.status else "unsure"
    if outcome.redirect:
        return "redirect"
    own_rules = {rule for url, rule, _ in outcome.skipped if url == task.url}
    if rules.COPY in own_rules:
        return "copy"
    if rules.FILE_TYPE in own_rules:
        return "skipped"
    was_read = sum(amount for name, amount in outcome.counts if name == "pages") > 0
    has_fault = any(url == task.url and not why.startswith(_NO_ITEM) for url, why in outcome.missed)
    is_whole = was_read and not has_fault and 200 <= (outcome.status or 0) < 300 and rules.NOT_WANTED not in own_rules
    return "unsure" if not is_whole else "blank" if outcome.is_blank else "read"
