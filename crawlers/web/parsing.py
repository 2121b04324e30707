"""HTML to a tree, refusing the shapes on which a standard parser takes quadratic time or memory."""

import re
from html import escape

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawlers.errors import TooLarge, Unusable
from crawlers.processes.child import call_apart
from crawlers.processes.light_work import needs_limits
from crawlers.processes.limits import Limits, is_confined
from crawlers.web.copies import may_copy

MAX_TAGS = 600_000
MAX_NESTING = 2000
MAX_ATTRIBUTES = 5000

_HARMLESS_TAGS = 8000
_HARMLESS_LENGTH = 100_000
_COPIED_BYTES = 200 * 1024**2
_TRIAL_BYTES_A_TAG, _TRIAL_BYTES_A_CHARACTER = 1000, 20
_TRIAL_SECONDS = 20
_PIECE_TAGS = 1000
_PIECE = re.compile(rf"(?><?[^<]*+){{1,{_PIECE_TAGS}}}+")
_END = "forage-end"
_TEMPLATE = re.compile(r"(</?)template", re.IGNORECASE)  # its content is kept out of the tree, so it is renamed
_CROWDED_TAG = re.compile(
    rf"""<[a-zA-Z][^\s<>]*+(?:\s++[^\s<>=]++(?>=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){{{MAX_ATTRIBUTES + 1}}}"""
)
_RAW_TEXT = re.compile(
    r"<(?:!--.*?-->|(script|style|iframe|noembed|noframes)[ >].*?</\1>|(xmp|plaintext)(?: [^>]*+)?>(.*?)</\2>)",
    re.DOTALL,
)


def parse_html(html: str) -> LexborHTMLParser:
    """The tree that a browser would build. Raises `Unusable` past a limit.

    A reader process limits memory itself. Anywhere else, a page that may swell is first tried in one.
    """
    needs_limits()
    if (tags := html.count("<")) > MAX_TAGS:
        raise Unusable(f"too many tags: more than {MAX_TAGS:,} on one page")
    if len(html) > _HARMLESS_LENGTH and _CROWDED_TAG.search(html):
        raise Unusable(f"too many attributes: a tag has more than {MAX_ATTRIBUTES:,}")
    if is_confined() or not may_copy(html, _COPIED_BYTES / max(tags, 1)):
        return _checked(html, tags)
    memory = _COPIED_BYTES + _TRIAL_BYTES_A_TAG * tags + _TRIAL_BYTES_A_CHARACTER * len(html)
    try:
        call_apart(_try, html, Limits(_TRIAL_SECONDS, memory))
    except TooLarge:
        raise Unusable("nested too deeply: unclosed formatting tags are copied into every paragraph") from None
    return parse_again(html)


def _try(html: str) -> None:
    _checked(html, html.count("<"))


def _checked(html: str, tags: int) -> LexborHTMLParser:
    if tags > _HARMLESS_TAGS:
        _check_nesting(html)
    return parse_again(html)


def parse_again(html: str) -> LexborHTMLParser:
    """Only for HTML that `parse_html` has taken before."""
    # With DOM events on, each <option> walks all the options before it.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def _check_nesting(html: str) -> None:
    """Parses a piece at a time, each inside the elements that the last one left open.

    Counting tags would not do: only the parser knows which of them close by themselves.
    """
    still_open: list[str] = []
    for piece in _PIECE.finditer(html):
        tree = parse_again("".join(still_open) + _TEMPLATE.sub(r"\1object", piece[0]) + f"<{_END}>")
        still_open = [f"<{tag}>" for tag in _open_tags(tree)]
        if len(still_open) > MAX_NESTING:
            raise Unusable(f"nested too deeply: more than {MAX_NESTING:,} levels of HTML")


def _open_tags(tree: LexborHTMLParser) -> list[str | None]:
    """What encloses the end mark, outermost first; or the last node, if the mark fell into a script or comment."""
    node = tree.css_first(_END)
    if node is None:
        node = tree.root
        while node is not None and node.last_child is not None:
            node = node.last_child
    tags = []
    while node is not None and (node := node.parent) is not None and node.tag not in ("body", "head", "html"):
        tags.append(node.tag)
    return tags[::-1]


def without_raw_text(html: str) -> str:
    """HTML that the parser wrote, such that each `<` opens a tag. What is not shown goes, and the rest is escaped."""
    return _RAW_TEXT.sub(lambda part: f"<pre>{escape(part[3], quote=False)}</pre>" if part[2] else "", html)


def select_once(root: LexborNode, selector: str) -> list[LexborNode]:
    """`css` gives an element again for each selector of a list that it matches."""
    return list({node.mem_id: node for node in root.css(selector)}.values())


def select_below(root: LexborNode, selector: str) -> list[LexborNode]:
    """Each once, and without the root, which `css` gives too if it matches."""
    return [node for node in select_once(root, selector) if node.mem_id != root.mem_id]
