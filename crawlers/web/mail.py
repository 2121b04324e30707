"""A message in a mailing list's archive. MHonArc, Pipermail and Hypermail mark its parts with comments."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from html import escape, unescape
from typing import NamedTuple

from crawlers.utils.dates import parse_date
from crawlers.web.page import Page
from crawlers.web.parsing import parse_html

_ENDS = {
    "<!--X-Body-of-Message-->": "<!--X-Body-of-Message-End-->",
    "<!--beginarticle-->": "<!--endarticle-->",
    '<!-- body="start" -->': '<!-- body="end" -->',
}
_START = re.compile("|".join(_ENDS))
_LONGEST_HEAD = 50_000
_DATE = re.compile(r'<!--X-Date: ([^<>]{8,60}) -->|<!-- sent="([^"]{8,60})"|<BR>\s*<I>([^<>]{8,60})</I>')
_AUTHOR = re.compile(r'<em>From</em>: ([^<>]{1,200})|<!-- name="([^"]{1,200})"|</H1>\s*<B>([^<>]{1,200})</B>')
_AROUND_THE_BODY = "address.headers, span.quotelev1, span.quotelev2, span.quotelev3, span.quotelev4, blockquote"


class Message(NamedTuple):
    html: str
    """Its subject, author and body, without the archive's links."""
    own_words: str
    """The body without what it quotes."""
    sent: str | None


def message_of(page: Page) -> Message | None:
    start = _START.search(page.html, 0, _LONGEST_HEAD)
    if start is None or (end := page.html.find(_ENDS[start[0]], start.end())) < 0:
        return None
    head, body = page.html[: start.start()], page.html[start.end() : end]
    author = _first(_AUTHOR, head).partition("<")[0].strip(' "')
    byline = f"<p>From: {escape(author)}</p>" if author and 'class="headers"' not in body else ""
    return Message(f"<h1>{escape(page.title)}</h1>{byline}{body}", _unquoted(body), _day(_first(_DATE, head)))


def _first(pattern: re.Pattern[str], head: str) -> str:
    found = pattern.search(head)
    return unescape(found[found.lastindex or 0]) if found else ""


def _day(date: str) -> str | None:
    """In the sender's time zone. An archive may write the date in its own language."""
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(date).date().isoformat()
    return parse_date(re.sub(r" \d\d:\d\d:\d\d(?: [A-Z]{3,5})?", "", date))


def _unquoted(body: str) -> str:
    tree = parse_html(body)
    for node in reversed(tree.css(_AROUND_THE_BODY)):
        node.decompose(recursive=False)
    lines = tree.body.text().split("\n") if tree.body else []
    return " ".join(word for line in lines if not line.lstrip().startswith(">") for word in line.split())
