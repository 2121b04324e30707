"""Takes out of a body what is no part of its text: bylines, credited captions and links to further reading."""

import re

from selectolax.lexbor import LexborNode

from crawlers.web.blocks import Block, blocks_of
from crawlers.web.byline_text import bylines_around, is_bare_date
from crawlers.web.clutter import classes_of, is_same
from crawlers.web.found_text import FoundText, letters_of
from crawlers.web.notices import ADVERTISEMENT, CREDIT

_ABOUT_THE_TEXT = re.compile(
    r"(?:^|[\s_-])(?:by-?line|dateline|meta|metadata|author|date|timestamp|published|tags|tag-?list|post-terms|credits?"
    r"|categories|copyright|posted-on|print-(?:header|only)|kicker|gallery|slideshow|carousel)(?:$|[\s_-])",
    re.IGNORECASE,
)
_CAPTION = "figcaption, [class*=caption i]:not(table)"
"""A table's class may say where its caption stands."""
_NUMBERED = re.compile(r"(?:[^\W\d]{1,12}\s?\d+(?:[.-]\d+)*[.:]|[^\W\d]{1,4}\.\s?\d+(?:[.-]\d+)*)\s")
_TITLE_OF_CODE = ".code-title, figure:has(> pre) > figcaption"
_STARLIGHT_PARTS = ".sl-markdown-content :is(.card > *, .sl-link-card, starlight-file-tree li)"
"""Its cards and file trees."""
_PARTS_OF_A_TEXT = (
    ".line-block, .line-block > .line, .column-margin, .csl-entry, [role=doc-biblioentry], div[class*=callout-title],"
    f" [role=tabpanel], li > details > summary, {_TITLE_OF_CODE}, {_STARLIGHT_PARTS}"
)
"""Verses, remarks in the margin, the entries of a bibliography, the titles of notes and code, tabs and trees."""
_POINTER = re.compile(
    r"\W*(?:related|read|see|more|also|watch|next|lesen|lire|leia|lee|leggi|читайте)\b[^:]{0,20}:", re.I
)
STRUCTURE = {"pre", "li", "tr", "dd", "dt", "blockquote", "h2", "h3", "h4", "h5", "h6"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_HOLDS_WORDS = "a, p, li, ul, ol, h1, h2, h3, h4, h5, h6, time, b, i:not([title], .checklist i), em, strong"
"""These go when they are empty. An icon may stand for a note's label or a task's box."""
WRITTEN = "data-forage-body"
"""The attribute of an element that is known to be the body, or one of its blocks."""
_SENTENCE_ENDS = tuple('.!?:"”。')
SHORT_TEXT = 400
"""In a text below this size, length does not tell a byline from a paragraph."""


def trim(body: LexborNode, title: str, letters: str, host: str) -> None:
    """Takes out the title, the lines about the text, and what only points to other pages."""
    size = len(body.text())
    for node in reversed(body.css("[class]:not(pre *, code *, p *, li *, td *, blockquote *)")):
        names = re.sub(r"\b(?:tag|category|author)-\S+", "", node.attrs.get("class") or "")
        if not is_same(node, body) and _ABOUT_THE_TEXT.search(names) and len(node.text()) < 0.3 * size:
            _remove_text(node)
    blocks, found = blocks_of(body, host), FoundText(letters)
    is_named = WRITTEN in body.attrs
    captions = {inner.mem_id for node in body.css(_CAPTION) if len(node.text()) < 0.3 * size for inner in node.css("*")}
    written = {
        inner.mem_id
        for node in body.css(f"[{WRITTEN}]")
        for inner in node.css(f"[{WRITTEN}], p, pre, li, tr, h2, h3, h4")
    }
    written |= {node.mem_id for node in body.css(_PARTS_OF_A_TEXT)}
    numbered = {inner.mem_id for node in body.css("figcaption") if _is_numbered(node) for inner in node.css("*")}
    captions -= {inner.mem_id for node in body.css(_TITLE_OF_CODE) for inner in node.css("*")}
    held = [found.holds(block) for block in blocks]
    kept = []
    for block, is_found in zip(blocks, held, strict=True):
        tag, length = block.owner.tag, len(block.text)
        if (tag in _HEADINGS and letters_of(block.text) == title) or ADVERTISEMENT.fullmatch(block.text[:100]):
            keep = False
        elif block.owner.mem_id in captions:
            keep = block.owner.mem_id in numbered or _is_authors_caption(block)
        elif tag == "pre":
            keep = True
        elif block.linked > 0.5 * length and _POINTER.match(block.text):
            keep = False
        elif block.internal > 0.75 * length:
            keep = is_found and tag in STRUCTURE
        elif block.linked > 0.6 * length:
            is_boxed = tag == "div" and block.owner.mem_id not in written and not is_same(block.owner, body)
            keep = (is_found or block.owner.mem_id in written) and not is_boxed
        else:
            keep = (
                is_found
                or tag in STRUCTURE
                or tag == "p"
                or is_same(block.owner, body)
                or block.owner.mem_id in written
            )
        kept.append(keep)
    dates: set[int] = set()
    if not is_named and sum(len(block.text) for block in blocks) < SHORT_TEXT:
        dates = {at for at, block in enumerate(blocks) if is_bare_date(block)}
        kept = _without_bylines(blocks, [keep or at in dates for at, keep in enumerate(kept)], title)
    is_sure = [
        keep and (block.owner.mem_id in written or block.owner.tag == "pre" or (is_found and _is_text(block)))
        for block, keep, is_found in zip(blocks, kept, held, strict=True)
    ]
    sure = [at for at, yes in enumerate(is_sure) if yes]
    first, last = (sure[0], sure[-1]) if sure and not is_named else (0, len(blocks) - 1)
    while first > 0 and kept[first - 1] and (first - 1 in dates or _leads_in(blocks[first - 1], blocks[first])):
        first -= 1
    while last + 1 < len(blocks) and kept[last + 1] and _goes_on(blocks[last], blocks[last + 1]):
        last += 1
    while last > first and (not kept[last] or _leads_away(blocks[last])):
        last -= 1
    dropped = [block for at, block in enumerate(blocks) if not (first <= at <= last and kept[at])]
    for node in (node for block in dropped for node in block.nodes):
        node.decompose()
    for node in reversed(body.css(_HOLDS_WORDS)):
        if not is_same(node, body) and not node.text() and node.css_first("img") is None:
            node.decompose()


def _without_bylines(blocks: list[Block], kept: list[bool], title: str) -> list[bool]:
    places = [
        at for at, block in enumerate(blocks) if block.owner.tag not in _HEADINGS or letters_of(block.text) != title
    ]
    bylines = {places[at] for at in bylines_around([blocks[at] for at in places])}
    return [keep and at not in bylines for at, keep in enumerate(kept)]


def _is_authors_caption(block: Block) -> bool:
    """A publisher's captions come with the picture, and have a frame and a credit of their own."""
    names = classes_of(block.owner)
    is_plain = all(name.startswith(("wp-", "tr-")) for name in names) and (names or block.owner.tag == "figcaption")
    return bool(is_plain) and block.owner.css_first("span, cite, small") is None and not CREDIT.search(block.text)


def _is_numbered(caption: LexborNode) -> bool:
    """The text refers to "Figure 2", so that caption is the author's whatever its frame."""
    words = caption.text().strip()
    return _NUMBERED.match(words) is not None and not CREDIT.search(words)


def _leads_away(block: Block) -> bool:
    """At the end of a text, a heading or a link to the same site belongs to a list of further reading."""
    share = 0.35 if block.owner.tag == "li" else 0.75
    is_label = len(block.text) < 30 and block.text.endswith((":", "...", "…"))
    return block.owner.tag in _HEADINGS or block.internal > share * len(block.text) or is_label


def _is_text(block: Block) -> bool:
    return len(block.text) > 50 or block.owner.tag in ("p", "li", "tr")


def _leads_in(block: Block, after: Block) -> bool:
    is_beside = is_same(block.owner, after.owner) or is_same(block.owner.parent, after.owner.parent)
    is_sentence = block.text.endswith(_SENTENCE_ENDS) or len(block.text) > 150
    return block.owner.tag in STRUCTURE or (is_sentence and (is_beside or is_same(block.owner, after.owner.parent)))


def _goes_on(before: Block, block: Block) -> bool:
    tag = block.owner.tag
    return tag in STRUCTURE or tag == "figcaption" or (tag == "p" and is_same(block.owner.parent, before.owner.parent))


def _remove_text(node: LexborNode) -> None:
    for text in [part for part in node.traverse(include_text=True) if part.is_text_node]:
        text.decompose()
