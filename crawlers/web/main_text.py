"""A page's main text. trafilatura finds where it is, and the page's own elements give its layout.

trafilatura's output alone loses headings, short paragraphs, the indentation of code, and a body's second block.
"""

import re
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.blocks import Block, blocks_of
from crawlers.web.byline_text import bylines_around, is_bare_date
from crawlers.web.clutter import BODIES, BOX, ancestry, is_declared, remove_clutter, remove_unseen
from crawlers.web.code_blocks import tidy_code_marks
from crawlers.web.formulas import has_typesetter, write_bare_formulas
from crawlers.web.headline import find_headline
from crawlers.web.lxml_tree import parse_tree
from crawlers.web.page import Page
from crawlers.web.raised_text import write_raised_text
from crawlers.web.standfirst import missing_standfirst
from crawlers.web.urls import host_of
from crawlers.web.widgets import make_plain

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # from loading trafilatura, which downloads nothing here

_NO_LETTERS = re.compile(r"\W+")
_ABOUT_THE_TEXT = re.compile(
    r"(?:^|[\s_-])(?:by-?line|dateline|meta|metadata|author|date|timestamp|published|tags|tag-?list|post-terms|credits?"
    r"|categories|copyright|posted-on|print-(?:header|only)|kicker|gallery|slideshow|carousel)(?:$|[\s_-])",
    re.IGNORECASE,
)
_CAPTION = "figcaption, [class*=caption i]:not(table)"
"""A table's class may say where its caption stands."""
_NUMBERED = re.compile(r"(?:[^\W\d]{1,12}\s?\d+(?:[.-]\d+)*[.:]|[^\W\d]{1,4}\.\s?\d+(?:[.-]\d+)*)\s")
_PARTS_OF_A_TEXT = (
    ".line-block, .line-block > .line, .column-margin, .csl-entry, [role=doc-biblioentry], div[class*=callout-title],"
    " [role=tabpanel]"
)
"""Verses, remarks in the margin, the entries of a bibliography, the titles of notes, and tabs."""
_ADVERTISEMENT = re.compile(
    r"\W*(?:advertisement|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|реклама|广告|広告"
    r"|(?:story|article) continues below.{0,20}|continue reading.{0,25})\W*",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(?:related|read|see|more|also|watch|next|lesen|lire|leia|lee|leggi|читайте)\b[^:]{0,20}:", re.I
)
_CREDIT = re.compile(r"©|\b(?:photo|foto|image|credit|source)s?(?: by|:)|getty|reuters|\bAF?P\b", re.IGNORECASE)
_STRUCTURE = {"pre", "li", "tr", "dd", "dt", "blockquote", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "ul", "ol", "dl", *_STRUCTURE} - {"tr"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_HOLDS_WORDS = "a, p, li, ul, ol, h1, h2, h3, h4, h5, h6, time, b, i:not([title], .checklist i), em, strong"
"""These go when they are empty. An icon may stand for a note's label or a task's box."""
_WRITTEN = "data-forage-body"
_SENTENCE_ENDS = tuple('.!?:"”。')
_KEY = 60
_MIN_KEY = 25
_SHORT_TEXT = 400
"""In a text below this size, length does not tell a byline from a paragraph."""


@dataclass(frozen=True, slots=True)
class Region:
    tree: LexborHTMLParser
    """A copy of the page without its clutter."""
    heading: LexborNode | None
    """The page's title, which `text` and `html` leave out."""
    body: LexborNode | None
    """The element in `tree` around the main text."""
    text: str
    """A line for each paragraph, and preformatted text as it stands."""
    html: str
    """The same with its markup and images."""


def main_text(page: Page) -> str:
    return main_region(page).text


def main_region(page: Page) -> Region:
    """Computed once for each page."""
    if (known := page.__dict__.get("_main_region")) is None:
        known = page.__dict__["_main_region"] = _find(page)
    return known


def _find(page: Page) -> Region:
    tree = page.tree.clone()
    if (root := tree.body) is None:
        return Region(tree, None, None, "", "")
    make_plain(root)
    if has_typesetter(tree):
        write_bare_formulas(root)
    tidy_code_marks(root)
    remove_unseen(tree)
    heading = find_headline(root, page)
    remove_clutter(root, heading)
    for node in reversed(root.css("noscript")):
        node.unwrap(delete_empty=True)
    found = _letters(_extracted(tree))
    parts = _parts(root, heading, found)
    body = _around(parts)
    for part in parts:
        if len(parts) > 1 or is_declared(part):
            part.attrs[_WRITTEN] = ""
    title = _letters(heading.text()) if heading else ""
    copy = body.clone()
    _trim(copy, title, found, host_of(page.url))
    html = copy.inner_html or ""
    write_raised_text(copy.css("sup, sub"))
    text = "\n".join(block.text for block in blocks_of(copy))
    if standfirst := missing_standfirst(heading, text):
        text, html = f"{standfirst.text}\n{text}".rstrip("\n"), standfirst.html + html
    return Region(tree, heading, body, text, html)


def _extracted(tree: LexborHTMLParser) -> str:
    from lxml import etree
    from trafilatura import bare_extraction

    root = parse_tree(tree.html or "")
    etree.strip_attributes(root, "colspan", "rowspan")  # It would make a cell for each place that they cover.
    for box in root.iterfind(f".//aside[@{BOX}]"):
        box.tag = "div"  # It would drop every aside.
    found: Any = bare_extraction(root, fast=True, include_comments=False)
    return "".join(found.body.itertext()) if found else ""


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)


