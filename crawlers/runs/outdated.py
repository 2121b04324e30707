"""Tells the sightings that are older than what a folder has merged, as those of a Redis that went back are."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from crawlers.runs.content import digest
from crawlers.runs.merging import Terms
from crawlers.runs.sightings import Row, Sighting

_OF_PAGES = "SELECT page, max(coalesce(gone_at, last_seen)) FROM known_items WHERE page NOT NULL GROUP BY page"
# Within one pass, or a crawl without `refresh`, several pages may give an item in any order.
_OF_KEYS = """SELECT key, max(time) FROM (
        SELECT key, coalesce(gone_at, last_seen) AS time FROM known_items WHERE seen_pass < ?1 AND NOT is_adopted
        UNION ALL SELECT former_key, time FROM changes WHERE former_key NOT NULL AND pass < ?1
    ) GROUP BY key"""


class OutdatedFilter:
    """For one merge into the pass of this number."""

    def __init__(self, db: sqlite3.Connection, number: int, terms: Terms) -> None:
        self._db, self._terms, now = db, terms, time.time()
        known = chain(db.execute(_OF_PAGES), db.execute(_OF_KEYS, (number,)))
        # A time in the future is from a wrong clock, and would keep every later version out.
        self._times: dict[object, float] = {name: at for name, at in known if at < now}
        """When the folder last had news of each page, and of each item's key."""
        self._newest = max(self._times.values(), default=0.0)
        self.left_out = 0

    def apply(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if self._is_outdated(row):
                self.left_out += 1
            else:
                yield row

    def _is_outdated(self, row: Row) -> bool:
        page, read_at, _, record = row
        if read_at >= self._newest or read_at == self._times.get(page):
            return False
        seen = Sighting.from_record(record)
        keys = map(self._terms.key, seen.items)  # they may have left the page since
        return any(read_at < self._times.get(name, 0.0) for name in (page, *keys)) and not self._agrees(page, seen)

    def _agrees(self, page: bytes, seen: Sighting) -> bool:
        """Folders date an empty page, and an item that has no page, each in their own way."""
        if seen.url:
            return not seen.items and page not in self._present
        return all(digest(self._terms.content(item)) in self._present for item in seen.items)

    @cached_property
    def _present(self) -> set[object]:
        """The pages and digests of the items that are not gone."""
        return set(chain.from_iterable(self._db.execute("SELECT page, digest FROM known_items WHERE gone_at IS NULL")))
