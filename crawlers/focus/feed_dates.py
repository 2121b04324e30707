"""The days on which feeds say that pages were published, for the pages that give none themselves."""

import sqlite3
from collections.abc import Iterable

from crawlers.db.sqlite import one
from crawlers.outputs import Item, Save
from crawlers.sitemaps.entries import SitemapEntry
from crawlers.utils.dates import parse_date
from crawlers.web.urls import canonical

SCHEMA = "CREATE TABLE IF NOT EXISTS feed_dates (key TEXT PRIMARY KEY, day TEXT NOT NULL) WITHOUT ROWID;"
ADD = "REPLACE INTO feed_dates VALUES (?, ?)"


def of_entries(entries: Iterable[SitemapEntry]) -> list[Save]:
    rows = [
        (canonical(entry.url), day) for entry in entries if entry.published and (day := parse_date(entry.published))
    ]
    return [Save(ADD, rows)] if rows else []


def passed_on(db: sqlite3.Connection, url: str, target: str) -> list[Save]:
    """A feed's links often lead to their pages by a redirect."""
    return [Save(ADD, [(canonical(target), day)])] if (day := _day_of(db, url)) else []


def dated(db: sqlite3.Connection, url: str, fields: Item) -> Item:
    """The fields of a page, with its feed's day if they have a text and no day."""
    if "text" in fields and not fields.get("published") and (day := _day_of(db, url)):
        return fields | {"published": day}
    return fields


def _day_of(db: sqlite3.Connection, url: str) -> str | None:
    day: str | None = one(db, "SELECT day FROM feed_dates WHERE key = ?", canonical(url))
    return day
