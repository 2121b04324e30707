"""The items and pages that a merge compares."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from crawlers.runs.sightings import Sighting
from crawlers.web.urls import canonical

COLUMNS = "base, key, url, site, page, is_own, alias, digest, is_adopted"


class Entry(NamedTuple):
    """An item that is known, or one that the pass gave."""

    base: str
    """What a later sighting is looked up by."""
    key: str
    url: str | None
    site: str
    page: bytes | None
    is_own: bool
    """Whether the page is the item's own, and no list that may pass it on to another."""
    alias: str | None
    digest: str
    is_adopted: bool
    time: float
    id: int
    gone_at: float | None = None


class SightedPages(dict[bytes, tuple[float, Sighting]]):
    """When the pass read each page, and what it saw there."""

    def seen(self, page: bytes | None) -> Sighting | None:
        return self[page][1] if page and page in self else None

    def end_of(self, page: bytes | None) -> bytes | None:
        """The page that its redirects end at."""
        met = set()
        while (seen := self.seen(page)) and seen.target and page not in met:
            met.add(page)
            page = bytes.fromhex(seen.target)
        return page


def known_entries(db: sqlite3.Connection, condition: str, value: object) -> Iterator[Entry]:
    sql = f"SELECT {COLUMNS}, last_seen, id, gone_at FROM known_items WHERE {condition}"
    return (Entry(*row) for row in db.execute(sql, (value,)))


def same_address(url: str, other: str) -> bool:
    return url == other or canonical(url) == canonical(other)
