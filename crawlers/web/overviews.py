"""Pages that only give the openings of other pages, as a blog's front page, archives and tag pages do."""

from itertools import islice

from selectolax.lexbor import LexborNode

from crawlers.web.blocks import line_of
from crawlers.web.clutter import ancestry
from crawlers.web.headline import leads_home, link_of
from crawlers.web.own_text import own_text
from crawlers.web.page import Page
from crawlers.web.urls import canonical, host_of

_TITLE_LINKS = ":is(h1, h2, h3) > a[href]:not([href^='#']), a[href]:not([href^='#']) > :is(h1, h2, h3)"
_LONGEST_OPENING = 120
"""Of what stands before the first teaser. With more, the page has something of its own to say."""
_MOST_HEADINGS = 200


def is_overview(page: Page) -> bool:
    """Its text opens with a heading that links to another page of the site, and so do most headings of that rank."""
    own = own_text(page)
    if not own.headings or not (linked := page._shown.css(_TITLE_LINKS)[:_MOST_HEADINGS]):
        return False
    headings = [node.parent if node.tag == "a" else node for node in linked]
    teasers = {line_of(node): node for node in headings if node is not None and _is_teaser(node, page)}
    lines, shown = own.text.split("\n"), set(own.headings)
    first = next((at for at, line in enumerate(lines) if line in teasers and line in shown), None)
    if first is None or sum(map(len, lines[:first])) > _LONGEST_OPENING:
        return False
    rank = teasers[lines[first]].tag or ""
    peers = [words for node in page._shown.css(f"h1, {rank}") if (words := line_of(node)) in shown]
    after = set(peers) - set(lines[:first])
    count = len(after & teasers.keys())
    if count == 1:  # The heading of a series or a category may stand over a page's own text.
        return len(after) == 1 and _is_entry(teasers[lines[first]], page)
    return count * 2 > len(after)


def _is_teaser(heading: LexborNode, page: Page) -> bool:
    url, words, link = link_of(heading, page), line_of(heading), heading.css_first("a[href]")
    if url is None or not words or (link is not None and line_of(link) != words) or heading.css_first("code, tt"):
        return False
    is_itself = words.casefold() in page.title.casefold() or canonical(url) == canonical(page.canonical_url or page.url)
    return host_of(url) == host_of(page.url) and not is_itself and not leads_home(url, page)


def _is_entry(heading: LexborNode, page: Page) -> bool:
    """Whether it opens an `article` or `section` that lies below the page's own heading."""
    for node in islice(ancestry(heading), 4):
        if node.tag in ("article", "section"):
            first = node.css_first("h1, h2, h3")
            return (
                first is not None and first.mem_id == heading.mem_id and own_text(page).headings[0] != line_of(heading)
            )
    return False
