"""`refresh`: a run folder that is crawled in passes, each of which ends by saying what changed.

A pass is an ordinary crawl from an empty frontier, which notes a sighting of each page. Its end merges those into the
run's items in one transaction. The files and the stores are then brought up to that, which a kill can only delay.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

from scrapy.settings import BaseSettings

from crawlers.core.hooks import SpiderHooks
from crawlers.core.revisiting import Revisits
from crawlers.core.services import Services
from crawlers.db.sqlite import has_table, one, transaction
from crawlers.errors import InputError
from crawlers.frontier.base import Frontier
from crawlers.outputs import Task
from crawlers.runs import sightings
from crawlers.runs.folder import read_meta
from crawlers.runs.history import CHANGES, MERGES_MARK, SCHEMA, History, packed
from crawlers.runs.journal import Journal, current_items, read_items
from crawlers.runs.merging import Merge, Terms
from crawlers.runs.outcome import Outcome
from crawlers.runs.writer import RunWriter
from crawlers.utils import jsontext
from crawlers.utils.words import plural

_BATCH = 1000
_OF_ONE_PASS = ("tasks", "budget", "visits", "failures", "addresses", "counts", "trap_notes")
_PUBLISHED, _CHANGES_LENGTH = "merges published", "changes length"
_END = "UPDATE passes SET ended = ?, requests = ? WHERE number = ?"
_ONLY_CHECKED = """SELECT count(*) FROM known_pages
    WHERE asked_pass = ? AND state = 'unsure' AND instr(body, CAST('"only_check"' AS BLOB))"""


def adopted(run: RunWriter) -> Iterator[sightings.Row]:
    """What the folder has crawled without `refresh`."""
    revised = run.ledger.revised()
    return sightings.adopted(run.db, lambda: current_items(run.journal.path, None, revised), _start_of(run))


def _start_of(run: RunWriter) -> float:
    return datetime.fromisoformat(read_meta(run.path)["started"]).timestamp()


class Passes:
    """A folder that has passes keeps them. Without `refresh`, a command goes on with the last and begins no other."""

    def __init__(self, services: Services, spider: SpiderHooks, settings: BaseSettings) -> None:
        self._services, self._spider, self._run = services, spider, services.run
        self._db, self._ledger, self._history = self._run.db, self._run.ledger, History(self._run.db)
        most_gone = settings.getfloat("REFRESH_MOST_GONE")
        if not 0 <= most_gone <= 1:
            raise InputError(f"REFRESH_MOST_GONE={most_gone:g}: give a share from 0 to 1")
        self._terms = Terms(
            spider.item_key,
            spider.item_content,
            spider.item_alias,
            spider.repeats_keys(),
            most_gone,
            spider.later_fields,
            spider.skips_copies,
        )
        self._is_merged = False
        self._kept_whole = self._uncompared = 0
        self._db.executescript(SCHEMA)
        if not self._history.last_pass:
            self._adopt()

    @property
    def number(self) -> int:
        return self._history.last_pass

    @property
    def has_ended(self) -> bool:
        return one(self._db, "SELECT ended FROM passes ORDER BY number DESC") is not None

    @property
    def holds_items(self) -> bool:
        """Whether items wait for the end of the pass. Those of a first pass are stored as they come."""
        return bool(self._ledger.mark(MERGES_MARK))

    def begin(self, **marks: str) -> None:
        """Forget what belongs to one pass, and set these marks in the same step. Called before the frontier opens."""
        db, run = self._db, self._run
        self._publish()
        with transaction(db):
            if self.has_ended:
                db.execute("INSERT INTO passes (started) VALUES (?)", (time.time(),))
            for table in _OF_ONE_PASS:
                if has_table(db, table):
                    db.execute(f"DELETE FROM {table}")
            for pattern in ("shared_steps", "shared_worker", *self._spider.pass_tables):
                sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB ?"
                for (table,) in db.execute(sql, (pattern,)).fetchall():
                    db.execute(f'DROP TABLE "{table}"')
            if has_table(db, "memo"):
                db.execute("""DELETE FROM memo WHERE key NOT LIKE 'image %' OR instr(value, CAST('"error"' AS BLOB))""")
            db.execute("DELETE FROM marks WHERE name IN ('ended', 'limit', 'requests', 'seconds', 'crashes')")
            for name, value in marks.items():
                self._ledger.set_mark(name, value)
            self._spider.begin_pass(db)
        run.start_over()
        os.truncate(run.path / "crawl.log", 0)

    def open(self, frontier: Frontier) -> None:
        self._db.execute("UPDATE passes SET ended = NULL WHERE number = ?", (self.number,))
        self._revisits = Revisits(self._db, self._spider, frontier, self.number)
        self._revisits.plan(self._services.budget.limit)

    async def start(self) -> None:
        tasks = self._revisits.at_start()
        while batch := list(islice(tasks, _BATCH)):
            await self._queue(batch)

    async def ask_for_unmet(self) -> bool:
        """Queue known pages that nothing led to. False when there are none."""
        while self._services.budget.has_room() and (tasks := self._revisits.unmet(_BATCH)):
            if await self._queue(tasks):
                return True
        return False

    def sight(self, outcomes: Sequence[Outcome]) -> None:
        """Inside the transaction of their commit, and before the frontier hears of them."""
        brought = self._revisits.rank(outcomes)
        found = (sightings.row_of(each, brought_new=new) for each, new in zip(outcomes, brought, strict=True))
        self._keep(list(filter(None, found)))

    async def end(self, how: str) -> None:
        """Merge and publish, if the pass is over."""
        if how not in ("finished", "budget"):
            return
        is_complete = how == "finished" and (self._spider.revisits_pages or not self._ledger.causes())
        await self._merge_pass(is_complete=is_complete)
        self._run.counts["items"] = self._ledger.counts()["items"]
        self._publish()
        self._is_merged, self._published = True, self._version_of_items()

    def take_in_amendments(self) -> None:
        """A spider's `finish` may change stored items, as a focused crawl's last ranking does."""
        if not self._is_merged or self._published == self._version_of_items():
            return
        db, merges = self._db, self._ledger.mark(MERGES_MARK)
        numbers = db.execute("SELECT id FROM known_items WHERE gone_at IS NULL").fetchall()
        with transaction(db):
            for (number,), item in zip(numbers, read_items(self._run.journal.path), strict=True):
                sql = "UPDATE known_items SET item = ?1, merge = ?2 WHERE id = ?3 AND item != ?1"
                db.execute(sql, (packed(item), merges, number))

    async def update_stores(self) -> None:
        """Tell each store what it has not heard. One that fails holds up no other."""
        merges = self._ledger.mark(MERGES_MARK)
        for store in self._services.committer.stores:
            if (heard := self._ledger.mark(mark := f"merges {store.identity}")) < merges:
                with self._services.life.stopping_on_error():
                    await store.catch_up(heard)
                    self._ledger.set_mark(mark, merges)

    def close(self) -> None:
        if self._is_merged:
            self._db.execute(_END, (time.time(), self._services.budget.spent, self.number))

    def summary(self) -> Iterator[str]:
        *_, last = self._history.passes()
        if not self._is_merged:
            yield f"Pass {last.number} is not over. Its changes are written when it ends."
            return
        yield self._totals()
        if unread := one(self._db, _ONLY_CHECKED, last.number):
            yield (
                f"{plural(unread, 'page')} of the first crawl could not be read again: nothing leads there now, and a "
                "crawl without refresh keeps no callbacks. Their items stay as they were."
            )
        if self._kept_whole:
            yield f"{plural(self._kept_whole, 'item')} could be read only in part, so the earlier version is kept."
        if self._uncompared:
            yield (
                f"{plural(self._uncompared, 'item')} came from pages that an absent worker read without refresh. Only "
                "its folder has their earlier versions, so this pass cannot tell what changed or went on its pages."
            )
        for site, number in last.withheld.items():
            yield (
                f"Most of {site or 'the results'} seemed to go at once ({plural(number, 'item')}), so none was marked "
                "as gone. If they are gone, run a pass with -s REFRESH_MOST_GONE=1."
            )

    @property
    def has_withheld(self) -> bool:
        return self._is_merged and bool([*self._history.passes()][-1].withheld)

    def _totals(self) -> str:
        *_, last = self._history.passes()
        return f"Pass {last.number}: {last.new:,} new, {last.changed:,} changed, {last.gone:,} gone."

    async def _queue(self, tasks: list[Task]) -> bool:
        rule_against = self._services.gate.rule_against_task
        outcome = Outcome(found=[task for task in tasks if not rule_against(task)])
        await self._services.committer.submit_alone(outcome)
        return bool(outcome.found)

    def _version_of_items(self) -> tuple[int, int]:
        status = self._run.journal.path.stat()
        return status.st_mtime_ns, status.st_size

    def _adopt(self) -> None:
        """What the folder has crawled so far becomes its first pass."""
        db, ledger, started = self._db, self._ledger, _start_of(self._run)
        with transaction(db):
            db.execute("INSERT INTO passes (started) VALUES (?)", (started,))
            self._sight_earlier_crawl()
            if ledger.mark("ended", "") in ("finished", "budget"):
                self._merge(1, is_complete=False)
                ended = one(db, "SELECT max(time) FROM visits") or started
                db.execute("UPDATE passes SET ended = ?, requests = ?", (ended, ledger.mark("requests")))
                if has_table(db, "tasks") and self._spider.revisits_pages:
                    db.execute("INSERT INTO carried_tasks SELECT priority, depth, body FROM tasks WHERE state < 3")

    def _sight_earlier_crawl(self) -> None:
        sightings.keep(self._db, adopted(self._run))

    def _keep(self, rows: list[sightings.Row]) -> None:
        sightings.keep(self._db, rows)

    async def _merge_pass(self, *, is_complete: bool) -> None:
        with transaction(self._db):
            self._merge(self.number, is_complete=is_complete)
            self._revisits.carry_over()

    def _merge(
        self, number: int, *, is_complete: bool, read_elsewhere: Iterable[bytes | None] = (), terms: Terms | None = None
    ) -> None:
        db, merges = self._db, self._ledger.mark(MERGES_MARK) + 1
        merge = Merge(db, terms or self._terms, number, merges)
        merge.run(is_complete=is_complete, read_elsewhere=read_elsewhere)
        self._kept_whole, self._uncompared = merge.kept_whole, merge.uncompared
        self._spider.forget_pages(db, merge.gone)
        self._ledger.set_mark(MERGES_MARK, merges)
        db.execute("REPLACE INTO counts SELECT 'items', count(*) FROM known_items WHERE gone_at IS NULL")

    def _publish(self) -> None:
        """Bring `items.jl.gz` and `changes.jl.gz` up to the last merge."""
        run, ledger = self._run, self._ledger
        if (published := ledger.mark(_PUBLISHED)) == (merges := ledger.mark(MERGES_MARK)):
            return
        run.replace_items(self._history.present())
        path = run.path / CHANGES
        if not path.exists():
            published = 0
        changes = Journal(path, ledger.mark(_CHANGES_LENGTH) if published else 0)
        try:
            lines = map(jsontext.dumps, self._history.after(published))
            while batch := list(islice(lines, _BATCH)):
                changes.append(batch)
        finally:
            changes.close()
        with transaction(self._db):
            ledger.set_mark(_CHANGES_LENGTH, changes.length)
            ledger.set_mark(_PUBLISHED, merges)
