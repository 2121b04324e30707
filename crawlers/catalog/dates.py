"""When a post was published."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from importlib import import_module

from selectolax.lexbor import LexborNode

from crawlers.catalog.article import Article
from crawlers.catalog.markup import Markup, Thing
from crawlers.catalog.text import one_line

_ISO = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)")
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)\d\d)(?!\d)")
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|\.|º)?"
_MONTH = r"([^\W\d_]{3,12})\.?"
_YEAR = r"((?:19|20)\d\d)(?!\d)"
_DAY_FIRST = re.compile(rf"(?<!\d){_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}")
_MONTH_FIRST = re.compile(rf"\b{_MONTH} {_DAY},? {_YEAR}")
_METAS = ("article:published_time", "og:published_time", "date", "dc.date", "dc.date.issued", "dcterms.created")
_DATED = (
    "[itemprop~=datePublished], .published, .dt-published, time, [class*=date i], [class*=meta i], [class*=byline i]"
)
_CHANGED = re.compile(r"updated|modified", re.IGNORECASE)
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru")
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MAX_DATE_TEXT = 300
_MAX_BYLINE = 60


def parse_date(text: str, language: str = "") -> str | None:
    """The first date in `text`, as YYYY-MM-DD. 01/02/2024 is read only where the page's language settles it."""
    text = one_line(text[: 10 * _MAX_DATE_TEXT])[:_MAX_DATE_TEXT]
    if match := _ISO.search(text):
        return _valid(*map(int, match.groups()))
    for pattern, day, name in ((_DAY_FIRST, 1, 2), (_MONTH_FIRST, 2, 1)):
        for match in pattern.finditer(text):
            if month := _month(match[name].casefold(), language):
                return _valid(int(match[3]), month, int(match[day]))
    if match := _NUMERIC.search(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        locale = language.lower().replace("_", "-")
        if second > 12 or (first <= 12 and match[2] != "." and locale == "en-us"):
            return _valid(year, first, second)
        if first > 12 or first == second or match[2] == "." or locale not in ("", "en"):
            return _valid(year, second, first)
    return None


def _valid(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def published(url: str, markup: Markup, posting: Thing | None, article: Article) -> str | None:
    """From the markup, then from what is written by the heading, then from the URL. Comments are never read."""
    texts = _candidates(url, markup, posting, article)
    return next(filter(None, (parse_date(text, markup.language) for text in texts)), None)


def _candidates(url: str, markup: Markup, posting: Thing | None, article: Article) -> Iterator[str]:
    pages = [thing for thing in markup.subjects if any(name.endswith("webpage") for name in thing.types)]
    for thing in filter(None, (posting, *pages)):
        yield thing.text("datepublished", "datecreated") or ""
    yield from (markup.meta(name) or "" for name in _METAS)
    yield from _dated(article.region.css(_DATED))
    yield from article.footnotes
    yield url.split("/", 3)[3]
    yield from _dated(article.tree.css(_DATED))
    # Last, a short line of its own by the heading or at the foot. A date inside a sentence is that of some event.
    lines = [line for part in article.region.text(separator="\n").split("\n") if (line := one_line(part))]
    title = one_line(article.heading.text()) if article.heading else ""
    at = lines.index(title) if title in lines else 0
    yield from (
        line for line in (*lines[at : at + 12], *lines[max(0, at - 3) : at], *lines[-4:]) if len(line) <= _MAX_BYLINE
    )


def _dated(nodes: list[LexborNode]) -> Iterator[str]:
    def is_change(node: LexborNode) -> bool:
        names = f"{node.attrs.get('class')} {node.attrs.get('itemprop')}"
        return bool(_CHANGED.search(f"{names} {node.text()[:40]}")) and "published" not in names.lower()

    for node in sorted(nodes[:40], key=lambda node: (is_change(node), node.tag != "time")):
        yield from filter(None, map(node.attrs.get, ("datetime", "content", "title")))
        if len(text := one_line(node.text(separator=" "))) <= _MAX_DATE_TEXT:
            yield text


@lru_cache(maxsize=1024)
def _month(name: str, language: str) -> int | None:
    """The month of that name in the page's language or a widely written one, by dateparser's tables from CLDR."""
    own = re.split(r"[-_]", language.lower())[0]
    for code in filter(re.compile("[a-z]{2,3}").fullmatch, (own, *_LANGUAGES)):
        with suppress(ModuleNotFoundError):
            names = import_module(f"dateparser.data.date_translation_data.{code}").info
            for number, month in enumerate(_MONTHS, 1):
                if name in (spelling.casefold().rstrip(".") for spelling in names[month]):
                    return number
    return None
