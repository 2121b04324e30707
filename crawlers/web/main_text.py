"""A page's main text. trafilatura finds where it is, and the page's own elements give its layout.

trafilatura's output alone loses headings, short paragraphs, the indentation of code, and a body's second block.
"""

import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.blocks import blocks_of
from crawlers.web.byline_text import bylines_around
from crawlers.web.clutter import BODIES, BOX, ancestry, classes_of, is_declared, is_same, remove_clutter, remove_unseen
from crawlers.web.found_text import MIN_KEY, FoundText, letters_of
from crawlers.web.headline import find_headline
from crawlers.web.link_panels import remove_link_panels
from crawlers.web.lxml_tree import parse_tree
from crawlers.web.page import Page
from crawlers.web.raised_text import write_raised_text
from crawlers.web.standfirst import missing_standfirst
from crawlers.web.trimming import SHORT_TEXT, STRUCTURE, WRITTEN, trim
from crawlers.web.urls import host_of
from crawlers.web.widgets import make_plain, tidy_formulas_and_code

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # from loading trafilatura, which downloads nothing here

_PARAGRAPHS = {"p", "ul", "ol", "dl", *STRUCTURE} - {"tr"}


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
    remove_link_panels(root)
    tidy_formulas_and_code(root, tree)
    remove_unseen(tree)
    heading = find_headline(root, page)
    remove_clutter(root, heading)
    for node in reversed(root.css("noscript")):
        node.unwrap(delete_empty=True)
    found = letters_of(_extracted(tree))
    parts = _parts(root, heading, found)
    body = _around(parts)
    for part in parts:
        if len(parts) > 1 or is_declared(part):
            part.attrs[WRITTEN] = ""
    title = letters_of(heading.text()) if heading else ""
    copy = body.clone()
    trim(copy, title, found, host_of(page.url))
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


def _parts(root: LexborNode, heading: LexborNode | None, letters: str) -> list[LexborNode]:
    """The smallest element that holds nearly all that was found, and the rest of a body in several blocks."""
    found, held, size = FoundText(letters), Counter[int](), Counter[int]()
    for block in blocks_of(root):
        size[block.owner.mem_id] += len(block.text)
        if not is_same(block.owner, heading) and found.holds(block):
            lines = block.text.count("\n") if block.owner.tag != "pre" else 0
            held[block.owner.mem_id] += max(0, len(block.text) - block.linked - MIN_KEY - 5 * lines)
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
    if total < MIN_KEY and around is not None and size[around.mem_id] < SHORT_TEXT and _says_more(around, heading):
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
    blocks = [block for block in blocks_of(node) if not is_same(block.owner, heading)]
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
    bound, names, is_named = next(bounds, body), classes_of(body), is_declared(body)
    if is_same(bound, body):
        return [body]
    if is_named:
        others = bound.css(BODIES)
    else:
        others = [
            node
            for node in bound.css(str(body.tag))
            if classes_of(node) == names
            and (is_same(node.parent, body.parent) if body.tag == "section" else names and _path(node) == _path(body))
        ]
    taken = {node.mem_id for node in ancestry(body)}
    parts: dict[int, LexborNode] = {}
    for node in others[:300]:
        above = list(takewhile(lambda each: not is_same(each, bound), ancestry(node)))
        is_inside = any(each.tag == "article" or each.mem_id in parts for each in above)
        if is_same(node, body) or (node.mem_id not in taken and not is_inside and _is_prose(node)):
            parts[node.mem_id] = node
    return list(parts.values()) if body.mem_id in parts else [body]


def _path(node: LexborNode) -> list[object]:
    return [(each.tag, classes_of(each)[:1]) for each in ancestry(node)]


def _around(parts: list[LexborNode]) -> LexborNode:
    shared = set.intersection(*({node.mem_id for node in ancestry(part)} for part in parts))
    return next((node for node in ancestry(parts[0]) if node.mem_id in shared), parts[0])


def _is_prose(node: LexborNode) -> bool:
    if node.css_first("h1, h2 a[href]:not([href^='#']), h3 a[href]:not([href^='#'])"):
        return False
    return any(block.owner.tag == "pre" or len(block.text) - 2 * block.linked > MIN_KEY for block in blocks_of(node))
