"""The passes of a folder whose worker shares its crawl. Each folder is to report what a single process would.

Workers pool their sightings, and each merges them all. A folder that was not there when a pass ended merges the
snapshot of that pass before it joins the next. Redis may also be behind the folder, which takes in nothing older than
what it has.
"""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, cast

from scrapy.settings import BaseSettings

from crawlers.core.hooks import SpiderHooks
from crawlers.core.passes import Passes, adopted
from crawlers.core.services import Services
from crawlers.db.sqlite import connect_to_read, one, transaction
from crawlers.frontier import redis_passes
from crawlers.frontier.base import Frontier
from crawlers.frontier.redis_passes import EndedPass, pooled
from crawlers.runs import sightings
from crawlers.runs.folder import DATABASE
from crawlers.runs.history import MERGES_MARK, History
from crawlers.runs.ledger import OWN_VISIT
from crawlers.runs.outdated import OutdatedFilter
from crawlers.runs.writer import RunWriter
from crawlers.utils.words import plural

if TYPE_CHECKING:
    from crawlers.frontier.redis import RedisFrontier
    from crawlers.frontier.redis_crawl import RedisCrawl

LARGEST_SHARE, MOST_IN_SHARE = 20 * 2**20, 100_000
"""Bytes of `items.jl.gz`, and pages or items, up to which a worker without `refresh` leaves a copy in Redis."""
SECONDS_TO_LEAVE = 10
_GENERATION, _SIZE = "merged generation", "merged sightings"
"""Marks of the last pool that the folder merged."""


def leave_share(crawl: "RedisCrawl", run: RunWriter, is_hurried: Callable[[], bool]) -> None:
    """As a worker without `refresh` ends, so that any other can refresh the crawl with no need of this one."""
    pages, last_read = run.db.execute(f"SELECT count(*), max(time) FROM visits WHERE {OWN_VISIT}").fetchone()
    items, give_up_at = run.ledger.counts()["items"], time.monotonic() + SECONDS_TO_LEAVE
    if run.journal.length <= LARGEST_SHARE and max(pages, items) <= MOST_IN_SHARE:
        rows, version = chain(sightings.redirects(run.db), adopted(run)), f"{pages} {last_read} {run.journal.length}"
        redis_passes.leave(crawl, version, rows, lambda: is_hurried() or time.monotonic() > give_up_at)


