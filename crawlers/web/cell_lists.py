"""The items and paragraphs of a table's cell, set apart so that they can stand on Markdown's one line."""

import re

from selectolax.lexbor import LexborNode

from crawlers.web.blocks import BLOCKS, Block, blocks_of

_SEVERAL = "li, dd, p ~ p, div ~ div > p"
_ENDS = tuple(".,;:!?…。，、；：！？")


def separate_items(table: LexborNode) -> None:
    """Each but the last of a cell gets a semicolon, unless it ends in punctuation of its own."""
    if table.css_first(_SEVERAL) is None:
        return
    for cell in table.css("td, th"):
        if cell.css_first(_SEVERAL) is not None:
            for items in reversed(cell.css("ol")):
                _number(items)
            for block in blocks_of(cell)[:-1]:
                if not block.text.endswith(_ENDS):
                    _close(block, cell)


def _number(items: LexborNode) -> None:
    start = re.match(r"\s*(\d{1,9})", items.attrs.get("start") or "")
    for number, item in enumerate((node for node in items.iter() if node.tag == "li"), int(start[1]) if start else 1):
        texts = (node for node in item.traverse(include_text=True) if node.is_text_node and node.text().strip())
        if (first := next(texts, None)) is not None:
            _outermost_inline(first, item).insert_before(f"{number}. ")


def _close(block: Block, cell: LexborNode) -> None:
    """The semicolon stands outside the code, link or emphasis in which the block may end."""
    last = next(node for node in reversed(block.nodes) if node.text().strip())
    _outermost_inline(last, cell).insert_after(";")
    last.replace_with(last.text().rstrip())


def _outermost_inline(node: LexborNode, bound: LexborNode) -> LexborNode:
    while (parent := node.parent) is not None and parent.tag not in BLOCKS and parent.mem_id != bound.mem_id:
        node = parent
    return node
