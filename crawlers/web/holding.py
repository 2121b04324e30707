"""Recognises a stand-in for the page asked for: a maintenance page, a "slow down" page, an error or a soft 404.

A wrong guess would lose a real page, so a phrase is never enough. It must be the whole headline of a page that has
next to no text of its own, and no record, date or price.
"""

import re
from enum import StrEnum
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick
from scrapy.http import Response, TextResponse

from crawlers.errors import Unusable
from crawlers.web.excerpts import excerpt_of, once_per_response
from crawlers.web.holding_phrases import FAULT, FILLER, MAINTENANCE, NOT_FOUND, SLOW_DOWN, UNSURE
from crawlers.web.parsing import parse_html
from crawlers.web.responses import header, listed, media_type

MAX_BYTES = 300_000
MAX_TEXT = 500
"""Characters outside the site's menus, header and footer."""
BARE_BYTES = 2000
"""Up to this size, a page is read even if no title or heading has a phrase."""


class Kind(StrEnum):
    """Each value is the cause in `failed.csv`."""

    MAINTENANCE = "maintenance page"
    SLOW_DOWN = "slow-down page"
    FAULT = "error page"
    NOT_FOUND = "soft 404"


class Holding(NamedTuple):
    kind: Kind
    evidence: str

    @property
    def retryable(self) -> bool:
        return self.kind is not Kind.NOT_FOUND

    def __str__(self) -> str:
        return f"{self.kind}: {self.evidence}"


_PHRASES = {Kind.NOT_FOUND: NOT_FOUND, Kind.SLOW_DOWN: SLOW_DOWN, Kind.MAINTENANCE: MAINTENANCE, Kind.FAULT: FAULT}
_HINT_WORDS = (
    "404|429|503|found|exist|soon|back|slow|many|limit|later|avail|maint|manten|manut|down|wartung|gefunden|anfragen"
    "|zurück|wieder da|verfügbar|trouv|requêtes|bient|disponib|encontr|demasiad|volve|trovat|richieste|torn|onderhoud"
    "|fatal error|server error|critical error|database error|occurred|went wrong|bad gateway|connect"
    "|gevonden|terug|znalezion|przerwa"
)
_HINTS = AhoCorasick(_HINT_WORDS.split("|"))
_OTHER_SCRIPT = re.compile(r"[\u0400-\u9fff\uac00-\ud7af]")
_BREAK = re.compile(r"\s[-/]\s|[|:;,.!?()\n\u2013\u2014·•»…。、¡\uff01\uff0c]+")
_AROUND = "script, style, noscript, template, svg, nav, footer, aside, [role=navigation], [role=contentinfo]"
_OF_A_REAL_PAGE = "time, pre, code, video, audio, [property='article:published_time'], [itemprop=price]"
_A_WAIT = re.compile("[1-9]")
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[$€£¥₹]|USD|EUR|GBP)")

# Each begins with plain letters, which makes a search many times as fast as one for both.
_TYPES = [
    re.compile(name + rb"""\\?["']?([^"'\\\s<>]{1,200})""")
    for name in (rb'@type\\?"\s*+:\s*+\[?\s*+', rb"type(?:(?<=\bitemtype)|of(?<=\btypeof))\s*=\s*")
]
_SITE_WIDE = re.compile(
    rb"(?:.*[/:#])?(?:\w*(?:Organization|Business|Store)|Corporation|Brand|Person|WebSite|WebPage|WP\w+|ImageObject"
    rb"|SiteNavigationElement|BreadcrumbList|ListItem|(?:Search|Read)Action|EntryPoint|\w+Specification"
    rb"|PostalAddress|ContactPoint|GeoCoordinates|Place|Country)"
)


@once_per_response
def has_own_record(response: Response) -> bool:
    """Whether it has structured data beyond what a site's template may put on every page, a holding page included."""
    return any(not _SITE_WIDE.fullmatch(found[1]) for mark in _TYPES for found in mark.finditer(response.body))


