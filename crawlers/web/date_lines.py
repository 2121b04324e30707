"""A date that has a line to itself, in an element that it shares with a title or a name."""

import re
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.utils.dates import parse_date
from crawlers.web.blocks import Block, blocks_of, line_of
from crawlers.web.byline_text import LONGEST_BYLINE, is_byline, is_prose, is_unlabelled_date
from crawlers.web.change_dates import is_change
from crawlers.web.clutter import is_same, remove_unseen
from crawlers.web.headline import TITLE_SEPARATOR, find_headline
from crawlers.web.page import Page

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_BREAK = re.compile(r"<[bB][rR]")
_MARKED = "[class*=date i], [class*=byline i], [class*=publish i], [class*=meta i]"
_STAMPS = "time, [datetime], [content], abbr[title]"
_LEADS_TO_PUBLICATION = re.compile(r"(?:posted|published|written|date)(?: on)?:?", re.IGNORECASE)
_LEADS_ON = re.compile(
    r"(?:[:：]|\b(?:of|on|for|from|since|until|till|to|by|before|after|the|and|ending|vom|am|zum|bis|seit|du|le|au"
    r"|de|del|el|al|dal|do|em|van|op|tot|от))$",
    re.IGNORECASE,
)
"""The date that follows is part of the same phrase, as in "The storm of"."""
_GOES_ON = re.compile(r"(?!by )[a-z]\w* ")
_NEVER_DATELINES = ("li", "pre", "blockquote", "figcaption", "dd", "dt")
_SENTENCE_END = re.compile(r"[a-z]{3}[.!?]$")
_REACH = 300
"""How much markup may stand between a break and its date's year."""
_NEAREST, _MOST_LINES, _MOST_MARKED, _MOST_NODES = 3, 6, 40, 40


def day_by_headline(page: Page, language: str) -> str | None:
    """The day after a line break in the headline, or in the short lines by it. One that is to come is an event's."""
    breaks = (found.start() for found in _BREAK.finditer(page.html))
    has_year = any(_YEAR.search(page.html, max(0, at - _REACH), at + _REACH) for at in breaks)
    if not has_year or (body := (tree := page.tree.clone()).body) is None:
        return None
    remove_unseen(tree)
    blocks = blocks_of(body)
    if (at := _place_of_title(blocks, find_headline(body, page), page.title)) is None:
        return None
    lines = [_date_line([blocks[at]]), *(_date_line([near]) for near in _datelines(blocks, at))]
    days = (parse_date(line, language) for line in lines if line)
    latest = (datetime.now(UTC) + timedelta(hours=14)).date().isoformat()  # in any time zone
    return next((day for day in days if day and day <= latest), None)


def title_without_day(headline: LexborNode, day: str | None, language: str) -> str:
    """The headline's words, less a line that gives the page's day."""
    if day and (line := _date_line(blocks := blocks_of(headline))) and parse_date(line, language) == day:
        return " ".join(each for block in blocks for each in block.text.split("\n") if each != line)
    return line_of(headline)


def marked_date_line(node: LexborNode) -> str | None:
    """That of a short element of several lines, whose name says that it holds a date."""
    if next(islice(node.traverse(include_text=True), _MOST_NODES, None), None) or not _YEAR.search(node.text()):
        return None
    return None if node.css_first(_STAMPS) else _date_line(blocks_of(node))


def with_bare_date_lines(tree: LexborHTMLParser) -> LexborHTMLParser:
    """The page with only their dates in such elements. htmldate would take the "API" of a title for a currency."""
    lines = [marked_date_line(node) for node in tree.css(_MARKED)[:_MOST_MARKED]]
    if not any(lines):
        return tree
    copy = tree.clone()
    for node, line in reversed(list(zip(copy.css(_MARKED), lines, strict=False))):  # The innermost go first.
        if line:
            node.inner_html = " "
            node.insert_child(line)
    return copy


