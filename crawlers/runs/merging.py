"""Merges a pass's sightings into the run's items: what is new, what changed, what moved and what is gone."""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby
from typing import Any, NamedTuple

from crawlers.db.sqlite import one
from crawlers.outputs import Item, Task
from crawlers.runs import sightings
from crawlers.runs.content import differences, digest, without
from crawlers.runs.entries import COLUMNS, Entry, SightedPages, known_entries, same_address
from crawlers.runs.history import Kind, packed, unpacked
from crawlers.runs.moves import Moves
from crawlers.runs.revisits import Checks
from crawlers.runs.sightings import Sighting
from crawlers.utils import jsontext
from crawlers.web.actions import is_utility_url
from crawlers.web.scope import site_of
from crawlers.web.urls import canonical

FEWEST_TO_DOUBT = 4
"""Fewer items than this may go at once, whatever share of their site they are."""

_BY_CONTENT = "content "
"""Begins the base of an item that has no key of its own."""


class Terms(NamedTuple):
    """What the spider says of its items."""

    key: Callable[[Item], str]
    content: Callable[[Item], Item]
    alias: Callable[[Item], str | None]
    keeps_repeats: bool
    """Whether different items may share a key, as those of a Scrapy spider may."""
    most_gone: float = 0.5
    later_fields: frozenset[str] = frozenset()
    skips_copies: bool = False
    """Whether an item at several addresses is given only for the first that a pass reads."""


