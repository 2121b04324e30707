"""What a page shows of other posts: the entries of a listing, which are not the links of a round-up."""

from selectolax.lexbor import LexborNode

from crawlers.catalog.frame import Frame
from crawlers.catalog.markup import Thing
from crawlers.catalog.storefront.region import likeness
from crawlers.catalog.text import one_line
from crawlers.utils.dates import parse_date
from crawlers.web.blocks import line_of
from crawlers.web.clutter import BODIES, ancestry
from crawlers.web.headline import leads_home, link_of
from crawlers.web.page import Page
from crawlers.web.urls import host_of, resolve

_STAMPS = "time, .published, .date, [class*=-date], [class*=_date]"
_MAX_DATE_LINE = 60
_ALIKE = 0.6
"""The share of a headline's words that a page's title has, if it names the same post."""


def entries_of(page: Page, frame: Frame, *, may_be_round_up: bool) -> set[str]:
    """The other pages of the site that headings in the main text link to, if those headings organise that text."""
    scope = frame.region if frame.heading else frame.tree.css_first("main, [role=main]") or frame.tree.body
    if scope is None:
        return set()
    is_titled = frame.heading is not None and not target_of(frame.heading, page)
    if len(frame.tree.css(BODIES)) > 2 or (frame.heading and not is_titled):
        scope, is_titled = frame.tree.body or scope, False
    linked = [(node, url) for node in scope.css("h1, h2, h3, h4")[:300] if (url := target_of(node, page))]
    if not linked or (may_be_round_up and is_titled and _is_round_up(scope, [node for node, _ in linked])):
        return set()
    # Teasers under a post do not make it a listing: most of the text then comes before the first of them.
    before = after = 0
    is_past = False
    for node in scope.traverse(include_text=True):
        is_past = is_past or node.mem_id == linked[0][0].mem_id
        if node.is_text_node:
            size = len((node.text_content or "").strip())
            before, after = (before, after + size) if is_past else (before + size, after)
    return {url for _, url in linked} if after > before else set()


def target_of(heading: LexborNode, page: Page) -> str | None:
    """The other page of the site that a heading links to."""
    url = link_of(heading, page)
    return url if url and not leads_home(url, page) and host_of(url) == host_of(page.url) else None


def is_headed_as_other(page: Page, frame: Frame) -> bool:
    """Whether the headline leads to another page and is not in this one's title, as on a listing of one whole post."""
    if frame.heading is None or not target_of(frame.heading, page):
        return False
    return likeness(line_of(frame.heading), page.title) < _ALIKE


def is_teaser(posting: Thing, page: Page, frame: Frame) -> bool:
    """Whether the markup is that of another post, which the page links to by its name."""
    name = one_line(posting.text("headline", "name") or "")
    own_names = f"{page.title} {line_of(frame.heading) if frame.heading else ''}"
    urls = set(posting.urls("url", page.base_url)) - {page.url}
    if not name or not urls or name.casefold() in one_line(own_names).casefold():
        return False
    links = (link for link in page.tree.css("a[href]") if name in line_of(link))
    return any(resolve(link.attrs.get("href") or "", page.base_url) in urls for link in links)


def _is_round_up(scope: LexborNode, headings: list[LexborNode]) -> bool:
    """Its headings stand in one running text, after an introduction. A listing wraps or dates each of its entries."""
    holders = (
        next((above.mem_id for above in ancestry(heading.parent) if above.tag not in ("a", "section")), None)
        for heading in headings
    )
    if len(set(holders)) > 1:
        return False
    stamps = {node.mem_id for node in scope.css(_STAMPS)}
    is_introduced = is_past = False
    for node in scope.traverse(include_text=True):
        if is_past and node.mem_id == headings[-1].mem_id:
            break  # What follows the last may be the post's own footer.
        is_past = is_past or node.mem_id == headings[0].mem_id
        if not is_past:
            is_introduced = is_introduced or (node.tag == "p" and not _is_date(node.text()))
        elif node.mem_id in stamps or (node.is_text_node and _is_date(node.text_content or "")):
            return False
    return is_introduced


def _is_date(text: str) -> bool:
    return len(line := one_line(text)) <= _MAX_DATE_LINE and parse_date(line, "en-GB") is not None
