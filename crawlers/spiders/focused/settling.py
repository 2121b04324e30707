"""The last word on a run's pages: the table, the counts and the items are brought into line with the judge."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from crawlers.db.sqlite import one, transaction
from crawlers.errors import Unusable
from crawlers.focus.corpus import FIELDS, corpus_fields
from crawlers.focus.feed_dates import dated
from crawlers.focus.judging.evidence import Evidence
from crawlers.outputs import Item
from crawlers.runs.amending import amend_items
from crawlers.runs.ranking import ranked_pages
from crawlers.runs.writer import RunWriter
from crawlers.web.urls import without_ids

if TYPE_CHECKING:
    from crawlers.focus.judging.judge import Judge

FINDS = "relevant pages"
"""The name of the run's counter."""


def restored_judge(db: sqlite3.Connection, min_score: float) -> Judge:
    from crawlers.focus.judging.judge import Judge

    judge = Judge(min_score)
    sql = f"SELECT url, title, same_as, {', '.join(Evidence._fields)} FROM pages JOIN evidence USING (url) ORDER BY id"
    for url, title, same_as, *evidence in db.execute(sql):
        judge.note(url, title, Evidence(*evidence), same_as)
    judge.learn()
    return judge


def lacks_evidence(db: sqlite3.Connection) -> bool:
    """Whether an older Forage, which kept none, stored some of the pages."""
    return bool(one(db, "SELECT count(*) FROM pages WHERE url NOT IN (SELECT url FROM evidence)"))


def finds_without_evidence(db: sqlite3.Connection) -> int:
    """Those of an older Forage's pages that could not be judged again."""
    return int(one(db, "SELECT count(*) FROM pages WHERE relevant AND url NOT IN (SELECT url FROM evidence)"))


def with_content(item: Item) -> Item:
    """A page may turn out to be relevant, or not to be, only after it was stored."""
    if not item["relevant"] and "text" in item and "raw_content" in item:
        kept = ("published",) if "format" in item else ()  # A file's date is not in its stored text.
        return {name: value for name, value in item.items() if name not in FIELDS or (name in kept and value)}
    if item["relevant"] and "text" not in item:
        with suppress(Unusable):
            return item | corpus_fields(item)
    return item


def settle(run: RunWriter, judge: Judge, complete: Callable[[Item], Item] = with_content) -> None:
    """`complete` is given each item with its verdict, and adds what is missing."""
    db, verdicts = run.db, dict(judge.verdicts())
    with transaction(db):
        db.executemany(
            "UPDATE pages SET score = ?, relevant = ?, reason = ?, duplicate_of = ? WHERE url = ?",
            ((*verdict, url) for url, verdict in verdicts.items()),
        )
        finds = sum(page.relevant for page in ranked_pages(db))
        db.execute("REPLACE INTO counts VALUES (?, ?)", (FINDS, finds))
    run.counts[FINDS] = finds
    by_item = {without_ids(url): verdict for url, verdict in verdicts.items()}

    def amend(item: Item) -> Item | None:
        if (verdict := by_item.get(str(item.get("url")))) is None:
            return None
        new = dated(db, item["url"], complete(item | verdict._asdict()))
        return None if new == item else new

    amend_items(run, amend)
