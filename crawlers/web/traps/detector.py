"""Deciding which links to put off, and which to leave.

An endless space can only be walked through *stale* pages: those that bring no new wording, figures, images or ways
out. So a link on a fresh page is always followed, and a link on a stale page is followed until its family of URLs, or
the chain of stale pages that led to it, has gone on too long.
"""

import sqlite3
from functools import lru_cache
from typing import NamedTuple

from crawlers.outputs import Save
from crawlers.web.page import Page
from crawlers.web.scope import site_of
from crawlers.web.traps import fingerprints
from crawlers.web.traps.notes import Notes, digest
from crawlers.web.traps.shapes import ENDLESS_KINDS, is_far_ahead, shape_of
from crawlers.web.traps.visitors import VisitorIds
from crawlers.web.urls import host_of

MAX_STREAK = 30
"""Stale pages in a row, in one family, after which it may close."""
MAX_EFFORT = 300
"""Streak times chain at which it does close. A short chain gets longer: it may be a gap in a real archive."""
MAX_CHAIN = 250
"""Stale pages, each linked from the last, after which the links of any family are left."""
_WIDE = 5
"""A page with this many links into its own family is part of a numbered collection, not of a chain."""


class Visit(NamedTuple):
    urls: list[str]
    """The URL to use for each of `page.links`, without the site's visitor ids."""
    duplicate_of: str | None
    """An earlier page of this site with just the same title and text."""
    stale: bool
    saves: list[Save]
    """To be committed with the page, so that a resumed crawl knows what this one did."""


class Traps:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._notes = Notes(db)
        self._visitors = VisitorIds(self._notes)
        self._has_streaks = lru_cache(maxsize=4096)(lambda host: bool(self._notes.get("streaks", host)))

    def visit(self, page: Page, parent: str | None = None) -> Visit:
        """Takes note of a fetched page. `parent` is the URL of the page that linked to it."""
        notes, url, host = self._notes, page.url, host_of(page.url)
        links = [link.url for link in page.links]
        text = digest(f"{page.title}\n{page.text}".encode(errors="replace"))
        wording = fingerprints.wording(page)
        copy = not notes.is_new("text", site_of(url), text, url=url)
        self._visitors.observe(url, text, wording)
        chain = self._judge(page, wording, copy, self._chain(parent))
        urls = self._visitors.clean(links)
        if chain:
            notes.put("chain", url, value=chain)
        elif self._has_streaks(host):
            for link in urls:
                if self._streak(link):
                    notes.put("vouched", link, value=True)
        original = notes.get("text", site_of(url), text) if copy and page.text else None
        return Visit(urls, original, bool(chain), notes.saves())

    def allows(self, url: str, parent: str | None = None) -> bool:
        """Whether to queue a link, or still to fetch one that waits. A link refused here may be allowed elsewhere."""
        shape = shape_of(url)
        if shape.runaway or self._visitors.fetched_already(url):
            return False
        chain = self._chain(parent)
        if chain < 2:
            return True
        streak = self._streak(url)
        may_be_gap = streak * chain < MAX_EFFORT and shape.kind not in ("growing", "facets", "token")
        closed = chain >= MAX_CHAIN or (streak >= MAX_STREAK and not may_be_gap)
        return not closed or bool(self._notes.get("vouched", url))

    def doubt(self, url: str, parent: str | None = None) -> float:
        """From 0, for no reason to put a link off, to 1, for one that should wait until nothing else does."""
        if not self._has_streaks(host_of(url)):
            return 0.0
        chain = self._chain(parent)
        by_family = min(1.0, max(0, self._streak(url) - 2) / 8)
        if not chain or (by_family and self._notes.get("vouched", url)):
            return by_family / 2
        return min(1.0, max(by_family, (chain - 4) / 8))

    def _judge(self, page: Page, wording: str, copy: bool, chain: int) -> int:
        """Keeps the streak of the page's family, and gives the length of the stale chain that ends here."""
        notes, url, host = self._notes, page.url, host_of(page.url)
        family, kind, _ = shape_of(url)
        streak = notes.get("streak", family) or 0
        if (kind == "dated" and is_far_ahead(url)) or (copy and kind in ("token", "growing")):
            stale = counts = True
        elif notes.is_new("wording", host, wording, url=url):
            stale = counts = False
        else:
            particulars = fingerprints.particulars(page)
            stale = not notes.is_new("particulars", host, wording, particulars, url=url)
            # A mirror of a site is finite, and may hold pages of its own: copies count only within their family.
            again = not notes.is_new("particulars", family, wording, particulars, url=url)
            counts = stale and again and (copy or kind in ENDLESS_KINDS)
        if not stale:
            if streak and not copy:
                notes.put("streak", family, value=0)
            return chain if copy else 0
        if not self._has_streaks(host):
            notes.put("streaks", host, value=True)
            self._has_streaks.cache_clear()
        if counts:
            notes.put("streak", family, value=streak + 1)
        elif len({link.url for link in page.links if shape_of(link.url).family == family}) >= _WIDE:
            return 1
        return chain + 1

    def _chain(self, url: str | None) -> int:
        return (self._notes.get("chain", url) or 0) if url and self._has_streaks(host_of(url)) else 0

    def _streak(self, url: str) -> int:
        return self._notes.get("streak", shape_of(url).family) or 0
