"""Judging a run's stored pages by a goal, with no request."""

import sqlite3
from typing import Any

from crawlers.db.sqlite import has_table, transaction
from crawlers.errors import InputError, Unusable
from crawlers.focus import tables
from crawlers.focus.corpus import page_of_item
from crawlers.focus.goals import Goal
from crawlers.focus.judging.evidence import Evidence, assessment_of, evidence_of, may_be_relevant
from crawlers.outputs import Item
from crawlers.runs.journal import read_items
from crawlers.runs.writer import RunWriter
from crawlers.spiders.focused.settling import restored_judge, settle, with_content
from crawlers.web.page import Page
from crawlers.web.traps.outline import Outline
from crawlers.web.urls import canonical, without_ids
from crawlers.web.wishes import NOTED

MARK = "judged by"
"""The run's mark that holds the goal's arguments, if its pages were last judged by another than the crawl's own."""
_GOALS_FIELDS = ("keywords", "forms", "jsonld")


def stored_page(item: Item) -> Page:
    if (page := page_of_item(item)) is None:
        raise InputError("this run kept no pages (export_cdr=0 or keep_pages=0), so they cannot be judged again")
    return page


def judge_again(run: RunWriter, goal: Goal, min_score: float, mark: str = "") -> None:
    """Nothing changes until every page has been read. `mark` describes the goal, if it is not the crawl's own."""
    spellings: dict[str, list[str]] = {}
    for (url,) in run.db.execute("SELECT url FROM pages"):
        spellings.setdefault(without_ids(url), []).append(url)
    rows: list[tuple[Any, ...]] = []
    extras: dict[str, dict[str, Any]] = {}
    first_with: dict[str, str] = {}
    for item in read_items(run.journal.path, 0, run.journal.length):
        url, same_as = item["url"], None
        try:
            page = stored_page(item)
            if may_be_relevant(found := assessment_of(page, goal), goal):
                extras[url] = goal.extras(page)
            evidence = evidence_of(page, goal, found, extras.get(url)).marked([w for w in NOTED if item.get(w)])
            if page.text:
                same_as = first_with.setdefault(
                    f"{url.split('/')[2]} {Outline(page, evidence.record).text_digest}", url
                )
        except Unusable as reason:
            evidence = Evidence(0.0, 1.0, str(reason), None, 0.0, 0.0, canonical(url), b"")
        rows += [(spelled, None if same_as == url else same_as, *evidence) for spelled in spellings.get(url, ())]
    with transaction(run.db):
        if has_table(run.db, "others_items"):
            judged = {row[0] for row in rows}
            others = [url for urls in spellings.values() for url in urls if url not in judged]
            _keep_others_apart(run.db, others if mark else [])
        run.db.executemany(tables.ADD_EVIDENCE, rows)
        if mark:
            run.ledger.set_mark(MARK, mark)

    def complete(item: Item) -> Item:
        item = {name: value for name, value in item.items() if name not in _GOALS_FIELDS}
        return with_content(item | extras.get(item["url"], {}))

    settle(run, restored_judge(run.db, min_score), complete)


def _keep_others_apart(db: sqlite3.Connection, urls: list[str]) -> None:
    """Other workers' pages cannot be read by another goal. Their evidence is kept until the crawl's own is back."""
    db.execute("CREATE TABLE IF NOT EXISTS evidence_apart AS SELECT * FROM evidence WHERE 0")
    db.execute("REPLACE INTO evidence SELECT * FROM evidence_apart")
    db.execute("DELETE FROM evidence_apart")
    db.executemany("INSERT INTO evidence_apart SELECT * FROM evidence WHERE url = ?", ((url,) for url in urls))
    note = "another worker stored it, so it was not judged again"
    unread = ((url, None, *Evidence(0.0, 1.0, note, None, 0.0, 0.0, canonical(url), b"")) for url in urls)
    db.executemany(tables.ADD_EVIDENCE, unread)
