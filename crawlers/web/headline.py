"""The heading that is a page's title."""

import re
from typing import Literal

from selectolax.lexbor import LexborNode

from crawlers.web.blocks import line_of
from crawlers.web.clutter import ancestry
from crawlers.web.page import Page
from crawlers.web.urls import resolve

TITLE_SEPARATOR = re.compile(r" [|–—·•»-] | :: ")
_MARKS = " |–—·•»-:/~"
_AROUND = re.compile(r"(?:^|\s)(?:site[_-]?)?(?:header|banner|masthead|branding|sidebar)(?:$|\s)", re.IGNORECASE)
_DETAILS = re.compile(r"(?:^|[\s_-])(?:meta|categories)(?:$|[\s_-])")
_FOOTER = re.compile(r"(?:^|\s)(?:site[_-]?)?footer(?:$|\s)", re.IGNORECASE)


def find_headline(root: LexborNode, page: Page) -> LexborNode | None:
    """It is known by the page's names for itself, and is no masthead."""
    metas = page.tree.css("meta[property='og:title'], meta[name='og:title'], meta[name='twitter:title']")
    names = [*(node.attrs.get("content") or "" for node in metas[:2]), page.title]
    titles = [title for name in names if (title := _folded(name))]
    site = page.tree.css_first("meta[property='og:site_name']")
    site_name = _folded(site.attrs.get("content") or "") if site else ""

    def fit(node: LexborNode) -> tuple[bool, int]:
        text = _name(node, titles)
        is_masthead = leads_home(link_of(node, page), page) or "site-" in (node.attrs.get("class") or "")
        is_masthead = is_masthead or (text == site_name and titles[:1] != [site_name])
        return bool(text) and not is_masthead, len(text) if any(text in title for title in titles) else 0

    headings = [node for node in root.css("h1, h2, h3")[:300] if _place(node) != "footer"]
    best = max(headings, key=fit, default=None)
    if best is not None and _place(best) == "around" and link_of(best, page):  # A site's front page may lie anywhere.
        inner = (node for node in headings if node.tag == "h1" and _place(node) == "content" and fit(node)[0])
        if own := next(inner, None):
            return own
    if best is not None and fit(best)[0]:
        parts = {part for title in titles for part in TITLE_SEPARATOR.split(title)}
        if _name(best, titles) in parts or fit(best)[1] * 4 >= min(map(len, titles), default=1):
            return _under_masthead(best, [node for node in headings if fit(node)[0]], titles[0], page) or best
    named = [node for node in headings if node.tag == "h1"] + root.css("[itemprop~=headline]:is(h2, h3)")[:1]
    return next((node for node in named if fit(node)[0]), None)


def _under_masthead(masthead: LexborNode, headings: list[LexborNode], title: str, page: Page) -> LexborNode | None:
    """A title often joins the page's name and the site's. Where both are headings, the page's opens the content."""
    name, place = _name(masthead, [title]), _place(masthead)
    rest = (title.removeprefix(name) if title.startswith(name) else title.removesuffix(name)).strip(_MARKS)
    if place == "content" or not rest:
        return None
    inner = [node for node in headings if _place(node) == "content"]
    if not inner and place == "around":
        inner = [node for node in headings if _place(node) is None]
    for node in inner[:3]:
        is_prominent = node.tag != "h3" or "title" in (node.attrs.get("class") or "")
        if is_prominent and _name(node, [title]) in (rest, *TITLE_SEPARATOR.split(rest)) and not link_of(node, page):
            return node
    return None


def _place(heading: LexborNode) -> Literal["content", "around", "footer"] | None:
    """An article has a header and a footer too, which are not the site's."""
    place: Literal["around", "footer"] | None = None
    for node in ancestry(heading):
        if node.tag == "body":
            break
        attributes = node.attributes
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''} {attributes.get('role') or ''}"
        if node.tag in ("main", "article") or attributes.get("role") == "main":
            return "content"
        if node.tag == "footer" or _FOOTER.search(names):
            place = place or "footer"
        elif node.tag in ("header", "aside", "nav") or _AROUND.search(names):
            place = place if place == "footer" else "around"
    return place


def remove_title_details(region: LexborNode) -> None:
    """The authors, dates and categories in the header that holds the title. Its subtitle and abstract stay."""
    above = list(ancestry(region.css_first("h1")))
    if (header := next((node for node in above if node.tag == "header"), None)) is not None:
        needed = {node.mem_id for node in above}
        for node in reversed(header.css("div[class]")):
            if node.mem_id not in needed and _DETAILS.search(node.attrs.get("class") or ""):
                node.decompose(recursive=False)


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


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()


def _name(heading: LexborNode, titles: list[str]) -> str:
    """An engine that makes a title from a heading may leave nothing in place of a break."""
    joined = _folded(heading.text())
    return joined if any(joined in title for title in titles) else line_of(heading).casefold()
