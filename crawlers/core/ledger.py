"""The run's own record of what was fetched, what failed and how far each store has got."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from crawlers.core.outcome import Outcome
from crawlers.database import transaction
from crawlers.frontier.base import Verdict
from crawlers.secrets import printable

_SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counts (name TEXT PRIMARY KEY, amount INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS visits (
    number INTEGER PRIMARY KEY, key BLOB NOT NULL, time REAL NOT NULL, url TEXT NOT NULL, kind TEXT NOT NULL,
    depth INTEGER NOT NULL, parent TEXT, status INTEGER, verdict TEXT NOT NULL, target BLOB
);
CREATE TABLE IF NOT EXISTS failures (
    key BLOB NOT NULL, url TEXT NOT NULL, reason TEXT NOT NULL, parent TEXT, PRIMARY KEY (key, url, reason)
);
"""
_ADD = "INSERT INTO counts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET amount = amount + excluded.amount"

_Failure = tuple[bytes, tuple[str, str, str | None]]


class FailedRequest(NamedTuple):
    url: str
    reason: str
    found_on: str | None

    @property
    def cause(self) -> str:
        """The start of the reason, by which failures are grouped."""
        return self.reason.partition(":")[0].partition(" (")[0]


class Ledger:
    """Reads any run's database. Only the crawl that holds the folder calls `create`, `record` and `set_mark`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def create(self, *, shared: bool) -> None:
        self._db.executescript(_SCHEMA)
        if shared:
            self._db.execute("CREATE INDEX IF NOT EXISTS visits_done ON visits (key) WHERE verdict = 'done'")

    def record(self, outcomes: Sequence[Outcome]) -> Counter[str]:
        """Write the outcomes, inside the caller's transaction. Returns what they add to the counters."""
        added, now = Counter[str](), time.time()
        visits: list[tuple[Any, ...]] = []
        failures: list[_Failure] = []
        for outcome in outcomes:
            task, key = outcome.task, outcome.task.key if outcome.task else b""
            if task and not outcome.passed_over and (outcome.verdict is not Verdict.AGAIN or outcome.status):
                verdict, target = outcome.verdict.name.lower(), outcome.target and outcome.target.key
                visits.append((key, now, task.url, task.kind, task.depth, task.parent, outcome.status, verdict, target))
            if failure := outcome.failure:
                failures.append((key, failure))
            failures += [(key, (url, reason, task.url if task else None)) for url, reason in outcome.missed]
            for save in outcome.saves:
                self._db.executemany(save.sql, save.rows)
            for name, amount in outcome.counts:
                added[name] += amount
            added["items"] += len(outcome.items)
        self._db.executemany("INSERT INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", visits)
        self._db.executemany("DELETE FROM failures WHERE key = ?", [row[:1] for row in visits if row[7] != "again"])
        self._add_failures(failures)
        self._db.executemany(_ADD, added.items())
        return added

    def adopt_failures(self, failures: Iterable[_Failure]) -> None:
        """Take all workers' failures in place of this one's, some of which another has since made good."""
        with transaction(self._db):
            self._db.execute(
                """DELETE FROM failures WHERE key != x'' AND NOT EXISTS
                (SELECT 1 FROM visits WHERE visits.key = failures.key AND verdict = 'done')"""
            )
            self._add_failures(failures)

    def has_done(self, key: bytes) -> bool:
        sql = "SELECT 1 FROM visits WHERE key = ? AND verdict = 'done'"
        return self._db.execute(sql, (key,)).fetchone() is not None

    def counts(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT name, amount FROM counts")))

    def mark(self, name: str, default: Any = 0) -> Any:
        row = self._db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return row[0] if row else default

    def set_mark(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def failures(self) -> Iterator[FailedRequest]:
        yield from map(FailedRequest._make, self._db.execute("SELECT url, reason, parent FROM failures ORDER BY rowid"))
        yield from self._redirect_rings()

    def causes(self) -> Counter[str]:
        """How many failures each cause has."""
        return Counter(failure.cause for failure in self.failures())

    def _add_failures(self, failures: Iterable[_Failure]) -> None:
        rows = [(key, printable(url), " ".join(printable(why).split())[:999], on) for key, (url, why, on) in failures]
        self._db.executemany("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?)", rows)

    def _redirect_rings(self) -> Iterator[FailedRequest]:
        """Pages that were each queued by themselves and redirect to one another, so that no chain shows the loop."""
        sql = """SELECT key, target, url, parent FROM visits WHERE target IS NOT NULL AND verdict = 'done'
            AND target IN (SELECT key FROM visits WHERE target IS NOT NULL AND verdict = 'done')"""
        hops = {key: (target, url, parent) for key, target, url, parent in self._db.execute(sql)}
        for key, (_, url, parent) in hops.items():
            seen = set()
            while key in hops and key not in seen:
                seen.add(key)
                key = hops[key][0]
            if key in seen:
                yield FailedRequest(url, "redirect loop: it never reaches a page", parent)
