"""Where on a page its own text is, apart from menus, sidebars, comments and share buttons."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.catalog.text import BLOCKS, one_line, paragraphs
from crawlers.web.page import Page
from crawlers.web.urls import resolve

BODIES = (
    "[itemprop~=articleBody], .entry-content, .post-content, .post-body, .article-body, .article-content,"
    " .e-content, .gh-content, .entry-body, .wp-block-post-content"
)
"""The names that schema.org, microformats and the common blog engines give to the body of a post."""

TITLE_SEPARATOR = re.compile(r" [|–—·•»-] | :: ")

_NEVER_TEXT = "script, style, template, svg, nav, aside, button, select, textarea, iframe, dialog, [hidden]"
_CLUTTER = re.compile(
    r"(?:^|[\s_-])(?:comments?|commentlist|respond|feedback|disqus|sidebar|related|relatedposts|share|sharing|sharedaddy"
    r"|social|newsletter|subscribe|breadcrumbs?|cookies?|consent|ads?|advert\w*|promo|popup|modal|menu|navbar"
    r"|navigation|pagination|pager|footer|avatar|author-(?:bio|box|info)|screen-reader-text|sr-only)(?:$|[\s_-])",
    re.IGNORECASE,
)
_CERTAIN = re.compile(
    r"(?:^|\s)(?:comment|(?:[\w-]{1,40}[_-])?comments|comments?[_-]?(?:area|list|section|thread))(?:$|\s)",
    re.IGNORECASE,
)
_TAXONOMY = re.compile(r"\b(?:tag|category|has|with|no|show|allow)-\S+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FOOTERS = "footer:not([class*=comment] *, #comments *), .post-footer"
_ROLES = {"navigation", "complementary", "contentinfo", "search", "dialog"}
_HOLDS_TEXT = {"p", "pre", "td", "div", "section", "blockquote", "li", "article", "main", "body"}
_INLINE = {"span", "font", "b", "strong", "i", "em", "code"}
_MIN_PARAGRAPH = 25
_MAX_CLIMB = 60


@dataclass(frozen=True, slots=True)
class Article:
    tree: LexborHTMLParser
    """A copy of the page without its clutter."""
    heading: LexborNode | None
    body: LexborNode
    region: LexborNode
    """The body with its heading, and so with the date and the picture that stand between them."""
    text: str
    footnotes: list[str]
    """The dates that the post's own footer gives."""


def find_article(page: Page, titles: list[str]) -> Article | None:
    """`titles` are the page's names for itself, by which its heading is known."""
    tree = page.tree.clone()
    if (root := tree.body) is None:
        return None
    for node in reversed(root.css("script, style, template")):
        node.decompose()
    heading = _heading(root, titles, page)
    own = next((node for node in _ancestry(heading) if node.tag == "article"), None)
    footers = own.css(_FOOTERS)[:3] if own else []
    stamps = [stamp for footer in footers for stamp in footer.css("time, .published, [class*=date]")]
    footnotes = [stamp.attrs.get("datetime") or stamp.attrs.get("title") or stamp.text() for stamp in stamps[:3]]
    _remove_clutter(root, heading)
    body = _body(root)
    return Article(tree, heading, body, _region(body, heading), _text(body, heading), footnotes)


def link_of(heading: LexborNode, page: Page) -> str | None:
    """The other page that a heading links to."""
    parent = heading.parent
    link = heading.css_first("a[href]") or (parent if parent is not None and parent.tag == "a" else None)
    url = resolve(link.attrs.get("href") or "", page.base_url) if link else None
    if url is None or _folder(url) == _folder(page.url):
        return None
    # A page is itself under a stray query. At the root, though, the query is what names a post.
    return None if _folder(url) == _folder(page.url.partition("?")[0]) and _folder(url).count("/") > 2 else url


def leads_home(url: str | None, page: Page) -> bool:
    """Whether the link is that of a masthead or a breadcrumb."""
    return url is not None and page.url.startswith(_folder(url) + "/")


def _folder(url: str) -> str:
    return url.removesuffix("index.html").rstrip("/")


def _heading(root: LexborNode, titles: list[str], page: Page) -> LexborNode | None:
    folded = [title.casefold() for title in titles]

    def fit(node: LexborNode) -> tuple[bool, int]:
        text = one_line(node.text()).casefold()
        is_masthead = leads_home(link_of(node, page), page) or "site-" in (node.attrs.get("class") or "")
        return bool(text) and not is_masthead, len(text) if any(text in title for title in folded) else 0

    headings = root.css("h1, h2, h3")[:300]
    best = max(headings, key=fit, default=None)
    if best is not None and fit(best)[0]:
        parts = {part for title in folded for part in TITLE_SEPARATOR.split(title)}
        if one_line(best.text()).casefold() in parts or fit(best)[1] * 4 >= min(map(len, titles), default=1):
            return best
    return next((node for node in headings if node.tag == "h1" and fit(node)[0]), None)


