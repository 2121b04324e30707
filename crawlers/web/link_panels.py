"""The lines of links that a manual sets between its sections, as in "Next: Eggs, Up: Nests [Contents]"."""

import re

from selectolax.lexbor import LexborNode

_RELATIONS = frozenset({"next", "prev", "previous", "up", "contents", "index"})
_LABEL = re.compile(r"\W*+(?:\w[\w ]{0,20}+[:：]\W*+)?")


def remove_link_panels(root: LexborNode) -> None:
    """To be done while the links are there. Their `rel` tells them in any language."""
    parents = (link.parent for link in root.css("p > a[rel]"))
    for line in {node.mem_id: node for node in parents if node is not None}.values():
        if line.mem_id != root.mem_id and all(map(_is_of_a_panel, line.iter(include_text=True))):
            line.decompose(recursive=False)


def _is_of_a_panel(node: LexborNode) -> bool:
    if node.is_text_node:
        return _LABEL.fullmatch(node.text()) is not None
    return not node.is_element_node or (node.tag == "a" and node.attrs.get("rel") in _RELATIONS)
