"""Pages that carry structured data of a schema.org type."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from crawlers.focus.goals.base import Goal
from crawlers.structured import read_markup, subtypes, type_named
from crawlers.structured.entities import of_types
from crawlers.structured.shape import envelope
from crawlers.utils.words import CAMEL_CASE

if TYPE_CHECKING:
    from crawlers.web.page import Page


class SchemaGoal(Goal):
    """The score is 1 for a page with one of the types, or a subtype, in JSON-LD, microdata or RDFa."""

    def __init__(self, names: Iterable[str]) -> None:
        types = [type_named(name) for name in names]
        self._wanted = frozenset().union(*map(subtypes, types))
        self.words = [CAMEL_CASE.sub(" ", re.split("[/#:]", name)[-1]).lower() for name in types]

    def score(self, page: Page) -> float:
        return float(bool(of_types(_nodes(page), self._wanted)))

    def extras(self, page: Page) -> dict[str, Any]:
        return {"jsonld": envelope(of_types(_nodes(page), self._wanted))}


def _nodes(page: Page) -> list[dict[str, Any]]:
    return read_markup(page.html, page.url, syntaxes=("microdata", "rdfa")).nodes
