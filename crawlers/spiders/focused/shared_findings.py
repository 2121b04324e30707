"""What a focused worker tells the others of a page: the step that it taught, how it was judged, and its text."""

import sqlite3
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any, NamedTuple

from crawlers.db.sqlite import one, transaction
from crawlers.focus import feed_dates, tables
from crawlers.focus.judging.evidence import OFF_TOPIC, Evidence
from crawlers.focus.tables import Step
from crawlers.outputs import Task
from crawlers.runs.outcome import Outcome
from crawlers.utils import jsontext

_SCHEMA = """
CREATE TABLE IF NOT EXISTS page_times (url TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS others_items (url TEXT PRIMARY KEY, item BLOB NOT NULL);
"""
_SET_TIME = "REPLACE INTO page_times VALUES (?, ?)"
_BYTES = ("vector", "sketch", "words")


class HeardPage(NamedTuple):
    """A row of `pages`, as the worker that read the page first judged it."""

    url: str
    score: float
    depth: int
    title: str
    parent: str | None
    predicted: float | None
    relevant: bool
    reason: str
    duplicate_of: str | None


class Heard(NamedTuple):
    task: Task
    step: Step | None
    page: HeardPage | None
    evidence: Evidence | None
    same_as: str | None


class SharedFindings:
    def __init__(self, db: sqlite3.Connection, learn: Callable[[Heard], None]) -> None:
        self._db, self._learn = db, learn
        db.executescript(_SCHEMA)

    def pack(self, outcome: Outcome, when: float) -> dict[str, Any]:
        packed: dict[str, Any] = {"followed": []}
        for sql, rows in outcome.saves:
            if sql == tables.ADD_STEP:
                packed["step"] = list(Step.unpack(rows[0][1]))
            elif sql == tables.ADD_FOLLOWED:
                packed["followed"] += rows
            elif sql == feed_dates.ADD:
                packed.setdefault("feed_dates", []).extend(rows)
            elif sql == tables.ADD_PAGE:
                packed["page"] = HeardPage(*rows[0])._asdict()
                self._db.execute(_SET_TIME, (rows[0][0], when))
            elif sql == tables.ADD_EVIDENCE:
                packed["same_as"], evidence = rows[0][1], Evidence(*rows[0][2:])._asdict()
                packed["left_out"] = evidence.pop("left_out")  # An older worker takes no new field in the evidence.
                encoded = {name: b64encode(evidence[name]).decode() for name in _BYTES if evidence[name] is not None}
                packed["evidence"] = evidence | encoded
        if outcome.items and "evidence" in packed and _may_be_relevant(packed):
            item = outcome.items[-1]
            packed["item"] = {name: item[name] for name in item if name != "raw_content" or "text" not in item}
        return packed

    def take_in(self, task: Task, packed: dict[str, Any], when: float) -> None:
        db, page, evidence = self._db, None, None
        db.executemany(tables.ADD_FOLLOWED, packed["followed"])
        db.executemany(feed_dates.ADD, packed.get("feed_dates", ()))
        # After a kill, two workers may have read one page. The later reading stands in every folder.
        if "page" in packed and when > (one(db, "SELECT time FROM page_times WHERE url = ?", task.url) or 0):
            page = HeardPage(**packed["page"])
            db.execute(tables.ADD_PAGE, page)
            db.execute(_SET_TIME, (page.url, when))
            if fields := packed.get("evidence"):
                decoded = {name: b64decode(fields[name]) for name in _BYTES if fields.get(name) is not None}
                evidence = Evidence(**fields | decoded, left_out=packed.get("left_out", ""))
                db.execute(tables.ADD_EVIDENCE, (page.url, packed["same_as"], *evidence))
            if "item" in packed:
                item = zlib.compress(jsontext.dumps(packed["item"]), 1)
                db.execute("REPLACE INTO others_items VALUES (?, ?)", (page.url, item))
        step = Step(*packed["step"]) if "step" in packed else None
        self._learn(Heard(task, step, page, evidence, packed.get("same_as")))

    def put_in_order(self) -> None:
        """Number the pages as they were read. The order breaks ties and names originals, so it must be one for all."""
        sql = "SELECT url FROM pages LEFT JOIN page_times USING (url) ORDER BY time, iif(time, url, id)"
        with transaction(self._db):
            urls = self._db.execute(sql).fetchall()
            self._db.execute("UPDATE pages SET id = -id")
            self._db.executemany("UPDATE pages SET id = ? WHERE url = ?", ((n, *url) for n, url in enumerate(urls, 1)))


def _may_be_relevant(packed: dict[str, Any]) -> bool:
    """A copy too, since another page may be named the original in the end."""
    page, evidence = packed["page"], packed["evidence"]
    return bool(page["relevant"] or evidence["about"] >= OFF_TOPIC or (evidence["about"] and page["duplicate_of"]))