def _place_of_title(blocks: list[Block], headline: LexborNode | None, title: str) -> int | None:
    """An old page may have its title in a paragraph, under the site's name as a heading."""
    title = " ".join(title.split()).casefold()
    names = {title, TITLE_SEPARATOR.split(title)[0]}
    firsts = [block.text.partition("\n")[0].casefold() for block in blocks]
    own = next((at for at, block in enumerate(blocks) if is_same(block.owner, headline)), None)
    if own is not None and firsts[own] in title:
        return own
    return next((at for at, first in enumerate(firsts) if first in names and not blocks[at].linked), own)


def _datelines(blocks: list[Block], at: int) -> list[Block]:
    """The blocks between the title and the text, and the one before it in a box of their own. None is one of a list."""
    near = list(takewhile(_is_detail, blocks[at + 1 : at + 1 + _NEAREST]))
    box = blocks[at].owner.parent
    if at and box is not None and box.tag != "body" and is_same(blocks[at - 1].owner.parent, box):
        near += filter(_is_detail, [blocks[at - 1]])

    def is_alone(block: Block) -> bool:
        alike = (each for each in blocks if _kind(each) == _kind(block) and each is not block)
        return not any(_is_detail(each) and _date_line([each]) for each in alike)

    return [block for block in near if _date_line([block]) and not _is_labelled(block) and is_alone(block)]


def _kind(block: Block) -> tuple[str | None, str | None]:
    return block.owner.tag, block.owner.attrs.get("class")


def _is_detail(block: Block) -> bool:
    if block.owner.tag in _NEVER_DATELINES or len(block.text) > LONGEST_BYLINE:
        return False
    return block.owner.tag in ("h2", "h3", "h4") or not any(map(_is_sentence, block.text.split("\n")))


def _is_sentence(line: str) -> bool:
    return len(line) > LONGEST_BYLINE or _SENTENCE_END.search(line) is not None or is_prose(line)


def _is_labelled(block: Block) -> bool:
    """One word, such as "Deadline", is no name and no title."""
    first = block.text.partition("\n")[0]
    return first.isascii() and first.isalpha() and not _LEADS_TO_PUBLICATION.fullmatch(first)


def _date_line(blocks: list[Block]) -> str | None:
    """The only line that is a date of no change. As the first line, it needs a byline's other parts after it."""
    lines = [(line, block) for block in blocks for line in block.text.split("\n")][:_MOST_LINES]
    if len(lines) < 2:
        return None
    dated = [at for at, (line, block) in enumerate(lines) if _is_date(line) and not _is_of_change(line, block)]
    if len(dated) != 1:
        return None
    line = lines[at := dated[0]][0]
    if at == 0:
        return line if all(map(is_byline, blocks)) else None
    texts = [text for text, _ in lines]
    is_dated_before, is_in_text = any(map(_is_dated_byline, texts[:at])), any(map(_is_sentence, texts[1:at]))
    return None if is_in_phrase(texts, at) or is_dated_before or is_in_text else line


def is_in_phrase(lines: list[str], at: int) -> bool:
    """Whether this line goes on from the one before it, or into the next."""
    before, after = lines[at - 1] if at else "", lines[at + 1] if at + 1 < len(lines) else ""
    return bool((_LEADS_ON.search(before) and not _LEADS_TO_PUBLICATION.fullmatch(before)) or _GOES_ON.match(after))


def _is_dated_byline(line: str) -> bool:
    if len(line) > LONGEST_BYLINE or not _YEAR.search(line):
        return False
    return bool(_LEADS_TO_PUBLICATION.match(line) or (parse_date(line, "en-GB") and not is_prose(line)))


def _is_date(line: str) -> bool:
    return len(line) <= LONGEST_BYLINE and len(_YEAR.findall(line)) == 1 and is_unlabelled_date(line)


def _is_of_change(line: str, block: Block) -> bool:
    parts = ((node, " ".join(node.text().split())) for node in block.nodes[:_MOST_NODES])
    is_labelled = re.match(r"(?:last )?updated", line, re.IGNORECASE) is not None
    return is_labelled or any(is_change(node) for node, text in parts if _YEAR.search(text) and text in line)
