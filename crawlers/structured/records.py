"""From a page's markup to what is stored, and to the reason when nothing is."""

from enum import StrEnum
from typing import Any

from crawlers.structured.attributes import syntaxes_in
from crawlers.structured.entities import of_types
from crawlers.structured.markup import JSONLD, Markup
from crawlers.structured.shape import envelope


class Finding(StrEnum):
    """What a page came to. Each value completes "N pages ...", and names a counter."""

    RECORD = "with a record"
    OTHER_TYPES = "with other types only"
    UNREADABLE = "with nothing readable"
    OTHER_MARKUP = "with other markup only"
    NO_MARKUP = "with no markup"


def record_of(markup: Markup, body: bytes, types: frozenset[str]) -> tuple[Finding, dict[str, Any] | None]:
    """The fields that come from the markup. `types` holds subtypes too; if it is empty, every type is wanted."""
    nodes = of_types(markup.nodes, types) if types else markup.nodes
    if not nodes:
        return _why_none(markup, body), None
    repairs, unreadable = [], []
    for number, block in enumerate(markup.blocks, 1):
        place = f"block {number}" if block.syntax == JSONLD else block.syntax
        repairs += [f"{place}: {repair}" for repair in block.repairs]
        repairs += [f"{place}: context {url} is unavailable, read as schema.org" for url in block.missing_contexts]
        if block.error:
            unreadable.append(f"{place}: {block.error}")
    return Finding.RECORD, {
        "jsonld": envelope(nodes),
        "raw": [block.raw for block in markup.blocks if block.syntax == JSONLD],
        "repairs": repairs,
        "unreadable": unreadable,
    }


def _why_none(markup: Markup, body: bytes) -> Finding:
    if markup.nodes:
        return Finding.OTHER_TYPES
    if any(block.error for block in markup.blocks):
        return Finding.UNREADABLE
    unread = set(syntaxes_in(body)) - {block.syntax for block in markup.blocks}
    return Finding.OTHER_MARKUP if unread else Finding.NO_MARKUP
