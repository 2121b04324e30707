"""What stands at the end of a list and may bring more of it, though it does not plainly say "load more"."""

import re
from collections import Counter
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlers.catalog.navigation import says_next
from crawlers.web.clutter import ancestry, classes_of
from crawlers.web.page import Page

_MORE_OF = re.compile(
    r"\W*(?:(?:load|show|view|see|get|display|browse|discover|explore|fetch) (?:the )?(?:\d+ )?"
    r"(?:more|next|older|earlier|additional|remaining)|(?:\d+ )?more|older|earlier|load (?:all|previous|\d+)"
    r"|ältere|weitere|plus d[e'’]|más|(?:показать|загрузить) (?:ещ[её]|больше))(?!\w)(?:\W+\w+){0,6}\W*",
    re.IGNORECASE,
)
_NO_ENTRIES = re.compile(
    r"\b(?:detail|info|about|on\b|text|description|spec(?:s\b|ification)|feature|option|filter|colou?r|size|brand"
    r"|categor|tag|link|review|comment|repl[iy]|answer|question|faq|payment|language|setting|action|ways|line|than"
    r"|slide|kommentar|bewertung|détail|detalle)",
    re.IGNORECASE,
)
_SLIDES = re.compile(
    r"carousel|slide(?:r|show|s?\b)|swiper|slick|splide|glide|flickity|embla|\bowl-|lightbox|snap-x|overflow-x"
    r"|wizard|stepper|calendar|datepicker|modal|dialog",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\W*(?:load|show|view|see|display|older) ", re.IGNORECASE)
_MENU = re.compile(r"dropdown|navbar|share|social", re.IGNORECASE)
_PAGER = re.compile(r"pagina|pager|paging|next[-_ ]?page", re.IGNORECASE)
_SENTINEL = re.compile(r"sentinel|infinite|endless|spinner|\bload(?:er|ing|[-_]?more)\b", re.IGNORECASE)
_SCROLL_LOADER = [
    re.compile(r"""IntersectionObserver|onscroll|["']scroll["']|\.scroll\("""),
    re.compile(r"fetch\(|XMLHttpRequest|\$\.(?:ajax|get|post)|axios"),
    re.compile(r"insertAdjacent|\.append|innerHTML\s*\+="),
    re.compile(r"(?i)(?:page|cursor|\boffset)\s*[=:+]"),
]
_AROUND = ("nav", "header", "footer", "aside")
_FEWEST_ENTRIES, _LONGEST_SCRIPT, _MAX_SENTINELS = 3, 10_000, 20


def may_bring_more(label: str) -> bool:
    """Whether a control's text could mean more entries, as "Show more desks", "Older posts" and "Next" can."""
    return bool(_MORE_OF.fullmatch(label) or says_next(label)) and not _NO_ENTRIES.search(label)


def ends_a_list(node: LexborNode, label: str, page: Page) -> bool:
    """Outside a pager, a "Next" or "More" must follow the page's main list, since carousels and menus have them too."""
    around = [each for each in islice(ancestry(node), 5) if each.tag not in ("body", "html", "main")]
    names = " ".join(map(_names, around))
    is_button = node.tag in ("a", "button", "input") or re.search("btn|button", _names(node), re.IGNORECASE)
    if _SLIDES.search(names) or not (is_button or _ASKS.match(label)):
        return False
    if _PAGER.search(f"{names} {label}"):
        return True
    if _MENU.search(names) or any(each.tag == "header" for each in around):
        return False
    if (entries := _list_before(node)) is None:
        return False
    return bool(_ASKS.match(label)) or _is_main(entries, page)


def grows_when_scrolled(page: Page) -> bool:
    """Whether a marker waits under the page's main list, or a script of the page fetches pages on scrolling."""
    scripts = page.tree.css("script")
    for text in (text for script in scripts if len(text := script.text()) < _LONGEST_SCRIPT):
        if all(sign.search(text) for sign in _SCROLL_LOADER):
            return len(page.links) >= _FEWEST_ENTRIES
    markers = page.tree.css(
        "[class*=sentinel i], [id*=sentinel i], [class*=infinite i], [id*=infinite i], [class*=endless i],"
        " [class*=spinner i], [id*=spinner i], [class*=load i]:not(img), [id*=load i]"
    )
    for node in islice((each for each in reversed(markers) if _SENTINEL.search(_names(each))), _MAX_SENTINELS):
        names = " ".join(map(_names, islice(ancestry(node), 2)))
        if not scripts or node.css_first("a, button, input") or re.search("overlay|preload|cart|search", names, re.I):
            continue
        if (entries := _list_before(node, levels=1)) and _is_main(entries, page) and _follows_entries(node):
            return True
    return False


def _names(node: LexborNode) -> str:
    named = ("class", "id", "role", "aria-label", "aria-roledescription", "data-ride", "data-bs-ride")
    return " ".join(node.attrs.get(name) or "" for name in named)


def _targets(node: LexborNode) -> set[str]:
    return {href for link in node.css("a[href]") if not (href := link.attrs.get("href") or "#").startswith("#")}


def _list_before(node: LexborNode, levels: int = 3) -> set[str] | None:
    """Where the links lead that stand just before the element, or before what holds it."""
    for holder in islice(ancestry(node), levels):
        found: set[str] = set()
        each = holder.prev
        while each is not None:
            if each.is_element_node and each.tag not in _AROUND:
                if not found and _SLIDES.search(_names(each)):
                    return None
                found |= _targets(each)
            each = each.prev
        if found:
            return found if len(found) >= _FEWEST_ENTRIES else None
    return None


def _follows_entries(node: LexborNode) -> bool:
    """Whether a row of like elements with links comes just before the element, and not the parts of a whole page."""
    linked = [each for each in node.parent.iter() if each.css_first("a[href]")] if node.parent else []
    while len(linked) < _FEWEST_ENTRIES:
        if not linked or linked[-1].tag == "a":
            return False
        linked = [each for each in linked[-1].iter() if each.css_first("a[href]")]
    kinds = Counter((each.tag, *classes_of(each)[:1]) for each in linked)
    return max(kinds.values()) >= 0.8 * len(linked)


def _is_main(entries: set[str], page: Page) -> bool:
    content = page.tree.css_first("main") or page.tree.body
    others = (
        _targets(content).difference(entries, *map(_targets, content.css(", ".join(_AROUND)))) if content else set()
    )
    return len(entries) > len(others)