class SharedPasses(Passes):
    """A baseline is a folder's share of a crawl without `refresh`. It is pooled in the second pass, in case the worker
    was killed, or had too many items to leave them in Redis."""

    def __init__(self, services: Services, spider: SpiderHooks, settings: BaseSettings) -> None:
        super().__init__(services, spider, settings)
        self._lease_seconds = settings.getfloat("REDIS_LEASE_SECONDS")

    def has_outrun(self, meta: dict[str, str], generation: str | None) -> bool:
        """Whether the pass that is open in Redis is one that the folder has left behind."""
        if not generation or "pass" not in meta or not int(meta["spent"]):
            return False
        if generation == meta["generation"]:
            return self.has_ended and self._ledger.mark(_GENERATION, "") == generation
        return int(meta["pass"]) <= self.number

    def catch_up(self, crawl: "RedisCrawl", generation: str | None) -> None:
        """Bring the folder to the end of the crawl's last pass. `generation` is the one that it last worked in."""
        self._crawl, last, news = crawl, redis_passes.earlier(crawl), None
        if last and generation and generation != last.generation and self._is_ahead_of(last):
            last = None
        with transaction(self._db):
            if last is None:
                self._end_alone()
            elif self._ledger.mark(_GENERATION, "") == last.generation and self._ledger.mark(_SIZE) >= last.size:
                self._db.execute("DELETE FROM sightings")
            elif generation == last.generation or (generation is None and last.number == 1):
                news = self._end_pass_left(last)
            else:
                news = self._take_up(last, is_new=generation is None)
            self._mark_ended(last.requests if last else None)
            if last and last.number > 1:
                self._db.execute("DELETE FROM baseline")
        if news:
            self._services.life.say(news)

    def open(self, frontier: Frontier) -> None:
        super().open(frontier)
        self._frontier = cast("RedisFrontier", frontier)
        self._crawl = self._frontier.crawl
        self._tell_others()
        self._frontier.worker.before_restoring = self._tell_others

    def _sight_earlier_crawl(self) -> None:
        db = self._db
        super()._sight_earlier_crawl()
        sightings.keep(db, sightings.redirects(db))
        db.execute("INSERT INTO baseline SELECT * FROM sightings")
        sightings.keep(db, sightings.heard_of(db))

    def _keep(self, rows: list[sightings.Row]) -> None:
        super()._keep(rows)
        redis_passes.publish(self._crawl, "sightings", rows)

    def _tell_others(self) -> None:
        """Pool all sightings of this folder. It reads by a connection of its own, since any thread may call it."""
        with closing(connect_to_read(self._run.path / DATABASE)) as db:
            number, meta = History(db).last_pass, self._crawl.meta()
            if number == 1 and "pass" not in meta and int(meta.get("spent", 0)):
                redis_passes.note(self._crawl, "begun without refresh")
            redis_passes.note(self._crawl, "pass", number)
            for pool in ("baseline", "sightings"):
                redis_passes.publish(self._crawl, pool, db.execute(f"SELECT * FROM {pool}"))

    async def _merge_pass(self, *, is_complete: bool) -> None:
        db, crawl, give_up_at = self._db, self._crawl, time.monotonic() + 2 * self._lease_seconds
        while self._frontier.tally().leased and time.monotonic() < give_up_at:  # noqa: ASYNC110 - of other workers
            await asyncio.sleep(0.1)
        size = redis_passes.size(crawl, "sightings")
        with transaction(db):
            self._merge_baseline("baseline")
            is_current = self._take_sightings("sightings")
            self._merge(self.number, is_complete=is_complete and is_current, read_elsewhere=self._unpooled())
            self._mark_merged(crawl.meta()["generation"], size)
            db.execute("DELETE FROM baseline")
            self._revisits.carry_over()
        redis_passes.end(crawl, size, sightings.snapshot(db, self.number))

    def _is_ahead_of(self, last: EndedPass) -> bool:
        """Whether Redis restarted with old data. Numbers alone cannot tell, since they start again in an empty one."""
        if last.number >= self.number or self._ledger.mark(_GENERATION, "") == last.generation:
            return False
        started = one(self._db, "SELECT started FROM passes WHERE number = ?", self.number)
        return all(read_at < started for _, read_at, _, _ in pooled(self._crawl, redis_passes.EARLIER_PAGES))

    def _end_alone(self) -> None:
        """End the folder's pass with what it has read itself, since Redis no longer has the rest."""
        if not self.has_ended:
            self._merge(self.number, is_complete=False)
            self._mark_ended(None)

    def _end_pass_left(self, last: EndedPass) -> str | None:
        self._merge_baseline(redis_passes.EARLIER_BASELINE)
        if last.is_snapshot and self.number > 1:
            self._db.execute("DELETE FROM sightings")  # the others have judged them
        self._merge_earlier(last, has_known_all=self.number > 1)
        return None if self.has_ended else f"Other workers ended the pass before. {self._totals()}"

    def _take_up(self, last: EndedPass, *, is_new: bool) -> str:
        """For a folder that had no part in that pass."""
        has_known_all = bool(self._ledger.mark(_GENERATION, "")) or self._ledger.mark(MERGES_MARK) > 1
        if is_new:
            self._db.execute("DELETE FROM passes")
        else:
            self._end_alone()
        number = max(last.number, self.number + 1)  # under an older Forage, each folder counted for itself
        self._db.execute("INSERT INTO passes (number, started) VALUES (?, ?)", (number, time.time()))
        self._merge_earlier(last, has_known_all=has_known_all, tells_new=has_known_all)
        if has_known_all:
            return f"Other workers went on without this one. {self._totals()}"
        return f"This folder takes up the shared crawl as it was after pass {number}."

    def _merge_earlier(self, last: EndedPass, *, has_known_all: bool, tells_new: bool = True) -> None:
        db, terms, is_complete = self._db, self._terms, False
        if last.is_snapshot:
            is_complete = self._take(pooled(self._crawl, redis_passes.EARLIER_PAGES)) and has_known_all
            terms = terms._replace(most_gone=1)  # what the others doubted is still in it
        else:
            self._take_sightings(redis_passes.EARLIER_PAGES)
        old = self._unpooled() if tells_new else [None, *(page for (page,) in db.execute("SELECT page FROM sightings"))]
        self._merge(self.number, is_complete=is_complete, read_elsewhere=old, terms=terms)
        self._mark_merged(last.generation, last.size)

    def _merge_baseline(self, pool: str) -> None:
        """Complete the first pass, before the second is merged. The folder's sightings are pooled, so they may go."""
        db = self._db
        is_due = self.number > 1 and not one(db, "SELECT 1 FROM known_pages WHERE asked_pass > 1")
        if is_due and redis_passes.size(self._crawl, pool):
            db.execute("DELETE FROM sightings")
            sightings.keep(db, pooled(self._crawl, pool))
            self._merge(1, is_complete=False)

    def _take_sightings(self, pool: str) -> bool:
        db = self._db
        merged = {page for (page,) in db.execute("SELECT page FROM known_pages WHERE read_pass = ?", (self.number,))}
        db.executemany("DELETE FROM sightings WHERE page = ?", ((page,) for page in merged))
        return self._take(row for row in pooled(self._crawl, pool) if row[0] not in merged)

    def _take(self, rows: Iterable[sightings.Row]) -> bool:
        """Keep these for the next merge. False if any is left out as outdated."""
        outdated = OutdatedFilter(self._db, self.number, self._terms)
        sightings.keep(self._db, outdated.apply(rows))
        if outdated.left_out:
            self._services.life.say(
                f"Left out {plural(outdated.left_out, 'page')} from Redis as older than what this folder has. Redis "
                "has lost data, or a worker's clock is wrong."
            )
        return not outdated.left_out

    def _unpooled(self) -> list[bytes | None]:
        """The sighted pages of which only an absent worker's folder knows what they had."""
        sql = "SELECT page FROM sightings EXCEPT SELECT page FROM known_pages WHERE read_pass IS NOT NULL"
        pages = (page for (page,) in self._db.execute(sql)) if self.number > 1 else ()
        return list(redis_passes.unpooled(self._crawl, pages))

    def _mark_merged(self, generation: str, size: int) -> None:
        self._ledger.set_mark(_GENERATION, generation)
        self._ledger.set_mark(_SIZE, size)

    def _mark_ended(self, requests: int | None) -> None:
        self._db.execute("UPDATE passes SET ended = ?, requests = ? WHERE ended IS NULL", (time.time(), requests))
