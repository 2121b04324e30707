"""What stands around a post's text: its heading, byline and footer."""

import re
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.catalog.cards import cards_of
from crawlers.web.clutter import ancestry, classes_of
from crawlers.web.headline import find_headline
from crawlers.web.main_text import main_region
from crawlers.web.page import Page

_OF_OTHERS = re.compile(r"comment|sidebar|related|widget_|widget-area|tag-?cloud|recommend|site-footer|navigation")
_STATE = re.compile(r"\b(?:tag|category|has|with|no|show|allow)-(?!cloud)\S+")
_TAGS = re.compile(r"tags\b")
_MAX_MARKED = 60


@dataclass(frozen=True)
class Frame:
    page: Page
    tree: LexborHTMLParser
    """A copy of the page without its clutter, to which the three elements belong."""
    heading: LexborNode | None
    body: LexborNode
    region: LexborNode
    """The body with its heading, and so with the date and the picture that stand between them."""

    def marked(self, selector: str) -> list[LexborNode]:
        """The matches that are the post's own, and not of comments or other posts. Its footer counts."""
        if (scope := self._scope) is None:
            return []
        return [node for node in scope.css(selector)[:_MAX_MARKED] if self._is_own(node)]

    def beside(self, selector: str) -> list[LexborNode]:
        """The matches in the boxes of details that stand outside the post."""
        return [node for card in self.cards for node in card.css(selector)][:_MAX_MARKED]

    @cached_property
    def cards(self) -> list[LexborNode]:
        return cards_of(self.page)

    @cached_property
    def _above_heading(self) -> list[LexborNode]:
        root = self.page.tree.body
        return list(ancestry(find_headline(root, self.page))) if root else []

    @cached_property
    def _scope(self) -> LexborNode | None:
        for node in self._above_heading:
            names = classes_of(node)
            if node.tag in ("article", "main") or "hentry" in names or "h-entry" in names:
                return node
        return self.page.tree.body

    def _is_own(self, node: LexborNode) -> bool:
        shared = {above.mem_id for above in self._above_heading}
        for above in ancestry(node):
            if above.mem_id in shared or above.tag == "body":
                break
            names = _STATE.sub("", f"{above.attrs.get('class') or ''} {above.attrs.get('id') or ''}".lower())
            is_in_article = self._scope is not None and self._scope.tag == "article"
            is_menu = above.tag in ("aside", "nav") and not (is_in_article and _TAGS.search(names))
            if is_menu or (above.tag == "article" and shared) or _OF_OTHERS.search(names):
                return False
            if above.tag == "footer" and self._scope is not None and self._scope.tag == "body":
                return False
        return True


def frame_of(page: Page) -> Frame | None:
    main = main_region(page)
    if main.body is None:
        return None
    above_heading = {node.mem_id for node in ancestry(main.heading)}
    around = (node for node in ancestry(main.body) if node.tag == "article" or node.mem_id in above_heading)
    return Frame(page, main.tree, main.heading, main.body, next(around, main.body))
