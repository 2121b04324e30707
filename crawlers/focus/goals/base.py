"""The interface between a goal and the spiders that pursue it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawlers.web.page import Page


class Goal(ABC):
    """Says how much a page is wanted. Only `score` is required; the rest are hints."""

    words: Sequence[str] = ()
    """Words and phrases that links to wanted pages may be about. They steer the crawl until it has learned better."""
    avoid: Sequence[str] = ()
    """Words and phrases that speak against a link."""
    relevant: float = 0.5
    """A page that scores this or more counts as found."""
    site_done_at: float | None = None
    """A site is left once one of its pages scores this or more."""

    @abstractmethod
    def score(self, page: Page) -> float:
        """From 0 (of no use) to 1 (just what is wanted). Raising `Unusable` fails this page alone."""

    def extras(self, page: Page) -> dict[str, Any]:
        """Fields, as JSON values, to add to the item of a page that counts as found."""
        return {}
