"""What is a page's own, apart from menus, sidebars and previous and next links. Cheap enough for every page."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from operator import itemgetter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.utils.words import CAMEL_CASE
from crawlers.web.api_manuals import doxygen_banners
from crawlers.web.blocks import line_of
from crawlers.web.boxes import is_text_box
from crawlers.web.clutter import COMPANY
from crawlers.web.neighbours import has_label_at_an_end, remove_neighbour_links
from crawlers.web.page import UNSEEN, Page
from crawlers.web.parsing import without_raw_text

_MAIN = "main, [role=main]"
_CONTROLS = (
    "svg, button, select, textarea, iframe, nav, a:is([accesskey], [rel=prev], [rel=previous], [rel=next], [rel=up])"
)
_SUSPECTS = frozenset(
    {"div", "ul", "ol", "table", "td", "section", "nav", "aside", "header", "footer", "dialog", "form", "p"}
)
_NOT_SEARCHED = frozenset({"p", "ul", "ol", "dl", "pre", "a", "span", "svg", "select", "h1", "h2", "h3", "h4", "code"})
_LAYOUT_DEPTH = 3
"""A table that lies deeper holds data, and no menu."""
_ROLES = frozenset({"navigation", "complementary", "contentinfo", "banner", "search", "dialog", "menu", "menubar"})
_CLUTTER = re.compile(
    r"(?:^|[\s_-])(?:\w*nav|nav(?:bar|box|header|footer|igation|links?)|\w*menu|menubar|\w*sidebar\w*|\w*footer|masthead"
    r"|breadcrumbs?|pagination|pager|prev-?next|next-?prev|related|share|sharing|social|newsletter|cookies?|consent|advert\w*|ads"
    r"|toc|toolbar|comments|skip-?links?|sr-only|screen-reader-text|noprint)(?:$|[\s_-])"
    r"|(?:^|\s)(?:(?:site|top)[_-])?banner(?:$|\s)",
    re.IGNORECASE,
)
_STATE = re.compile(
    rf"\b(?:tag|category|no|show|hide)-\S+|\bcomments[\w-]*__\S+|\b(?:card|blockquote)-footer|{COMPANY}"
)
"""Also the parts of a card, a quotation or a list of comments, which stay if that does, as in a forum."""
_BLOCK = re.compile(
    r"</?+(?!span|a[ >]|code)"  # The commonest tags, which are then not tried against each name.
    r"(?:p|div|li|br|t[rdh]|d[dtl]|h[1-6r]|[uo]l|pre|table|section|article|blockquote|header|footer|aside|nav|main"
    r"|figure|figcaption|caption|details|summary|address|form|fieldset|center)(?: [^>]*+)?>(?>\s*+<[^>]*+>)*+"
)
"""With the tags that follow it."""
_COMMENT = re.compile(r"<!--(?>[^-]++|-(?!->))*+-->")
_TAGS = re.compile(r"<[^>]*+>(?><[^>]*+>)*+")
_ESCAPED = (("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))
"""All that the parser escapes in a text."""
_BREAK = "\x00"  # The parser lets none through.
_MOST = 0.6


@dataclass(frozen=True, slots=True)
class OwnText:
    text: str
    """A line for each paragraph, heading, cell or list item. A tag inside a word does not split it."""
    headings: list[str]
    link_share: float
    """The share of the text that lies in links to other pages, from 0 to 1."""


def own_text(page: Page) -> OwnText:
    """Computed once for each page."""
    if (known := page.__dict__.get("_own_text")) is None:
        known = page.__dict__["_own_text"] = _read_in_place(page._shown)
    return known


def drop_labelled_neighbours(page: Page) -> bool:
    """Takes the previous and next links that only a label marks out of the page's `own_text`. False if it has none."""
    known = own_text(page)
    if not known.link_share or not has_label_at_an_end(known.text) or (region := own_region(page._shown)) is None:
        return False
    remove_neighbour_links(region)
    page.__dict__["_own_text"] = shorter = _read(region)
    return shorter.text != known.text


def _read_in_place(shown: LexborHTMLParser) -> OwnText:
    """What `own_region` would hold, without the cost of a copy."""
    if shown.body is None:
        return OwnText("", [], 0.0)
    main = _main_of(shown.body)
    with _taken_out(_clutter_in(main)), _taken_out(main.css(_CONTROLS)):
        return _read(main)


def _read(region: LexborNode) -> OwnText:
    text = text_of(region.html or "")
    headings = [words for node in region.css("h1, h2, h3, h4, h5, h6") if (words := line_of(node))]
    linked = "".join([node.text() for node in region.css("a[href]:not([href^='#'])")])
    letters = len(text) - text.count(" ") - text.count("\n")
    return OwnText(text, headings, min(1.0, len("".join(linked.split())) / letters) if letters else 0.0)


