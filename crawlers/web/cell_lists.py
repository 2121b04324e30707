"""The items and paragraphs of a table's cell, set apart so that they can stand on Markdown's one line."""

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
            for block in blocks_of(cell)[:-1]:
                if not block.text.endswith(_ENDS):
                    _close(block, cell)


def _close(block: Block, cell: LexborNode) -> None:
    """The semicolon stands outside the code, link or emphasis in which the block may end."""
    last = end = next(node for node in reversed(block.nodes) if node.text().strip())
    while (parent := end.parent) is not None and parent.tag not in BLOCKS and parent.mem_id != cell.mem_id:
        end = parent
    end.insert_after(";")
    last.replace_with(last.text().rstrip())
