"""What on a page is never its main text: menus, sidebars, comments, share buttons and advertisements."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.utils.words import CAMEL_CASE
from crawlers.web.boxes import is_text_box
from crawlers.web.neighbours import remove_neighbour_links

BODIES = (
    "[itemprop~=articleBody], .entry-content, .post-content, .post-body, .article-body, .article-content,"
    " .e-content, .gh-content, .entry-body, .wp-block-post-content"
)
"""The names that schema.org, microformats and the common blog engines give to the body of a post."""
BOX = "data-forage-box"
"""The attribute that `remove_clutter` gives to the boxes in the text, which it keeps."""
COMPANY = r"(?<![^\W_])(?i:with|without|has|anchor-target)[_-]\S+"
"""The end of a name that only says what an element comes with, as in `page_with_sidebar`."""

_UNSEEN = "script, style, template, svg, noembed, noframes, textarea, select, object, canvas, video, audio"
_NEVER_TEXT = "nav, aside, button, iframe, dialog, footer, [hidden], form:has(input[type=email])"
_CLUTTER = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|respond|feedback|disqus|sidebar|related\w*|share\w*|sharing|social|newsletter"
    r"|subscribe|subscription|signup|breadcrumbs?|cookies?|consent|ads?|advert\w*|adsense|promo|popup|modal|menu|navbar"
    r"|navigation|pagination|pager|page-links|post-nav-links|footer|avatar|author-(?:bio|box|info)|screen-reader-text"
    r"|sr-only|visually-?hidden|recommend\w*|outbrain|taboola|trending|most-(?:read|popular)|read-(?:more|next|also)"
    r"|headerlink|linenos?|gutter)(?:$|[\s_-])",
    re.IGNORECASE,
)
_COMMENTS = re.compile(
    r"(?:^|\s)(?:comment|(?:[\w-]{1,40}[_-])?comments|comments?[_-]?(?:area|list|section|thread))(?:$|\s)",
    re.IGNORECASE,
)
_STARLIGHT_REMARKS = "starlight-file-tree .tree-entry > .comment"
"""What the author says of a file in a tree, which is no reader's comment."""
_TAXONOMY = re.compile(rf"\b(?:tag|category|no|show|allow)-\S+|{COMPANY}")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_ROLES = {"navigation", "complementary", "contentinfo", "search", "dialog"}
_HOLDS_TEXT = {"p", "pre", "td", "div", "section", "blockquote", "li", "article", "main", "body"}
_INLINE = {"span", "font", "b", "strong", "i", "em", "code"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_ASKS_FOR_SCRIPTS = re.compile(r"java\s?script|\bJS\b", re.IGNORECASE)
_MIN_PARAGRAPH = 25
_MAX_CLIMB = 60


def ancestry(node: LexborNode | None) -> Iterator[LexborNode]:
    """The element and those above it."""
    for _ in range(_MAX_CLIMB):
        if node is None or not node.is_element_node:
            return
        yield node
        node = node.parent


def is_same(one: LexborNode | None, other: LexborNode | None) -> bool:
    """`==` would compare their HTML."""
    return one is not None and other is not None and one.mem_id == other.mem_id


def classes_of(node: LexborNode) -> list[str]:
    return (node.attrs.get("class") or "").split()


def is_declared(node: LexborNode) -> bool:
    """Whether the page names this element as a post's body."""
    first = node.css_first(BODIES)
    return first is not None and first.mem_id == node.mem_id


def remove_unseen(tree: LexborHTMLParser) -> None:
    """Leaves what a browser without scripts shows, less requests to turn them on and repeats of what is there."""
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose()
    for node in reversed(tree.css("body noscript")):
        text = " ".join(node.text().split())
        if len(text) < 300 and _ASKS_FOR_SCRIPTS.search(text) and len(node.css("p")) < 2:
            node.decompose()


def remove_clutter(root: LexborNode, heading: LexborNode | None) -> None:
    """A suspect that holds the heading, the body or most of the text is a wrapper with an unlucky name."""
    needed = {above.mem_id for above in ancestry(heading)} | {root.mem_id}
    needed |= {node.mem_id for node in root.css("pre :not(button, .lineno, .linenos), code *, blockquote footer")}
    needed |= {node.mem_id for node in root.css(_STARLIGHT_REMARKS)}
    needed |= {node.mem_id for node in root.css("aside[role=note], aside[role=doc-footnote], aside[class*=note]")}
    for node in reversed(root.css("[class*=comment i], [id*=comment i]")):
        is_box = node.tag != "span" and (node.tag not in _HEADINGS or "class" in node.attrs)
        if is_box and node.mem_id not in needed and _COMMENTS.search(_TAXONOMY.sub("", _names(node))):
            node.decompose()  # First, since comments may be far longer than the post.
    remove_neighbour_links(root)
    needed |= _mark_boxes(root)
    held = _running_text(root)
    marked = {above.mem_id for body in root.css(BODIES)[:50] if held[body.mem_id] for above in ancestry(body)}
    never = {node.mem_id for node in root.css(_NEVER_TEXT)}
    for node in reversed(root.css("*")):  # Innermost first: removing a node frees all that is below it.
        if node.mem_id in needed:
            continue
        if node.mem_id in never or _is_suspect(node):
            is_wrapper = node.mem_id in marked or (not marked and held[node.mem_id] * 2 > held[root.mem_id])
            if not is_wrapper or node.tag in ("nav", "footer") or (node.tag == "aside" and heading is not None):
                node.decompose()


def _mark_boxes(root: LexborNode) -> set[int]:
    """They lose the name "sidebar", by which they would be taken for clutter."""
    boxes = [
        node
        for node in root.css("aside, div.sidebar")
        if not _CLUTTER.search(CAMEL_CASE.sub("-", _names(node)).replace("sidebar", "", 1)) and is_text_box(node)
    ]
    for box in boxes:
        box.attrs[BOX] = ""
        for node in box.css("[class*=sidebar]"):
            del node.attrs["class"]
    return {box.mem_id for box in boxes}


def _running_text(root: LexborNode) -> Counter[int]:
    """How much text in paragraphs, links aside, each element holds."""
    held: Counter[int] = Counter()
    for node in reversed(root.css("*")):
        if node.tag in _HOLDS_TEXT:
            inline = (part.text() for part in node.iter() if part.tag in _INLINE and not part.css_matches("a, p, div"))
            length = len(" ".join((node.text(deep=False) + "".join(inline)).split()))
            held[node.mem_id] += length if length >= _MIN_PARAGRAPH else 0
        if (length := held.get(node.mem_id, 0)) and (parent := node.parent):
            held[parent.mem_id] += length
    return held


def _names(node: LexborNode) -> str:
    """The id of a heading or its section is made from its words, which may well be about menus or cookies."""
    name, classes = node.attrs.get("id") or "", node.attrs.get("class") or ""
    if name and node.tag == "span" and node.parent is not None and node.parent.tag in _HEADINGS:
        name = ""
    elif name and (node.tag == "section" or "section" in classes or node.tag in _HEADINGS):
        heading = node if node.tag in _HEADINGS else node.css_first("h2, h3, h4")
        is_slug = heading is not None and _letters(heading.text()) == _letters(name)
        name = "" if is_slug and _letters(name) != "comments" else name
    return f"{classes[:500]} {name[:100]}"


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _is_suspect(node: LexborNode) -> bool:
    attributes = node.attrs
    if node.tag in _HEADINGS and "class" not in attributes:
        return False
    names = _names(node)
    if len(names) > 1 and _CLUTTER.search(_TAXONOMY.sub("", CAMEL_CASE.sub("-", names))):
        return node.css_first("blockquote") is None or "embed" not in names.lower()
    if _HIDDEN.search(attributes.get("style") or ""):  # The rest of a body may wait for a press of "read more".
        return len(node.css("p")) < 2 or not any(map(is_declared, list(ancestry(node))[1:3]))
    return attributes.get("role") in _ROLES