class _Found:
    """The library's text. Blocks are looked up in the page's order, so that a long page takes linear time."""

    def __init__(self, letters: str) -> None:
        self._letters, self._at = letters, 0

    def holds(self, block: Block) -> bool:
        letters = _letters(block.text)
        for key in (letters[:_KEY], letters[-_KEY:]):
            if key and (at := self._letters.find(key, max(0, self._at - 50_000), self._at + 50_000)) >= 0:
                self._at = at if len(key) >= _MIN_KEY else self._at
                return True
        return False


def _parts(root: LexborNode, heading: LexborNode | None, letters: str) -> list[LexborNode]:
    """The smallest element that holds nearly all that was found, and the rest of a body in several blocks."""
    found, held, size = _Found(letters), Counter[int](), Counter[int]()
    for block in blocks_of(root):
        size[block.owner.mem_id] += len(block.text)
        if not _is(block.owner, heading) and found.holds(block):
            lines = block.text.count("\n") if block.owner.tag != "pre" else 0
            held[block.owner.mem_id] += max(0, len(block.text) - block.linked - _MIN_KEY - 5 * lines)
    for node in reversed(root.css("*")):
        if size[node.mem_id] and (parent := node.parent):
            held[parent.mem_id] += held[node.mem_id]
            size[parent.mem_id] += size[node.mem_id]
    total, body = held[root.mem_id], root
    declared = root.css(BODIES)[:300]
    best = max(declared, key=lambda node: (held[node.mem_id], len(node.text())), default=None)
    if best is not None and held[best.mem_id] >= 0.5 * total:
        inner = [node for node in best.css(BODIES) if held[node.mem_id] >= 0.9 * held[best.mem_id] > 0]
        return _with_its_like(inner[-1] if inner else best, heading)
    around = next((node for node in ancestry(heading) if node.tag in ("article", "main")), None)
    if not total:
        return [around or root.css_first("main, [role=main], article") or root]
    if total < _MIN_KEY and around is not None and size[around.mem_id] < _SHORT_TEXT and _says_more(around, heading):
        return [around]  # What was found may be a byline or the site's name.
    while child := max(body.iter(), key=lambda node: held[node.mem_id], default=None):
        share = held[child.mem_id] / total
        rest, rest_size = held[body.mem_id] - held[child.mem_id], size[body.mem_id] - size[child.mem_id]
        if share < (0.5 if rest < 0.25 * rest_size else 0.85) or child.tag in _PARAGRAPHS:
            break
        if rest and (child.tag in ("section", "table") or rest > 100) and _has_paragraphs(body, held):
            return [body]  # A long section or table is still only a part of the text.
        body = child
    return _with_its_like(body, heading)


def _says_more(node: LexborNode, heading: LexborNode | None) -> bool:
    blocks = [block for block in blocks_of(node) if not _is(block.owner, heading)]
    return node.css_first("img") is not None or len(bylines_around(blocks)) < len(blocks)


