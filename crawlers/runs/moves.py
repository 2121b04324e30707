"""Finds the known items that a pass gave at another address, by a sign that the old and the new have in common."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

from crawlers.db.sqlite import one
from crawlers.runs.entries import Entry, SightedPages, known_entries, same_address
from crawlers.web.actions import is_utility_url
from crawlers.web.urls import canonical, origin_of

_Sign = tuple[str, object]
"""A kind of evidence, and its value."""


class Moves:
    def __init__(self, db: sqlite3.Connection, pages: SightedPages, *, skips_copies: bool) -> None:
        self._db, self._pages, self._skips_copies = db, pages, skips_copies

    def find(self, strangers: Sequence[Entry], number: int) -> dict[int, Entry]:
        """By its id, the item of an earlier pass that each of them is, where just one fits it, and fits no other."""
        strangers = [entry for entry in strangers if entry.is_own]
        by_sign = defaultdict[_Sign, list[Entry]](list)
        for old in known_entries(self._db, "is_own AND seen_pass < ?", number) if strangers else ():
            for sign in self._signs_of_known(old):
                by_sign[sign].append(old)
        claims = defaultdict[int, list[tuple[Entry, Entry]]](list)
        for entry in strangers:
            for kind, value in self._signs_of_stranger(entry):
                fits = [old for old in by_sign.get((kind, value), ()) if value and self._may_be(old, entry, kind)]
                if len(fits) == 1:
                    claims[fits[0].id].append((entry, fits[0]))
                    break
        return {pairs[0][0].id: pairs[0][1] for pairs in claims.values() if len(pairs) == 1}

    def _signs_of_known(self, old: Entry) -> Iterator[_Sign]:
        seen = self._pages.seen(old.page)
        yield "canonical", canonical(old.key)
        yield "alias", old.alias
        if seen and seen.state == "redirect":
            yield "redirect", self._pages.end_of(old.page)
        if seen and seen.canonical and not same_address(seen.canonical, old.key):
            yield "named", canonical(seen.canonical)
        if seen and seen.copy_of:
            yield "original", canonical(seen.copy_of)
        if self._skips_copies and not (seen and seen.state in ("read", "missing", "redirect")):
            yield "content", (old.site, old.digest)
        yield "known copy", old.id

    def _signs_of_stranger(self, entry: Entry) -> Iterator[_Sign]:
        """In the order in which they are tried."""
        seen, address = self._pages.seen(entry.page), canonical(entry.key)
        yield "original", address
        yield "alias", entry.alias
        yield "redirect", entry.page
        yield "named", address
        yield "canonical", seen and seen.canonical and canonical(seen.canonical)
        yield "content", (entry.site, entry.digest)
        yield "known copy", one(self._db, "SELECT item_id FROM known_copies WHERE url = ?", address)

    def _may_be(self, old: Entry, entry: Entry, sign: str) -> bool:
        if old.alias and entry.alias and old.alias != entry.alias:  # a product that leads to its successor
            return False
        if sign == "redirect" and old.digest != entry.digest and _takes_in_any(entry.key):
            return False
        end = self._pages.seen(self._pages.end_of(old.page))
        if old.gone_at is not None or (end and end.state in ("read", "missing", "copy")):
            return True
        # It may still be there. A product's colours often share a SKU, and a canonical link too.
        return sign != "alias" and not (sign == "canonical" and entry.alias and old.digest != entry.digest)


def _takes_in_any(url: str) -> bool:
    """Whether it is a front page or a login page, to which a site may send any address."""
    return url == f"{origin_of(url)}/" or is_utility_url(url)
