"""The interface between a goal and the spiders that pursue it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from crawlers.web.page import Page


class Assessment(NamedTuple):
    """What a goal makes of one page by itself, before anything is learned from the others."""

    reward: float
    """What the way to the page earns: the goal's `score`."""
    about: float
    """How much the page is about the topic. For a goal with no topic, its score again."""
    note: str
    """What was seen, in words."""
    weight: float = 1.0
    """The share of its score that the page keeps, in spite of negative keywords."""
    vector: bytes | None = None
    """What the page is about, as half-precision floats. A page that has one is judged beside the others."""
    closeness: float = 0.0
    """The part of `about` that is the cosine of the page and the topic."""
    words: bytes = b""
    """The page's use of each of the topic's words, then each word's worth, as half-precision floats.

    Empty unless the crawl is to learn which words count.
    """


class Goal(ABC):
    """Says how much a page is wanted. Only `score` is required; the rest are hints."""

    words: Sequence[str] = ()
    """Words and phrases that links to wanted pages may be about. They steer the crawl until it has learned better."""
    avoid: Sequence[str] = ()
    """Words and phrases that speak against a link."""
    relevant: float = 0.5
    """A page that scores this or more counts as found."""
    wants_prose: bool = False
    """Whether it looks for something to read, so that a list of links or a near copy is no find."""
    wants_any_page: bool = False
    """Whether a login page, a cart or the like may be a find, or the way to one."""
    site_done_at: float | None = None
    """A site is left once one of its pages scores this or more."""

    @abstractmethod
    def score(self, page: Page) -> float:
        """From 0 (of no use) to 1 (just what is wanted). Raising `Unusable` fails this page alone."""

    def assess(self, page: Page) -> Assessment:
        score = self.score(page)
        return Assessment(score, score, "")

    def closeness_of(self, anchors: Iterable[str]) -> dict[str, float] | None:
        """The cosine with the topic of these link texts. None leaves them to the learner's own vectors."""
        return None

    def may_want(self, part: str) -> bool:
        """Whether a link is of interest, though this part of its URL, such as `/login`, suggests no content."""
        return self.wants_any_page or any(letters in _letters(part) for letters in self._spellings)

    @cached_property
    def _spellings(self) -> list[str]:
        return [letters for letters in map(_letters, self.words) if len(letters) > 2]

    def extras(self, page: Page) -> dict[str, Any]:
        """Fields, as JSON values, to add to the item of a page that counts as found."""
        return {}


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
