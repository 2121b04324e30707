"""Deciding which links to put off, and which to leave.

An endless space can only be walked through *stale* pages: those that bring no new wording, figures, images or ways
out. So a link on a fresh page is always followed, and a link on a stale page is followed until its family of URLs, or
the chain of stale pages that led to it, has gone on too long. A page that only looks like others is not stale: its
links go last, and are followed.
"""

import sqlite3
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from crawlers.db.sqlite import Save
from crawlers.web.scope import site_of
from crawlers.web.traps import fingerprints
from crawlers.web.traps.notes import Notes
from crawlers.web.traps.outline import Outline
from crawlers.web.traps.shapes import ENDLESS_KINDS, is_far_ahead, shape_of
from crawlers.web.traps.visitors import VisitorIds
from crawlers.web.urls import host_of

MAX_STREAK = 30
"""Stale pages in a row, in one family, after which it may close."""
MAX_EFFORT = 300
"""Streak times chain at which it does close. A short chain gets longer: it may be a gap in a real archive."""
MAX_CHAIN = 250
"""Stale pages, each linked from the last, after which the links of any family are left."""
MAX_ALIKE = 10_000
"""Pages in a row, in one family, that differ only by their ids or by values seen before, after which they are stale."""
MAX_AHEAD = 1_000
"""Pages of one family that are dated far ahead, after which even those with new phrases are stale."""
_PHRASES_NOTED = 256
"""The most that one page adds to the notes. The next pages add the rest of a long menu."""
_PATIENCE = 8
"""How many times as long a streak may get among pages whose figures have varied, as rainfall does in a drought."""
_WIDE = 5
"""A page with this many links into its own family is part of a numbered collection, not of a chain."""


class Visit(NamedTuple):
    urls: list[str]
    """The URL to use for each of `page.links`, without the site's visitor ids."""
    duplicate_of: str | None
    """An earlier page of this site with just the same title and text."""
    stale: bool
    saves: list[Save]
    """To be committed with the page: what a resumed crawl must know."""


