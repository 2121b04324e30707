"""Recognises a page that is empty until its scripts have run."""

import re
from itertools import islice

from scrapy.http import Response
from selectolax.lexbor import LexborHTMLParser

from crawlers.errors import Unusable
from crawlers.web.holding import has_own_record
from crawlers.web.page import is_html
from crawlers.web.parsing import parse_html

SHELLS = "script shells"
"""The name of their counter."""
MAX_TEXT = 40
"""Characters outside the menus, header and footer: room for "Loading"."""

_LARGEST_CHECK = 100_000
_CHECK = re.compile(
    rb"<(?:title|h1|h2)\b[^<>]{0,200}>\s*+(?:please )?(?:just a moment|one moment|checking your browser"
    rb"|verify(?:ing)? (?:that )?you are (?:a )?human|are you a (?:robot|human)|security check|access denied)",
    re.IGNORECASE,
)
_MAX_BLOCKS = 15
_BLOCK = re.compile(rb"</(?:a|p|li|h[1-3]|td)>")
_PROGRAM = re.compile(rb"<(?i:script)(?![^<>]{0,200}json)")
_UNSEEN = ["script", "style", "noscript", "template", "svg"]
_AROUND = [*_UNSEEN, "nav", "header", "footer"]
_CONTENT = "a[href]:not([href^='#']), img, video, audio, iframe, frame, embed, object, input"
_MENU = "nav a[href], header a[href]"
_PLACES = frozenset({"div", "main", "section", "article", "span", "i", "ul", "ol", "table", "tbody", "canvas"})
_GALLERY = "div[id*=gallery i], div[class*=gallery i]"
_LONGEST_CALLER = 2000
"""A longer script is a program, and does more than hand the page's data to one."""
_EMPTY_LIST = re.compile(r"\b(?:var|let|const)\s++([\w$]++)\s*+=\s*+\[\s*+\]")
_OTHER_DATA = re.compile(
    r"\b(?:fetch|XMLHttpRequest|ajax|axios|getJSON|import|WebSocket|EventSource)\b|\.(?:get|post|load)\("
    r"|[\"'`][^\"'`\s/]*+/|\[\s*+[{\"']"
)
"""A request, an address or a list that is not empty."""


def is_blank_or_check(response: Response) -> bool:
    """Such a response, like a shell, shows nothing of what the page holds."""
    body = response.body
    return not body.strip() or (len(body) <= _LARGEST_CHECK and _CHECK.search(body) is not None)


def is_script_shell(response: Response) -> bool:
    body = response.body
    if "rendered" in response.flags or _has_many_blocks(body):
        return False
    if not (_PROGRAM.search(body) and is_html(response)) or has_own_record(response):
        return False
    try:
        tree = parse_html(response.text)
    except Unusable:
        return False
    galleries = tree.css(_GALLERY)
    is_drawn = galleries and any(_draws_empty_list(script.text()) for script in tree.css("body script:not([src])"))
    filled = {gallery.mem_id for gallery in galleries} if is_drawn else set()
    tree.strip_tags(_UNSEEN)
    is_finished = tree.css_first(_MENU) is not None and not _has_place_to_fill(tree, filled)
    if len(text_without_frame(tree)) > MAX_TEXT or tree.css_first(_CONTENT) is not None:
        return False
    for node in reversed(tree.css("h1, a")):  # Only links within the page are left, such as one that skips the menu.
        node.decompose()
    return not is_finished or bool(text_without_frame(tree))  # What is left may be "Loading".


def _has_many_blocks(body: bytes) -> bool:
    """It looks from the middle first, since the first half of many a page is styles and scripts."""
    return any(next(islice(_BLOCK.finditer(body, start), _MAX_BLOCKS, None), None) for start in (len(body) // 2, 0))


def _has_place_to_fill(tree: LexborHTMLParser, filled: set[int]) -> bool:
    """A page that has its menus and no such place is an empty page, such as the index of an empty folder."""
    return any(
        (node.tag in _PLACES or "-" in (node.tag or "")) and not any(child.is_element_node for child in node.iter())
        for node in tree.css("body *:not(nav *, header *, footer *)")
        if node.mem_id not in filled
    )


def _draws_empty_list(script: str) -> bool:
    """Whether the page brings its data along, and there is none, as in a static gallery without pictures.

    Such a script has no other data, and only ever passes its empty list to a function as the first argument.
    """
    if len(script) > _LONGEST_CALLER or _OTHER_DATA.search(script) or (found := _EMPTY_LIST.search(script)) is None:
        return False
    rest, name = script[found.end() :], re.escape(found[1])
    uses = len(re.findall(rf"(?<![\w$]){name}(?![\w$])", rest))
    return 0 < uses == len(re.findall(rf"\w\(\s*+{name}\s*+[,)]", rest))


def text_without_frame(tree: LexborHTMLParser) -> str:
    """Takes the scripts, menus, header and footer out of the tree, and gives the text that is left."""
    tree.strip_tags(_AROUND)
    return " ".join(tree.body.text(separator=" ").split()) if tree.body else ""
