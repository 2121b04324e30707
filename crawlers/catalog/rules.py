"""A user's XPath: checked before the crawl, and read as text, links or images whatever kind of node it picks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml import etree

from crawlers.catalog.pictures import Picture, distinct, picture_of, widest
from crawlers.catalog.prices import join_pieces
from crawlers.catalog.text import BLOCKS, paragraphs
from crawlers.errors import Unusable
from crawlers.web.lxml_tree import parse_tree
from crawlers.web.urls import resolve

_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
_LITERAL = re.compile(r"""'[^']*'|"[^"]*\"""")
_CALL = re.compile(r"(?<![\w.:-])((?:[\w-]+:)?[A-Za-z][\w-]*)\s*\(")
_PREFIX = re.compile(r"(?<![\w.-])([A-Za-z][\w-]*):(?=[A-Za-z*])")
_OPERATORS_AND_TESTS = {"and", "or", "div", "mod", "text", "node", "comment", "processing-instruction"}
_ARGUMENTS = {  # XPath 1.0 and EXSLT's regular expressions: the fewest and the most arguments
    **dict.fromkeys(("last", "position", "true", "false"), (0, 0)),
    **dict.fromkeys(("local-name", "namespace-uri", "name", "string", "string-length"), (0, 1)),
    **dict.fromkeys(("normalize-space", "number"), (0, 1)),
    **dict.fromkeys(("count", "id", "boolean", "not", "lang", "sum", "floor", "ceiling", "round"), (1, 1)),
    **dict.fromkeys(("starts-with", "contains", "substring-before", "substring-after"), (2, 2)),
    **dict.fromkeys(("substring", "re:test", "re:match"), (2, 3)),
    "translate": (3, 3),
    "re:replace": (4, 4),
    "concat": (2, 1000),
}
_CURLY_QUOTES = str.maketrans("‘’“”\xa0", "''\"\" ")
_QUOTED = re.compile(r"""(['"])([^'"\s]*[/.?][^'"\s]*)\1""")
_SCRIPT = re.compile(r"""^\s*javascript:|[\w\]]\s*\(\s*(?:[^()'"]*,\s*)?['"]|(?:location|href|src)\s*=\s*['"]""")
_CSS_URL = re.compile(r"""url\(\s*['"]?([^'")]+)""")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:\?|$)", re.IGNORECASE)
_SAMPLE = 50
_PIECE_END = "\n"
_UNSEEN = frozenset({"script", "style", "template"})
_STRUCK = frozenset({"del", "s", "strike"})


@dataclass(frozen=True, slots=True)
class Rule:
    xpath: str

    @classmethod
    def checked(cls, xpath: str) -> "Rule":
        """Raises ValueError with the fault. libxml2 alone finds those in a predicate only once a page reaches it."""
        code = _LITERAL.sub("''", xpath)
        if code != code.translate(_CURLY_QUOTES):  # A spreadsheet's autocorrection, outside any string.
            xpath = xpath.translate(_CURLY_QUOTES)
            code = _LITERAL.sub("''", xpath)
        if re.match(r"[.#][A-Za-z]|[a-z]\w*[.#][A-Za-z]", code) or "::text" in code.replace("::text(", ""):
            raise ValueError("it looks like a CSS selector")
        if "$" in code:
            raise ValueError("variables are not defined")
        if prefixes := set(_PREFIX.findall(code)) - set(_NAMESPACES):
            raise ValueError(f"the prefix {min(prefixes)}: is not defined")
        try:
            compiled = _compile(xpath)
            for call in _CALL.finditer(code):
                _check_call(call[1], code[call.end() :])
            if isinstance(compiled(parse_tree("<p>")), bool):
                raise ValueError("it gives true or false, and must pick an element, an attribute or text")
        except (etree.XPathError, re.error) as error:
            raise ValueError(str(error).lower()) from None
        return cls(xpath)

    def select(self, tree: Any) -> list[Any]:
        """Elements and strings."""
        try:
            found = _compile(self.xpath)(tree)
            if not found and "/tbody" in self.xpath:  # Copied from a browser, which adds the element.
                found = _compile(re.sub(r"/tbody(?:\[1\])?(?=/)", "", self.xpath))(tree)
        except (etree.XPathError, re.error) as error:
            raise Unusable(f"XPath failed: {self.xpath} ({error})") from None
        if isinstance(found, float):
            return [] if found != found else [f"{found:.15g}"]
        return found if isinstance(found, list) else [found]

    def texts(self, tree: Any) -> list[str]:
        """The text of each match, once each, in the page's order."""
        texts = (paragraphs(node if isinstance(node, str) else _text(node)) for node in self.select(tree))
        return list(dict.fromkeys(filter(None, texts)))

    def price_text(self, tree: Any) -> str:
        """All matches as one line, without prices that are struck through and with small cents set apart."""
        nodes = self.select(tree)[:_SAMPLE]
        current = [node for node in nodes if not _is_struck(node)] or nodes
        return join_pieces(_PIECE_END.join(map(_price_text, current)).split(_PIECE_END))

    def is_single(self, tree: Any) -> bool:
        """Whether the matches are parts of one value, and not one for each entry of a list of links."""
        nodes = self.select(tree)
        entries = {_entry(owner) for node in nodes[:_SAMPLE] if (owner := _owner(node)) is not None}
        return bool(nodes) and (len(entries) < 2 or None in entries)

    def links(self, tree: Any, base: str) -> list[str]:
        references = (reference for node in self.select(tree) for reference in _references(node))
        urls = (resolve(_unscripted(reference), base) for reference in references if reference.strip()[:1] not in "#")
        return list(dict.fromkeys(filter(None, urls)))

    def pictures(self, tree: Any, base: str) -> list[Picture]:
        return distinct(picture for node in self.select(tree) for picture in _pictures(node, base))


