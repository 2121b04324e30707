"""Bulleted lists that only arrange a page's sections, and items that would be a bare bullet in Markdown."""

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import select_below
from crawlers.web.splicing import rename

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_OF_A_SECTION = f"{', '.join(_HEADINGS)}, ul > li:only-child > hr"


def tidy_lists(region: LexborNode) -> None:
    sections = _above(region.css(_OF_A_SECTION))
    for bulleted in reversed(select_below(region, "ul")):
        items = [node for node in bulleted.iter() if node.tag == "li"]
        if any(map(_opens_a_section, items)) or (items and all(item.mem_id in sections for item in items)):
            for node in (*items, bulleted):
                rename(node, "div")
        else:
            _drop_bare_bullets(items)


def _opens_a_section(item: LexborNode) -> bool:
    return any(part.tag in _HEADINGS for node in item.iter() if node.tag == "section" for part in node.iter())


def _above(nodes: list[LexborNode]) -> set[int]:
    found: set[int] = set()
    for start in nodes:
        node = start.parent
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def _drop_bare_bullets(items: list[LexborNode]) -> None:
    """An item that is nothing but a list belongs under the item before it."""
    before = None
    for item in items:
        parts = [
            node
            for node in item.iter(include_text=True)
            if node.is_element_node or (node.is_text_node and node.text().strip())
        ]
        if not parts:
            item.decompose(recursive=False)
        elif before is not None and len(parts) == 1 and parts[0].tag in ("ul", "ol"):
            before.insert_child(parts[0], move=True)
            item.decompose(recursive=False)
        else:
            before = item
