"""Which links lead to the same page in another language, as pages state it with `hreflang`."""

from typing import NamedTuple

from crawlers.web.page import Page
from crawlers.web.urls import resolve

_MOST = 500


class Alternates(NamedTuple):
    language: str
    """The page's own; empty if it states none."""
    others: dict[str, str]
    """The language of each other address."""


def alternates_of(page: Page) -> Alternates:
    if "hreflang" not in page.html:
        return Alternates("", {})
    nodes = page._shown.css("a[hreflang][href], link[rel~=alternate i][hreflang][href]")[:_MOST]
    pairs = ((resolve(node.attrs.get("href") or "", page.base_url), node.attrs.get("hreflang")) for node in nodes)
    others = {url: _primary(language) for url, language in pairs if url and _primary(language)}
    own = others.pop(page.url, "")
    return Alternates(_primary(page.language) or own, others)


def _primary(tag: object) -> str:
    code = tag.strip().lower().replace("_", "-").partition("-")[0] if isinstance(tag, str) else ""
    return "" if code == "x" else code
