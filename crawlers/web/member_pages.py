"""A forum member's page, which repeats what the member wrote in threads that have pages of their own."""

import re
from itertools import islice
from urllib.parse import urlsplit

from crawlers.utils.dates import parse_date
from crawlers.web.blocks import Block, blocks_of
from crawlers.web.byline_text import LONGEST_BYLINE
from crawlers.web.clutter import ancestry
from crawlers.web.own_text import own_region
from crawlers.web.page import Page
from crawlers.web.urls import host_of

_NAMED = "/(?:(?:member|user|profile)s?|u)/[^/]+"
_MEMBER = re.compile(f"{_NAMED}/?$", re.IGNORECASE)
_MEMBERS_POSTS = re.compile(
    f"{_NAMED}/(?:posts|replies|comments|messages|activity|(?:recent-)?content)/?$"
    r"|/profile/\d+/?$",
    re.IGNORECASE,
)
_SEARCH_BY_MEMBER = re.compile(
    r"(?:^|[&;])(?:author_id=\d|(?:area|sa)=showposts|action=(?:show_user_posts|finduser))", re.IGNORECASE
)
_THREAD = re.compile(
    r"(?:^|[/?])(?:[tdp]|(?:topic|thread|post|discussion|question|comment)s?)/[^?#]{0,300}\d|\bthread-\d"
    r"|(?:viewtopic|showthread|showpost)\.php|[?&;](?:(?:show)?topic|thread|post|[tp]id)=\d|#(?:post|msg|comment)[-_]?\d",
    re.IGNORECASE,
)
"""How forum engines address a thread or a post in one."""
_AGE = re.compile(r"\b(?:\d+|an?) \w+ ago\b")
_SHORTEST_PROSE = 40
"""A shorter line may be a label or a figure of the member's profile."""
_OWN_PROSE = 300
"""With more before its first post, a page has something of its own to say."""


def is_members_posts(page: Page) -> bool:
    """Its address names a member, and its text is posts, each under a date and a link to its thread.

    `/user/guide` names no member, so an address that does not say "posts" needs two of them.
    """
    address = urlsplit(page.url)
    says_posts = _MEMBERS_POSTS.search(address.path) or _SEARCH_BY_MEMBER.search(address.query)
    wanted = 1 if says_posts else 2 if _MEMBER.search(address.path) else 0
    if not wanted or (region := own_region(page._shown)) is None:
        return False
    blocks, posts, prose = blocks_of(region, host_of(page.url)), 0, 0
    for at, block in enumerate(blocks):
        if _names_thread(block) and any(map(_is_dated, blocks[max(0, at - 1) : at + 2])):
            posts += 1
        elif not posts and len(block.text) - block.linked >= _SHORTEST_PROSE:
            prose += len(block.text)
        if posts == wanted or prose > _OWN_PROSE:
            break
    return posts == wanted


def _names_thread(block: Block) -> bool:
    if block.internal * 2 <= len(block.text):
        return False
    links = (above for node in block.nodes for above in islice(ancestry(node.parent), 4) if above.tag == "a")
    return any(_THREAD.search((link.attrs.get("href") or "")[:1000]) for link in links)


def _is_dated(block: Block) -> bool:
    text = block.text
    return len(text) <= LONGEST_BYLINE and (_AGE.search(text) is not None or parse_date(text, "en-GB") is not None)