def _ancestry(node: LexborNode | None) -> Iterator[LexborNode]:
    for _ in range(_MAX_CLIMB):
        if node is None or not node.is_element_node:
            return
        yield node
        node = node.parent


def _running_text(root: LexborNode) -> Counter[int]:
    """How much text in paragraphs, links aside, each element holds."""
    held: Counter[int] = Counter()
    for node in reversed(root.css("*")):
        if node.tag in _HOLDS_TEXT:
            inline = (part.text() for part in node.iter() if part.tag in _INLINE and not part.css_matches("a, p, div"))
            length = len(one_line(node.text(deep=False) + "".join(inline)))
            held[node.mem_id] += length if length >= _MIN_PARAGRAPH else 0
        if (length := held.get(node.mem_id, 0)) and (parent := node.parent):
            held[parent.mem_id] += length
    return held


def _remove_clutter(root: LexborNode, heading: LexborNode | None) -> None:
    """A suspect that holds the heading, the body or most of the text is a wrapper with an unlucky name."""
    needed = {above.mem_id for above in _ancestry(heading)} | {root.mem_id}
    for node in reversed(root.css("[class*=comment i], [id*=comment i]")):
        if _CERTAIN.search(_TAXONOMY.sub("", _names(node))) and node.tag != "span" and node.mem_id not in needed:
            node.decompose()  # First, since comments may be far longer than the post.
    held = _running_text(root)
    marked = {above.mem_id for body in root.css(BODIES)[:50] for above in _ancestry(body) if held[body.mem_id]}
    never = {node.mem_id for node in root.css(f"{_NEVER_TEXT}, footer")}
    for node in reversed(root.css("*")):  # Innermost first: removing a node frees all that is below it.
        if node.mem_id in needed:
            continue
        if node.mem_id in never or _is_suspect(node):
            is_wrapper = node.mem_id in marked or (not marked and held[node.mem_id] * 2 > held[root.mem_id])
            if not is_wrapper or node.tag in ("nav", "footer") or (node.tag == "aside" and heading is not None):
                node.decompose()


def _names(node: LexborNode) -> str:
    return f"{node.attrs.get('class') or ''} {node.attrs.get('id') or ''}"


def _is_suspect(node: LexborNode) -> bool:
    names = _names(node)
    if len(names) > 1 and _CLUTTER.search(_TAXONOMY.sub("", _CAMEL.sub("-", names))):
        return node.tag != "span" or "comment" not in names  # Highlighted code has comments too.
    return node.attrs.get("role") in _ROLES


def _body(root: LexborNode) -> LexborNode:
    """The element that the page names as the body, or else the smallest that holds most of its running text."""
    held = _running_text(root)
    total = held[root.mem_id]
    for selector, share in ((BODIES, 0.3), ("article", 0.5), ("main, [role=main]", 0.5)):
        best = max(root.css(selector)[:300], key=lambda node: (held[node.mem_id], len(node.text())), default=None)
        if best is not None and held[best.mem_id] >= share * total:
            if selector == BODIES:
                return best
            root, total = best, held[best.mem_id]
            break
    while total:
        inner = max(root.iter(), key=lambda node: held[node.mem_id], default=None)
        if inner is None or held[inner.mem_id] < 0.8 * total or inner.tag in ("p", "pre", "ul", "ol", "blockquote"):
            break
        root = inner
    return root


def _region(body: LexborNode, heading: LexborNode | None) -> LexborNode:
    above_heading = {node.mem_id for node in _ancestry(heading)}
    around = [node for node in _ancestry(body) if node.tag == "article" or node.mem_id in above_heading]
    return around[0] if around else body


def _text(body: LexborNode, heading: LexborNode | None) -> str:
    """A line for each paragraph, and preformatted text as it stands."""
    pieces: list[str] = []
    run: list[str] = []
    waiting: list[LexborNode | str] = [body]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            run.append(node)
        elif node.is_text_node:
            run.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif node.tag == "pre":
            pieces += [paragraphs("".join(run)), node.text().strip("\n")]
            run = []
        elif node.is_element_node and node.tag != "noscript" and (heading is None or node.mem_id != heading.mem_id):
            edge = "\n" if node.tag in BLOCKS else " " if node.tag in ("td", "th") else ""
            waiting += [edge, *reversed(list(node.iter(include_text=True))), edge]
    return "\n".join(filter(None, [*pieces, paragraphs("".join(run))]))
