"""Which papers a crawl is about."""

import re
import unicodedata
from collections.abc import Iterable

from crawlers.dblp.records import Record
from crawlers.errors import InputError

_WORD = re.compile(r"\w+")


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


class Selection:
    """Papers from `year` on whose title has every word of some rule. With no rules, any title will do."""

    def __init__(self, keywords: Iterable[str] = (), year: int | None = None) -> None:
        self.year = year
        self._rules: dict[str, list[frozenset[str]]] = {}  # under one word of each, so that many rules cost no more
        for keyword in keywords:
            if not (rule := words_of(keyword)):
                raise InputError(f"the keyword {keyword!r} has no letter or digit, so no title can be tested for it")
            self._rules.setdefault(max(rule, key=len), []).append(rule)

    def matches(self, record: Record) -> bool:
        if not record.authors or (self.year is not None and (record.year or 0) < self.year):
            return False
        if not self._rules:
            return True
        words = words_of(record.title)
        return any(rule <= words for word in words for rule in self._rules.get(word, ()))
