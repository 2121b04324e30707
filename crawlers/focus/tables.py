"""A focused crawl's tables in the run's database."""

import sqlite3
import zlib
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple, Self, TypeAlias

from isal import isal_zlib

from crawlers.db.sqlite import has_table
from crawlers.focus import feed_dates
from crawlers.outputs import Save
from crawlers.utils import jsontext
from crawlers.web.urls import canonical, without_ids

SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, score REAL NOT NULL, depth INTEGER NOT NULL, title TEXT NOT NULL,
    parent TEXT, predicted REAL, relevant INTEGER NOT NULL, reason TEXT, duplicate_of TEXT
);
CREATE TABLE IF NOT EXISTS evidence (
    url TEXT PRIMARY KEY, same_as TEXT, about REAL NOT NULL, weight REAL NOT NULL, note TEXT NOT NULL, vector BLOB,
    closeness REAL NOT NULL, link_share REAL NOT NULL, address TEXT NOT NULL, sketch BLOB NOT NULL,
    record TEXT NOT NULL, words BLOB NOT NULL, left_out TEXT NOT NULL DEFAULT ''
);
CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS followed (key TEXT PRIMARY KEY, url TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sites (site TEXT PRIMARY KEY, pages INTEGER, relevant INTEGER, done INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS learner (id INTEGER PRIMARY KEY CHECK (id = 0), state BLOB NOT NULL);
"""
ADD_PAGE = "REPLACE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
ADD_EVIDENCE = "REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
ADD_STEP = "REPLACE INTO steps VALUES (?, ?)"
ADD_FOLLOWED = "REPLACE INTO followed VALUES (?, ?)"
SET_LEARNER = "REPLACE INTO learner VALUES (0, ?)"

Sighting: TypeAlias = str | list[str]
"""A link's URL alone, or with its anchor, context and tag path if those were news.

An entry of a search index ends with the score that the index promises. A link whose anchor was read by the model that
`embeddings` names has "0" in that place, and ends with the anchor's closeness to the topic.
"""
PROMISE, CLOSENESS = 4, 5


def create(db: sqlite3.Connection) -> None:
    """Also gives an older run's tables the columns that they lack."""
    db.executescript(SCHEMA + feed_dates.SCHEMA)
    present = _columns(db, "pages")
    for name in ("reason", "duplicate_of"):
        if name not in present:
            db.execute(f"ALTER TABLE pages ADD COLUMN {name} TEXT")
    for table in ("evidence", "evidence_apart"):
        if has_table(db, table) and "left_out" not in _columns(db, table):
            db.execute(f"ALTER TABLE {table} ADD COLUMN left_out TEXT NOT NULL DEFAULT ''")


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {column[1] for column in db.execute(f"PRAGMA table_info({table})")}


def finds_left_out(db: sqlite3.Connection) -> int:
    """The relevant pages that a corpus leaves out."""
    sql = "SELECT url FROM pages JOIN evidence USING (url) WHERE relevant AND left_out != ''"
    return len({without_ids(url) for (url,) in db.execute(sql)}) if "left_out" in _columns(db, "evidence") else 0


class Step(NamedTuple):
    """What one followed link taught: all that the learner needs to take the step again after a crash."""

    asked: str
    url: str
    """Where `asked` ended up, after redirects."""
    depth: int
    reward: float
    title: str
    links: list[Sighting]

    def saves(self, number: int) -> list[Save]:
        return [
            Save(ADD_STEP, [(number, isal_zlib.compress(jsontext.dumps(list(self))))]),
            Save(ADD_FOLLOWED, [(canonical(url), self.url) for url in {self.asked, self.url}]),
        ]

    @classmethod
    def unpack(cls, record: bytes) -> Self:
        return cls(*jsontext.loads(zlib.decompress(record)))


def url_of(link: Sighting) -> str:
    return link if isinstance(link, str) else link[0]


def read_steps(db: sqlite3.Connection, after: int = 0) -> Iterator[tuple[int, Step]]:
    for number, record in db.execute("SELECT id, record FROM steps WHERE id > ? ORDER BY id", (after,)):
        yield number, Step.unpack(record)


def followed_to(db: sqlite3.Connection, key: str) -> str | None:
    """Where the link with this canonical URL led, if it was followed."""
    row = db.execute("SELECT url FROM followed WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None


def read_links(db: sqlite3.Connection, fetched: Container[str] = ()) -> Iterator[tuple[str, str]]:
    """Each fetched page's links within the scope, once each. A target that was fetched is spelled as in `pages`.

    URLs that are known to be in `fetched` need no look-up.
    """
    spelled = lru_cache(maxsize=20_000)(lambda url: followed_to(db, canonical(url)) or url)
    for _, step in read_steps(db):
        for target in dict.fromkeys(url if url in fetched else spelled(url) for url in map(url_of, step.links)):
            if target != step.url:
                yield step.url, target


def links_within(db: sqlite3.Connection, depth: int) -> Iterator[tuple[str, str, int]]:
    """Each URL that the known links reach in at most `depth` steps from a seed, with its parent and distance."""
    seen = level = {url for (url,) in db.execute("SELECT url FROM pages WHERE parent IS NULL")}
    for distance in range(1, depth + 1):
        parents = {target: source for source, target in read_links(db) if source in level and target not in seen}
        if not parents:
            return
        yield from ((url, parent, distance) for url, parent in parents.items())
        level = set(parents)
        seen = seen | level
