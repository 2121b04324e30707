"""How the graph is stored in the run's database, and what can be read of it without a crawl."""

import sqlite3
from collections.abc import Iterator

import orjson

from crawlers.db.sqlite import one
from crawlers.dblp.records import DBLP, Record, person_url
from crawlers.errors import refuse_newer
from crawlers.utils.chains import end_of

VERSION = 2

# status: wanted (nobody has asked yet), asked (a task is out), read, failed, and for people also merged or skipped.
# A record is selected once it has a depth: that of the nearest expanded person who lists it, or -1 from a venue.
# todo: 1 when its authors are still to be wanted, 2 when that is so because a newer version came.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS dblp_format AS SELECT {VERSION} AS version;
CREATE TABLE IF NOT EXISTS dblp_people (
    pid TEXT PRIMARY KEY, depth INTEGER NOT NULL, seed INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'wanted', expanded INTEGER NOT NULL DEFAULT 0,
    name TEXT, affiliations TEXT, disambiguation INTEGER NOT NULL DEFAULT 0, merged_into TEXT, reason TEXT,
    found_on TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS dblp_people_wanted ON dblp_people (depth, pid) WHERE status = 'wanted';
CREATE INDEX IF NOT EXISTS dblp_people_fresh ON dblp_people (depth, pid) WHERE status = 'read' AND NOT expanded;
CREATE TABLE IF NOT EXISTS dblp_records (
    key TEXT NOT NULL UNIQUE, year INTEGER, mdate TEXT NOT NULL, matches INTEGER NOT NULL, depth INTEGER,
    todo INTEGER NOT NULL DEFAULT 0, announced INTEGER NOT NULL DEFAULT 0, body BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS dblp_records_todo ON dblp_records (todo, key) WHERE todo > 0;
CREATE TABLE IF NOT EXISTS dblp_listings (pid TEXT, key TEXT, PRIMARY KEY (pid, key)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS dblp_venues (
    kind TEXT, key TEXT, year INTEGER, status TEXT NOT NULL DEFAULT 'wanted', reason TEXT, PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS dblp_venues_wanted ON dblp_venues (kind, key) WHERE status = 'wanted';
CREATE TABLE IF NOT EXISTS dblp_citations (key TEXT PRIMARY KEY, times INTEGER, cited BLOB, failed INTEGER NOT NULL);
"""
OLD_ITEMS = "dblp_old_items"
"""An empty table that is there while the run may have items of format 1."""
_UPGRADE = f"CREATE TABLE IF NOT EXISTS {OLD_ITEMS} (unused); UPDATE dblp_format SET version = {VERSION}"
IN_FORMAT_1 = "substr(body, -2) = CAST(']]' AS BLOB)"
"""Such a record ends with the list of its editors. It stays as it is until a whole one comes."""


def create_tables(db: sqlite3.Connection) -> None:
    """Those of an older format are upgraded."""
    db.executescript(_SCHEMA)
    refuse_newer("this run's graph", one(db, "SELECT version FROM dblp_format"), VERSION)
    if one(db, "SELECT version FROM dblp_format") < VERSION:
        db.executescript(_UPGRADE)


def load_record(body: bytes) -> Record:
    return Record.from_plain(orjson.loads(body))


def merged_pids(db: sqlite3.Connection) -> dict[str, str]:
    """For each pid that was merged into another, the one at which its merges end."""
    steps = dict(db.execute("SELECT pid, merged_into FROM dblp_people WHERE status = 'merged'"))
    return {pid: end_of(pid, steps.get) for pid in steps}


def url_of(kind: str, key: str) -> str:
    return person_url(key) if kind == "person" else DBLP + key


def failures_in(db: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
    """The kind, key and reason of each."""
    return db.execute(
        "SELECT kind, key, reason FROM dblp_venues WHERE status = 'failed' "
        "UNION ALL SELECT 'person', pid, reason FROM dblp_people WHERE status = 'failed'"
    )