def holding_page(response: Response) -> Holding | None:
    """What the response is in place of the page, whatever its status; None for a real page, and when in doubt."""
    if not isinstance(response, TextResponse) or len(response.body) > MAX_BYTES:
        return None
    if media_type(response) not in ("text/html", "application/xhtml+xml", "text/plain", ""):
        return None
    asks_to_wait = _A_WAIT.search(header(response, "Retry-After")) is not None
    if not (asks_to_wait or _has_hint(response)) or has_own_record(response):
        return None
    try:
        page = _read(response.text)
    except Unusable:
        return None
    if page is None:
        return None
    if holding := _by_words(page, is_uncached="no-store" in listed(response, "Cache-Control").lower()):
        # Many a 404 says only that something went wrong.
        return None if holding.kind is Kind.FAULT and response.status >= 400 else holding
    if asks_to_wait and page.links <= 1 and not response.text.lstrip().startswith(("{", "[", "<?xml")):
        return Holding(Kind.SLOW_DOWN, "next to no text, and a Retry-After header")
    return None


class _Page(NamedTuple):
    title: str
    heading: str
    text: str
    links: int


def _has_hint(response: TextResponse) -> bool:
    """A quick test that spares nearly every real page a second parse."""
    body = response.body
    headlines = body if len(body) <= BARE_BYTES else excerpt_of(response).headlines
    text = headlines.decode(response.encoding, "replace").lower()
    return bool(_HINTS.find_matches_as_indexes(text)) or _OTHER_SCRIPT.search(text) is not None


def _read(html: str) -> _Page | None:
    """None if it has content of its own."""
    tree = parse_html(html)
    title = node.text() if (node := tree.css_first("head title")) else ""
    if tree.body is None:
        return None
    links = len(tree.css("a[href]"))
    for node in reversed(tree.body.css(_AROUND)):
        node.decompose()
    if tree.css_first(_OF_A_REAL_PAGE):
        return None
    main = tree.css_first("main, [role=main], #main, #content") or tree.body
    headings = main.css("h1") or main.css("h2")[:1]
    heading = " ".join(headings[-1].text().split()) if headings else ""
    for node in reversed(main.css("h1, h2, h3, p, div, li, br")):
        node.insert_after("\n")
    text = "\n".join(" ".join(words) for line in main.text().splitlines() if (words := line.split()))
    return None if len(text) > MAX_TEXT or _PRICE.search(text) else _Page(title, heading, text, links)


def _by_words(page: _Page, *, is_uncached: bool) -> Holding | None:
    heading, title, text = _clauses(page.heading), _clauses(page.title), _clauses(page.text)
    if heading and not (heading[0] in title and not _kind(heading[0]) and any(map(_kind, title)) and len(title) > 1):
        headline = heading  # unless it is only the site's name, which the title repeats beside a phrase
    else:
        headline = [clause for clause in title if _kind(clause)] or text[:1]
        text = [clause for clause in text if clause not in heading]
    if not headline or not all(map(_kind, headline)):
        return None
    said = {clause for clause in (*headline, *title, *text) if _kind(clause)}
    others = [clause for clause in text if clause not in said and clause not in title]
    in_text = said.intersection(text)
    is_sure = any(not UNSURE.fullmatch(clause) for clause in said)
    if len(said) > 1 and is_sure:
        pass  # two phrases bear each other out
    elif headline[0].isdigit() or headline[0] == "maintenance" or (others and not in_text):
        return None
    elif is_sure:
        if sum(map(len, others)) > 150 and not is_uncached:
            return None
    elif not (is_uncached or len(said) > 1 or (not others and page.links <= 1)):
        return None
    kind = _kind(headline[0])
    return Holding(kind, f'it says "{headline[0]}"') if kind else None


def _clauses(text: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _BREAK.split(text.lower().replace("\u2019", "'")))
    return [part for part in parts if part and not FILLER.fullmatch(part)]


def _kind(clause: str) -> Kind | None:
    return next((kind for kind, phrase in _PHRASES.items() if phrase.fullmatch(clause)), None)