class Traps:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._notes = Notes(db)
        self._visitors = VisitorIds(self._notes)
        self._has_streaks = lru_cache(maxsize=4096)(lambda host: bool(self._notes.get("streaks", host)))

    def visit(self, page: Outline, parent: str | None = None) -> Visit:
        """Takes note of a fetched page. `parent` is the URL of the page that linked to it."""
        notes, url, host = self._notes, page.url, host_of(page.url)
        text = page.text_digest
        copy = not notes.is_new("text", site_of(url), text, url=url)
        urls = self._visitors.visit(page)
        chain = self._judge(page, urls, copy, parent)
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
        return self.rule_against(url, parent) is None

    def rule_against(self, url: str, parent: str | None = None) -> Literal["trap", "visitor id", "copy"] | None:
        """The rule that leaves a link out, if one does."""
        if self._visitors.fetched_already(url, parent):
            return "visitor id"
        return "trap" if shape_of(url).runaway or self._closed(url, parent) else None

    def trap_penalty(self, url: str, parent: str | None = None) -> float:
        """From 0, for no reason to put a link off, to 1, for one that should wait until nothing else does."""
        if not self._has_streaks(host_of(url)):
            return 0.0
        chain = self._chain(parent)
        by_family = min(1.0, max(0, self._streak(url) - 2) / 8)
        if not chain and (alike := self._notes.get("alike", shape_of(url).family)):
            by_family = max(by_family, min(1.0, max(0, alike - 8) / 8))
        if not chain or (by_family and self._notes.get("vouched", url)):
            return by_family / 2
        return min(1.0, max(by_family, (chain - 4) / 8))

    def _closed(self, url: str, parent: str | None) -> bool:
        chain = self._chain(parent)
        if chain < 2:
            return False
        shape, streak = shape_of(url), self._streak(url)
        may_be_gap = streak * chain < MAX_EFFORT and shape.kind not in ("growing", "facets", "token")
        closed = chain >= MAX_CHAIN or (streak >= MAX_STREAK and not may_be_gap)
        return closed and not self._notes.get("vouched", url)

    def _judge(self, page: Outline, urls: list[str], copy: bool, parent: str | None) -> int:
        """Keeps the streak of the page's family, and gives the length of the stale chain that ends here."""
        notes, url, host = self._notes, page.url, host_of(page.url)
        family, kind, _ = shape_of(url)
        wording = page.wording
        chain = self._chain(parent)
        if notes.is_new("wording", host, wording, url=url):
            if kind == "dated" and is_far_ahead(url, page.text):
                if not self._has_new_phrases(page) or self._count("ahead", family) > MAX_AHEAD:
                    return self._stale(url, chain, counts=True)
                self._put_off(url)
                return self._fresh(url, parent)
            self._reset("alike", family)
            self._reset("unproven", family)
            return self._fresh(url, parent)
        if kind in ENDLESS_KINDS:
            # A hit counter makes every page of a calendar fresh. Such pages may be real, so they only wait.
            self._put_off(url)
        content, exits, shows_its_id = fingerprints.particulars(page, urls)
        last = notes.get("last", family, wording)
        notes.put("last", family, wording, value=content)
        changed = last not in (None, content)
        if changed:
            self._count("changes", family, wording)
        # A mirror of a site is finite, and may hold pages of its own: copies count only within their family.
        again = not notes.is_new("particulars", family, wording, content, exits, url=url)
        if notes.is_new("particulars", host, wording, content, exits, url=url):
            if last is None:  # The first page with this wording left no particulars, and may have had just these.
                return chain if kind == "dated" else 0
            self._reset("unproven", family)
            return self._fresh(url, parent)
        # Real pages repeat each other's figures when there are few to choose from, but not every time.
        if (changed or (shows_its_id and not copy)) and self._count("unproven", family) <= MAX_ALIKE:
            if kind not in ENDLESS_KINDS:
                self._put_off(url)
            return self._fresh(url, parent)
        counts = again and (copy or kind in ENDLESS_KINDS or (notes.get("unproven", family) or 0) > MAX_ALIKE)
        if not counts and len({link for link in urls if shape_of(link).family == family}) >= _WIDE:
            chain = 0
        has_varied = (notes.get("changes", family, wording) or 0) >= 3
        if counts and has_varied:
            counts = self._count("repeats", family) % _PATIENCE == 0
        return self._stale(url, chain, counts=counts)

    def _has_new_phrases(self, page: Outline) -> bool:
        """Recurring events give each month of a calendar a wording of its own, out of the same phrases."""
        host = host_of(page.url)
        new = (phrase for phrase in page.phrases() if self._notes.is_new("phrase", host, phrase, url=page.url))
        return bool(list(islice(new, _PHRASES_NOTED)))

    def _fresh(self, url: str, parent: str | None) -> int:
        """A list that leads to something new is real, however much it looks like other lists."""
        self._reset("streak", shape_of(url).family)
        if parent and self._chain(parent):
            self._reset("chain", parent)
            self._reset("streak", shape_of(parent).family)
            self._notes.put("led somewhere", shape_of(parent).family, value=True)
        return 0

    def _stale(self, url: str, chain: int, *, counts: bool) -> int:
        self._watch(host_of(url))
        if self._notes.get("led somewhere", shape_of(url).family):  # The chain has gone on since, so it restarts here.
            self._reset("led somewhere", shape_of(url).family)
            return 0
        if counts:
            self._count("streak", shape_of(url).family)
        return chain + 1

    def _put_off(self, url: str) -> None:
        self._count("alike", shape_of(url).family)
        self._watch(host_of(url))

    def _count(self, *name: str) -> int:
        count: int = (self._notes.get(*name) or 0) + 1
        self._notes.put(*name, value=count)
        return count

    def _reset(self, *name: str) -> None:
        if self._notes.get(*name):
            self._notes.put(*name, value=0)

    def _watch(self, host: str) -> None:
        """From now on the host's links are looked up. Most hosts never need it."""
        if not self._has_streaks(host):
            self._notes.put("streaks", host, value=True)
            self._has_streaks.cache_clear()

    def _chain(self, url: str | None) -> int:
        return (self._notes.get("chain", url) or 0) if url and self._has_streaks(host_of(url)) else 0

    def _streak(self, url: str) -> int:
        return self._notes.get("streak", shape_of(url).family) or 0
