"""Finding a page's JSON-LD scripts and its base URL without building its tree.

One regular expression follows the HTML standard's tokeniser as far as the last place where the wanted tag could be.
Where the tokeniser alone cannot tell what a browser would do, the page goes to a real parser.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import TypeAlias

from crawlers.structured.nextjs import queued_scripts, streamed_scripts

Element: TypeAlias = tuple[dict[str, str], str]
"""Attributes and text."""

DESCRIBING = frozenset({"alternate", "describedby", "meta"})
"""The relations under which a page links to its own JSON-LD."""

_NAME_END = rb"(?=[\t\n\f\r />])"
_NAME = rb"[^\t\n\f\r />]*+"
# Gives up on an `=` where a name should start, as in `<a ="x>">`: the quote after it opens no value.
_ATTRIBUTES = (
    rb"""(?>[^>=]++(?>(?<![\t\n\f\r /])=(?:"[^"]*+"|'[^']*+'|(?![\t\n\f\r "'])[^\t\n\f\r >]*+))?+"""
    rb"""|(?<=[^\t\n\f\r /"'] )= ?+(?:"[^"]*+"|'[^']*+'))*+>"""
)
_RAW = rb"(?i:script|style|title|textarea|xmp|iframe|noembed|noframes)"
_ISLAND = rb"(?i:svg|math|template)"
_SPECIAL = rb"(?:%s|%s|(?i:base|plaintext|frameset))%s" % (_RAW, _ISLAND, _NAME_END)
_COMMENT = rb"<!--(?:-?>|.*?--!?>)"
_ORDINARY = rb"<(?:/[a-zA-Z]|(?!%s)[a-zA-Z])%s%s" % (_SPECIAL, _NAME, _ATTRIBUTES)
_STRAY = rb"<(?:!(?!--)|\?|/(?![a-zA-Z]))[^>]*+>|<(?![a-zA-Z/!?])"

_PLAIN_RUN = re.compile(rb"[^<]*+(?>(?:%s|%s|%s)[^<]*+)*+" % (_ORDINARY, _COMMENT, _STRAY), re.DOTALL)
_SPECIAL_TAG = re.compile(rb"<(%s)(%s)" % (_SPECIAL, _ATTRIBUTES))
# The inside of an <svg>, <math> or <template> that reads the same by HTML's rules and by those for foreign content.
_PLAIN_ISLAND = re.compile(
    rb"(?>[^<]++|(?!</%s%s)%s|%s|<(?i:title|style)%s%s(?<!/>)[^<]*+</(?i:title|style)>)*+</(%s)>"
    % (_ISLAND, _NAME_END, _ORDINARY, _COMMENT, _NAME_END, _ATTRIBUTES, _ISLAND),
    re.DOTALL,
)
_ENDS = {
    name: re.compile(rb"</(?i:%s)%s" % (name, _NAME_END))
    for name in (b"script", b"style", b"title", b"textarea", b"xmp", b"iframe", b"noembed", b"noframes")
}
_INNER_SCRIPT = re.compile(rb"<(?i:script)" + _NAME_END)
_ATTRIBUTE = re.compile(r"""([^\t\n\f\r />=]+)(?: ?= ?(?:"([^"]*)"|'([^']*)'|([^\t\n\f\r >]*)))?""")

# Two searches, since each is fast for starting with a fixed character. ASP.NET writes the plus as an entity.
_TYPE_MARKS = (re.compile(rb"\+(?i:json)"), re.compile(rb"&(?:#[xX]0*2[bB];?|#0*43;?|plus;)(?i:json)"))
_LINK_MARK = re.compile(rb"<(?i:link\s[^<>]{0,3000}?application/ld)")
_BASE_MARK = re.compile(rb"<(?i:base)" + _NAME_END)


class _NeedsTree(Exception):
    """The page has something that only a full parser reads rightly."""


def jsonld_scripts(html: bytes, encoding: str) -> list[str]:
    """The text of each JSON-LD script, in page order. The encoding must be a superset of ASCII."""
    last = max((mark.start() for pattern in _TYPE_MARKS for mark in pattern.finditer(html)), default=-1)
    try:
        scripts = list(_scan(html, encoding, b"script", last))
    except _NeedsTree:
        scripts = parsed_elements(html, encoding, "script")
    texts = [text for attributes, text in scripts if is_jsonld_type(attributes.get("type", ""))]
    if last >= 0 and b"self.__next_" in html:
        page = html.decode(encoding, "replace")
        sent = queued_scripts(page) + (streamed_scripts(page) if html.count(b"ld+json") > 2 * len(texts) else [])
        known = {text.strip() for text in texts}
        texts += [text for text in dict.fromkeys(sent) if text.strip() not in known]
    return texts


def jsonld_links(html: bytes, encoding: str) -> list[str]:
    """The `href` of each `<link>` to a JSON-LD document about the page."""
    if not _LINK_MARK.search(html):
        return []
    return [
        attributes["href"]
        for attributes, _ in parsed_elements(html, encoding, "link[href][rel][type]")
        if is_jsonld_type(attributes["type"]) and not DESCRIBING.isdisjoint(attributes["rel"].lower().split())
    ]


def base_href(html: bytes, encoding: str) -> str | None:
    last = max((mark.start() for mark in _BASE_MARK.finditer(html)), default=-1)
    try:
        bases = list(_scan(html, encoding, b"base", last))
    except _NeedsTree:
        bases = parsed_elements(html, encoding, "base")
    return next((attributes["href"] for attributes, _ in bases if "href" in attributes), None)


def is_jsonld_type(media_type: str) -> bool:
    return media_type.partition(";")[0].strip().lower() == "application/ld+json"


def parsed_elements(html: bytes, encoding: str, name: str) -> list[Element]:
    from crawlers.web.parsing import parse_html

    found = parse_html(html.decode(encoding, "replace")).css(name)
    return [({key: value or "" for key, value in node.attributes.items()}, node.text()) for node in found]


def _scan(html: bytes, encoding: str, wanted: bytes, last: int) -> Iterator[Element]:
    """The `wanted` elements that start at or before `last`, less scripts that cannot be JSON-LD."""
    at = 0
    while at <= last:
        run = _PLAIN_RUN.match(html, at)
        assert run is not None
        if run.end() > last:
            return
        tag = _SPECIAL_TAG.match(html, run.end())
        if tag is None:
            raise _NeedsTree
        name, start = tag[1].lower(), tag.end()
        at = _content_end(html, name, start, self_closed=tag[2].endswith(b"/>"))
        if name == wanted and (name != b"script" or b"json" in tag[2].lower()):
            text = html[start:at].decode(encoding, "replace")
            text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
            yield _attributes(tag[2].decode(encoding, "replace")), text


def _content_end(html: bytes, name: bytes, start: int, *, self_closed: bool) -> int:
    if name == b"base":
        return start
    if name in _ENDS:
        closing = _ENDS[name].search(html, start)
        end = closing.start() if closing else len(html)
        # After `<!--` and `<script`, the next `</script>` does not end the element.
        comment = html.find(b"<!--", start, end) if name == b"script" else -1
        if comment < 0 or not _INNER_SCRIPT.search(html, comment, end):
            return end
    elif not self_closed and (island := _PLAIN_ISLAND.match(html, start)) and island[1].lower() == name:
        return island.end()
    raise _NeedsTree


def _attributes(text: str) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(text))  # the first of two with one name counts
    return {name.lower(): unescape("".join(value)) for name, *value in pairs}
