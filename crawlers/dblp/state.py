"""The growing graph, kept in the run's database.

Nothing here writes: each step returns outputs for the core to commit with the page that caused them. People are read
one depth at a time, and where pages disagree about a record the newest version wins, so the graph does not depend on
the order in which answers arrive or on where a crawl was interrupted.
"""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import orjson

from crawlers.db.sqlite import one
from crawlers.dblp import items
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.records import Moved, Profile, Record, Volume, person_url, record_url
from crawlers.dblp.selection import Selection
from crawlers.dblp.storage import IN_FORMAT_1, create_tables, failures_in, load_record, url_of
from crawlers.dblp.venues import Venues, keys_for
from crawlers.outputs import Count, Missed, Output, Save, Seen, Skipped
from crawlers.utils.chains import end_of

STEP = 1_000
"""The rows that one step takes on, which bounds the size of a commit."""
MAX_AUTHORS = 5_000
"""A paper with more is never selected: every pair of its authors would be an edge."""

_WANT_PERSON = """
INSERT INTO dblp_people (pid, depth, seed, found_on) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
SET depth = min(depth, excluded.depth), seed = max(seed, excluded.seed), expanded = 0,
    status = iif(status = 'skipped' AND excluded.seed, 'wanted', status)
WHERE excluded.depth < depth OR excluded.seed > seed
"""
_SKIP_PERSON = "INSERT OR IGNORE INTO dblp_people (pid, depth, found_on, status, reason) VALUES (?, ?, ?, 'skipped', ?)"
_WANT_VENUE = "INSERT OR IGNORE INTO dblp_venues (kind, key, year) VALUES (?, ?, ?)"
_KEEP_RECORD = f"""
INSERT INTO dblp_records (key, year, mdate, matches, body) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET year = excluded.year, mdate = excluded.mdate, matches = excluded.matches, body = excluded.body,
    todo = CASE WHEN depth IS NOT NULL AND todo = 0 THEN 2 ELSE todo END
WHERE (excluded.mdate, excluded.body) > (mdate, body) OR (excluded.mdate = mdate AND {IN_FORMAT_1})
"""
_SELECT_LISTED = """
UPDATE dblp_records SET depth = ?2, todo = 1
WHERE key IN (SELECT key FROM dblp_listings WHERE pid = ?1) AND matches AND (depth IS NULL OR depth > ?2)
"""


