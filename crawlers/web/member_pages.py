"""A forum member's page, which repeats what the member wrote in threads that have pages of their own."""

import re

from crawlers.utils.dates import parse_date
from crawlers.web.blocks import Block, blocks_of
from crawlers.web.byline_text import LONGEST_BYLINE
from crawlers.web.own_text import own_region
from crawlers.web.page import Page
from crawlers.web.urls import host_of

_MEMBER = re.compile(r"/(?:(?:member|user|profile)s?|u)/[^/?]+/?(?:\?|$)", re.IGNORECASE)
_MEMBERS_POSTS = re.compile(
    r"/(?:(?:member|user|profile)s?|u)/[^/?]+/(?:posts|replies|comments|messages|activity|(?:recent-)?content)/?(?:\?|$)"
    r"|/profile/\d+/?(?:\?|$)|[?&;](?:author_id=\d|(?:area|sa)=showposts|action=(?:show_user_posts|finduser))",
    re.IGNORECASE,
)
_AGE = re.compile(r"\b(?:\d+|an?) \w+ ago\b")
_OWN_PROSE = 300
"""With more before its first post, a page has something of its own to say."""


def is_members_posts(page: Page) -> bool:
    """Its address names a member, and its text is posts, each under a date and a link to its thread.

    `/user/guide` names no member, so an address that does not say "posts" needs two of them.
    """
    wanted = 1 if _MEMBERS_POSTS.search(page.url) else 2 if _MEMBER.search(page.url) else 0
    if not wanted or (region := own_region(page._shown)) is None:
        return False
    blocks, posts, prose = blocks_of(region, host_of(page.url)), 0, 0
    for at, block in enumerate(blocks):
        if block.internal * 2 > len(block.text) and any(map(_is_dated, blocks[max(0, at - 1) : at + 2])):
            posts += 1
        elif not posts and len(block.text) > LONGEST_BYLINE:
            prose += len(block.text)
        if posts == wanted or prose > _OWN_PROSE:
            break
    return posts == wanted


def _is_dated(block: Block) -> bool:
    text = block.text
    return len(text) <= LONGEST_BYLINE and (_AGE.search(text) is not None or parse_date(text, "en-GB") is not None)
