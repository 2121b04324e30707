"""What a SPARQL endpoint said about each author and volume, kept for later runs whose batches will differ."""

import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from crawlers.errors import InputError

VERSION = 1
MAX_BYTES = 2 * 1024**3


class Answers:
    def __init__(self, path: Path, endpoint: str, max_bytes: int = MAX_BYTES) -> None:
        self._endpoint = endpoint
        self._max_bytes = max_bytes
        self._path = path
        with self._explaining():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=60)
            if (version := self._number("user_version")) > VERSION:
                raise InputError(f"{path} has format {version}; this Forage reads up to {VERSION}, so upgrade it")
            self._db.executescript(f"""
                CREATE TABLE IF NOT EXISTS answers (
                    endpoint TEXT, key TEXT, time REAL, body BLOB, UNIQUE (endpoint, key)
                );
                PRAGMA user_version = {VERSION};
            """)

    def get(self, key: str, max_age: float) -> Any:
        sql = "SELECT body FROM answers WHERE endpoint = ? AND key = ? AND time > ?"
        with self._explaining():
            row = self._db.execute(sql, (self._endpoint, key, time.time() - max_age)).fetchone()
        try:
            return row and orjson.loads(zlib.decompress(row[0]))
        except zlib.error:  # damaged, so it is asked for again
            return None

    def put(self, answers: Mapping[str, Any]) -> None:
        now = time.time()
        rows = [(self._endpoint, key, now, zlib.compress(orjson.dumps(value), 1)) for key, value in answers.items()]
        with self._explaining(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", rows)
            while self._used_bytes() > self._max_bytes:
                oldest = "DELETE FROM answers WHERE rowid IN (SELECT rowid FROM answers ORDER BY rowid LIMIT 10)"
                if not self._db.execute(oldest).rowcount:
                    break

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use the cache {self._path} ({error}); delete it, or set HTTPCACHE_DIR") from None

    def _used_bytes(self) -> int:
        return (self._number("page_count") - self._number("freelist_count")) * self._number("page_size")

    def _number(self, pragma: str) -> int:
        return int(self._db.execute(f"PRAGMA {pragma}").fetchone()[0])