class GraphBuilder:
    def __init__(
        self,
        db: sqlite3.Connection,
        selection: Selection,
        venues: Venues,
        ranks: Ranks,
        depth: int | None = None,
        expand_disambiguation: bool = False,
        rule_against: Callable[[str], str | None] = lambda url: None,
    ) -> None:
        """`rule_against` names the rule, if any, that leaves out the person with that address. Seeds are exempt."""
        self._rule_against = rule_against
        self.db = db
        self._one = partial(one, db)
        self.ranks = ranks
        self.venues = venues
        self._selection = selection
        self._depth = depth
        self._expand_disambiguation = expand_disambiguation
        self._just_read: deque[str] = deque(maxlen=STEP)  # covers those whose commit is still to come
        create_tables(db)
        self._reading_depth = 0
        for key in [key for name in venues.short_names for key in keys_for(name)]:
            if self._one("SELECT 1 FROM dblp_venues WHERE kind = 'index' AND key = ?", key):
                venues.add(key)

    # What is to be read.

    @property
    def begun(self) -> bool:
        return bool(self._one("SELECT EXISTS (SELECT 1 FROM dblp_people) OR EXISTS (SELECT 1 FROM dblp_venues)"))

    def begin(self, pids: Iterable[str]) -> Iterator[Output]:
        yield Save(_WANT_PERSON, [(pid, 0, True, None) for pid in pids])
        yield Save(_WANT_VENUE, [("index", key, None) for key in self.venues.by_key])
        yield Save(_WANT_VENUE, [("volume", key, None) for key in self.venues.volumes])

    def try_again(self) -> Iterator[Output]:
        """Wants once more whatever an earlier run could not read."""
        for table in ("dblp_people", "dblp_venues"):
            yield Save(f"UPDATE {table} SET status = 'wanted', reason = NULL WHERE status = 'failed'", [()])

    def wanted_venues(self, kind: str, limit: int) -> list[Volume]:
        """Indexes or volumes. Both come before any person."""
        sql = "SELECT key, year FROM dblp_venues WHERE status = 'wanted' AND kind = ? ORDER BY key LIMIT ?"
        return [Volume(*row) for row in self.db.execute(sql, (kind, limit))]

    def wanted_people(self, limit: int) -> list[str]:
        sql = "SELECT pid FROM dblp_people WHERE status = 'wanted' AND depth = ? ORDER BY pid LIMIT ?"
        if (depth := self._nearest_wanted()) is not None:
            self._reading_depth = depth
        return [pid for (pid,) in self.db.execute(sql, (depth, limit))]

    def asked(self, kind: str, keys: Sequence[str]) -> Save:
        if kind == "person":
            return Save("UPDATE dblp_people SET status = 'asked' WHERE pid = ?", [(key,) for key in keys])
        return Save("UPDATE dblp_venues SET status = 'asked' WHERE kind = ? AND key = ?", [(kind, k) for k in keys])

    # What has been read.

    def add_index(self, key: str, listed: Iterable[Volume]) -> Iterator[Output]:
        yield Save(_WANT_VENUE, [("volume", *volume) for volume in self.venues.choose(key, listed)])
        yield self._venue_read("index", key)

    def add_volume(self, key: str, records: Iterable[Record]) -> Iterator[Output]:
        chosen = [record for record in records if self._selection.matches(record) and self.venues.counts(record)]
        yield from self._keep(chosen)
        yield Save(
            "UPDATE dblp_records SET depth = -1, todo = 1 WHERE key = ? AND matches",
            [(record.key,) for record in chosen],
        )
        yield self._venue_read("volume", key)
        yield Count("dblp/volumes")

    def add_person(self, asked: str, answer: Profile | Moved) -> Iterator[Output]:
        """Takes a source's answer about a pid. The answer may be another pid's, which means that they were merged."""
        if answer.pid != asked or isinstance(answer, Moved):
            yield from self._merge(asked, answer.pid)
        if isinstance(answer, Moved) or self.resolve(answer.pid) != answer.pid or self.has_read(answer.pid):
            return
        if answer.pid != asked and self._rule_against(person_url(answer.pid)) and not self._is_seed(asked):
            return
        self._just_read.append(answer.pid)
        yield Save(
            "UPDATE dblp_people SET status = 'read', reason = NULL, name = ?, affiliations = ?, disambiguation = ? "
            "WHERE pid = ?",
            [(answer.name, orjson.dumps(answer.affiliations).decode(), answer.disambiguation, answer.pid)],
        )
        yield from self._keep(answer.records)
        yield Save("INSERT OR IGNORE INTO dblp_listings VALUES (?, ?)", [(answer.pid, r.key) for r in answer.records])
        yield items.person(answer, self.ranks)
        yield Count("dblp/authors")

    def give_up(self, kind: str, key: str, reason: str) -> Save:
        if kind == "person":
            sql = "UPDATE dblp_people SET status = 'failed', reason = ? WHERE pid = ? AND status != 'read'"
            return Save(sql, [(reason, key)])
        sql = "UPDATE dblp_venues SET status = 'failed', reason = ? WHERE kind = ? AND key = ?"
        return Save(sql, [(reason, kind, key)])

    def miss(self, kind: str, key: str, reason: str) -> Iterator[Output]:
        """Gives up on something that no request of its own stands for in `failed.csv`."""
        yield self.give_up(kind, key, reason)
        yield Missed(url_of(kind, key), reason)

    def _merge(self, old: str, new: str) -> Iterator[Output]:
        new = self.resolve(new)
        if new == old:
            yield from self.miss("person", old, "merged in a circle: this pid leads back to itself")
            return
        depth, seed = self.db.execute("SELECT depth, seed FROM dblp_people WHERE pid = ?", (old,)).fetchone()
        yield Save("UPDATE dblp_people SET status = 'merged', merged_into = ? WHERE pid = ?", [(new, old)])
        yield from self._want([(new, depth, seed, person_url(old))])
        if seed and self._one("SELECT status FROM dblp_people WHERE pid = ?", new) == "skipped":
            yield Seen(person_url(new), "read")
        yield items.merge(old, new)

    def _want(self, people: Iterable[tuple[str, int, bool, str]]) -> Iterator[Output]:
        """Takes each one's pid, depth, whether it is a seed, and the address that led to it."""
        wanted, skipped = [], {}
        for pid, depth, seed, found_on in people:
            if seed or not (rule := self._rule_against(person_url(pid))):
                wanted.append((pid, depth, seed, found_on))
            elif pid not in skipped and not self._one("SELECT 1 FROM dblp_people WHERE pid = ?", pid):
                skipped[pid] = (pid, depth, found_on, f"skipped by -a {rule}")
                yield Skipped(person_url(pid), rule, found_on)
        yield Save(_WANT_PERSON, wanted)
        if skipped:
            yield Save(_SKIP_PERSON, list(skipped.values()))

    def _is_seed(self, pid: str) -> bool:
        return bool(self._one("SELECT seed FROM dblp_people WHERE pid = ?", pid))

    def _keep(self, records: Iterable[Record]) -> Iterator[Output]:
        rows = []
        for record in records:
            if (matches := self._selection.matches(record)) and len(record.authors) > MAX_AUTHORS:
                matches = False
                yield Missed(
                    record_url(record.key), f"too large: a paper of over {MAX_AUTHORS:,} authors is not selected"
                )
            rows.append((record.key, record.year, record.mdate or "", matches, orjson.dumps(record.plain())))
        yield Save(_KEEP_RECORD, rows)

    def _venue_read(self, kind: str, key: str) -> Save:
        return Save("UPDATE dblp_venues SET status = 'read', reason = NULL WHERE kind = ? AND key = ?", [(kind, key)])

    # What follows from it.

    def advance(self) -> list[Output]:
        """The next step that needs no source. It is empty when something has to be read first, or all is done."""
        if self._one("SELECT 1 FROM dblp_venues WHERE status = 'wanted'"):
            return []
        wanted = self._nearest_wanted()
        return self._follow(1) or self._expand(wanted) or (self._follow(2) if wanted is None else [])

    def settle(self) -> list[Output]:
        """Like `advance`, for a crawl that may read no more: it draws all that it can from what has been read."""
        return self._follow(1) or self._expand(None) or self._follow(2)

    def _expand(self, below: int | None) -> list[Output]:
        """Selects the papers of the nearest people who have been read, once all at their depth have been."""
        depth = self._one("SELECT min(depth) FROM dblp_people WHERE status = 'read' AND NOT expanded")
        if depth is None or any(limit is not None and depth >= limit for limit in (below, self._depth)):
            return []
        people = self.db.execute(
            "SELECT pid, seed OR NOT disambiguation FROM dblp_people "
            "WHERE status = 'read' AND NOT expanded AND depth = ? LIMIT ?",
            (depth, STEP),
        ).fetchall()
        return [
            Save(_SELECT_LISTED, [(pid, depth) for pid, one in people if one or self._expand_disambiguation]),
            Save("UPDATE dblp_people SET expanded = 1 WHERE pid = ?", [(pid,) for pid, _ in people]),
        ]

    def _follow(self, todo: int) -> list[Output]:
        """Wants the authors of newly selected papers."""
        sql = "SELECT depth, announced, body FROM dblp_records WHERE todo > 0 AND todo = ? ORDER BY key LIMIT ?"
        outputs: list[Output] = []
        wanted: list[tuple[str, int, bool, str]] = []
        done = []
        for depth, announced, body in self.db.execute(sql, (todo, STEP)).fetchall():
            record = load_record(body)
            authors = [author._replace(pid=author.pid and self.resolve(author.pid)) for author in record.authors]
            wanted += [(author.pid, depth + 1, False, record_url(record.key)) for author in authors if author.pid]
            done.append((record.key,))
            if not announced:
                outputs += [items.selected(record._replace(authors=authors), self.ranks), Count("dblp/selected")]
                if unknown := [author.name for author in authors if not author.pid]:
                    outputs.append(Missed(record_url(record.key), f"author without a pid: {', '.join(unknown)}"))
        if not done:
            return []
        finished = Save("UPDATE dblp_records SET todo = 0, announced = 1 WHERE key = ?", done)
        return [*outputs, *self._want(wanted), finished]

    # Questions.

    def resolve(self, pid: str) -> str:
        """The pid that this one was merged into, or itself."""
        return end_of(pid, partial(self._one, "SELECT merged_into FROM dblp_people WHERE pid = ?"))

    def has_read(self, pid: str) -> bool:
        return pid in self._just_read or self._one("SELECT status FROM dblp_people WHERE pid = ?", pid) == "read"

    def found_on(self, pid: str) -> str | None:
        """The paper that led to a person. A seed has none."""
        url: str | None = self._one("SELECT found_on FROM dblp_people WHERE pid = ?", pid)
        return url

    def page_naming(self, pid: str) -> str | None:
        """The page of the nearest author, or else the volume, that lists the paper which led to a person."""
        url = self.found_on(pid)
        body = url and self._one("SELECT body FROM dblp_records WHERE key = ?", url.removeprefix(record_url("")))
        if not body:
            return url
        record = load_record(body)
        sql = """SELECT pid FROM json_each(?) JOIN dblp_people ON pid = value
            WHERE expanded AND status = 'read' ORDER BY depth, pid"""
        author = self._one(sql, orjson.dumps(list(record.pids)).decode())
        return person_url(author) if author else record.volume and url_of("volume", record.volume)

    def failures(self) -> Iterator[tuple[str, str, str]]:
        return failures_in(self.db)

    @property
    def unfinished(self) -> bool:
        waiting = self._one("SELECT 1 FROM dblp_venues WHERE status = 'wanted'") or self._nearest_wanted() is not None
        return bool(waiting or self.settle())

    def share_done(self, read: int, queued: int) -> float:
        """An estimate from the authors who have been read and those who wait, here or as `queued` tasks.

        Until the last depth, those who wait bring more, in numbers that nobody knows. It then stays below a third.
        """
        known = read + queued + self._one("SELECT count(*) FROM dblp_people WHERE status = 'wanted'")
        share: float = read / max(known, 1)
        return share if self._depth is not None and self._reading_depth >= self._depth else share / 3

    def selected_in_format_1(self) -> int:
        return int(self._one(f"SELECT count(*) FROM dblp_records WHERE depth IS NOT NULL AND {IN_FORMAT_1}"))

    def seeds_to_doubt(self) -> list[str]:
        return [pid for (pid,) in self.db.execute("SELECT pid FROM dblp_people WHERE seed AND disambiguation")]

    def _nearest_wanted(self) -> int | None:
        depth: int | None = self._one("SELECT min(depth) FROM dblp_people WHERE status = 'wanted'")
        return depth