class Merge:
    """Runs inside the caller's transaction. Merging again with no new sightings changes nothing."""

    def __init__(self, db: sqlite3.Connection, terms: Terms, number: int, merge: int) -> None:
        self._db, self._terms, self._pass, self._merge = db, terms, number, merge
        self._pages = SightedPages()
        self._changed_pages: set[bytes | None] = set()
        self._holders: dict[str, int] = {}
        """For each address at which the pass found a page's own item, that item's id."""
        self.gone: list[str] = []
        """The URLs that no longer have an item."""
        self.kept_whole = 0
        """How many items stay as they were, because the pass read less of them."""
        self.uncompared = 0
        """How many items were taken in with no change, because their earlier version is in another folder."""
        self._read_elsewhere: set[bytes | None] = set()

    def run(self, *, is_complete: bool, read_elsewhere: Iterable[bytes | None] = ()) -> None:
        """With `is_complete`, the pass left nothing waiting, and the spider read all that it set out to.

        An unknown item is not new if its page is among those that only other workers have read before.
        """
        db = self._db
        db.execute(f"CREATE TEMP TABLE given ({COLUMNS}, time, id INTEGER PRIMARY KEY, item)")
        db.executemany(f"INSERT INTO given VALUES ({'?, ' * 10}NULL, ?)", self._given())
        self._read_elsewhere = {each for page in read_elsewhere for each in (page, self._pages.end_of(page))}
        self._renew_digests()
        rows = db.execute(f"SELECT {COLUMNS}, time, id FROM given ORDER BY base, id")
        groups = groupby((Entry(*row) for row in rows), key=lambda entry: entry.base)
        strangers = [entry for base, group in groups for entry in self._match(base, list(group))]
        moved = Moves(db, self._pages, skips_copies=self._terms.skips_copies).find(strangers, self._pass)
        for entry in sorted(strangers, key=lambda entry: entry.id):
            self._put(entry, moved.get(entry.id))
        self._note_copies()
        self._note_pages()
        self._mark_gone(is_complete=is_complete)
        db.execute("DROP TABLE given")
        db.execute("DELETE FROM sightings")

    def _given(self) -> Iterator[tuple[Any, ...]]:
        terms = self._terms
        had_items = {page for (page,) in self._db.execute("SELECT page FROM known_items WHERE gone_at IS NULL")}
        for page, read_at, seen in sightings.read(self._db):
            if seen.url:
                state = seen.state if seen.state != "blank" else "unsure" if page in had_items else "read"
                self._pages[page] = read_at, seen._replace(items=[], state=state)
            for item in seen.items:
                key, mark = _storable(terms.key(item)), digest(terms.content(item))
                url = _storable(item["url"]) if isinstance(item.get("url"), str) else None
                base = _BY_CONTENT + mark if not url and key.startswith("sha256:") else key
                source = page if seen.url else None
                if url and not source and Task(url).key in self._pages:  # finished after its page was
                    source = Task(url).key
                found_on = source and self._pages[source][1].url
                is_own = bool(
                    found_on and (len(seen.items) == 1 or not seen.url) and key == url and same_address(key, found_on)
                )
                site, alias = site_of(found_on) if found_on else "", terms.alias(item)
                where = site, source, is_own, alias and _storable(f"{site} {alias}")
                yield base, key, url, *where, mark, seen.is_adopted, read_at, packed(item)

    def _renew_digests(self) -> None:
        """Of the items that seem changed or gone. An earlier release, or other unwatched fields, gave other digests."""
        sql = """SELECT id, base, digest, page, gone_at, key IN (SELECT key FROM given) FROM known_items
            WHERE digest NOT IN (SELECT digest FROM given)"""
        for number, base, old, page, gone_at, is_given in self._db.execute(sql).fetchall():
            if is_given or (gone_at is None and (page is None or page in self._pages)):
                item = unpacked(one(self._db, "SELECT item FROM known_items WHERE id = ?", number))
                if (new := digest(self._terms.content(item))) != old:
                    values = _BY_CONTENT + new if base == _BY_CONTENT + old else base, new, number
                    self._db.execute("UPDATE known_items SET base = ?, digest = ? WHERE id = ?", values)

    def _match(self, base: str, group: list[Entry]) -> Iterator[Entry]:
        """Store the items that are known under this key, and yield the others."""
        known = list(known_entries(self._db, "base = ? ORDER BY id", base))
        if not self._terms.keeps_repeats:
            last, source = group[-1], next((each for each in reversed(group) if each.page), group[-1])
            group = [last._replace(page=source.page, site=source.site, is_own=source.is_own)]
        if len(known) == len(group) == 1:
            self._put(group[0], known[0])
            return
        fresh = {entry.digest: entry for entry in group}
        keys, unmatched = {old.key for old in known}, []
        for old in known:
            if same := fresh.pop(old.digest, None):
                self._put(same, old)
            elif old.gone_at is None:
                unmatched.append(old)
        free = (key for n in count(1) if (key := group[0].key + (f" #{n}" if n > 1 else "")) not in keys)
        for entry in fresh.values():
            if before := next((old for old in unmatched if old.page in (entry.page, None)), None):
                unmatched.remove(before)
                self._put(entry, before)
            else:
                yield entry._replace(key=next(free))

    def _put(self, entry: Entry, old: Entry | None) -> None:
        db, content = self._db, self._terms.content
        gaps = set(seen.gaps if (seen := self._pages.seen(entry.page)) else ())
        is_partial = gaps and not (seen and seen.past)  # a snapshot has the version that was kept
        if old and is_partial and not old.gone_at and old.digest != entry.digest and not gaps <= self._gaps_of(old):
            db.execute("UPDATE known_items SET seen_pass = ? WHERE id = ?", (self._pass, old.id))
            self._doubt(entry.page)
            self.kept_whole += 1
            return
        data: bytes = one(db, "SELECT item FROM given WHERE id = ?", entry.id)
        address = canonical(entry.key) if entry.is_own else None
        if old and old.base == entry.base:
            entry = entry._replace(key=old.key)
        elif old and self._stays(old, entry):
            data = packed(unpacked(data) | {"url": old.url})
            entry = entry._replace(base=old.base, key=old.key, url=old.url, page=old.page)
        values = (old and old.id, *entry[:9], self._pass, entry.time, self._merge, data)
        fields: dict[str, Any] = {}
        if old and (old.digest != entry.digest or old.key != entry.key):
            stored = unpacked(one(db, "SELECT item FROM known_items WHERE id = ?", old.id))
            before = content(stored)
            after = without(content(unpacked(data)), self._terms.later_fields.difference(stored))
            later: frozenset[str] = frozenset()
            if old.is_adopted and not self._terms.keeps_repeats:  # an earlier release extracted other fields
                later = self._terms.later_fields
                before, after = ({name: side[name] for name in before if name in after} for side in (before, after))
            fields = differences(before | {"url": old.key}, after | {"url": entry.key}, later)
        number = db.execute(f"REPLACE INTO known_items VALUES ({'?, ' * 12}NULL, ?, ?)", values).lastrowid
        if old:
            db.execute("DELETE FROM known_gaps WHERE item_id = ?", (number,))
        if gaps:
            db.executemany("INSERT INTO known_gaps VALUES (?, ?)", ((number, url) for url in gaps))
        if address and number and self._terms.skips_copies:
            self._holders[address] = number
            if address != canonical(entry.key):
                db.execute("REPLACE INTO known_copies VALUES (?, ?)", (address, number))
        if not old and entry.page in self._read_elsewhere:
            self.uncompared += 1
        elif fields or not old or old.gone_at:
            former = old.key if old and old.key != entry.key else None
            self.gone += [former] if former else []
            kind: Kind = "changed" if old and not old.gone_at else "new"
            self._add_change(entry._replace(id=number or 0), kind, former, None, fields, data)

    def _gaps_of(self, old: Entry) -> set[str]:
        return {url for (url,) in self._db.execute("SELECT url FROM known_gaps WHERE item_id = ?", (old.id,))}

    def _doubt(self, page: bytes | None) -> None:
        """It then counts as a page that failed, which is no check of how often it changes."""
        if page and page in self._pages:
            read_at, seen = self._pages[page]
            self._pages[page] = read_at, seen._replace(state="unsure")

    def _stays(self, old: Entry, entry: Entry) -> bool:
        """An item at two addresses keeps its first, until that page loses it or names the other as its own."""
        if (seen := self._pages.seen(old.page)) is None or seen.state in ("unsure", "skipped"):
            return old.gone_at is None
        return seen.state == "copy" and not (seen.canonical and same_address(seen.canonical, entry.key))

    def _note_copies(self) -> None:
        """A later pass may come to a copy first, or to it alone."""
        for _, seen in self._pages.values():
            if seen.url and seen.copy_of and (number := self._holders.get(canonical(seen.copy_of))):
                self._db.execute("REPLACE INTO known_copies VALUES (?, ?)", (canonical(seen.url), number))

    def _add_change(
        self, entry: Entry, kind: Kind, former: str | None, status: int | None, fields: Item, data: bytes | None
    ) -> None:
        self._changed_pages.add(entry.page)
        row = entry.id, self._pass, self._merge, entry.time, kind, entry.key, former, entry.url, status
        self._db.execute(
            f"INSERT INTO changes VALUES (NULL{', ?' * 11})", (*row, packed(fields) if fields else None, data)
        )

    def _note_pages(self) -> None:
        for page, (_, seen) in self._pages.items():
            known = seen.past.as_of(self._pass) if seen.past else self._known_after(page, seen)
            row = page, seen.depth, seen.body.encode(), *known
            self._db.execute(f"REPLACE INTO known_pages VALUES (?{', ?' * 9})", row)

    def _known_after(self, page: bytes, seen: Sighting) -> tuple[Any, ...]:
        """The page's columns in `known_pages` from `state` on, with this sighting added."""
        sql = "SELECT first_pass, read_pass, checks, changes, span FROM known_pages WHERE page = ?"
        first, read, *numbers = self._db.execute(sql, (page,)).fetchone() or (self._pass, None)
        checks = Checks(*numbers)
        if seen.state != "unsure":
            if read and read < self._pass:
                checks = checks.after(self._pass - read, changed=seen.brought_new or page in self._changed_pages)
            read = self._pass
        return seen.state, first, self._pass, read, *checks

    def _mark_gone(self, *, is_complete: bool) -> None:
        db = self._db
        sql = """SELECT 1 FROM known_pages WHERE read_pass IS NOT ?1 AND state IN ('read', 'unsure') AND (
            page IN (SELECT page FROM known_items WHERE NOT is_own AND gone_at IS NULL)
            OR (state = 'unsure' AND page NOT IN (SELECT page FROM known_items WHERE is_own AND page IS NOT NULL)))"""
        is_complete = is_complete and not one(db, sql, self._pass)
        lost = defaultdict[str, list[tuple[Entry, int | None]]](list)
        for old in list(known_entries(db, "gone_at IS NULL AND seen_pass < ?", self._pass)):
            end = self._pages.get(self._pages.end_of(old.page) or b"")
            # A Scrapy spider may have given the item on a later page than the one that its `url` names.
            may_come_later = old.is_adopted and self._terms.keeps_repeats and end and end[1].state != "missing"
            if end and self._is_proof(old, end[1]) and ((old.is_own and not may_come_later) or is_complete):
                lost[old.site].append((old._replace(time=end[0]), end[1].status))
            elif is_complete and not old.page:
                lost[old.site].append((old._replace(time=time.time()), None))
            elif end and self._is_proof(old, end[1]):  # it may be on a page that this pass did not reach
                db.execute("UPDATE known_items SET page = NULL WHERE id = ?", (old.id,))
        kept = Counter(
            site for (site,) in db.execute("SELECT site FROM known_items WHERE seen_pass = ?", (self._pass,))
        )
        withheld = {}
        for site, entries in lost.items():
            if len(entries) >= FEWEST_TO_DOUBT and len(entries) > self._terms.most_gone * (len(entries) + kept[site]):
                withheld[site] = len(entries)
                continue
            for old, status in entries:
                db.execute("UPDATE known_items SET gone_at = ? WHERE id = ?", (old.time, old.id))
                self._add_change(old, "gone", None, status, {}, None)
                self.gone += [old.key] if old.is_own else []
        if self._pages or withheld:
            db.execute("UPDATE passes SET withheld = ? WHERE number = ?", (jsontext.dumps(withheld), self._pass))

    def _is_proof(self, old: Entry, seen: Sighting) -> bool:
        if seen is not self._pages.seen(old.page) and is_utility_url(seen.url or ""):  # a redirect to a login page
            return False
        if seen.state != "copy":
            return seen.state in ("read", "missing")
        # It shows an item that is stored under another address.
        if seen.copy_of and self._holders.get(canonical(seen.copy_of), old.id) != old.id:
            return True
        sql = "SELECT 1 FROM known_items WHERE base = ? AND seen_pass = ? AND id != ?"
        return bool(seen.canonical and one(self._db, sql, seen.canonical, self._pass, old.id))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
