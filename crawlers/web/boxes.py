"""Notes, tips and other boxes that stand in a page's running text, though they are marked up as sidebars are."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal

from selectolax.lexbor import LexborNode

_NAMES = frozenset(
    {"sidebar", "sidebarblock", "topic", "aside", "admonition", "callout", "tip", "warning", "caution", "important"}
)
_ADMONITION = re.compile(r"[_-](?:note|tip|caution|danger|warning|important)(?:$|\s)")
_OF_A_SITE = "nav, form, article, aside, iframe, [class*=widget]"
_SECTION = re.compile(r"(?:^|\s)(?:section|sect\d|simplesect|chapter|appendix|preface|para|sectionbody)(?:$|\s)")
_TEXT = frozenset({"p", "pre", "dl", "h1", "h2", "h3", "h4", "h5", "h6"})
_MAX_SIBLINGS = 40
_MIN_TEXT = 25


def is_text_box(node: LexborNode) -> bool:
    """A site's sidebar stands beside the element that holds the text. A box stands among the paragraphs."""
    attributes = node.attributes
    names = (attributes.get("class") or "").split()
    is_named = not _NAMES.isdisjoint(names) or (node.tag == "aside" and not names)
    is_admonition = node.tag == "aside" and _ADMONITION.search(attributes.get("class") or "") is not None
    if not (is_named or is_admonition) or "hidden" in attributes or attributes.get("role") == "navigation":
        return False
    if not (_is_beside_text(node) if is_admonition else _is_amid_text(node)):
        return False
    parts = [part for part in node.css(f"a[href], {_OF_A_SITE}") if part.mem_id != node.mem_id]
    if any(part.tag != "a" for part in parts):
        return False
    linked = sum(_length(link.text()) for link in parts)
    return _length(node.text()) - linked > max(linked, 0 if is_admonition else _MIN_TEXT)


def _is_beside_text(node: LexborNode) -> bool:
    """A box that is named for its kind, such as a tip, may open or end the text."""
    return any(map(_is_text, chain(_siblings(node, "prev"), _siblings(node, "next"))))


def _is_amid_text(node: LexborNode) -> bool:
    if (parent := node.parent) is None or not any(map(_is_text, _siblings(node, "prev"))):
        return False
    is_in_section = parent.tag in ("section", "li", "dd") or _SECTION.search(parent.attrs.get("class") or "")
    return bool(is_in_section) or any(map(_is_text, _siblings(node, "next")))


def _siblings(node: LexborNode, way: Literal["prev", "next"]) -> Iterator[LexborNode]:
    def every(sibling: LexborNode | None) -> Iterator[LexborNode]:
        while sibling is not None:
            yield sibling
            sibling = getattr(sibling, way)

    return islice(every(getattr(node, way)), _MAX_SIBLINGS)


def _is_text(node: LexborNode) -> bool:
    if node.is_text_node:
        return _length(node.text_content or "") > _MIN_TEXT
    # DocBook and Asciidoctor wrap their paragraphs and headings.
    return node.tag in _TEXT or (node.tag == "div" and node.attrs.get("class") in ("para", "paragraph", "titlepage"))


def _length(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")
