"""The standfirst: the sentence or two under a headline, which themes set apart from the body of the post."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlers.utils.dates import parse_date
from crawlers.utils.words import CAMEL_CASE
from crawlers.web.blocks import BLOCKS, Block, blocks_of
from crawlers.web.byline_text import LONGEST_BYLINE, NAME, is_byline, is_prose
from crawlers.web.clutter import ancestry, is_declared
from crawlers.web.found_text import KEY, letters_of
from crawlers.web.notices import NOTICE
from crawlers.web.raised_text import write_raised_text

_NAME = re.compile(
    r"(?:^|[\s_-])(?:stand-?first|dek|deck|lead|lede|sub-?(?:title|head(?:ing|line)?)|excerpt|summary|intro|description"
    r"|abstract|alternative-headline|chapo|perex)(?:$|[\s_-])",
    re.IGNORECASE,
)
_OF_SOMETHING_ELSE = re.compile(
    r"(?:^|[\s_-])(?:site|author|name|by-?line|meta|date|caption|credit|image|photo|archive|taxonomy|term|card"
    r"|blog-description|tagline|slogan|sponsor(?:ed)?|affiliate|disclosure|disclaimer|cta|rating|video-description"
    r"|lead-(?:gen|form|magnet|capture))(?:$|[\s_-])",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(rf"(?i:by) {NAME}")
_PERSON = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+(?: [A-Z]\.)? [A-ZÀ-Þ][a-zß-ÿ'-]+")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’»)]?$")
_NEVER_INSIDE = "img, figure, table, pre, form, h1"
_NEVER_AROUND = frozenset({"figure", "a", "ul", "ol", "table", "blockquote", "pre", "article", "form"})
_LEVELS, _SIBLINGS, _DEPTH = 3, 4, 2
"""How far from the headline it may stand: in wrappers around it, in elements after those, and inside them."""
_SHORTEST_UNNAMED, _LONGEST = 30, 700
_OPENING = 3000


class Standfirst(NamedTuple):
    text: str
    html: str


def missing_standfirst(heading: LexborNode | None, text: str) -> Standfirst | None:
    """None if the post has none, or if its `text` has it already. Only the headline's surroundings are looked at."""
    if heading is None:
        return None
    for node in _after(heading):
        if is_declared(node):
            break
        is_named = _NAME.search(_names(node)) is not None or (node.tag == "p" and _parent_tag(node) == "hgroup")
        if (is_named or _is_in_header(node)) and (found := _read(node)):
            if is_named or (len(found.text) >= _SHORTEST_UNNAMED and _SENTENCE_END.search(found.text)):
                return None if _is_repeated(found.text, f"{heading.text().strip()}\n{text[:_OPENING]}") else found
        elif node.tag == "p" and len(words := node.text().strip()) > KEY and _is_repeated(words, text[:_OPENING]):
            break  # The body has begun.
    return None


def _after(heading: LexborNode) -> Iterator[LexborNode]:
    for above in islice(ancestry(heading), _LEVELS):
        if above.tag in ("article", "main", "body"):
            return
        yield from _elements_from(above.next, _DEPTH)


def _elements_from(node: LexborNode | None, depth: int) -> Iterator[LexborNode]:
    left = _SIBLINGS
    while node is not None and left:
        if node.is_element_node:
            left -= 1
            if node.tag not in _NEVER_AROUND and not _OF_SOMETHING_ELSE.search(_names(node)):
                yield node
                if depth and node.tag != "p":
                    yield from _elements_from(node.child, depth - 1)
        node = node.next


def _names(node: LexborNode) -> str:
    return CAMEL_CASE.sub("-", f"{(node.attrs.get('class') or '')[:300]} {node.attrs.get('itemprop') or ''}")


def _parent_tag(node: LexborNode) -> str | None:
    return node.parent.tag if node.parent is not None else None


def _is_in_header(node: LexborNode) -> bool:
    """Whether it is a paragraph of an article's own header, which themes with utility classes give no name."""
    if node.tag != "p" or _parent_tag(node) != "header":
        return False
    return any(above.tag == "article" for above in islice(ancestry(node), 5))


def _read(node: LexborNode) -> Standfirst | None:
    """None for what is too long, a byline or mostly links. Themes give those the same names."""
    if len(node.text()) > 4 * _LONGEST or node.css_first(_NEVER_INSIDE) is not None or _is_within_line(node):
        return None
    copy = node.clone()
    html = copy.inner_html or ""
    write_raised_text(copy.css("sup, sub"))
    blocks = blocks_of(copy)
    text = "\n".join(block.text for block in blocks)
    if not 0 < len(text) <= _LONGEST or sum(block.linked for block in blocks) * 2 > len(text):
        return None
    if any(map(_is_about_the_post, blocks)) or (node.css_first("time") and not all(map(is_prose, text.split("\n")))):
        return None
    if len(blocks) > 1 and any(block.owner.tag not in ("p", "li") for block in blocks):
        return None  # It is a table or a part of the layout.
    has_blocks = any(child.tag in BLOCKS for child in node.iter())
    return Standfirst(text, html if has_blocks else f"<p>{html}</p>")


def _is_about_the_post(block: Block) -> bool:
    """Whether it says who wrote the post, when, or who paid for it."""
    text = block.text
    if is_byline(block) or NOTICE.match(text) or _OF_SOMETHING_ELSE.search(_names(block.owner)):
        return True
    if len(text) > LONGEST_BYLINE or _SENTENCE_END.search(text):
        return False
    if _SIGNATURE.match(text) or _PERSON.fullmatch(text):
        return True
    return parse_date(text, "en-GB") is not None and not is_prose(text)


def _is_within_line(node: LexborNode) -> bool:
    """The first words of a paragraph may be called its lead."""
    return node.tag not in BLOCKS and node.parent is not None and bool(node.parent.text(deep=False).strip())


def _is_repeated(words: str, text: str) -> bool:
    """An excerpt that an engine made is the opening of the body, often cut short."""
    key = letters_of(words)[:KEY]
    if len(key) == KEY:
        return key in letters_of(text)
    is_cut = words.rstrip("] ").endswith(("…", "..."))
    lines = (letters_of(line) for line in text.split("\n"))
    return any(line == key or (line.startswith(key) and (is_cut or _SENTENCE_END.search(words))) for line in lines)
