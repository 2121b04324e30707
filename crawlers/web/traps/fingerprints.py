"""Digests of a page that ignore what a server can vary for ever at no cost."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from crawlers.web.actions import is_action_url, is_utility_url
from crawlers.web.traps.outline import CALENDAR_WORDS, Outline, digest
from crawlers.web.traps.shapes import DATE, TOKEN, is_pager, shape_of

_STAMP = re.compile(
    r"\b(?:(?:generated|rendered|served|executed|loaded|processed|(?:server|current|local|load) time|time (?:is )?now"
    r"|it is now)\b.{0,40}?(?:[0-9]:[0-9][0-9][0-9:.]*+|[0-9] ?(?:ms|s|secs?|seconds?)\b)"
    r"|(?:request|ray|trace|session|visitor)[ -]?id\W{1,3}[\w-]+)"
)
"""What a server says about the request: the time, how long it took, and its id."""
_TERM = re.compile(r"(?:(?<!\w)[-\u2212])?[0-9]++(?>[.,:][0-9]++)*+|[^\W0-9_]++|[^\w\s.,:;/?&=()|-]")
_DOTTED_DATE = re.compile(r"\b([0-9]{1,4})\.([0-9]{1,2})\.([0-9]{2,4})\b")
_ORDINAL = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b")
_DIGITS = re.compile(r"[0-9]+")
_WEEK = 7


class Particulars(NamedTuple):
    """What sets apart pages with the same wording."""

    content: str
    """A digest of the figures, names and objects, less whatever repeats the page's URL."""
    exits: str
    """A digest of the links that lead out of the page's family."""
    shows_its_id: bool
    """The page repeats an id from its URL, and is not of a kind that servers make up."""


def particulars(page: Outline, urls: Sequence[str]) -> Particulars:
    """`urls` are those of `page.links`, without visitor ids."""
    family, kind, _ = shape_of(page.url)
    objects, labels = page.markup
    target = unquote(_target(page.url))
    text = " ".join([page.title, page.text, *labels]).replace(page.url, " ")
    text = _STAMP.sub(" ", (text.replace(target, " ") if len(target) > 1 else text).lower())
    ids = [token.lower() for token in TOKEN.findall(target)]
    shows_its_id = any(token in text for token in ids)
    for token in ids:
        text = text.replace(token, " ")
    terms = list(_without_runs(_terms(text)))
    own = _terms_of_url(target)
    paged = is_pager(target) or any(term == "page" and after in own for term, after in pairwise(terms))
    if paged:  # Pages may be counted from 0 in the URL and from 1 in the text.
        own |= {str(int(term) + step) for term in own if _is_integer(term) for step in (-1, 1)}
    shows_its_id = shows_its_id or any(term in own for term in terms if _is_integer(term))
    ignored = own | CALENDAR_WORDS if kind == "dated" else own
    anchors = _anchors_that_repeat_their_urls(page, family)
    kept: list[str] = []
    for term in terms:
        if anchors[term] > 0:
            anchors[term] -= 1
        elif term not in ignored and not (term.isalpha() and kept[-1:] == [term]):
            kept.append(term)
    files = [] if kind == "growing" else page.other_links
    exits = sorted(_exits(page, urls, ids, paged=is_pager(target)))
    return Particulars(
        digest(ascii([kept, objects, files]).encode()),
        digest(ascii(exits).encode()),
        shows_its_id and not paged and kind in ("plain", "query", "token"),
    )


def _terms(text: str) -> list[str]:
    """Words, signs and numbers. A decimal or a time is one term."""
    terms = _TERM.findall(_ORDINAL.sub("", _DOTTED_DATE.sub(r"\1 \2 \3", text)))
    return [str(int(term)) if _is_integer(term) else term for term in terms]


def _is_integer(term: str) -> bool:
    return len(term) < 20 and term.isascii() and term.isdigit()


def _terms_of_url(target: str) -> set[str]:
    """Its words and numbers, and the year, month and day of a date that is written in one."""
    dates = [f"{date[:4]} {date[4:6]} {date[6:]}" for date in _DIGITS.findall(target) if DATE.fullmatch(date)]
    return set(_terms(" ".join([target, target.replace(".", " "), *dates]).lower()))


def _without_runs(terms: list[str]) -> Iterator[str]:
    """Leaves out the grid of a month: small numbers side by side, among which are a week's days in order."""
    stretch: list[str] = []
    run = longest = 0
    for term in [*terms, ""]:
        if _is_integer(term) and int(term) <= 53:
            run = run + 1 if stretch and int(term) == int(stretch[-1]) + 1 else 1
            longest = max(longest, run)
            stretch.append(term)
        else:
            yield from stretch if longest < _WEEK else ()
            stretch, longest = [], 0
            yield term


def _anchors_that_repeat_their_urls(page: Outline, family: str) -> Counter[str]:
    """The numbers with which a pager or a calendar labels its links to the pages nearby."""
    found: Counter[str] = Counter()
    for link in page.links:
        if shape_of(link.url).family == family and (numbers := list(filter(_is_integer, _terms(link.text)))):
            own = _terms_of_url(link.url.split("/", 3)[3])
            found.update(number for number in numbers if number in own)
    return found


def _exits(page: Outline, urls: Sequence[str], ids: list[str], *, paged: bool) -> set[str]:
    family, kind, _ = shape_of(page.url)
    if kind == "growing":
        return set()
    lists = paged and kind != "facets"  # The entries of a list may share its family.
    own_path = unquote(_target(page.url).partition("?")[0]).lower()
    exits = set()
    for url in set(urls):
        leaves = kind == "dated" or shape_of(url).family != family or (lists and not is_pager(_target(url)))
        if not leaves or is_utility_url(url) or is_action_url(url):
            continue
        address = unquote(url).lower()
        for token in ids:
            address = address.replace(token, "")
        # A link such as login?next=THIS_PAGE differs on every page and leads nowhere new.
        returns = own_path in address.partition("?")[2]
        path, _, query = (DATE.sub("", address) if kind == "dated" else address).partition("?")
        if returns or (kind == "dated" and "&" in query):
            query = _DIGITS.sub("", TOKEN.sub("", query))
        exits.add(f"{path}?{query}")
    return exits


def _target(url: str) -> str:
    return "/" + url.split("/", 3)[3]
