"""A page as a row of texts, each in its box, so that nearness and nesting are cheap to ask about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlers.catalog.text import BLOCKS
from crawlers.utils.words import CAMEL_CASE
from crawlers.web.page import Page

_UNSEEN = {"script", "style", "template", "svg", "noscript", "iframe", "textarea", "head"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BREAKS = BLOCKS | {"td", "th", "button", "option", "label", "form"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDDEN_CLASSES = {"hidden", "hide", "d-none", "is-hidden", "u-hidden", "ng-hide", "none", "modal", "invisible"}
_SHOWN_WHEN_WIDE = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|flex|inline|grid)")
_FRAME = re.compile(
    r"(?<![a-z])(?:footer|navbar|nav|navigation|(?:mega)?menu|(?:site|page|main"
    r"|top) header|masthead|topbar|cookie (?:bar|banner|consent|notice)"
    r"|filters?|facets?|newsletter|announcement)(?![a-z])"
)
_CART = re.compile(r"(?<![a-z])(?:mini ?(?:cart|basket)|(?:cart|basket) (?:drawer|mini|summary|total|dropdown))\b")
_ADDS = re.compile(r"\badd ?to\b")
_TEST_IDS = frozenset(
    f"data-{name}{end}"
    for name in ("test", "qa", "cy", "e2e", "auto", "automation", "hook", "ui", "selenium")
    for end in ("", "id", "-id", "-name", "-qualifier", "-selector", "-locator")
)
"""The attributes by which sites name elements for their own tests, often more plainly than by class."""
_SUGGESTED = re.compile(
    r"related|recommend|(?<![a-z])(?:recos?|similar|up ?sells?|accessor(?:y|ies)"
    r"|also)(?![a-z])|cross ?sell|recently|suggest"
)
_STRUCK = re.compile(r"strike|line ?through|crossed|barr[eé]|tachado")
_NOT_A_PAGE = re.compile(r"#|javascript:|mailto:|tel:|[^?]*\.(?:jpe?g|png|gif|webp|avif)(?:\?|$)", re.IGNORECASE)
_HAS = re.compile(r"(?<![a-zA-Z])(?:with|has|no|shows?)(?:[-_]|(?=[A-Z]))\S*")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


@dataclass(eq=False, slots=True)
class Box:
    """An element. It holds the texts from `start` up to `end`."""

    node: LexborNode
    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    start: int
    end: int = 0
    names: str = ""
    """The words of its class, id and test id, in lower case."""
    own_names: str = ""
    """Without those that say what it comes with, as `with-list-price` does."""
    hidden: "Box | None" = None
    aside: "Box | None" = None
    """The nearest box, itself included, that is the site's frame or holds suggestions. `hidden` is alike."""
    link: str | None = None
    """Where a click on it leads, if to another page."""
    is_struck: bool = False
    in_heading: bool = False
    children: list["Box"] = field(default_factory=list)

    def up(self, count: int = 1000) -> Iterator["Box"]:
        """Itself and the boxes around it."""
        box: Box | None = self
        while box is not None and count:
            yield box
            box, count = box.parent, count - 1

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end and self.start < self.end

    def inside(self, count: int) -> list["Box"]:
        """Itself and the first boxes within it, the outer ones first."""
        found = [self]
        for box in found:
            found += box.children[: max(0, count - len(found))]
        return found

    @property
    def kind(self) -> str:
        """Its tag and first class, without the numbers that differ from page to page."""
        first = (self.attributes.get("class") or self.attributes.get("id") or "").split()[:1]
        return self.tag + "".join("." + re.sub(r"\d+", "", name)[:60] for name in first)

    @property
    def place(self) -> str:
        """Names where it stands in the site's template."""
        return "<".join(box.kind for box in self.up(3))


class Text(NamedTuple):
    words: str
    box: Box
    line: int
    """The same for texts that no block sets apart."""


