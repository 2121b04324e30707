"""What `refresh` needs to know of a focused crawl. Its model, its link graph and its verdicts outlast a pass."""

import sqlite3
from collections.abc import Sequence
from typing import ClassVar, TypeVar

from crawlers.core.arguments import LinkArguments
from crawlers.core.services import Services
from crawlers.core.spider import ForageSpider
from crawlers.db.sqlite import has_table, one
from crawlers.focus import tables
from crawlers.frontier.base import Frontier
from crawlers.outputs import Item
from crawlers.runs.history import History
from crawlers.runs.ledger import Ledger

A = TypeVar("A", bound=LinkArguments)

EARLIER_FINDS = "finds before this pass"
EARLIER_LEFT_OUT = "finds left out before this pass"
TEXT_DIGEST = "text_digest"
"""Stands for the page's own text in an item that does not keep its page."""


class RefreshedFocus(ForageSpider[A]):
    pass_tables: ClassVar[tuple[str, ...]] = ("extracted_keys", "ant_*")
    restated_fields = ("score", "relevant", "duplicate_of")

    @classmethod
    def item_content(cls, item: Item) -> Item:
        """An extractor's item, or the page's own content. A score may shift with every other page."""
        if "key" in item and "item" in item:
            return {"item": item["item"]}
        from crawlers.focus.corpus import page_of_item
        from crawlers.web.own_text import own_text

        if page := page_of_item(item):
            return {"title": item.get("title"), "text": own_text(page).text}
        return {"title": item.get("title")} | ({TEXT_DIGEST: item[TEXT_DIGEST]} if TEXT_DIGEST in item else {})

    def begin_pass(self, db: sqlite3.Connection) -> None:
        if has_table(db, "sites"):
            db.execute("UPDATE sites SET pages = 0, relevant = 0, done = 0")
            Ledger(db).set_mark(EARLIER_FINDS, one(db, "SELECT count(*) FROM pages WHERE relevant"))
            Ledger(db).set_mark(EARLIER_LEFT_OUT, tables.finds_left_out(db))

    def forget_pages(self, db: sqlite3.Connection, urls: Sequence[str]) -> None:
        for table in ("pages", "evidence"):
            if has_table(db, table):
                db.executemany(f"DELETE FROM {table} WHERE url = ?", ((url,) for url in urls))


class Reserve:
    """The end of a pass's budget, up to half of it, kept for the known pages that a colony has passed by.

    Once it is reached the colony stays at rest, also after a kill: it would wait for pages that were read without it.
    """

    _MARK = "pass at its reserve"
    _UNMET = """SELECT count(*) FROM known_pages
        WHERE asked_pass < ? AND state IN ('read', 'unsure') AND page NOT IN (SELECT page FROM sightings)"""

    def __init__(self, services: Services, frontier: Frontier) -> None:
        self._frontier = frontier
        self._budget, self._db, self._ledger = services.budget, services.run.db, services.run.ledger
        self._pass = History(self._db).last_pass
        self._size: int = (self._budget.limit or 0) // 2 if self._pass > 1 else 0
        self._is_reached = self._pass > 1 and self._ledger.mark(self._MARK) == self._pass

    def is_reached(self) -> bool:
        if self._size and not self._is_reached and not self._budget.has_room(self._size + 1):
            self._size = min(self._size, one(self._db, self._UNMET, self._pass))
            if self._size and not self._budget.has_room(self._size + 1):
                if self._frontier.tally().leased:  # they may be among the known pages, so wait for them
                    return True
                self._is_reached = True
                self._ledger.set_mark(self._MARK, self._pass)
        return self._is_reached
