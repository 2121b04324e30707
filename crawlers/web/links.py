"""The links of a page, each with what a reader sees of it."""

import re
from collections.abc import Callable
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.errors import Unusable
from crawlers.web import rules
from crawlers.web.urls import MAX_URL_LENGTH, PageUrl, origin_of, resolve

MAX_LINKS = 100_000
MAX_ANCHOR_LENGTH = 200
MAX_CONTEXT_LENGTH = 200

_BINARY = re.compile(
    r"\.(?:7z|7zip|apk|bin|bz2|deb|dmg|exe|gz|iso|jar|msi|rar|rpm|tar|tgz|whl|xz|zip|zst"
    r"|avif|bmp|cdr|eps|gif|heic|ico|jpe?g|png|psd|svgz?|tiff?|webp"
    r"|3gp|aac|aiff|avi|flac|flv|m4[av]|mkv|mov|mp[34g]|mpeg|og[gv]|swf|wav|webm|wm[av]"
    r"|docx?|epub|od[gpst]|pdf|pp[st]x?|ps|xlsx?|css|eot|[ot]tf|woff2?)",
    re.IGNORECASE,
)
# Where a name with such an ending is usually a page about the file. A wrong guess here costs one request.
_ABOUT_A_FILE = re.compile(r"/(?:wiki|tags?|topics?|category|packages?|projects?|search)/[^/]*$|/blob/|(?::|%3A)[^/]*$")
_SOURCES = "/_sources/"
"""Sphinx keeps a text file there for each page, from which it made that page."""
_SCRIPTED = re.compile(r"""location(?:\.href)?\s*=\s*(["'])([^"']+)""")
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_NO_PATH = re.compile(r"(?:[a-zA-Z\s]+:)?\s*(?:[?#]|$)")
_PLAIN_PATH = re.compile(r"(/?(?>[\w-][\w.-]*+/?)++)#?", re.ASCII)
_Target = tuple[str, str | None]
"""A URL, and the rule that says that it is no page to fetch, if one does."""
_NEEDS_PAGE: _Target = ("?", None)
_DIGITS = re.compile(r"\d+")
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_CLIMB = 4
_SIBLINGS = 6

ReadAhead = dict[int, tuple[str, ...]]
"""By a link's place: its text and title, and perhaps its context and tag path; or `REPEAT`."""
REPEAT = ()
"""The link was sent before, with the same text and title. Most links of most pages are."""


