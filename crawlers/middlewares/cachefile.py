"""The cache's one SQLite file, shared by runs. Whatever goes wrong with it costs a download, never a page."""

import logging
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crawlers import jsontext

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

logger = logging.getLogger(__name__)

FILE_NAME = "cache-1.sqlite"
"""The number is the format's version, so that different versions of Forage leave each other's files alone."""

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
"""
_CHECKED = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}


@dataclass
class Entry:
    status: int
    headers: dict[str, list[str]]
    body: bytes
    tag: str | None = None
    confirmed: float = 0.0
    """When the server last sent or confirmed it."""


class CacheFile:
    """Used from one thread. Past `max_bytes`, the entries confirmed longest ago go first."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._path = folder / FILE_NAME
        self._max_bytes = max_bytes
        self._db: sqlite3.Connection | None = None
        self._warned = False

    def get(self, key: bytes) -> Entry | None:
        with self._tolerant():
            if row := self._open().execute("SELECT data FROM entries WHERE key = ?", (key,)).fetchone():
                data = zstd.decompress(row[0])
                if data.startswith(key):
                    head, _, body = data[len(key) :].partition(b"\n")
                    status, headers, tag, confirmed = jsontext.loads(head)
                    return Entry(status, headers, body, tag, confirmed)
        return None

    def put(self, key: bytes, entry: Entry) -> None:
        head = jsontext.dumps([entry.status, entry.headers, entry.tag, entry.confirmed or time.time()])
        data = zstd.compress(b"".join([key, head, b"\n", entry.body]), options=_CHECKED)  # type: ignore[arg-type]
        with self._tolerant():
            db = self._open()
            db.execute("REPLACE INTO entries (key, data) VALUES (?, ?)", (key, data))
            while _used_bytes(db) > self._max_bytes:
                if not db.execute("DELETE FROM entries WHERE id = (SELECT min(id) FROM entries)").rowcount:
                    break

    def delete(self, key: bytes) -> None:
        with self._tolerant():
            self._open().execute("DELETE FROM entries WHERE key = ?", (key,))

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            db = sqlite3.connect(self._path, isolation_level=None, timeout=5)
            db.executescript(_SCHEMA)
            self._db = db
        return self._db

    @contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, zstd.ZstdError, TypeError, UnicodeError) as error:
            if not self._warned:
                self._warned = True
                logger.warning("Passing over the cache at %s where it fails: %s", self._path, error)
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self.close()
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{self._path}{suffix}").unlink(missing_ok=True)


def _used_bytes(db: sqlite3.Connection) -> int:
    pages, free, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size"))
    return int((pages - free) * size)
