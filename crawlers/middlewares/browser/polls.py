"""Tells a page's polls, which never end, from the requests that fill it."""

import re
from collections import Counter
from typing import NamedTuple, Self

REPEATS = 3
"""How often a page must ask the same thing unprompted, and get the same answer but for its figures."""

_CACHE_BUSTER = re.compile(r"\b(?:0\.\d{8,}|1\d{9}|1\d{12})\b")
_FIGURES = re.compile(rb"\d+")


class Question(NamedTuple):
    """A request without the time or random number that keeps it out of caches."""

    url: str
    body: str

    @classmethod
    def of(cls, url: str, body: bytes | None = None) -> Self:
        return cls(_CACHE_BUSTER.sub("", url.partition("#")[0]), _CACHE_BUSTER.sub("", (body or b"").decode("latin-1")))


class Polls:
    def __init__(self) -> None:
        self._answers: dict[Question, int] = {}
        self._repeats: Counter[Question] = Counter()
        self._polls: set[Question] = set()

    def __contains__(self, question: Question) -> bool:
        return question in self._polls

    def has_url(self, url: str) -> bool:
        return Question.of(url).url in {poll.url for poll in self._polls}

    def note(self, question: Question, body: bytes) -> None:
        answer = hash(_FIGURES.sub(b"", body))
        if self._answers.get(question) != answer:
            self._answers[question], self._repeats[question] = answer, 0
            self._polls.discard(question)
        self._repeats[question] += 1
        if self._repeats[question] >= REPEATS:
            self._polls.add(question)

    def prompt(self) -> None:
        """The page was scrolled or pressed. A list whose server keeps the place then asks the same thing again."""
        self._repeats.clear()