class Link:
    """One link. Only `url` is computed up front, since most links of most pages lead somewhere known.

    It holds on to its page's tree, so keep its values and not the link.
    """

    __slots__ = ("node", "place", "url")

    def __init__(self, url: str, node: LexborNode, place: int = 0) -> None:
        self.url = url
        self.node = node
        self.place = place
        """Among the `link_nodes` of its page."""

    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self.text!r})"

    @property
    def text(self) -> str:
        """The anchor's text, or else its image's description."""
        text = self.node.text(separator=" ")
        if not text or text.isspace():
            image = self.node.css_first("img[alt]") or self.node
            text = image.attrs.get("alt") or self.node.attrs.get("aria-label") or ""
        return _tidy(text, MAX_ANCHOR_LENGTH)

    @property
    def title(self) -> str:
        return _tidy(title, MAX_ANCHOR_LENGTH) if (title := self.node.attrs.get("title")) else ""

    @property
    def signature(self) -> tuple[str, str | None]:
        """Differs where the text or title does, and is quicker to read."""
        return self.node.text().strip() or self.text, self.node.attrs.get("title")

    @property
    def rel(self) -> str:
        return (self.node.attrs.get("rel") or "").lower()

    @property
    def is_heading(self) -> bool:
        """Whether it lies right inside a heading, or opens with one."""
        return any(node is not None and node.tag in _HEADINGS for node in (self.node.parent, self.node.child))

    @property
    def context(self) -> str:
        """The text beside the link: the rest of its sentence, list item or table row."""
        before, after = "", ""
        node: LexborNode | None = self.node
        for _ in range(_CLIMB):
            if node is None or node.tag in ("li", "p", "tr", "dd", "body") or len(before) + len(after) > 40:
                break
            before = f"{_beside(node, 'prev')} {before}".strip()
            after = f"{after} {_beside(node, 'next')}".strip()
            node = node.parent
        before = before[-MAX_CONTEXT_LENGTH // 3 :]
        return _tidy(f"{before} {after}", MAX_CONTEXT_LENGTH)

    @property
    def tag_path(self) -> str:
        """The link's nearest ancestors and their first classes, such as `div.toc ul li a`."""
        steps: list[str] = []
        node: LexborNode | None = self.node
        while node is not None and len(steps) <= _CLIMB and (tag := node.tag) not in ("body", "html", None):
            name = (node.attrs.get("class") or "")[:40].partition(" ")[0]
            steps.append(f"{tag}.{name}" if name else str(tag))
            node = node.parent
        return _DIGITS.sub("", " ".join(reversed(steps)))


class SentLink(Link):
    """A link that was found in another process. Its page is parsed again only for what was not read ahead."""

    __slots__ = ("_ahead", "_nodes")

    def __init__(self, url: str, place: int, ahead: ReadAhead, nodes: Callable[[], list[LexborNode]]) -> None:
        self.url, self.place, self._ahead, self._nodes = url, place, ahead, nodes

    @property
    def node(self) -> LexborNode:  # type: ignore[override]
        return self._nodes()[self.place]

    @property
    def is_repeat(self) -> bool:
        return self._ahead.get(self.place) == REPEAT

    @property
    def text(self) -> str:
        return values[0] if (values := self._ahead.get(self.place)) else super().text

    @property
    def title(self) -> str:
        return values[1] if (values := self._ahead.get(self.place)) else super().title

    @property
    def context(self) -> str:
        return values[2] if len(values := self._ahead.get(self.place, ())) > 2 else super().context

    @property
    def tag_path(self) -> str:
        return values[3] if len(values := self._ahead.get(self.place, ())) > 2 else super().tag_path


def link_nodes(tree: LexborHTMLParser) -> list[LexborNode]:
    return tree.css("[href]:is(a, area), [src]:is(frame, iframe), meta[http-equiv=refresh i]")


def find_links(
    tree: LexborHTMLParser, base_url: str, own_url: str, *, to_pdfs: bool = False
) -> tuple[list[Link], list[tuple[str, str]]]:
    """Links to other web pages, in page order and with repeats; and the other URLs, each with the rule against it."""
    nodes = link_nodes(tree)
    if len(nodes) > MAX_LINKS:
        raise Unusable(f"too many links: more than {MAX_LINKS:,} on one page")
    folder = base_url.partition("?")[0].rpartition("/")[0] + "/"
    special = base_url if isinstance(base_url, PageUrl) and (base_url.encoding or base_url.has_routes) else None
    links, others = [], []
    for place, node in enumerate(nodes):
        reference = node.attrs.get("href")
        if reference is None and (reference := _other_reference(node)) is None:
            continue
        if special and special.changes(reference):
            target: _Target | None = _NEEDS_PAGE
        else:
            if "#" in reference:
                reference = reference[: reference.index("#") + 1]
            target = _from_folder(reference, folder) if len(reference) <= MAX_URL_LENGTH else _NEEDS_PAGE
        if target is _NEEDS_PAGE:
            target = _resolved(reference[: 2 * MAX_URL_LENGTH], base_url)
        if target is None or target[0] == own_url:
            continue
        url, rule = target
        if rule == rules.COPY and _SOURCES in own_url:  # The crawl was sent to the sources.
            rule = None
        if rule and not (to_pdfs and rule == rules.FILE_TYPE and url.partition("?")[0].lower().endswith(".pdf")):
            others.append((url, rule))
        else:
            links.append(Link(url, node, place))
    return links, others


def _other_reference(node: LexborNode) -> str | None:
    if node.tag != "meta":
        return node.attrs.get("src")
    match = _REFRESH.match((node.attrs.get("content") or "")[:MAX_URL_LENGTH])
    return match[1] if match else None


@lru_cache(maxsize=16384)
def _from_folder(reference: str, folder: str) -> _Target | None:
    """A reference that has a path resolves alike on all pages of a folder, so they share this cache."""
    origin = origin_of(folder)
    if reference.startswith(("/", "http://", "https://")) and folder != f"{origin}/":  # and these on a whole site
        return _from_folder(reference, f"{origin}/")
    if url := _plainly(reference, folder, origin):
        return _judged(url)
    if reference.lstrip()[:11].lower() == "javascript:":
        return _NEEDS_PAGE if "location" in reference else None
    return _NEEDS_PAGE if _NO_PATH.match(reference) else _resolved(reference, folder)


def _resolved(reference: str, base: str) -> _Target | None:
    scripted = "location" in reference and "javascript:" in reference.lower() and _SCRIPTED.search(reference)
    url = resolve(scripted[2] if scripted else reference, base)
    return _judged(url) if url else None


def _plainly(reference: str, folder: str, origin: str) -> str | None:
    """Most references stay on their site and hold nothing that a browser would rewrite, so they need only joining."""
    if reference.startswith(f"{origin}/"):
        reference = reference[len(origin) :]
    else:
        while reference.startswith("../") and not reference.startswith("..//") and len(folder) > len(origin) + 1:
            reference, folder = reference[3:], folder[: folder.rindex("/", 0, -1) + 1]
    if not (plain := _PLAIN_PATH.fullmatch(reference)):
        return None
    return (origin if reference[0] == "/" else folder) + plain[1]


def _judged(url: str) -> _Target:
    return (url, rules.URL_LENGTH) if len(url) > MAX_URL_LENGTH else _judged_by_name(url)


@lru_cache(maxsize=8192)
def _judged_by_name(url: str) -> _Target:
    path = url.partition("?")[0]
    if path.endswith(".txt") and _SOURCES in path:
        return url, rules.COPY
    is_file = _BINARY.fullmatch(path, max(path.rfind("."), 0)) and not _ABOUT_A_FILE.search(path, path.index("/", 8))
    return url, rules.FILE_TYPE if is_file else None


def _beside(node: LexborNode, direction: str) -> str:
    """The text on one side of a node, up to the next link."""
    parts = []
    for _ in range(_SIBLINGS):
        node = getattr(node, direction)
        if node is None or node.tag in ("a", "ul", "ol", "table"):
            break
        parts.append(_opening_text(node))
    return " ".join(" ".join(reversed(parts) if direction == "prev" else parts).split())


def _opening_text(node: LexborNode) -> str:
    """The first few texts under a node, so that a huge neighbour costs no more than a small one."""
    if node.is_text_node:
        return (node.text_content or "")[:MAX_CONTEXT_LENGTH]
    inside = zip(range(12), node.traverse(include_text=True), strict=False)
    return " ".join((part.text_content or "")[:MAX_CONTEXT_LENGTH] for _, part in inside if part.is_text_node)


def _tidy(text: str, length: int) -> str:
    return " ".join(text[: 20 * length].split())[:length]