@lru_cache(maxsize=4096)
def _compile(xpath: str) -> Any:
    return etree.XPath(xpath, namespaces=_NAMESPACES)


def _check_call(name: str, rest: str) -> None:
    if name in _OPERATORS_AND_TESTS:
        return
    if name not in _ARGUMENTS:
        raise ValueError(f"XPath 1.0 has no function {name}()")
    depth, count = 0, int(not rest.lstrip().startswith(")"))
    for character in rest:
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            break
        count += character == "," and depth == 0
    fewest, most = _ARGUMENTS[name]
    if not fewest <= count <= most:
        raise ValueError(f"{name}() is given the wrong number of arguments")


def _text(element: Any, *, price: bool = False) -> str:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN:
        return element.text or ""
    parts: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        edge = "\n" if node.tag in BLOCKS or node.tag == "option" else " " if node.tag in ("td", "th") else ""
        edge = _PIECE_END if price else edge  # Only a style may set the cents apart: $19<sup>99</sup>.
        if event != "start":
            parts += [edge, "" if node is element else re.sub(r"\s+", " ", node.tail or "")]
        elif node.tag in _UNSEEN or (price and node.tag in _STRUCK and node is not element):
            walk.skip_subtree()
        else:
            parts += [edge, re.sub(r"\s+", " ", node.text or "")]
    text = "".join(parts)
    return text if text.strip() else next(filter(None, map(element.get, ("content", "value", "alt", "title"))), "")


def _price_text(node: Any) -> str:
    return str(node) if isinstance(node, str) else _text(node, price=True)


def _owner(node: Any) -> Any:
    """The element that a match is, or that its text or attribute belongs to."""
    if not isinstance(node, str):
        return node
    parent = node.getparent() if hasattr(node, "getparent") else None
    return parent.getparent() if parent is not None and getattr(node, "is_tail", False) else parent


def _entry(element: Any) -> str | None:
    """Where the small box around an element leads: the address of the one page that it links to."""
    for box in (element, *islice(element.iterancestors(), 3)):
        targets = {link.get("href", "").partition("#")[0] for link in islice(box.iter("a"), _SAMPLE)} - {""}
        if targets:
            return str(min(targets)) if len(targets) <= 4 else None
    return None


def _is_struck(node: Any) -> bool:
    owner = _owner(node)
    return owner is not None and any(element.tag in _STRUCK for element in (owner, *owner.iterancestors()))


def _unscripted(value: str) -> str:
    """The URL in a snippet such as `show('/a.jpg')` or `background: url(/a.jpg)`; any other value as it is."""
    if styled := _CSS_URL.search(value):
        return styled[1]
    if _SCRIPT.search(value):
        return quoted[2].replace("\\/", "/") if (quoted := _QUOTED.search(value)) else "javascript:"
    return value.strip()


def _references(node: Any) -> list[str]:
    if isinstance(node, str):
        owner = _owner(node)
        is_label = not getattr(node, "is_attribute", True) and not re.match(r"\s*(?:https?:)?/\S", node)
        return _references(owner) if is_label and owner is not None else [node]
    if not isinstance(node.tag, str):
        return []
    for name in ("href", "data-href", "data-url", "onclick"):
        if (value := node.get(name, "").strip()) and value != "#" and _unscripted(value) != "javascript:":
            return [value]
    found: list[str] = node.xpath("ancestor::a[1]/@href") or node.xpath(".//a/@href") or node.xpath("@value|@content")
    return found


def _pictures(node: Any, base: str) -> Iterator[Picture]:
    if isinstance(node, str):
        owner, attribute = _owner(node), getattr(node, "attrname", None) or ""
        url = resolve(widest(node) if "srcset" in attribute else _unscripted(node), base) if node.strip() else None
        whole = picture_of(owner.attrib, base) if owner is not None and owner.tag == "img" else None
        if whole and attribute == "src" and not (url and url in whole.spellings):
            yield whole  # The rule picked the placeholder of an image that loads late.
        elif url:
            yield Picture(url, whole.description if whole else "")
    elif isinstance(node.tag, str):
        inner = [picture for image in node.iter("img") if (picture := picture_of(image.attrib, base))]
        target = _unscripted(node.get("href") or node.get("content") or "")
        if target and (not inner or _IMAGE_FILE.search(target)) and (url := resolve(target, base)):
            yield Picture(url, inner[0].description if inner else "")
        elif inner:
            yield from inner
        elif picture := picture_of(node.attrib, base):
            yield picture
        elif (styled := _CSS_URL.search(node.get("style", ""))) and (url := resolve(styled[1], base)):
            yield Picture(url)
