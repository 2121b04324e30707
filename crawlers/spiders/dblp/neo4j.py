"""DblpSpider's items under dblp-crawler's labels, relationships and properties.

Other tools share these nodes, so single properties are set and no node is ever replaced. A paper is known by `key`,
which is ours alone: citation-crawler overwrites `dblp_key`, and `title_hash` is the same for every "Preface".
A `WRITE` says when its person's profile was last read, which dates the person and the paper.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import orjson

from crawlers.db.neo4j import ROWS_A_TRANSACTION, Database, Neo4jWriter
from crawlers.db.sqlite import connect_to_read
from crawlers.dblp.preprints import published_versions
from crawlers.dblp.storage import load_record
from crawlers.outputs import Item
from crawlers.runs.folder import DATABASE

Row: TypeAlias = dict[str, Any]

VERSION = 1

_NO_JOURNAL = (None, "db/journals/corr")
_PART = re.compile(r" \(\d+\)$")
_PAPER_PROPERTIES = ("dblp_key", "title", "title_hash", "year", "doi", "mdate", "ccf")
_DETAILS = {"type": "record_type"} | {name: name for name in ("volume", "number", "pages", "publisher", "author_names")}
"""By property, the fields that the items of an older run lack."""

_SCHEMA = (
    f"CREATE CONSTRAINT forage_dblp_v{VERSION} IF NOT EXISTS FOR (p:Publication) REQUIRE p.key IS UNIQUE",
    *(
        f"CREATE INDEX {label.lower()}_{name} IF NOT EXISTS FOR (n:{label}) ON (n.{name})"
        for label, name in (
            ("Publication", "dblp_key"),
            ("Publication", "title_hash"),
            ("Publication", "doi"),
            ("Person", "dblp_pid"),
            ("Journal", "dblp_key"),
        )
    ),
)
_FOREIGN_NODES = """
UNWIND $rows AS row
WITH row WHERE NOT EXISTS { MATCH (:Publication {key: row.key}) }
CALL {
    WITH row MATCH (p:Publication {dblp_key: row.key}) WHERE p.key IS NULL RETURN p, 0 AS doubt
    UNION
    WITH row MATCH (p:Publication {title_hash: row.title_hash}) WHERE p.key IS NULL AND p.dblp_key IS NULL
        AND toLower(p.doi) ENDS WITH toLower(row.doi)
    RETURN p, 1 AS doubt
}
RETURN row.key AS key, elementId(p) AS node ORDER BY doubt, key, node
"""
_ADOPT = "UNWIND $rows AS row MATCH (p) WHERE elementId(p) = row.node SET p.key = row.key"
_NEWER_PEOPLE = """
UNWIND $rows AS row MATCH (a:Person {dblp_pid: row.pid})
WHERE EXISTS { MATCH (a)-[wrote:WRITE]->() WHERE wrote.time_retrieved > row.time }
RETURN row.pid AS key, a.name <> row.name OR a.affiliations <> row.affiliations OR a.orcid <> row.orcid AS differs
"""
_NEWER_PAPERS = """
UNWIND $rows AS row MATCH (p:Publication {key: row.key})
WHERE CASE WHEN p.mdate <> row.properties.mdate THEN p.mdate > row.properties.mdate
    ELSE EXISTS { MATCH (p)<-[wrote:WRITE]-() WHERE wrote.time_retrieved > row.time } END
RETURN row.key AS key, any(name IN keys(row.properties) WHERE p[name] <> row.properties[name]) AS differs
"""
_MISSING_JOURNALS = """
UNWIND $rows AS row MERGE (j:Journal {dblp_key: row.key}) ON CREATE SET j.ccf = row.ccf, j.dblp_name = row.name
"""
_JOURNALS = """
UNWIND $rows AS row MERGE (j:Journal {dblp_key: row.key})
SET j.ccf = row.ccf, j.dblp_name = CASE WHEN row.main THEN row.name ELSE coalesce(j.dblp_name, row.name) END
"""
_PEOPLE = """
UNWIND $rows AS row MERGE (a:Person {dblp_pid: row.pid})
SET a.name = row.name, a.affiliations = row.affiliations, a.orcid = coalesce(row.orcid, a.orcid),
    a.disambiguation = row.disambiguation
