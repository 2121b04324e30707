"""The address that a page names as its own, found without parsing the whole page."""

import re

from selectolax.lexbor import LexborHTMLParser

from crawlers.web.urls import resolve

_TAG = re.compile(
    rb"<(?:!(?=--).*?(?:-->|\Z)|script\b.*?(?:</script|\Z))|(<link\s[^<>]{0,2500}?canonical[^<>]{0,2500}>)",
    re.IGNORECASE | re.DOTALL,
)
"""A comment or script is matched too, so that a tag inside it is not."""
_HEAD = 2**19


def canonical_link(body: bytes, url: str) -> str | None:
    tags = b"".join([tag for tag in _TAG.findall(body, 0, _HEAD) if tag][:5]).decode(errors="replace")
    link = LexborHTMLParser(tags).css_first('link[rel~="canonical" i]') if tags else None
    return resolve(href, url) if link and (href := link.attributes.get("href")) else None
