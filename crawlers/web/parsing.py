"""HTML to a tree, refusing the shapes on which a standard parser takes quadratic time or memory."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawlers.errors import Unusable

MAX_NESTING = 2000
MAX_ATTRIBUTES = 5000

_HARMLESS_TAGS = 3000
_HARMLESS_LENGTH = 100_000
_PIECE_TAGS = 1000
_MAX_PIECE_ELEMENTS = 30 * _PIECE_TAGS
_PIECE = re.compile(rf"(?:<?[^<]*+){{1,{_PIECE_TAGS}}}+")
_CROWDED_TAG = re.compile(
    rf"""<[a-zA-Z][^\s<>]*+(?:\s++[^\s<>=]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){{{MAX_ATTRIBUTES + 1}}}"""
)


def parse_html(html: str) -> LexborHTMLParser:
    """The tree that a browser would build. Raises `Unusable` past a limit."""
    if len(html) > _HARMLESS_LENGTH and _CROWDED_TAG.search(html):
        raise Unusable(f"too many attributes: a tag has more than {MAX_ATTRIBUTES:,}")
    if html.count("<") > _HARMLESS_TAGS:
        _check_nesting(html)
    return _parse(html)


def _parse(html: str) -> LexborHTMLParser:
    # With DOM events on, each <option> walks all the options before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _check_nesting(html: str) -> None:
    """Parses a piece at a time, each inside the elements that the last one left open.

    Counting tags would not do: only the parser knows which of them close by themselves.
    """
    still_open: list[str] = []
    for piece in _PIECE.finditer(html):
        tree = _parse("".join(still_open) + piece[0])
        still_open = []
        node = tree.body
        while node is not None and (node := node.last_child) is not None and node.is_element_node:
            still_open.append(f"<{node.tag}>")
        if len(still_open) > MAX_NESTING:
            raise Unusable(f"nested too deeply: more than {MAX_NESTING:,} levels of HTML")
        if len(still_open) > 30 and len(tree.css("*")) > _MAX_PIECE_ELEMENTS:
            raise Unusable("nested too deeply: unclosed formatting tags are copied into every paragraph")
