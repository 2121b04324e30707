"""One page as a seed's rules and its own markup describe it."""

import re
from functools import cached_property
from typing import Any, TypeVar

from crawlers.catalog.markup import Markup
from crawlers.catalog.pictures import Picture
from crawlers.catalog.seeds import Seed
from crawlers.structured.markup import read_markup
from crawlers.web.lxml_tree import parse_tree
from crawlers.web.page import Page

T = TypeVar("T")

# These cost a second parse, and most pages use them only for breadcrumbs.
_WANTED_TYPE = r"""\s*=\s*["']?[^"'>]{0,100}?(?i:product|offer|article|posting|recipe)"""
_ATTRIBUTE_SYNTAXES = {
    "microdata": re.compile(f"item[tT]ype{_WANTED_TYPE}"),
    "rdfa": re.compile(f"typeof{_WANTED_TYPE}"),
}


class Reading:
    """A rule that the seed does not have matches nothing."""

    def __init__(self, page: Page, seed: Seed) -> None:
        self.page = page
        self.seed = seed
        self.matched: dict[str, bool] = {}
        """For each rule that was tried, whether it found something."""
        _ = page.tree  # Refuses a page past a limit, before lxml sees it.

    @cached_property
    def markup(self) -> Markup:
        html = self.page.html
        syntaxes = [name for name, mark in _ATTRIBUTE_SYNTAXES.items() if mark.search(html)]
        return Markup(self.page, read_markup(html, self.page.url, syntaxes=syntaxes).nodes)

    @cached_property
    def _tree(self) -> Any:
        """As XPaths written for Scrapy expect it."""
        return parse_tree(self.page.html)

    def texts(self, column: str) -> list[str]:
        rule = self.seed.rules.get(column)
        return self._noted(column, rule.texts(self._tree)) if rule else []

    def price_text(self, column: str) -> str:
        rule = self.seed.rules.get(column)
        return rule.price_text(self._tree) if rule else ""

    def is_single(self, column: str) -> bool:
        return self.seed.rules[column].is_single(self._tree)

    def links(self, column: str) -> list[str]:
        rule = self.seed.rules.get(column)
        return self._noted(column, rule.links(self._tree, self.page.base_url)) if rule else []

    def pictures(self, column: str) -> list[Picture]:
        rule = self.seed.rules.get(column)
        return self._noted(column, rule.pictures(self._tree, self.page.base_url)) if rule else []

    def note(self, column: str, matched: bool) -> None:
        if column in self.seed.rules:
            self.matched[column] = matched

    def _noted(self, column: str, found: list[T]) -> list[T]:
        self.note(column, bool(found))
        return found
