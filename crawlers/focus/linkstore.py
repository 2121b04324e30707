"""A link graph in Neo4j, as `(:Webpage)-[:LINKS]->(:Webpage)`."""

from crawlers.dblp.database import Database
from crawlers.errors import InputError
from crawlers.focus.linkgraph import FORMAT, LinkGraph

_CONSTRAINT = "forage_links_v"
_PAGES = """
UNWIND $rows AS row MERGE (p:Webpage {url: row.url})
SET p.title = row.title, p.score = coalesce(row.score, p.score), p.depth = coalesce(row.depth, p.depth)
"""
_LINKS = """
UNWIND $rows AS row MATCH (a:Webpage {url: row.source}) MATCH (b:Webpage {url: row.target})
MERGE (a)-[link:LINKS]->(b) SET link.trail = coalesce(row.trail, link.trail)
"""


def prepare(database: Database) -> None:
    """The constraint's name carries the format's version."""
    for row in database.run("SHOW CONSTRAINTS YIELD name"):
        version = row["name"].removeprefix(_CONSTRAINT)
        if row["name"].startswith(_CONSTRAINT) and version.isdecimal() and int(version) > FORMAT:
            raise InputError(f"the link graph in Neo4j was written by a newer Forage (format {version}); upgrade")
    database.ensure(f"CREATE CONSTRAINT {_CONSTRAINT}{FORMAT} IF NOT EXISTS FOR (p:Webpage) REQUIRE p.url IS UNIQUE")


def write_graph(graph: LinkGraph, database: Database) -> None:
    """Writing a graph again changes nothing."""
    prepare(database)
    database.write(_PAGES, (page._asdict() for page in graph.pages()))
    database.write(_LINKS, (edge._asdict() for edge in graph.edges()))
