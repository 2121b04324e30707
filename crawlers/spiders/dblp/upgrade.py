"""Gives the items that a run stored in format 1 the fields of today's, as far as its records have them."""

from typing import Any

from crawlers.db.sqlite import one
from crawlers.dblp import items
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.storage import OLD_ITEMS, load_record
from crawlers.outputs import Item
from crawlers.runs.amending import amend_items
from crawlers.runs.writer import RunWriter

LATER_FIELDS = frozenset(
    {"position", "author_names", "editors", "record_type", "bibtex_type", "volume", "number", "pages", "publisher"}
)
"""What a paper of format 1 lacks."""

_BODY = "SELECT body FROM dblp_records WHERE key = ?"


def upgrade_items(run: RunWriter, ranks: Ranks) -> None:
    if not one(run.db, "SELECT 1 FROM sqlite_master WHERE name = ?", OLD_ITEMS):
        return

    def upgraded(paper: dict[str, Any]) -> dict[str, Any]:
        if "record_type" in paper or not (body := one(run.db, _BODY, paper["key"])):
            return paper
        whole = items.with_venue_rank(load_record(body), ranks)
        authors = {
            pid: author | {"position": whole["authors"].get(pid, {}).get("position")}
            for pid, author in paper["authors"].items()
        }
        return whole | paper | {"authors": authors}

    def amend(item: Item) -> Item | None:
        if item["type"] == "person":
            new = item | {"publications": list(map(upgraded, item["publications"]))}
        else:
            new = upgraded(item) if item["type"] == "publication" else item
        return None if new == item else new

    amend_items(run, amend)
    run.db.execute(f"DROP TABLE {OLD_ITEMS}")