def text_of(html: str) -> str:
    """A line for each block of HTML that the parser wrote."""
    has_raw_text = "</xmp>" in html or "</plaintext>" in html  # The other kinds are not among a page's own.
    html = without_raw_text(html) if has_raw_text else _COMMENT.sub("", html)
    text = _TAGS.sub("", _BLOCK.sub(_BREAK, html))
    for reference, character in _ESCAPED:
        text = text.replace(reference, character)
    return "\n".join(filter(None, map(str.strip, " ".join(text.split()).split(_BREAK))))


def own_region(tree: LexborHTMLParser, prepare: Callable[[LexborNode], None] | None = None) -> LexborNode | None:
    """A copy of the element that the page calls its main one, or else of its body, without the clutter.

    `prepare` gets the copy while it still has its scripts and buttons.
    """
    if tree.body is None:
        return None
    main = _main_of(tree.body)
    with _taken_out(_clutter_in(main)):  # It is most of most pages, and copying it costs more than parsing it did.
        region = main.clone()
    if prepare:
        prepare(region)
    for node in reversed(region.css(f"{', '.join(UNSEEN)}, {_CONTROLS}")):
        node.decompose(recursive=False)
    return region


def _main_of(body: LexborNode) -> LexborNode:
    mains = [(len(node.text().strip()), node) for node in body.css(_MAIN)[:20] if "hidden" not in node.attrs]
    size, main = max(mains, key=itemgetter(0), default=(0, body))
    return main if size else body


def _clutter_in(region: LexborNode) -> list[LexborNode]:
    heading, prose = region.css_first("h1"), cache(partial(_prose, region))
    clutter = []
    # Most elements of most pages lie in their menus, so nothing below an element that goes is looked at.
    waiting = [(region, 0)]
    while waiting:
        parent, depth = waiting.pop()
        for node in parent.iter():
            if not depth and (banners := doxygen_banners(node)):
                clutter, waiting = banners, []  # All that was seen so far is among them.
            if (tag := node.tag) in _SUSPECTS and _is_clutter(node) and not _is_wrapper(node, heading, prose):
                if not _is_box(node):
                    clutter.append(node)
            elif tag not in _NOT_SEARCHED and (depth < _LAYOUT_DEPTH or tag != "table"):
                waiting.append((node, depth + 1))
    return clutter


@contextmanager
def _taken_out(nodes: list[LexborNode]) -> Iterator[None]:
    """Afterwards the tree is as it was."""
    places = []
    try:
        for node in nodes:
            places.append((node, node.parent, node.next))
            node.decompose(recursive=False)
        yield
    finally:
        for node, parent, after in reversed(places):
            if after is not None:
                after.insert_before(node, move=True)
            elif parent is not None:
                parent.insert_child(node, move=True)


def _is_clutter(node: LexborNode) -> bool:
    tag, attributes = node.tag, node.attributes
    if tag in ("nav", "footer", "dialog"):
        return True
    if tag == "aside":
        return attributes.get("role") not in ("note", "doc-footnote") and "note" not in (attributes.get("class") or "")
    if tag == "header":
        return (parent := node.parent) is not None and parent.tag not in ("article", "section", "main")
    if not attributes:
        return False
    if (role := attributes.get("role")) in _ROLES or ("hidden" in attributes and role != "tabpanel"):
        return True
    names = attributes.get("class") or ""
    # A section's id is made from its heading, which may well be about menus or cookies.
    return _is_named_clutter(names if tag == "section" or "sect" in names else f"{names} {attributes.get('id') or ''}")


def _is_box(node: LexborNode) -> bool:
    if node.tag not in ("div", "aside") or not is_text_box(node):
        return False
    return not _is_named_clutter(f"{node.attrs.get('class') or ''} {node.id or ''}".replace("sidebar", "", 1))


@lru_cache(maxsize=4096)
def _is_named_clutter(names: str) -> bool:
    return bool(_CLUTTER.search(_STATE.sub("", CAMEL_CASE.sub("-", names[:300]))))


def _prose(node: LexborNode) -> int:
    return sum(len(part.text()) for part in node.css("p, pre"))


def _is_wrapper(node: LexborNode, heading: LexborNode | None, prose: Callable[[], int]) -> bool:
    """Whether a suspect holds the page's heading or most of its paragraphs, and so only has an unlucky name."""
    if node.tag in ("nav", "footer"):
        return False
    if heading is not None and node.tag != "aside" and (first := node.css_first("h1")) is not None:
        is_title = first.mem_id == heading.mem_id and first.css_first("a[href]:not([href^='#'])") is None
        if is_title and (node.tag != "header" or node.css_first("a[href] ~ a[href], li a") is None):
            return True
    return node.tag != "header" and (own := _prose(node)) > 120 and own > _MOST * prose()
