"""A web page, parsed once and only as far as it is asked about."""

from functools import cached_property, partial
from typing import Any, Self

from scrapy.http import Response, TextResponse
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.errors import Unusable
from crawlers.web.documents import to_send_back
from crawlers.web.links import Link, ReadAhead, SentLink, find_links, link_nodes
from crawlers.web.parsing import parse_again, parse_html
from crawlers.web.urls import PageUrl, resolve

__all__ = ["UNSEEN", "Link", "Page", "is_html"]

MAX_TITLE_LENGTH = 1000
UNSEEN = ("script", "style", "template", "noembed", "noframes")

_WITHIN_WORDS = "b, strong, em, mark, u, wbr"
_MAX_JOINS = 2000


def is_html(response: Response) -> bool:
    """Whether a Scrapy response is a web page. One that states no type is judged by Scrapy from its body."""
    if not isinstance(response, TextResponse):
        return False
    stated = response.headers.getlist(b"Content-Type")
    return not (stated and stated[-1]) or b"html" in stated[-1].lower()


class Page:
    """Any property but `url` and `html` raises `Unusable` if the page is past a limit."""

    def __init__(self, url: str, html: str) -> None:
        self.url = str(url)
        self._as_base = url if isinstance(url, PageUrl) else PageUrl(url)
        self.html = html
        self._is_within_limits = False

    def __getstate__(self) -> dict[str, Any]:
        """Without its trees and what was read from them."""
        on_demand = {name for name, member in vars(Page).items() if isinstance(member, cached_property)}
        plain = {name: value for name, value in vars(self).items() if name[0] != "_" and name not in on_demand}
        private = {"_as_base": self._as_base, "_is_within_limits": self._is_within_limits}
        return plain | private | {"html": to_send_back(self.html)}

    @classmethod
    def from_response(cls, response: Response) -> Self:
        """The page in a Scrapy response. Raises `Unusable` if that is not text."""
        text = getattr(response, "text", None)
        if text is None:
            raise Unusable("not a web page: the response is not text")
        return cls(PageUrl.of(response), text)

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """The whole document, scripts included. Do not change it."""
        return self._parse()

    def _parse(self) -> LexborHTMLParser:
        tree = (parse_again if self._is_within_limits else parse_html)(self.html)
        self._is_within_limits = True
        return tree

    @cached_property
    def _shown(self) -> LexborHTMLParser:
        """The document without what a browser never shows."""
        tree = self.tree.clone() if "tree" in self.__dict__ else self._parse()
        inline = []
        for node in reversed(tree.css(f"{', '.join(UNSEEN)}, {_WITHIN_WORDS}")):  # one walk for both
            if node.tag in UNSEEN:
                node.decompose(recursive=False)
            else:
                inline.append(node)
        # Text nodes are joined with spaces, which must not split "<b>F</b>orage".
        if tree.body is not None and 0 < len(inline) <= _MAX_JOINS:
            for node in reversed(inline):
                node.unwrap(delete_empty=True)
            tree.body.merge_text_nodes()
        return tree

    @cached_property
    def base_url(self) -> str:
        base = next((node for node in self._shown.tags("base") if "href" in node.attrs), None)
        return self._as_base.moved((base and resolve(base.attrs.get("href") or "", self._as_base)) or self.url)

    @cached_property
    def title(self) -> str:
        node = self._shown.css_first("title:not(svg title)")
        return " ".join(node.text().split())[:MAX_TITLE_LENGTH] if node else ""

    @cached_property
    def description(self) -> str:
        for selector in ("meta[name=description i]", "meta[property='og:description' i]"):
            node = self._shown.css_first(selector)
            if node and (words := (node.attrs.get("content") or "").split()):
                return " ".join(words)
        return ""

    @cached_property
    def language(self) -> str:
        """The tag that the page states, such as `de-CH`, or else an empty string."""
        root = self._shown.root
        return (root and root.attrs.get("lang")) or ""

    @cached_property
    def canonical_url(self) -> str | None:
        head = self._shown.head
        node = head and head.css_first("link[rel~=canonical i][href]")
        return resolve(node.attrs.get("href") or "", self.base_url) if node else None

    @cached_property
    def headings(self) -> list[str]:
        nodes = self._shown.css("h1, h2, h3, h4, h5, h6")
        return [text for node in nodes if (text := " ".join(node.text(separator=" ").split()))]

    @cached_property
    def text(self) -> str:
        """The visible text of the body, with single spaces."""
        body = self._shown.body
        return " ".join(body.text(separator=" ", skip_empty=True).split()) if body else ""

    @property
    def links(self) -> list[Link]:
        """Anchors, image maps, frames and meta refresh, in page order, repeats included."""
        return self._links[0]

    @property
    def other_links(self) -> list[tuple[str, str]]:
        """The URLs that it links to that are no pages to fetch, such as archives, each with the rule that says so."""
        return self._links[1]

    def links_at(self, urls: list[str], places: list[int], ahead: ReadAhead) -> list[Link]:
        """The `links` that another process found."""
        nodes = partial(getattr, self, "_link_nodes")
        return [SentLink(url, place, ahead, nodes) for url, place in zip(urls, places, strict=True)]

    @cached_property
    def _link_nodes(self) -> list[LexborNode]:
        return link_nodes(self._shown)

    @cached_property
    def _links(self) -> tuple[list[Link], list[tuple[str, str]]]:
        return find_links(self._shown, self.base_url, self.url)
