"""Reads the graph of a run out of its database, in dblp-crawler's shape and in a stable order."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import orjson

from crawlers.dblp import items
from crawlers.dblp.preprints import Records
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.records import Record, Signature
from crawlers.dblp.storage import VERSION, load_record, merged_pids
from crawlers.errors import InputError, refuse_newer

Entries: TypeAlias = Iterator[tuple[str, dict[str, Any]]]

_CITATIONS = "SELECT times, cited FROM dblp_citations WHERE key = ? AND times IS NOT NULL"
_WORK_TABLES = """
PRAGMA main.journal_mode = OFF; PRAGMA main.cache_size = -16000;
CREATE TABLE nodes (pid TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE wrote (pid TEXT, key TEXT, PRIMARY KEY (pid, key)) WITHOUT ROWID;
CREATE TABLE edges (a TEXT, b TEXT, joint BLOB, cooperation BLOB);
CREATE TABLE lists (pid TEXT, key TEXT, year INTEGER, PRIMARY KEY (pid, key)) WITHOUT ROWID;
"""


@contextmanager
def graph_of(state: Path, ranks: Ranks) -> Iterator["RunGraph"]:
    with closing(sqlite3.connect("", uri=True)) as db:  # a scratch database on disk, so that memory stays flat
        db.execute("ATTACH ? AS run", (f"{state.resolve().as_uri()}?mode=ro",))
        yield RunGraph(db, ranks)


class RunGraph:
    def __init__(self, db: sqlite3.Connection, ranks: Ranks) -> None:
        self._db = db
        self._ranks = ranks
        self._merged = merged_pids(db)
        if not db.execute("PRAGMA run.table_info(dblp_format)").fetchall():
            raise InputError("this run has no co-author graph yet")
        refuse_newer("this run's graph", db.execute("SELECT version FROM dblp_format").fetchone()[0], VERSION)
        self._has_citations = bool(db.execute("PRAGMA run.table_info(dblp_citations)").fetchall())
        db.executescript(_WORK_TABLES)
        self._list_authors()
        self._list_records()
        db.executescript("CREATE INDEX wrote_key ON wrote (key, pid); CREATE INDEX lists_key ON lists (key, pid)")
        db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?)", self._edge_rows())

    def size(self) -> tuple[int, int]:
        """The numbers of nodes and of edges."""
        sql = "SELECT (SELECT count(*) FROM nodes), (SELECT count(*) FROM edges)"
        nodes, edges = self._db.execute(sql).fetchone()
        return nodes, edges

    def nodes(self) -> Entries:
        for pid, name, affiliations, ambiguous, status, reason in self._db.execute(
            "SELECT pid, coalesce(person.name, nodes.name, pid), affiliations, disambiguation, status, reason "
            "FROM nodes LEFT JOIN dblp_people AS person USING (pid) ORDER BY pid"
        ):
            person = {
                "dblp_pid": pid,
                "name": name,
                "affiliations": orjson.loads(affiliations or "[]"),
                "publications": self._keys("SELECT key FROM lists WHERE pid = ? ORDER BY year DESC, key", pid),
            }
            selected = self._keys("SELECT key FROM wrote WHERE pid = ? ORDER BY key", pid)
            node = {"id": pid, "label": name, "person": person, "publications": selected}
            if ambiguous:
                node["disambiguation"] = True
            if status != "read":
                node["fetched"] = False
                node["error"] = reason or "the crawl ended before it came to this author"
            yield pid, node

    def edges(self) -> Entries:
        for a, b, joint, cooperation in self._db.execute("SELECT * FROM edges ORDER BY rowid"):
            edge = {"from": a, "to": b, "publications": orjson.loads(joint), "cooperation": orjson.loads(cooperation)}
            yield f'{{"from": "{a}", "to": "{b}"}}', edge

    def publications(self, *, only_selected: bool = False) -> Entries:
        for record, is_selected in self.records(only_selected=only_selected):
            paper = items.publication(record, self._ranks)
            if is_selected:
                paper["selected"] = True
                if self._has_citations and (row := self._db.execute(_CITATIONS, (record.key,)).fetchone()):
                    paper |= {"citations": row[0], "references": orjson.loads(row[1])}
            yield record.key, paper

    def records(self, *, only_selected: bool = False) -> Records:
        listed = "" if only_selected else "OR key IN (SELECT key FROM lists)"
        sql = f"SELECT depth, body FROM dblp_records WHERE depth IS NOT NULL {listed} ORDER BY key"
        return ((self._record(body), depth is not None) for depth, body in self._db.execute(sql))

    def pids(self) -> list[str]:
        return [pid for (pid,) in self._db.execute("SELECT pid FROM nodes ORDER BY pid")]

    def _list_authors(self) -> None:
        db = self._db
        for (body,) in db.execute("SELECT body FROM dblp_records WHERE depth IS NOT NULL ORDER BY key"):
            record = self._record(body)
            names = {pid: name for pid, name, _ in record.authors if pid}
            db.executemany("INSERT OR IGNORE INTO nodes VALUES (?, ?)", names.items())
            db.executemany("INSERT INTO wrote VALUES (?, ?)", ((pid, record.key) for pid in names))
        db.execute("INSERT OR IGNORE INTO nodes SELECT pid, NULL FROM dblp_people WHERE seed AND status != 'merged'")

    def _list_records(self) -> None:
        db = self._db
        db.execute(
            "INSERT INTO lists SELECT pid, key, year "
            "FROM nodes CROSS JOIN dblp_listings USING (pid) CROSS JOIN dblp_records USING (key)"
        )
        db.execute(
            "CREATE TABLE unread AS SELECT pid FROM nodes LEFT JOIN dblp_people USING (pid) WHERE status IS NOT 'read'"
        )
        db.execute("CREATE UNIQUE INDEX unread_pid ON unread (pid)")
        if not db.execute("SELECT 1 FROM unread").fetchone():
            return
        # Of someone whose own page is missing, we know what the pages of others say.
        for (body,) in db.execute("SELECT body FROM dblp_records"):
            record = self._record(body)
            rows = ((record.key, record.year, pid) for pid in record.pids)
            db.executemany("INSERT OR IGNORE INTO lists SELECT pid, ?, ? FROM unread WHERE pid = ?", rows)

    def _edge_rows(self) -> Iterator[tuple[str, str, bytes, bytes]]:
        for (a,) in self._db.execute("SELECT pid FROM nodes ORDER BY pid"):
            joint, shared = self._shared("wrote", a), self._shared("lists", a)
            for b in sorted(joint):
                yield a, b, orjson.dumps(joint[b]), orjson.dumps(sorted({*joint[b], *shared.get(b, ())}))

    def _shared(self, table: str, pid: str) -> dict[str, list[str]]:
        """The papers that a person has in common with each of those who sort after them."""
        found = defaultdict(list)
        for other, key in self._db.execute(
            f"SELECT other.pid, key FROM {table} AS own CROSS JOIN {table} AS other USING (key) "
            "WHERE own.pid = ?1 AND other.pid > ?1 ORDER BY own.key",
            (pid,),
        ):
            found[other].append(key)
        return found

    def _record(self, body: bytes) -> Record:
        record = load_record(body)
        if not self._merged or self._merged.keys().isdisjoint(record.pids):
            return record
        return record._replace(
            authors=list(map(self._unified, record.authors)), editors=list(map(self._unified, record.editors))
        )

    def _unified(self, signature: Signature) -> Signature:
        return signature._replace(pid=signature.pid and self._merged.get(signature.pid, signature.pid))

    def _keys(self, sql: str, pid: str) -> list[str]:
        return [key for (key,) in self._db.execute(sql, (pid,))]
