"""The lines that say who wrote something, when, and under which tags, as known by their words."""

import re
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlers.utils.dates import parse_date
from crawlers.web.blocks import Block
from crawlers.web.clutter import ancestry

LONGEST_BYLINE = 120
NAME = r"(?:[A-ZÀ-Þ][\w'.-]*+,? ?(?:(?:and|&|de|van|von) )?){1,6}"

_PARTS = re.compile(r"\s*[\n·•|]\s*| [–—-] | (?=[Bb]y )")
_LEAD = re.compile(r"(?:(?:last )?(?:posted|published|updated|written|date)(?: on)?|on)\b:? ?", re.IGNORECASE)
_WORD = re.compile(r"\b(?!(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)[^\W\d]{3,}", re.IGNORECASE)
_DETAIL = re.compile(
    rf"(?i:by|author):? {NAME}|(?i:\w+[ -]min(?:ute)?s?\.? read|\d+ (?:words|comments?)"
    r"|(?:tags?|tagged|categor(?:y|ies)|filed under|posted in):?)|\W*"
)
_INDEX = re.compile(r"(?:^|/)(?:authors?|tags?|categor(?:y|ies)|label)/[^/]")
_MOST_DATES = 2


def bylines_around(blocks: list[Block]) -> set[int]:
    """The places of those that open and close a text."""
    marks = [_is_byline(block) for block in blocks]
    places = range(len(blocks))
    found = {at for order in (places, places[::-1]) for at in takewhile(marks.__getitem__, order)}
    is_calendar = sum(is_date(blocks[at].text) for at in found) > _MOST_DATES
    return set() if is_calendar else found


def is_date(text: str) -> bool:
    """Whether it is a date and no more."""
    text = text[lead.end() :] if (lead := _LEAD.match(text)) else text
    return len(_WORD.findall(text)) <= 1 and parse_date(text, "en-GB") is not None


def _is_byline(block: Block) -> bool:
    if block.owner.tag == "pre" or len(block.text) > LONGEST_BYLINE:
        return False
    parts = [node for node in block.nodes if not _is_in_index_link(list(islice(ancestry(node.parent), 3)))]
    rest = block.text if len(parts) == len(block.nodes) else " ".join("".join(node.text() for node in parts).split())
    return all(_is_detail(part.strip(" ,")) for part in _PARTS.split(rest))


def _is_in_index_link(above: list[LexborNode]) -> bool:
    return any(node.tag == "a" and _INDEX.search(node.attrs.get("href") or "") for node in above)


def _is_detail(text: str) -> bool:
    is_lead = text.casefold().rstrip(":") == "by" or _LEAD.fullmatch(text) is not None
    return is_lead or _DETAIL.fullmatch(text) is not None or is_date(text)
