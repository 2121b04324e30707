"""Pages that hold many of the user's keywords and few of the negative ones."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from crawlers.errors import InputError
from crawlers.focus.goals.base import Goal
from crawlers.focus.goals.phrases import fold
from crawlers.focus.goals.terms import Terms, read_term
from crawlers.focus.goals.wording import Wording

if TYPE_CHECKING:
    from crawlers.web.page import Page

NEGATIVE_WEIGHT = 0.33
ENOUGH_MENTIONS = 5
PASSING_MENTION = 0.25
"""What a page loses, in keywords, when it names each only once. Below 1, so one more keyword always wins."""
MINUS = ("-", "\u2212", "\u2013")  # word processors turn a leading hyphen into the other two
_QUESTION_WORDS = frozenset({"how", "what", "why", "when", "where", "which", "who"})


class KeywordGoal(Goal):
    """The score rises with each distinct keyword present, and repeated mentions break ties."""

    wants_prose = True

    def __init__(self, keywords: Iterable[str], *, expand: bool = False) -> None:
        """With `expand`, a word that WordNet relates to a missing keyword stands in for a part of it."""
        entries = [keyword.strip() for keyword in keywords]
        self.wanted = Terms(entry for entry in entries if not entry.startswith(MINUS))
        self.unwanted = Terms(entry[1:] for entry in entries if entry.startswith(MINUS))
        if not self.wanted:
            raise InputError("keywords: give at least one keyword without a leading '-'")
        self.words = self.wanted.spellings
        self.avoid = self.unwanted.spellings
        if both := {fold(word) for word in self.words} & {fold(word) for word in self.avoid}:
            raise InputError(f"keywords: {min(both)!r} is both wanted and negative")
        # A long list casts a wide net, and one of its words is easily met by chance.
        enough = min(3, math.ceil(len(self.wanted) / 4))
        self.relevant = share_of(enough - PASSING_MENTION, len(self.wanted))
        self._stand_ins = _stand_ins(self.wanted.spellings) if expand else {}
        self._related = Terms(self._stand_ins)

    def score(self, page: Page) -> float:
        return self.score_wording(wording_of(page))

    def score_text(self, text: str) -> float:
        return self.score_wording(Wording(text))

    def extras(self, page: Page) -> dict[str, Any]:
        return {"keywords": list(self.wanted.mentions(wording_of(page)))}

    def score_wording(self, text: Wording, mentions: dict[str, int] | None = None) -> float:
        mentions = self.wanted.mentions(text, ENOUGH_MENTIONS) if mentions is None else mentions
        present = self.related_credit(text, mentions)
        if mentions:
            counted = sum(min(count, ENOUGH_MENTIONS) for count in mentions.values())
            repeated = (counted / len(mentions) - 1) / (ENOUGH_MENTIONS - 1)
            present += len(mentions) - PASSING_MENTION * (1 - repeated)
        score = share_of(present, len(self.wanted))
        if against := self.unwanted.mentions(text):
            score -= NEGATIVE_WEIGHT * share_of(len(against), len(self.unwanted))
        return max(0.0, score)

    def related_credit(self, text: Wording, present: Container[str]) -> float:
        credit: dict[str, float] = {}
        for word in self._related.mentions(text):
            keyword, weight = self._stand_ins.get(word, (word, 0.0))
            if keyword not in present:
                credit[keyword] = max(weight, credit.get(keyword, 0.0))
        return sum(credit.values())


def sentences_among(keywords: Sequence[str]) -> list[str]:
    """The keywords that are meant as a topic, since a page would hardly hold them word for word."""
    wanted = [entry for entry in keywords if not entry.startswith(MINUS)]
    sentences = []
    for entry in wanted:
        words = entry.casefold().split()
        if read_term(entry).kind == "inflected" and len(words) >= (3 if words[0] in _QUESTION_WORDS else 4):
            sentences.append(entry)
    return sentences if len(sentences) == len(wanted) else []


def _stand_ins(keywords: list[str]) -> dict[str, tuple[str, float]]:
    """Each related word, with the keyword that it stands in for and its weight."""
    from crawlers.focus.wordnet import expand

    sources = {word: keyword for keyword in keywords for word in keyword.casefold().split()}
    sources |= {keyword.casefold(): keyword for keyword in keywords}
    return {word: (sources[found.source], found.weight) for word, found in expand(keywords).related.items()}


def wording_of(page: Page) -> Wording:
    """Of its title and its own text. Computed once for each page."""
    from crawlers.web.own_text import own_text

    own = own_text(page)
    known: tuple[object, Wording] | None = page.__dict__.get("_wording")
    if known is None or known[0] is not own:
        known = page.__dict__["_wording"] = own, Wording(f"{page.title} | {own.text}", page.language)
    return known[1]


def share_of(present: float, listed: int) -> float:
    return math.log1p(present) / math.log1p(listed)
