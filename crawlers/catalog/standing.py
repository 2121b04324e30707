"""Pages such as "About", which read like a post and are not one."""

import re

from selectolax.lexbor import LexborNode

from crawlers.catalog.text import one_line
from crawlers.web.page import Page
from crawlers.web.urls import canonical, resolve

_CLASS = re.compile(r"page-id-\d+|page-template|single-attachment")  # WordPress and Ghost
_BLOGGER_PAGE = re.compile(r"https?://[^/]+/p/[^/?]+\.html(?:\?|$)")
_HEXO_PAGE = (
    "meta[name=generator][content^=Hexo]",
    "meta[property='og:type'][content=website]",
    "meta[property='article:published_time']",  # Without this, the theme writes its own tags, maybe alike on all pages.
)
_SURE_NAME = re.compile(
    r"about(?:[-_]?(?:me|us)|[-_]th(?:e|is)[-_](?:author|blog|site))?|contact[-_]?(?:me|us)|(?:privacy|cookie)[-_]policy"
    r"|terms[-_](?:of[-_](?:use|service)|and[-_]conditions)|impressum|datenschutzerkl\w+|a-propos|mentions-legales"
    r"|aviso-legal|chi-siamo",
    re.IGNORECASE,
)
_ALSO_A_SUBJECT = r"contact|privacy|disclaimer|legal|terms|colophon|imprint|kontakt|datenschutz\w*|contacto"
_ENDING = re.compile(r"(?:/index)?(?:\.html?|\.php|/)?$")
_NAME = re.compile(rf"/({_SURE_NAME.pattern}|{_ALSO_A_SUBJECT}){_ENDING.pattern}", re.IGNORECASE)
_YEAR = re.compile(r"/(?:19|20)\d\d/")
_AMONG_POSTS = re.compile(r"/(?:posts?|articles?|entry|entries|archives?|(?:19|20)\d\d-?\d\d(?:-?\d\d)?)/")
# The parser takes `:is(nav) a` for `nav > a`, so each menu has a selector of its own.
_MENU_LINKS = "nav a, [role=navigation] a, #nav a, #menu a, .nav a, .navbar a"
_NOT_IN_MENU = (
    "aside a, .sidebar a, #sidebar a, [class*=crumb i] a, [aria-label*=crumb i] a, a[href*='#'], a:not([href])"
)
_NOT_IN_FOOTER = f"{_NOT_IN_MENU}, article a, main a, .post a, a[rel~=bookmark], a:has(time)"
_MAX_MENU, _MAX_LINKS = 30, 100
_ARTICLE_LENGTH = 2500


def is_standing(page: Page, title: str, text: str, *, is_dated: bool, is_engines_post: bool) -> bool:
    """The signs are such a page's usual name, a place in the menu, no date, and the engine's own word for it.

    Some sites publish their articles as the engine's pages, so a long one takes a second sign. Many themes date
    every page, so a name that no post would bear is enough.
    """
    name = _NAME.search(page.url)
    is_named = name is not None
    if _is_engines_page(page):
        return len(text) < _ARTICLE_LENGTH or is_named or _is_in_menu(page, None)
    if _YEAR.search(page.url):
        return False
    if name and is_dated and not (is_engines_post or _is_subject(name[1], title, page.url)):
        is_sure = any(map(_SURE_NAME.fullmatch, (name[1], title.replace(" ", "-"))))
        if is_sure or _is_among(page, _links(page, "footer a", _NOT_IN_FOOTER)):
            return True
    if is_named == is_dated:
        return _is_in_menu(page, None if is_named else title)
    return is_named


def _is_subject(name: str, title: str, url: str) -> bool:
    """Whether it is a post on that subject: it lies among the posts, or its title is a sentence about a policy."""
    words = re.sub("[-_]", " ", name).casefold()
    is_discussed = title.casefold().find(words) > 0 and len(title.split()) >= len(words.split()) + 3
    return bool(_AMONG_POSTS.search(url)) or (is_discussed and not words.startswith("about"))


def _is_engines_page(page: Page) -> bool:
    classes = (page.tree.body.attrs.get("class") or "").split() if page.tree.body else []
    is_bloggers = _BLOGGER_PAGE.match(page.url) and page.tree.css_first(".blog-posts")
    is_hexos = all(map(page.tree.css_first, _HEXO_PAGE)) and not _YEAR.search(page.url)
    return bool(is_bloggers) or is_hexos or any(map(_CLASS.fullmatch, classes))


def _is_in_menu(page: Page, title: str | None) -> bool:
    """A long menu may be a list of all posts. A switch of language links to the page too, but not by its title."""
    links = _links(page, _MENU_LINKS, _NOT_IN_MENU)
    if title is not None:
        name = title.casefold()
        links = [link for link in links if one_line(link.text()).casefold() == name] if len(links) <= _MAX_MENU else []
    return _is_among(page, links)


def _links(page: Page, wanted: str, unwanted: str) -> list[LexborNode]:
    others = {link.mem_id for link in page.tree.css(unwanted)}
    return list({link.mem_id: link for link in page.tree.css(wanted) if link.mem_id not in others}.values())


def _is_among(page: Page, links: list[LexborNode]) -> bool:
    urls = (resolve(link.attrs.get("href") or "", page.base_url) for link in links[:_MAX_LINKS])
    return _folded(page.url) in {_folded(url) for url in urls if url}


def _folded(url: str) -> str:
    return _ENDING.sub("", canonical(url))
