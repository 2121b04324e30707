"""A refreshed run's passes, pages, items and changes, as its database keeps them."""

import sqlite3
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from crawlers.db.sqlite import has_table, one
from crawlers.outputs import Item
from crawlers.utils import jsontext
from crawlers.web.urls import canonical

CHANGES = "changes.jl.gz"
MERGES_MARK = "merges"
"""How often sightings were merged into the items. A row's `merge` is the last that touched it."""

SCHEMA = """
CREATE TABLE IF NOT EXISTS passes (
    number INTEGER PRIMARY KEY, started REAL NOT NULL, ended REAL, requests INTEGER, withheld TEXT
);
CREATE TABLE IF NOT EXISTS sightings (page BLOB PRIMARY KEY, time REAL NOT NULL, has_items INTEGER, record BLOB);
CREATE TABLE IF NOT EXISTS baseline AS SELECT * FROM sightings WHERE 0;
CREATE TABLE IF NOT EXISTS carried_tasks (priority REAL, depth INTEGER, body BLOB);
CREATE TABLE IF NOT EXISTS known_pages (
    page BLOB PRIMARY KEY, depth INTEGER NOT NULL, body BLOB NOT NULL, state TEXT NOT NULL, first_pass INTEGER NOT NULL,
    asked_pass INTEGER NOT NULL, read_pass INTEGER, checks REAL NOT NULL, changes REAL NOT NULL, span REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS previews (
    list BLOB, page BLOB, digest INTEGER NOT NULL, changed_pass INTEGER NOT NULL, PRIMARY KEY (list, page)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS known_items (
    id INTEGER PRIMARY KEY, base TEXT NOT NULL, key TEXT NOT NULL, url TEXT, site TEXT NOT NULL, page BLOB,
    is_own INTEGER NOT NULL, alias TEXT, digest TEXT NOT NULL, is_adopted INTEGER NOT NULL, seen_pass INTEGER NOT NULL,
    last_seen REAL NOT NULL, gone_at REAL, merge INTEGER NOT NULL, item BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS known_items_base ON known_items (base);
CREATE TABLE IF NOT EXISTS known_copies (url TEXT PRIMARY KEY, item_id INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS known_gaps (item_id INTEGER, url TEXT, PRIMARY KEY (item_id, url)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY, item_id INTEGER NOT NULL, pass INTEGER NOT NULL, merge INTEGER NOT NULL, time REAL NOT NULL,
    change TEXT NOT NULL, key TEXT NOT NULL, former_key TEXT, url TEXT, status INTEGER, fields BLOB, item BLOB
);
CREATE INDEX IF NOT EXISTS changes_item ON changes (item_id);
CREATE INDEX IF NOT EXISTS changes_pass ON changes (pass, change);
CREATE INDEX IF NOT EXISTS changes_merge ON changes (merge);
"""
_LINES = "SELECT change, url, key, pass, time, fields FROM changes"

Kind = Literal["new", "changed", "gone"]
Change = dict[str, Any]
"""A line of `changes.jl.gz`."""


class Pass(NamedTuple):
    number: int
    started: str
    ended: str | None
    requests: int | None
    new: int
    changed: int
    gone: int
    withheld: dict[str, int]
    """For each site of which most items seemed to go at once, how many were not marked."""


class Version(NamedTuple):
    change: Kind
    pass_number: int
    time: str
    item: Item | None
    """None when it went."""


class Update(NamedTuple):
    """What a store is told of one item: a change, or without one, that the item was seen as it is."""

    change: Kind | None
    key: str
    """The key that the item has now."""
    time: float
    item: Item | None
    former_key: str | None = None
    status: int | None = None


def packed(value: Any) -> bytes:
    return zlib.compress(jsontext.dumps(value), 1)


def unpacked(data: bytes | None) -> Any:
    return data and jsontext.loads(zlib.decompress(data))


