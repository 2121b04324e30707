"""Redirects that are not 3xx: a `Refresh` header, a meta refresh, or a script that does nothing but leave."""

import mimetypes
import re
from typing import NamedTuple

from scrapy.http import Response, TextResponse
from selectolax.lexbor import LexborHTMLParser

from crawlers.errors import Unusable
from crawlers.web.excerpts import excerpt_of
from crawlers.web.holding import has_own_record, holding_page
from crawlers.web.page import is_html
from crawlers.web.parsing import parse_html
from crawlers.web.shells import text_without_frame
from crawlers.web.urls import PageUrl, resolve

AT_ONCE = 1
"""Seconds within which nobody reads a page, whatever it holds."""
MAX_DELAY = 60
MAX_TEXT, MAX_LINKS = 300, 2
"""Of a page that only says where it is going."""

_SCRIPTED_BYTES = 4096
_FIELDS = "form :is(textarea, select, input:not([type=hidden i], [type=submit i], [type=button i]))"
_META = re.compile(rb"""-equiv\s*+=\s*+["']?refresh""")
_CONTENT = re.compile(r"\s*+(?=[\d.])(\d*+)[\d.]*+(?:$|(?=[;,\s])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*))", re.I | re.DOTALL)
_LEAVE = (
    r"(?:(?:window|document|top|self|parent)\.)*location(?:(?:\.href)?\s*=\s*|\.(?:replace|assign)\(\s*)"
    r"""(?P<quote>["'])(?P<url>[^"']+)(?P=quote)(?:\s*\+\s*(?:window\.)?location\.hash)?[\s);]*+"""
)
_FUNCTION = r"(?:function\s*\(\)|\(\)\s*=>)\s*\{?\s*"
_SCRIPT = re.compile(
    rf"""\s*(?:<!--\s*)?(?:(?:window\.)?(?:setTimeout\(\s*(?:{_FUNCTION}|["'])|onload\s*=\s*{_FUNCTION}))?{_LEAVE}"""
    r"""[\s}"']*+(?:,\s*(?P<delay>\d{1,9})\s*\))?[\s;]*+(?://\s*-->\s*)?"""
)


class _Refresh(NamedTuple):
    delay: float
    reference: str


def refresh_target(response: Response) -> str | None:
    """Where the page sends a browser before it has anything to read. It is the page's own URL for a cookie check."""
    body = response.body
    may_leave = len(body) <= _SCRIPTED_BYTES and b"location" in body
    stated = response.headers.get(b"Refresh")
    if not (stated or (is_html(response) and (may_leave or _META.search(excerpt_of(response).meta_tags)))):
        return None
    try:
        tree = parse_html(response.text if isinstance(response, TextResponse) else "")
    except Unusable:
        return None
    url = PageUrl.of(response)
    found = [(refresh, url) for refresh in [_parsed(stated.decode(errors="replace") if stated else "")] if refresh]
    if is_html(response):
        base = tree.css_first("base[href]")
        base_url = url.moved((base and resolve(base.attrs.get("href") or "", url)) or url)
        found += [(refresh, base_url) for refresh in _in_markup(tree)]
    if not found:
        return None
    (delay, reference), base_url = min(found, key=lambda each: each[0].delay)
    target = resolve(reference, base_url) if reference.strip() else str(url)
    if target is None or delay > MAX_DELAY or (target == url and b"Set-Cookie" not in response.headers):
        return None
    is_download = (mimetypes.guess_type(target.partition("?")[0])[0] or "text/").partition("/")[0] != "text"
    if (delay > AT_ONCE or is_download or target == url) and (has_own_record(response) or _has_content(response, tree)):
        return None
    return None if holding_page(response) else target


def _in_markup(tree: LexborHTMLParser) -> list[_Refresh]:
    """A refresh inside `<noscript>` is for browsers that run no scripts, and mostly leads to a page that says so."""
    metas = tree.css("meta[http-equiv=refresh i]:not(noscript *)")
    found = [refresh for meta in metas if (refresh := _parsed(meta.attrs.get("content") or ""))]
    scripts = [node.text() for node in tree.css("script")] + [tree.body and tree.body.attrs.get("onload")]
    leaving = (_SCRIPT.fullmatch(text) for text in scripts if isinstance(text, str) and len(text) <= _SCRIPTED_BYTES)
    return found + [_Refresh(int(it["delay"] or 0) / 1000, it["url"].replace("\\/", "/")) for it in leaving if it]


def _parsed(content: str) -> _Refresh | None:
    """By the HTML standard's steps for a declarative refresh."""
    if not (found := _CONTENT.match(content)):
        return None
    reference = found[2] or ""
    if reference[:1] in ("'", '"'):
        reference = reference[1:].partition(reference[0])[0]
    return _Refresh(float(found[1] or 0), reference)


def _has_content(response: Response, tree: LexborHTMLParser) -> bool:
    if not isinstance(response, TextResponse):
        return bool(response.body)
    has_form = tree.css_first(_FIELDS) is not None
    return has_form or len(text_without_frame(tree)) > MAX_TEXT or len(tree.css("a[href]")) > MAX_LINKS
