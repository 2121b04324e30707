"""Filters on a saved graph. Each changes the graph that it is given, and returns it."""

from crawlers.dblp.saved import Summary


def drop_old_person_publications(summary: Summary, year: int) -> Summary:
    """Keeps, in each person's list of all their papers, those from `year` on."""
    recent = _since(summary, year)
    for node in summary["nodes"].values():
        node["person"]["publications"] = [key for key in node["person"]["publications"] if key in recent]
    return summary


def drop_old_cooperation(summary: Summary, year: int) -> Summary:
    """Keeps, in each edge's list of all joint papers, those from `year` on."""
    recent = _since(summary, year)
    for edge in summary["edges"].values():
        edge["cooperation"] = [key for key in edge["cooperation"] if key in recent]
    return summary


def drop_old_publications(summary: Summary, year: int) -> Summary:
    """Removes every paper before `year` from everywhere, and the edges that are left with no selected paper."""
    recent = _since(summary, year)
    drop_old_cooperation(drop_old_person_publications(summary, year), year)
    for entry in (*summary["nodes"].values(), *summary["edges"].values()):
        entry["publications"] = [key for key in entry["publications"] if key in recent]
    summary["edges"] = {key: edge for key, edge in summary["edges"].items() if edge["publications"]}
    summary["publications"] = {key: paper for key, paper in summary["publications"].items() if key in recent}
    return summary


def drop_nodes_by_all_publications(summary: Summary, least: int) -> Summary:
    """Keeps the people who have at least so many papers, and the edges between them."""
    nodes = {pid: node for pid, node in summary["nodes"].items() if len(node["person"]["publications"]) >= least}
    summary["nodes"] = nodes
    summary["edges"] = {
        key: edge for key, edge in summary["edges"].items() if {edge["from"], edge["to"]} <= nodes.keys()
    }
    return summary


def drop_edges_by_all_publications(summary: Summary, least: int) -> Summary:
    """Keeps the edges that have at least so many joint papers."""
    summary["edges"] = {key: edge for key, edge in summary["edges"].items() if len(edge["cooperation"]) >= least}
    return summary


def _since(summary: Summary, year: int) -> set[str]:
    return {key for key, paper in summary["publications"].items() if (paper.get("year") or 0) >= year}
