"""What one element of an XML sitemap, an RSS channel or an Atom feed says about a page."""

import re
from html import unescape
from html.entities import html5
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawlers.web.urls import resolve

ENTRY_TAGS = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)

_MAX_TITLE = 300
_SCHEMES = ("http://", "https://")
_UNSEEN = " \xa0\u200b\ufeff"
_ENCODED = re.compile(r"https?%3A(?:%2F%2F|//)", re.IGNORECASE)
_REFERENCE = re.compile(r"&((?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});)")
_MAX_ESCAPES = 4
_RELATIONS = "http://www.iana.org/assignments/relation/"  # RFC 4287 holds a name after this equal to the name alone


class SitemapEntry(NamedTuple):
    url: str
    is_sitemap: bool = False
    lastmod: str = ""
    """As written."""
    tracks_edits: bool = True
    """False for a date of publication, which an edit leaves as it is."""
    title: str = ""
    """A feed's entries have one."""
    published: str = ""
    """As a feed writes it."""


def entry_of(element: Any, form: str, base: str) -> SitemapEntry | None:
    """None for an element that only has the name of an entry, such as an extension's."""
    space, brace, name = element.tag.rpartition("}")
    own = space + brace
    if form in ("XML", "index") and name in ("url", "sitemap"):
        parent = element.getparent()
        if parent is None or (parent.getparent() is not None and parent.tag != element.tag):
            return None
        # Extensions have a <loc> of their own, in another namespace.
        location = _text(element, f"{own}loc") or _text(element, "{*}loc") or (element.text or "").strip()
        return SitemapEntry(location, name == "sitemap" or form == "index", _text(element, "{*}lastmod"))
    if form == "RSS" and name == "item":
        guid = _text(element, f"{own}guid")  # the last resort, so it is tried even where it claims to be no permalink
        location = _text(element, f"{own}link") or (guid if WEB_ADDRESS.match(guid) else "")
        return _dated(location, _text(element, "{*}updated"), element, "{*}pubDate", "{*}date")
    if form == "Atom" and name == "entry":
        updated = _text(element, f"{own}updated") or _text(element, f"{own}modified")
        return _dated(_atom_link(element, own, base), updated, element, "{*}published", "{*}issued")
    return None


def _atom_link(entry: Any, own: str, base: str) -> str:
    """An entry may have an alternate for each media type; the web page is the one with markup."""
    links = [link for link in entry.iterchildren(f"{own}link") if link.get("href")]
    links.sort(key=lambda link: "html" not in link.get("type", "html").lower())
    for relation in ("alternate", "self"):
        for link in links:
            if link.get("rel", "alternate").removeprefix(_RELATIONS) == relation:
                return resolve(link.get("href"), resolve(link.base or "", base)) or ""
    return ""


def _dated(location: str, updated: str, element: Any, *published_tags: str) -> SitemapEntry:
    published = next(filter(None, (_text(element, tag) for tag in published_tags)), "")
    tracks_edits, title = bool(updated) or not published, _text(element, "{*}title")[:_MAX_TITLE]
    return SitemapEntry(location, False, updated or published, tracks_edits, title, published)


def _text(element: Any, tag: str) -> str:
    for child in element.iterchildren(tag):
        return (child.text or "").strip()
    return ""


def as_meant(address: str, sitemap_url: str) -> str:
    """Undoes HTML's escapes, also inside CDATA or made twice, a whole address's percent-encoding, and a lost scheme."""
    address = address.strip(_UNSEEN)
    if not address.startswith(_SCHEMES):
        if _ENCODED.match(address):
            address = unquote(address)
        elif (host := address.partition("/")[0].removeprefix("www.")) and f"/{host}/" in _without_www(sitemap_url):
            address = f"//{address}"
    for _ in range(_MAX_ESCAPES):
        if "&" not in address or address == (address := _REFERENCE.sub(_character, address)):
            break
    return address.strip(_UNSEEN)


def _without_www(url: str) -> str:
    return "/".join(url.split("/", 3)[:3]).replace("//www.", "//") + "/"


def _character(reference: re.Match[str]) -> str:
    """Only whole names count, since `&copy=1` and `&regions;` are parts of queries."""
    return unescape(reference[0]) if reference[1][0] == "#" else html5.get(reference[1], reference[0])
