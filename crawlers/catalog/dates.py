"""When a post was published, and last changed."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain

from selectolax.lexbor import LexborNode

from crawlers.catalog.frame import Frame
from crawlers.catalog.markup import Markup, Thing
from crawlers.catalog.text import one_line
from crawlers.utils.dates import parse_date
from crawlers.web.byline_text import is_date, is_prose
from crawlers.web.change_dates import CHANGE_WORD, is_change, text_without_changes, text_without_headings
from crawlers.web.clutter import ancestry
from crawlers.web.date_lines import day_by_headline, is_in_phrase, marked_date_line
from crawlers.web.main_text import main_text

_METAS = ("article:published_time", "og:published_time", "date", "dc.date", "dc.date.issued", "dcterms.created")
_DATED = (
    "[itemprop~=datePublished], .published, .dt-published, time, [class*=date i], [class*=meta i], [class*=byline i],"
    " #revdate"
)
_CHANGE_METAS = ("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified", "last-modified")
_CHANGE_MARKS = "[itemprop~=dateModified], .dt-updated, [class*=updated i]:not(.published), [class*=modified i]"
_SAYS_WHEN = re.compile(rf"(?:^|last |[\W\d]\s){CHANGE_WORD}\W+((?:\w+\W+){{0,3}}\d.*)", re.IGNORECASE)
_TITLE_PARTS = re.compile(r"[:|·•()\[\]–—]| - |(?<=^\d{4}-\d\d-\d\d) |(?<=\d{4}) (?=by |\d\d?:\d\d)")
_MAX_DATE_TEXT = 300
_MAX_BYLINE = 60
_DATE_NAME = re.compile(r"published|(?<!up)(?<!candi)(?<!vali)(?<!event[-_])date", re.IGNORECASE)


def published(url: str, markup: Markup, posting: Thing | None, frame: Frame) -> tuple[str | None, str]:
    """The day and its source: the markup, then what is written by the heading, then the URL. Never a comment."""
    address = url.split("/", 3)[3]
    return _first(
        markup,
        ("markup", (thing.text("datepublished", "datecreated") or "" for thing in _things(markup, posting))),
        ("meta", (markup.meta(name) or "" for name in _METAS)),
        ("page", _dated(frame.region.css(_DATED))),
        ("page", _footnotes(frame)),
        ("url", [address]),
        ("page", _beside(frame)),
        ("page", _elsewhere(frame, markup.language)),
        shown=chain(_shown(frame), [address]),
    )


def modified(markup: Markup, posting: Thing | None, frame: Frame) -> tuple[str | None, str]:
    return _first(
        markup,
        ("markup", (thing.text("datemodified") or "" for thing in _things(markup, posting))),
        ("meta", (markup.meta(name) or "" for name in _CHANGE_METAS)),
        ("page", _changes(frame)),
    )


def _first(markup: Markup, *places: tuple[str, Iterable[str]], shown: Iterable[str] = ()) -> tuple[str | None, str]:
    """Engines stamp a time in UTC, and the blog's own day may be another. `shown` are the texts that may give that."""
    for source, texts in places:
        for text in texts:
            if day := parse_date(text, markup.language):
                days = _days_somewhere(text)
                own = (parse_date(each, markup.language) for each in shown) if days else ()
                return next((each for each in own if each in days), day), source
    return None, ""


def _days_somewhere(stamp: str) -> set[str]:
    """The days that a time in UTC falls on around the world. Empty for any other text."""
    try:
        time = datetime.fromisoformat(stamp.strip())
        hours = (-12, 0, 14) if time.utcoffset() == timedelta(0) else ()
        return {(time + timedelta(hours=offset)).date().isoformat() for offset in hours}
    except (ValueError, OverflowError):
        return set()


def _shown(frame: Frame) -> Iterator[str]:
    for node in frame.marked("time, .published, [class*=date i]"):
        is_named = node.tag == "time" or _DATE_NAME.search(node.attrs.get("class") or "")
        text = one_line(node.text(separator=" "))
        if is_named and len(text) <= _MAX_BYLINE and not (_is_in_text(node) or is_change(node)):
            yield text