class View:
    def __init__(self, page: Page) -> None:
        self.texts: list[Text] = []
        self.boxes: list[Box] = []
        self._path = "/" + page.url.split("/", 3)[-1]
        self.url = page.url
        if (body := page.tree.body) is not None:
            self._walk(body)

    def _walk(self, body: LexborNode) -> None:
        line = 0
        top = Box(body, "body", {}, None, 0)
        self.boxes.append(top)
        stack = [(top, _children(body))]
        while stack:
            box, children = stack[-1]
            for node in children:
                if isinstance(node, str):
                    if words := " ".join(node.split()):
                        self.texts.append(Text(words, box, line))
                elif (tag := node.tag or "") not in _UNSEEN:
                    line += tag in _BREAKS
                    stack.append((self._box(node, tag, box), _children(node)))
                    break
            else:
                box.end = len(self.texts)
                line += box.tag in _BREAKS
                stack.pop()

    def _box(self, node: LexborNode, tag: str, parent: Box) -> Box:
        given = node.attributes
        box = Box(node, tag, given, parent, len(self.texts), 0, "", "", parent.hidden, parent.aside, parent.link)
        box.is_struck = parent.is_struck or tag in ("del", "s", "strike")
        box.in_heading = parent.in_heading or tag in _HEADINGS
        if tag in ("nav", "footer") or (tag == "header" and not any(b.tag in ("main", "article") for b in box.up(30))):
            box.aside = box
        if given:
            style = given.get("style") or ""
            name = given.get("itemprop") or ""
            if not _TEST_IDS.isdisjoint(given):
                name = " ".join(value for key, value in given.items() if value and key in _TEST_IDS) + " " + name
            meaning = _meaning(given.get("class") or "", given.get("id") or "", name)
            box.names, box.own_names, is_hidden, is_aside, is_struck = meaning
            if is_hidden or "hidden" in given or (style and _HIDDEN_STYLE.search(style)):
                box.hidden = box
            if is_aside:
                box.aside = box
            box.is_struck = box.is_struck or is_struck or "line-through" in style
            target = (given.get("href") or "").strip() if tag == "a" else ""
            if target and not _NOT_A_PAGE.match(target) and target.partition("#")[0] not in (self._path, self.url):
                box.link = target
        parent.children.append(box)
        self.boxes.append(box)
        return box

    def text(self, box: Box, most: int = 30) -> str:
        """The first texts of a box."""
        return " ".join(text.words for text in self.texts[box.start : min(box.end, box.start + most)])

    def text_at(self, index: int) -> str:
        return self.texts[index].words if index < len(self.texts) else ""

    def line_before(self, index: int) -> str:
        """The last words before a text, on its line or in the cell before its own."""
        here = self.texts[index]
        before = self.texts[max(0, index - 3) : index]
        words = [text.words for text in before if text.line == here.line]
        if not words and before and (before[-1].words.endswith(":") or before[-1].box.tag in ("th", "dt", "td")):
            words = [before[-1].words]
        return " ".join(words)[-60:]

    def line_after(self, index: int) -> str:
        line = self.texts[index].line
        return " ".join(text.words for text in self.texts[index + 1 : index + 3] if text.line == line)[:60]


def _children(parent: LexborNode) -> Iterator[LexborNode | str]:
    """Its elements and the texts between them. React and Lit put comments into the middle of words and amounts."""
    text = ""
    for node in parent.iter(include_text=True):
        if node.is_text_node:
            text += node.text_content or ""
        elif node.is_element_node:
            yield from (text, node)
            text = ""
    yield text


@lru_cache(maxsize=4096)
def _meaning(classes: str, *others: str) -> tuple[str, str, bool, bool, bool]:
    """A box's names and own names, and whether they say that it is hidden, aside or struck through."""
    given = " ".join((classes, *others))[:400]
    names, own = (
        _NOT_LETTERS.sub(" ", CAMEL_CASE.sub(" ", one)).lower().strip() for one in (given, _HAS.sub("", given))
    )
    is_hidden = not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes)
    is_aside = _FRAME.search(own) or _SUGGESTED.search(own) or (_CART.search(own) and not _ADDS.search(own))
    return names, own, is_hidden, bool(is_aside), bool(_STRUCK.search(own))


def are_near(one: Box, other: Box, levels: int) -> bool:
    """Whether a box within so many levels is around both."""
    return not set(one.up(levels)).isdisjoint(islice(other.up(), levels))