def _has_paragraphs(node: LexborNode, held: Counter[int]) -> bool:
    own = [child for child in node.iter() if child.tag in ("p", "pre") and held[child.mem_id]]
    return len(own) > 1 or (bool(own) and any(child.tag in ("section", "table", "pre") for child in node.iter()))


def _with_its_like(body: LexborNode, heading: LexborNode | None) -> list[LexborNode]:
    """Publishers cut a body into blocks of one class, to put advertisements between them."""
    above_heading = {node.mem_id for node in ancestry(heading)}
    bounds = (
        node for node in ancestry(body) if node.tag in ("article", "main", "body") or node.mem_id in above_heading
    )
    bound, names, is_named = next(bounds, body), _classes(body), is_declared(body)
    if _is(bound, body):
        return [body]
    if is_named:
        others = bound.css(BODIES)
    else:
        others = [
            node
            for node in bound.css(str(body.tag))
            if _classes(node) == names
            and (_is(node.parent, body.parent) if body.tag == "section" else names and _path(node) == _path(body))
        ]
    taken = {node.mem_id for node in ancestry(body)}
    parts: dict[int, LexborNode] = {}
    for node in others[:300]:
        above = list(takewhile(lambda each: not _is(each, bound), ancestry(node)))
        is_inside = any(each.tag == "article" or each.mem_id in parts for each in above)
        if _is(node, body) or (node.mem_id not in taken and not is_inside and _is_prose(node)):
            parts[node.mem_id] = node
    return list(parts.values()) if body.mem_id in parts else [body]


def _classes(node: LexborNode) -> list[str]:
    return (node.attrs.get("class") or "").split()


def _path(node: LexborNode) -> list[object]:
    return [(each.tag, _classes(each)[:1]) for each in ancestry(node)]


def _around(parts: list[LexborNode]) -> LexborNode:
    shared = set.intersection(*({node.mem_id for node in ancestry(part)} for part in parts))
    return next((node for node in ancestry(parts[0]) if node.mem_id in shared), parts[0])


def _is_prose(node: LexborNode) -> bool:
    if node.css_first("h1, h2 a[href]:not([href^='#']), h3 a[href]:not([href^='#'])"):
        return False
    return any(block.owner.tag == "pre" or len(block.text) - 2 * block.linked > _MIN_KEY for block in blocks_of(node))


def _trim(body: LexborNode, title: str, letters: str, host: str) -> None:
    """Takes out the title, the lines about the text, and what only points to other pages."""
    size = len(body.text())
    for node in reversed(body.css("[class]:not(pre *, code *, p *, li *, td *, blockquote *)")):
        names = re.sub(r"\b(?:tag|category|author)-\S+", "", node.attrs.get("class") or "")
        if not _is(node, body) and _ABOUT_THE_TEXT.search(names) and len(node.text()) < 0.3 * size:
            _remove_text(node)
    blocks, found = blocks_of(body, host), _Found(letters)
    is_named = _WRITTEN in body.attrs
    captions = {inner.mem_id for node in body.css(_CAPTION) if len(node.text()) < 0.3 * size for inner in node.css("*")}
    written = {
        inner.mem_id
        for node in body.css(f"[{_WRITTEN}]")
        for inner in node.css(f"[{_WRITTEN}], p, pre, li, tr, h2, h3, h4")
    }
    written |= {node.mem_id for node in body.css(_PARTS_OF_A_TEXT)}
    numbered = {inner.mem_id for node in body.css("figcaption") if _is_numbered(node) for inner in node.css("*")}
    held = [found.holds(block) for block in blocks]
    kept = []
    for block, is_found in zip(blocks, held, strict=True):
        tag, length = block.owner.tag, len(block.text)
        if (tag in _HEADINGS and _letters(block.text) == title) or _ADVERTISEMENT.fullmatch(block.text[:100]):
            keep = False
        elif block.owner.mem_id in captions:
            keep = block.owner.mem_id in numbered or _is_authors_caption(block)
        elif tag == "pre":
            keep = True
        elif block.linked > 0.5 * length and _POINTER.match(block.text):
            keep = False
        elif block.internal > 0.75 * length:
            keep = is_found and tag in _STRUCTURE
        elif block.linked > 0.6 * length:
            is_boxed = tag == "div" and block.owner.mem_id not in written and not _is(block.owner, body)
            keep = (is_found or block.owner.mem_id in written) and not is_boxed
        else:
            keep = (
                is_found or tag in _STRUCTURE or tag == "p" or _is(block.owner, body) or block.owner.mem_id in written
            )
        kept.append(keep)
    dates: set[int] = set()
    if not is_named and sum(len(block.text) for block in blocks) < _SHORT_TEXT:
        dates = {at for at, block in enumerate(blocks) if is_bare_date(block)}
        kept = _without_bylines(blocks, [keep or at in dates for at, keep in enumerate(kept)], title)
    is_sure = [
        keep and (block.owner.mem_id in written or block.owner.tag == "pre" or (is_found and _is_text(block)))
        for block, keep, is_found in zip(blocks, kept, held, strict=True)
    ]
    sure = [at for at, yes in enumerate(is_sure) if yes]
    first, last = (sure[0], sure[-1]) if sure and not is_named else (0, len(blocks) - 1)
    while first > 0 and kept[first - 1] and (first - 1 in dates or _leads_in(blocks[first - 1], blocks[first])):
        first -= 1
    while last + 1 < len(blocks) and kept[last + 1] and _goes_on(blocks[last], blocks[last + 1]):
        last += 1
    while last > first and (not kept[last] or _leads_away(blocks[last])):
        last -= 1
    dropped = [block for at, block in enumerate(blocks) if not (first <= at <= last and kept[at])]
    for node in (node for block in dropped for node in block.nodes):
        node.decompose()
    for node in reversed(body.css(_HOLDS_WORDS)):
        if not _is(node, body) and not node.text() and node.css_first("img") is None:
            node.decompose()


