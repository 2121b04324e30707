"""From a sitemap's entries to tasks, and what its dates say about a cached copy of each page."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime

from crawlers.errors import Unusable
from crawlers.outputs import Count, Missed, Output, Save, Seen, Skipped, Task
from crawlers.sitemaps.entries import SitemapEntry
from crawlers.sitemaps.lastmod import Lastmod, read_lastmod
from crawlers.sitemaps.parser import Sitemap
from crawlers.web import rules
from crawlers.web.urls import canonical

MAX_LEVELS = 10
"""Of indexes inside indexes."""
SITEMAPS = "sitemaps"
TOO_OLD = "entries before lastmod"

_BATCH = 1000
_TABLE = "CREATE TABLE IF NOT EXISTS lastmods (url TEXT PRIMARY KEY, text TEXT NOT NULL, until REAL) WITHOUT ROWID"
_KEEP_LATEST = """INSERT INTO lastmods VALUES (?, ?, ?)
    ON CONFLICT (url) DO UPDATE SET text = excluded.text, until = excluded.until WHERE excluded.until > until"""


class Listing:
    def __init__(self, db: sqlite3.Connection, cut_off: datetime | None, *, pages_first: bool) -> None:
        self._db = db
        self._cut_off = cut_off
        self._sitemap_priority = -1 if pages_first else 1
        db.execute(_TABLE)

    def batches(self, sitemap: Sitemap, task: Task, notes: list[Output]) -> Iterator[list[Output]]:
        """The sitemap's tasks, in batches that may be committed twice. What may not is added to `notes`.

        A broken file gives the entries that could be read. Unusable is raised if there were none.
        """
        if task.depth > MAX_LEVELS:
            raise Unusable(f"sitemaps nested too deeply: more than {MAX_LEVELS} levels")
        above = [*task.data.get("above", ()), *task.via, sitemap.url]
        ancestors, loops = set(map(canonical, above)), set()
        tasks: list[Output] = []
        dates: list[tuple[str, str, float]] = []
        too_old = 0
        for entry in _tolerantly(sitemap, notes):
            if len(tasks) >= _BATCH:
                yield [*tasks, Save(_KEEP_LATEST, dates)]
                tasks, dates = [], []
            found = Task(entry.url, depth=task.depth + 1, parent=sitemap.url)
            if entry.is_sitemap:  # its lastmod is not used: a stale one would hide newer pages
                if canonical(entry.url) in ancestors:
                    loops.add(entry.url)
                    continue
                found.kind, found.data, found.priority = "sitemap", {"above": above}, self._sitemap_priority
            elif lastmod := read_lastmod(entry.lastmod):
                if self._cut_off and not lastmod.reaches(self._cut_off):
                    too_old += 1
                    tasks.append(Skipped(entry.url, rules.LASTMOD, sitemap.url))
                    continue
                found.data = {"lastmod" if entry.tracks_edits else "published": entry.lastmod}
                if entry.tracks_edits:
                    dates.append((canonical(entry.url), entry.lastmod, lastmod.end.timestamp()))
            tasks.append(found)
        yield [*tasks, Save(_KEEP_LATEST, dates)]
        notes += [Missed(url, f"sitemap loop: {sitemap.url} leads back to it") for url in loops]
        notes += [Count(SITEMAPS, sitemap.form != "robots.txt"), Count(TOO_OLD, too_old)]
        if canonical(sitemap.url) != canonical(task.url):  # Looked for from a home page, so it is no task.
            notes.append(Seen(sitemap.url, "read"))

    def lastmod(self, task: Task) -> Lastmod | None:
        """The latest date of an edit that any sitemap has given for the page, or for a URL that redirected to it."""
        texts = [task.data["lastmod"]] if "lastmod" in task.data else []
        for url in (*task.via, task.url):
            texts += [row[0] for row in self._db.execute("SELECT text FROM lastmods WHERE url = ?", (canonical(url),))]
        return max(filter(None, map(read_lastmod, set(texts))), key=lambda each: each.end, default=None)

    def time_loc(self, task: Task) -> datetime | None:
        listed = self.lastmod(task) or read_lastmod(task.data.get("published", ""))
        return listed.start if listed else None


def _tolerantly(sitemap: Sitemap, notes: list[Output]) -> Iterator[SitemapEntry]:
    try:
        yield from sitemap
    except Unusable as fault:
        if not sitemap.listed:
            fault.retryable = True  # a site's sitemap is often broken only while it is being written
            raise
        notes.append(Missed(sitemap.url, f"{fault} (entries read: {sitemap.listed:,})"))
    if sitemap.skipped:
        notes.append(Missed(sitemap.url, f"bad sitemap entries: {sitemap.skipped:,} with no http or https URL"))