def written(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


class History:
    """Reads any run's database. A run that was never refreshed has no passes."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @property
    def last_pass(self) -> int:
        return (one(self._db, "SELECT max(number) FROM passes") or 0) if has_table(self._db, "passes") else 0

    def passes(self) -> Iterator[Pass]:
        for number, started, ended, requests, withheld in self._rows("SELECT * FROM passes ORDER BY number"):
            counts = dict(self._rows("SELECT change, count(*) FROM changes WHERE pass = ? GROUP BY change", number))
            new, changed, gone = (counts.get(kind, 0) for kind in ("new", "changed", "gone"))
            sites = jsontext.loads(withheld or "{}")
            yield Pass(number, written(started), ended and written(ended), requests, new, changed, gone, sites)

    def of_pass(self, number: int) -> Iterator[Change]:
        return self._lines("pass = ?", number)

    def since(self, time: float) -> Iterator[Change]:
        return self._lines("time >= ?", time)

    def after(self, merge: int) -> Iterator[Change]:
        return self._lines("merge > ?", merge)

    def versions(self, name: str) -> list[Version]:
        """Of the item that has or had this key or URL, oldest first."""
        sql = """SELECT change, pass, time, item FROM changes WHERE item_id = coalesce(
            (SELECT id FROM known_items WHERE base = ?1),
            (SELECT item_id FROM changes WHERE ?1 IN (key, url) ORDER BY id DESC)) ORDER BY id"""
        return [Version(kind, n, written(time), unpacked(item)) for kind, n, time, item in self._rows(sql, name)]

    def latest(self, url: str) -> Item | None:
        """The item that an earlier pass found at this address, as it was last seen."""
        sql = """SELECT item FROM known_items WHERE id = coalesce(
            (SELECT id FROM known_items WHERE base = ?), (SELECT item_id FROM known_copies WHERE url = ?))"""
        return next((unpacked(item) for (item,) in self._rows(sql, url, canonical(url))), None)

    def present(self) -> Iterator[Item]:
        return (unpacked(item) for (item,) in self._rows("SELECT item FROM known_items WHERE gone_at IS NULL"))

    def vacated(self) -> Iterator[tuple[str, float]]:
        """Each URL whose own item is gone or has moved away, and since when."""
        return self._rows(
            """SELECT key, max(time) FROM (SELECT key, gone_at AS time FROM known_items WHERE is_own AND gone_at
                UNION ALL SELECT former_key, time FROM changes WHERE former_key IS NOT NULL)
            WHERE key NOT IN (SELECT key FROM known_items WHERE gone_at IS NULL) GROUP BY key"""
        )

    def updates(self, merge: int) -> Iterator[Update]:
        """What came after this merge: each change in order, and then each present item that was seen."""
        sql = """SELECT c.change, i.key, c.time, c.item, c.former_key, c.status
            FROM changes c JOIN known_items i ON i.id = c.item_id WHERE c.merge > ? {} ORDER BY c.merge, c.id"""
        for _, key, time, _, former, _ in self._rows(sql.format("AND former_key != i.key"), merge):
            yield Update(None, key, time, None, former)
        for change, key, time, item, _, status in self._rows(sql.format(""), merge):
            yield Update(change, key, time, unpacked(item), None, status)
        sql = "SELECT key, last_seen, item FROM known_items WHERE merge > ? AND gone_at IS NULL"
        for key, time, item in self._rows(sql, merge):
            yield Update(None, key, time, unpacked(item))

    def _lines(self, condition: str, value: float) -> Iterator[Change]:
        for change, url, key, number, time, fields in self._rows(f"{_LINES} WHERE {condition} ORDER BY id", value):
            line = {"change": change, "url": url, "key": key, "pass": number, "time": written(time)}
            yield line | {"fields": unpacked(fields) or {}}

    def _rows(self, sql: str, *values: object) -> Iterator[Any]:
        return self._db.execute(sql, values) if has_table(self._db, "changes") else iter(())