def _is_in_text(node: LexborNode) -> bool:
    """Whether it stands in or between paragraphs, as the day of an event that the post announces does."""
    paragraph = next((above for above in ancestry(node) if above.tag == "p"), None)
    if paragraph is None or paragraph.parent is None:
        return False
    between = {each.mem_id for each in paragraph.parent.css("p + p:has(+ p)")}
    return paragraph.mem_id in between or len(one_line(paragraph.text())) > _MAX_DATE_TEXT


def _things(markup: Markup, posting: Thing | None) -> list[Thing]:
    pages = [thing for thing in markup.subjects if any(name.endswith("webpage") for name in thing.types)]
    return [posting, *pages] if posting else pages


def _changes(frame: Frame) -> Iterator[str]:
    for node in frame.marked(_CHANGE_MARKS):
        stamp = node.css_first("time") or node
        text = stamp.attrs.get("datetime") or stamp.attrs.get("content") or one_line(stamp.text(separator=" "))
        if len(text) <= _MAX_BYLINE:
            yield text
    for node in frame.marked("time"):
        if is_change(node):
            yield node.attrs.get("datetime") or node.text()
    for node in frame.marked("p, span, small, div:not(:has(div, p))"):
        is_short = len(line := one_line(node.text(separator=" "))) <= 2 * _MAX_BYLINE
        if is_short and _SAYS_WHEN.search(line) and (said := _SAYS_WHEN.search(text_without_headings(node))):
            yield said[1]


def _footnotes(frame: Frame) -> Iterator[str]:
    footers = frame.marked("footer, .post-footer")[:3]
    stamps = [stamp for footer in footers for stamp in footer.css("time, .published, [class*=date]")]
    for stamp in stamps[:3]:
        if not is_change(stamp):
            yield stamp.attrs.get("datetime") or stamp.attrs.get("title") or text_without_changes(stamp, "")


def _beside(frame: Frame) -> Iterator[str]:
    yield from _dated(frame.beside("time"))
    lines = (one_line(line) for card in frame.cards for line in text_without_changes(card, "\n").split("\n"))
    yield from (line for line in lines if len(line) <= _MAX_BYLINE)


def _elsewhere(frame: Frame, language: str) -> Iterator[str]:
    yield from _dated(frame.tree.css(_DATED))
    yield day_by_headline(frame.page, language) or ""
    # Last, a short line of its own by the heading or at the foot. A date inside a sentence is that of some event.
    lines = [line for part in text_without_changes(frame.region, "\n").split("\n") if (line := one_line(part))]
    title = one_line(frame.heading.text()) if frame.heading else ""
    at = lines.index(title) if title in lines else 0
    opening = main_text(frame.page).partition("\n")[0]
    in_title = _undated_title_lines(frame.heading) if frame.heading else set()
    for line in (*lines[at : at + 12], *lines[max(0, at - 3) : at], *lines[-4:]):
        if len(line) <= _MAX_BYLINE and line not in in_title and not (line == opening and is_prose(line)):
            yield line


def _undated_title_lines(heading: LexborNode) -> set[str]:
    """A date that a sign or an element sets apart dates the post. That of "The storm of 3 May 2020" does not."""
    lines = [line for part in heading.text(separator="\n").split("\n") if (line := one_line(part))]
    small = {one_line(line) for node in heading.css("small")[:3] for line in node.text(separator="\n").split("\n")}
    is_broken = heading.css_first("br") is not None

    def is_apart(at: int, line: str) -> bool:
        has_date = any(is_date(part.strip()) for part in _TITLE_PARTS.split(line))
        return line in small or (has_date and not (is_broken and is_in_phrase(lines, at)))

    return {line for at, line in enumerate(lines) if not is_apart(at, line)}


def _dated(nodes: list[LexborNode]) -> Iterator[str]:
    for node in sorted(nodes[:40], key=lambda node: node.tag != "time"):
        if is_change(node):
            continue
        yield from filter(None, map(node.attrs.get, ("datetime", "content", "title")))
        if len(one_line(node.text(separator=" "))) <= _MAX_DATE_TEXT:
            yield marked_date_line(node) or one_line(text_without_changes(node))