"""
_SIGNERS = """
UNWIND $rows AS row MERGE (a:Person {dblp_pid: row.dblp_pid})
SET a.name = coalesce(a.name, row.name), a.orcid = coalesce(a.orcid, row.orcid)
"""
_PAPERS = """
UNWIND $rows AS row MERGE (p:Publication {key: row.key})
SET p += CASE WHEN row.outdated OR p.mdate > row.properties.mdate THEN {} ELSE row.properties END,
    p.selected = coalesce(row.selected, p.selected)
WITH p, row
CALL { WITH p, row MATCH (j:Journal {dblp_key: row.journal}) MERGE (p)-[:PUBLISH]->(j) }
CALL {
    WITH p, row UNWIND row.writers AS writer MATCH (a:Person {dblp_pid: writer.pid}) MERGE (a)-[wrote:WRITE]->(p)
    SET wrote.time_retrieved = CASE WHEN wrote.time_retrieved > writer.time THEN wrote.time_retrieved
        ELSE coalesce(writer.time, wrote.time_retrieved) END
    WITH wrote, writer, row.outdated OR coalesce(p.mdate > row.properties.mdate, false) AS outdated
    WHERE wrote.role IS NULL OR (writer.position IS NOT NULL AND NOT outdated)
    SET wrote.role = writer.role, wrote.position = writer.position
}
"""
_PREPRINTS = """
UNWIND $rows AS row MATCH (p:Publication {key: row.key}), (published:Publication {key: row.published})
WHERE NOT EXISTS { MATCH (p)-[:PREPRINT_OF]->() } MERGE (p)-[:PREPRINT_OF]->(published)
"""
# A count only grows, so the higher of two is the newer.
_CITATIONS = """
UNWIND $rows AS row MATCH (p:Publication {key: row.key})
SET p.citations = CASE WHEN p.citations > row.times THEN p.citations ELSE row.times END
WITH p, row UNWIND row.references AS key MATCH (cited:Publication {key: key, selected: true}) MERGE (p)-[:CITE]->(cited)
"""
# A person whose pid is only renamed stays the same node. Otherwise the papers and the properties that the new node
# lacks move over, and the old node goes unless another tool has tied something to it.
_MERGES = (
    """MATCH (old:Person {dblp_pid: $old}) WHERE NOT EXISTS { MATCH (:Person {dblp_pid: $new}) }
    SET old.dblp_pid = $new""",
    """MATCH (old:Person {dblp_pid: $old}), (new:Person {dblp_pid: $new}) WHERE old.merged_into IS NULL
    WITH old, new, properties(new) AS own SET new += properties(old) SET new += own
    SET new.disambiguation = own.disambiguation, old.merged_into = $new""",
    """MATCH (:Person {dblp_pid: $old})-[wrote:WRITE]->(p), (new:Person {dblp_pid: $new})
    MERGE (new)-[moved:WRITE]->(p)
    SET moved.position = coalesce(moved.position, wrote.position), moved.role = coalesce(moved.role, wrote.role)
    WITH DISTINCT wrote DELETE wrote""",
    "MATCH (old:Person {dblp_pid: $old}) WHERE NOT EXISTS { MATCH (old)--() } DELETE old",
)


class CoauthorWriter(Neo4jWriter):
    def prepare(self) -> None:
        self.database.refuse_newer("forage_dblp_v", VERSION, "graph")
        self.database.ensure(*_SCHEMA)

    def write(self, items: list[Item]) -> int:
        return _write(self.database, items, self.time_of)

    def finish(self, folder: Path) -> None:
        """The links between papers, which only the whole crawl shows."""
        with closing(connect_to_read(folder / DATABASE)) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if "dblp_records" in tables:
                sql = "SELECT body, depth IS NOT NULL FROM dblp_records"
                links = published_versions(lambda: ((load_record(body), chosen) for body, chosen in db.execute(sql)))
                self.database.write(_PREPRINTS, ({"key": key, "published": each} for key, each in links.items()))
            if "dblp_citations" in tables:
                cited = db.execute("SELECT key, times, cited FROM dblp_citations WHERE times IS NOT NULL")
                rows = ({"key": key, "times": times, "references": orjson.loads(keys)} for key, times, keys in cited)
                self.database.write(_CITATIONS, rows)


def _write(database: Database, items: Sequence[Item], time_of: Callable[[Item], float]) -> int:
    """Returns how many people and papers were left as they were, being newer than the items."""
    people = [item for item in items if item["type"] == "person"]
    selected = [item for item in items if item["type"] == "publication"]
    read_at = {person["dblp_pid"]: datetime.fromtimestamp(time_of(person), UTC) for person in people}
    papers: dict[str, Row] = {}
    writers: dict[str, set[str]] = {}
    for paper, pids, item in (
        *((paper, [person["dblp_pid"]], person) for person in people for paper in person["publications"]),
        *((paper, paper["authors"], paper) for paper in selected),
    ):
        key, dated = paper["key"], paper | {"time": datetime.fromtimestamp(time_of(item), UTC)}
        papers[key] = max(papers.get(key, dated), dated, key=lambda version: (version["mdate"] or "", version["time"]))
        writers.setdefault(key, set()).update(pids)
    chosen = {paper["key"] for paper in selected}
    person_rows = [_person_row(person) | {"time": read_at[person["dblp_pid"]]} for person in people]
    paper_rows = [
        _paper_row(paper, [_writer(paper, pid, read_at.get(pid)) for pid in sorted(writers[key])], key in chosen)
        for key, paper in papers.items()
    ]

    _adopt(database, papers.values())
    newer_people = _newer(database, _NEWER_PEOPLE, person_rows)
    newer_papers = _newer(database, _NEWER_PAPERS, paper_rows)
    database.write(_PEOPLE, (row for row in person_rows if row["pid"] not in newer_people))
    database.write(_SIGNERS, {pid: row for paper in selected for pid, row in paper["authors"].items()}.values())
    database.write(_JOURNALS, _journal_rows(paper for key, paper in papers.items() if key not in newer_papers))
    database.write(_MISSING_JOURNALS, _journal_rows(papers[key] for key in newer_papers))
    database.write(_PAPERS, (row | {"outdated": row["key"] in newer_papers} for row in paper_rows))
    for item in items:
        if item["type"] == "merge":
            for statement in _MERGES:
                database.run(statement, old=item["dblp_pid"], new=item["merged_into"])
    return sum(newer_people.values()) + sum(newer_papers.values())


def _newer(database: Database, cypher: str, rows: list[Row]) -> dict[str, bool]:
    """The keys of the nodes that are newer than their rows, and whether each differs from its row."""
    return {found["key"]: bool(found["differs"]) for found in database.read(cypher, rows)}


def _adopt(database: Database, papers: Iterable[Row]) -> None:
    """Gives our key to a node that another tool made for the same work: same dblp key, or same title and DOI."""
    rows = ({name: paper[name] for name in ("key", "title_hash", "doi")} for paper in papers)
    while batch := list(islice(rows, ROWS_A_TRANSACTION)):
        taken: set[str] = set()
        pairs = []
        for pair in database.run(_FOREIGN_NODES, rows=batch):
            if taken.isdisjoint(pair.values()):
                taken.update(pair.values())
                pairs.append(pair)
        database.write(_ADOPT, pairs)


def _person_row(person: Item) -> Row:
    row = {name: person[name] for name in ("name", "affiliations", "orcid")}
    return row | {"pid": person["dblp_pid"], "disambiguation": person["disambiguation"] or None}


def _writer(paper: Row, pid: str, time: datetime | None) -> Row:
    """An older run's items list no editors, and no positions."""
    authors, editors = paper.get("authors", {}), paper.get("editors", {})
    role = "author" if pid in authors else "editor" if pid in editors or not authors else None
    position = (authors.get(pid) or editors.get(pid) or {}).get("position")
    return {"pid": pid, "time": time, "role": role, "position": position}


def _paper_row(paper: Row, writers: list[Row], selected: bool) -> Row:
    properties = {name: paper[name] for name in _PAPER_PROPERTIES}
    properties |= {name: paper.get(field) or None for name, field in _DETAILS.items()}
    return {
        "key": paper["key"],
        "properties": {name: value for name, value in properties.items() if value is not None},
        "selected": selected or None,
        "journal": None if paper["journal_key"] in _NO_JOURNAL else paper["journal_key"],
        "writers": writers,
        "time": paper["time"],
    }


def _journal_rows(papers: Iterable[Row]) -> Iterable[Row]:
    """A ranked venue is named after its own papers, and after a workshop's only until one of those comes."""
    rows: dict[str, Row] = {}
    for paper in papers:
        key = paper["journal_key"]
        if key not in _NO_JOURNAL and not (key in rows and rows[key]["main"]):
            name = paper["journal"] and _PART.sub("", paper["journal"])
            main = bool(name) and paper["ccf"] == paper["journal_ccf"] != "N"
            if main or not rows.get(key, {}).get("name"):
                rows[key] = {"key": key, "name": name, "ccf": paper["journal_ccf"], "main": main}
    return rows.values()
