"""How far a focused crawl has got on each site, and which sites it has left."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from crawlers.outputs import Save


@dataclass(slots=True)
class _Site:
    pages: int = 0
    relevant: int = 0
    done: bool = False


class Sites:
    def __init__(self, db: sqlite3.Connection, max_pages: int | None, max_relevant: int | None) -> None:
        self._max_pages, self._max_relevant = max_pages, max_relevant
        self._sites = {name: _Site(*tally) for name, *tally in db.execute("SELECT * FROM sites")}
        self._asked: dict[str, set[str]] = {}
        self.totals = Counter[str]()
        """How many sites are `crawled`, `relevant` and `closed`, in this pass."""
        for site in self._sites.values():
            self.totals.update(crawled=int(site.pages > 0), relevant=int(site.relevant > 0), closed=int(site.done))

    def __iter__(self) -> Iterator[str]:
        return iter(self._sites)

    def closed(self, name: str) -> bool:
        return name in self._sites and bool(self._sites[name].done)

    def admit(self, name: str, url: str) -> bool:
        """Whether a link may be followed now. Those in flight count against the limit, so that it is never passed."""
        if self.closed(name):
            return False
        if self._max_pages is None:
            return True
        asked = self._asked.setdefault(name, set())
        if url not in asked and len(asked) + self._sites.get(name, _Site()).pages >= self._max_pages:
            return False
        asked.add(url)
        return True

    def note(self, name: str, url: str, *, relevant: bool, done: bool) -> Save:
        """Count a link that was followed to its end."""
        self._asked.get(name, set()).discard(url)
        if not self._asked.get(name):
            self._asked.pop(name, None)
        site = self._sites.setdefault(name, _Site())
        site.pages += 1
        site.relevant += relevant
        done = done or site.pages == self._max_pages or (relevant and site.relevant == self._max_relevant)
        self.totals["crawled"] += site.pages == 1
        self.totals["relevant"] += relevant and site.relevant == 1
        self.totals["closed"] += done > site.done
        site.done = site.done or done
        return Save("REPLACE INTO sites VALUES (?, ?, ?, ?)", [(name, site.pages, site.relevant, site.done)])
