"""What a pass has learned of each page. Sightings wait in the run's database until the pass ends."""

import hashlib
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple, Self

from crawlers.frontier.base import Verdict, pack, unpack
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


class Past(NamedTuple):
    """What a snapshot tells of a page besides its items. It is stored as a list, in this order."""

    state: State
    """The page's own, where that of its sighting says what became of its items."""
    first_age: int
    """Passes since it was first met."""
    asked_age: int
    read_age: int | None
    checks: float
    changes: float
    span: float

    def as_of(self, number: int) -> tuple[State, int, int, int | None, float, float, float]:
        """Its columns in `known_pages`, for a folder in which the snapshot's pass has this number."""
        first, asked = number - self.first_age, number - self.asked_age
        read = None if self.read_age is None else number - self.read_age
        return self.state, first, asked, read, self.checks, self.changes, self.span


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
    past: Past | None = None
    """Only in a snapshot."""

    @classmethod
    def from_record(cls, record: bytes) -> Self:
        seen = cls(*unpacked(record))
        return seen._replace(past=Past(*seen.past)) if seen.past else seen

    def row(self, page: bytes | None, read_at: float) -> Row:
        # As short as an earlier release's workers expect.
        record = packed(list(self if self.past else self[:-1] if self.gaps else self[:-2]))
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
        yield page, read_at, Sighting.from_record(record)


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


def redirects(db: sqlite3.Connection) -> Iterator[Row]:
    """Of a crawl that ran without `refresh`. They tell the other workers that these pages had no items."""
    return _of_visits(db, f"target IS NOT NULL AND {OWN_VISIT}", "redirect")


def heard_of(db: sqlite3.Connection) -> Iterator[Row]:
    """The pages of the others, among workers that learned together. None follows a link that another has followed."""
    return _of_visits(db, f"verdict = 'done' AND target IS NULL AND NOT ({OWN_VISIT})", "unsure")


def _of_visits(db: sqlite3.Connection, condition: str, state: State) -> Iterator[Row]:
    """With the time 0, so that any other sighting of the page counts instead."""
    sql = f"SELECT url, replace(kind, ' elsewhere', ''), depth, parent FROM visits WHERE {condition}"
    for url, kind, depth, parent in db.execute(sql):
        task = Task(without_ids(url), kind, {ADOPTED: True}, depth=depth, parent=parent)
        yield Sighting(state, [], task.url, depth, pack(task).decode(), is_adopted=True).row(task.key, 0.0)


def snapshot(db: sqlite3.Connection, number: int) -> Iterator[Row]:
    """All that the folder knows after this pass, as sightings that bring another folder to the same items."""
    sql = "SELECT former_key, page FROM changes JOIN known_items i ON i.id = item_id WHERE former_key NOT NULL"
    moved_to = {canonical(former): page.hex() for former, page in db.execute(sql) if page}
    # A folder that missed the pass that asked for a page dates it by the next one that it has.
    started = "SELECT started FROM passes WHERE number >= asked_pass ORDER BY number"
    sql = f"""SELECT page, depth, body, coalesce(gone_at, last_seen, ({started}), 0), iif(gone_at, NULL, item), i.id,
            is_adopted, (SELECT group_concat(url, ' ') FROM known_gaps WHERE item_id = i.id),
            state, ?1 - first_pass, ?1 - asked_pass, ?1 - read_pass, checks, changes, span
        FROM known_pages LEFT JOIN known_items i USING (page)
        ORDER BY page, gone_at NOT NULL, i.id"""
    for page, group in groupby(db.execute(sql, (number,)), key=lambda row: row[0]):
        rows = list(group)
        _, depth, body, _, _, had_item, is_adopted, gaps, *of_page = rows[0]
        past = Past(*of_page)
        items, url = [unpacked(row[4]) for row in rows if row[4]], unpack(0, depth, body).url
        target = moved_to.get(canonical(url)) if moved_to and not items else None
        # A folder that joined late knows neither where a redirect led nor what the page once had.
        is_vacant = not items and (had_item or past.state == "redirect")
        state: State = "redirect" if target else "missing" if is_vacant else past.state
        seen = Sighting(state, items, url, depth, body.decode(), target=target, is_adopted=bool(is_adopted), past=past)
        yield seen._replace(gaps=(gaps or "").split()).row(page, max(row[3] for row in rows))
    sql = "SELECT item, is_adopted, last_seen FROM known_items WHERE page IS NULL AND gone_at IS NULL"
    for item, is_adopted, read_at in db.execute(sql):
        yield Sighting("read", [unpacked(item)], is_adopted=bool(is_adopted)).row(None, read_at)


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
