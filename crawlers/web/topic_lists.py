"""A forum's list of topics and a mail archive's index, whose bylines may take more room than their links."""

import re

from crawlers.web.byline_text import LONGEST_BYLINE, NAME, is_date
from crawlers.web.member_pages import is_members_posts
from crawlers.web.own_text import own_region, own_text, text_of
from crawlers.web.page import Page

_LEAST_LINKED = 0.1
_FEWEST = 3
_MOST_LINKS = 5000
_TITLE, _OTHER_LINK = "\ufdd0", "\ufdd1"  # noncharacters, which stand for the links in the text
_REPLY = re.compile(r"^(?:re|aw|fwd?): ?", re.IGNORECASE)
_SIGNED = re.compile(
    r"^\W*(?i:(?:(?:started|posted|last post|latest) )?(?:by|von|par|por|door)|from(?=:)|автор)\b:? ?"
    rf"(?:[{_TITLE}{_OTHER_LINK}]|{NAME}(?:$|[^\w ]| ?on\b)|\S+(?:$| on\b| [^\w ]))"
    rf"|^{_TITLE}[ {_OTHER_LINK}]*{NAME}(?:$|\()|^\W*(?:\d+|an?) \w+ ago\W*$"
)
"""A line that names an author or an age, or a title that has only a name after it."""
_COUNT = re.compile(r"(?:(?:replies|views|posts):? ?|[\d.,]{1,7}k? ?){1,4}", re.IGNORECASE)


def share_of_titles(page: Page) -> float:
    """The share of its own text, less bylines, that is the linked titles of other pages. 0 without bylines.

    What a member's page shows under each title belongs to that other page too, so its share is 1.
    """
    if is_members_posts(page):
        return 1.0
    own = own_text(page)
    if own.link_share < _LEAST_LINKED or _is_prose(own.text) or (region := own_region(page._shown)) is None:
        return 0.0
    titles, subject = dict[str, int](), page.title.casefold()
    for link in reversed(region.css("a[href]:not([href^='#'])")[:_MOST_LINKS]):
        words = " ".join(link.text().split())
        # The posts of a thread link to themselves by its subject.
        is_title = " " in words and _REPLY.sub("", words).casefold() not in subject and not is_date(words)
        if is_title:
            titles[link.attrs.get("href") or ""] = len(words)
        link.replace_with(_TITLE if is_title else _OTHER_LINK * bool(words))
    signed = rest = 0
    for line in text_of(region.html or "").split("\n"):
        words = line.replace(_TITLE, "").replace(_OTHER_LINK, "").strip()
        if len(line) > LONGEST_BYLINE:
            rest += len(words)
        elif _SIGNED.match(line):
            signed += 1
        elif not (_COUNT.fullmatch(words) or is_date(words)):
            rest += len(words)
    if len(titles) < _FEWEST or signed < max(_FEWEST, len(titles) / 3):
        return 0.0
    return sum(titles.values()) / (sum(titles.values()) + rest)


def _is_prose(text: str) -> bool:
    return sum(len(line) for line in text.split("\n") if len(line) > LONGEST_BYLINE) * 4 > len(text)
