"""Vectors for what a page or a topic is about, from the built-in model or from one that the user names."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Protocol

import numpy as np

from crawlers.focus.embeddings import Floats, embed, length, unit, word_vector
from crawlers.focus.goals.wording import Wording, is_telling

OPENING = 1000
"""Characters. A page's title and opening say most about it."""
_COMMONEST = 64


class Meaning(Protocol):
    def of_topic(self, text: str) -> Floats:
        """A unit vector. That of an unrelated text is about at right angles to it."""

    def of_page(self, title: str, text: str, wording: Wording) -> Floats: ...

    def of_anchors(self, texts: Iterable[str]) -> dict[str, Floats]:
        """Vectors for a page's link texts, unless they would take too long."""

    def knows(self, wording: Wording) -> bool:
        """Whether it can tell what a text in this language is about."""


class BuiltIn:
    """WordLlama. A page is its opening and, as much again, its commonest words."""

    def of_topic(self, text: str) -> Floats:
        return embed(text.lower())

    def of_page(self, title: str, text: str, wording: Wording) -> Floats:
        opening = embed(f"{title}. {text[:OPENING]}" if title else text[:OPENING])
        common = list(islice((pair for pair in wording.counts.most_common() if is_telling(pair[0])), _COMMONEST))
        if not common:
            return opening
        weights = np.sqrt(np.array([count for _, count in common], np.float32))
        return unit(opening + unit(weights @ np.array([_word(word) for word, _ in common])))

    def of_anchors(self, texts: Iterable[str]) -> dict[str, Floats]:
        """None, since the learner reads them with this model itself."""
        return {}

    def knows(self, wording: Wording) -> bool:
        return wording.language == "en" and wording.is_latin


@lru_cache(maxsize=10_000)
def _word(word: str) -> Floats:
    return word_vector(word)


def rarity(word: str) -> float:
    """A vector is longer the rarer its word is and the more it means, in other languages than English too."""
    return length(_word(word.lower())) ** 2
