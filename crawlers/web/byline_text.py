"""The lines that say who wrote something, when, and under which tags, as known by their words."""

import re
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from crawlers.utils.dates import parse_date
from crawlers.web.blocks import Block
from crawlers.web.clutter import ancestry, is_declared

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
_OF_A_BYLINE = re.compile(r"date|time|meta|by-?line|publish|posted|info|subtitle|muted", re.IGNORECASE)
_CLAUSES = re.compile(r"[\n·•|]|,(?! ?\d{4})| [–—/-] | (?:by|in|under) ")
_OF_A_DATELINE = re.compile(
    r"on|at|and|ago|was|last|posted|published|updated|written|min(?:ute)?s?|read|words|comments?|views|[ap]m?|m|h"
    r"|um|von|van|door|op|om|de|le|à|par|por|el|em|às?|a|las|il|di|da|alle|publié|publicado|pubblicato|года?|г|в"
)
_MOST_DATES = 2
_NEAREST = 4
"""How many of the elements around a date may mark it as part of a byline."""


def bylines_around(blocks: list[Block]) -> set[int]:
    """The places of those that open and close a text."""
    marks = [is_byline(block) for block in blocks]
    places = range(len(blocks))
    runs = [list(takewhile(marks.__getitem__, order)) for order in (places, places[::-1])]
    if sum(is_date(blocks[at].text) for at in {*runs[0], *runs[1]}) > _MOST_DATES:
        return set()  # It is a calendar.
    return {at for run in runs for at in _up_to_content(run, blocks)}


def _up_to_content(run: list[int], blocks: list[Block]) -> list[int]:
    """A bare date is the page's content, unless it stands by a byline that has no other date."""
    bare = {at for at in run if is_bare_date(blocks[at])}
    others = [blocks[at].text for at in run if at not in bare]
    if others and not any(is_date(part.strip(" ,")) for text in others for part in _PARTS.split(text)):
        return run
    return list(takewhile(lambda at: at not in bare, run))


def is_bare_date(block: Block) -> bool:
    """Whether it is a date that neither its words nor its markup call the date of a post."""
    if _LEAD.match(block.text) or _PARTS.search(block.text) or block.linked or not is_date(block.text):
        return False
    first = next(node for node in block.nodes if node.text().strip())
    for node in islice(ancestry(first.parent), _NEAREST):
        if node.tag in ("article", "main", "body") or is_declared(node):
            break
        names = " ".join(node.attrs.get(name) or "" for name in ("class", "id", "itemprop"))
        if node.tag in ("time", "header", "footer", "small", "address") or _OF_A_BYLINE.search(names):
            return False
    return True


def is_date(text: str) -> bool:
    """Whether it is a date and no more."""
    text = text[lead.end() :] if (lead := _LEAD.match(text)) else text
    return len(_WORD.findall(text)) <= 1 and parse_date(text, "en-GB") is not None


def is_unlabelled_date(text: str) -> bool:
    """Whether it is a date with no word such as "due" beside it. One that a byline may open with does not count."""
    text = text[lead.end() :] if (lead := _LEAD.match(text)) else text
    return is_date(text) and all(parse_date(f"1 {word} 2000") for word in _WORD.findall(text))


def is_prose(line: str) -> bool:
    """Whether a line with a date says something, and does not just list names, days and topics."""
    for clause in _CLAUSES.split(line):
        words = [word for word in re.findall(r"\b[^\W\d]+\b", clause) if word.islower()]
        own = [word for word in words if not _OF_A_DATELINE.fullmatch(word) and not parse_date(f"1 {word} 2000")]
        if len(own) >= (2 if parse_date(clause, "en-GB") else 4):
            return True
    return False


def is_byline(block: Block) -> bool:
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