def _without_bylines(blocks: list[Block], kept: list[bool], title: str) -> list[bool]:
    places = [
        at for at, block in enumerate(blocks) if block.owner.tag not in _HEADINGS or _letters(block.text) != title
    ]
    bylines = {places[at] for at in bylines_around([blocks[at] for at in places])}
    return [keep and at not in bylines for at, keep in enumerate(kept)]


def _is_authors_caption(block: Block) -> bool:
    """A publisher's captions come with the picture, and have a frame and a credit of their own."""
    names = _classes(block.owner)
    is_plain = all(name.startswith(("wp-", "tr-")) for name in names) and (names or block.owner.tag == "figcaption")
    return bool(is_plain) and block.owner.css_first("span, cite, small") is None and not _CREDIT.search(block.text)


def _is_numbered(caption: LexborNode) -> bool:
    """The text refers to "Figure 2", so that caption is the author's whatever its frame."""
    words = caption.text().strip()
    return _NUMBERED.match(words) is not None and not _CREDIT.search(words)


def _leads_away(block: Block) -> bool:
    """At the end of a text, a heading or a link to the same site belongs to a list of further reading."""
    share = 0.35 if block.owner.tag == "li" else 0.75
    is_label = len(block.text) < 30 and block.text.endswith((":", "...", "…"))
    return block.owner.tag in _HEADINGS or block.internal > share * len(block.text) or is_label


def _is_text(block: Block) -> bool:
    return len(block.text) > 50 or block.owner.tag in ("p", "li", "tr")


def _leads_in(block: Block, after: Block) -> bool:
    is_beside = _is(block.owner, after.owner) or _is(block.owner.parent, after.owner.parent)
    is_sentence = block.text.endswith(_SENTENCE_ENDS) or len(block.text) > 150
    return block.owner.tag in _STRUCTURE or (is_sentence and (is_beside or _is(block.owner, after.owner.parent)))


def _goes_on(before: Block, block: Block) -> bool:
    tag = block.owner.tag
    return tag in _STRUCTURE or tag == "figcaption" or (tag == "p" and _is(block.owner.parent, before.owner.parent))


def _remove_text(node: LexborNode) -> None:
    for text in [part for part in node.traverse(include_text=True) if part.is_text_node]:
        text.decompose()


def _is(one: LexborNode | None, other: LexborNode | None) -> bool:
    """`==` would compare their HTML."""
    return one is not None and other is not None and one.mem_id == other.mem_id
