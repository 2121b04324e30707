"""A link graph in Neo4j, as `(:Webpage)-[:LINKS]->(:Webpage)`."""

from crawlers.focus.linkgraph import FORMAT, LinkGraph
from crawlers.neo4j import Database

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
    database.refuse_newer(_CONSTRAINT, FORMAT, "link graph")
    database.ensure(f"CREATE CONSTRAINT {_CONSTRAINT}{FORMAT} IF NOT EXISTS FOR (p:Webpage) REQUIRE p.url IS UNIQUE")


def write_graph(graph: LinkGraph, database: Database) -> None:
    """Writing a graph again changes nothing."""
    prepare(database)
    database.write(_PAGES, (page._asdict() for page in graph.pages()))
    database.write(_LINKS, (edge._asdict() for edge in graph.edges()))
