"""Finding keywords in any of their inflected forms. `"word"` or `=word` asks for the exact form, `word*` a prefix."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Literal, NamedTuple

from crawlers.focus.goals.phrases import UNSPACED, WORD, Phrase, parts_of
from crawlers.focus.goals.wording import Wording, stem

_QUOTES = '"“”„«»'
_FEW_TERMS = 48
"""Up to here, a scan of the text for each term is quicker than splitting it into words."""
_MOST_FORMS = 64
"""Of one phrase on one page."""
MOST_MENTIONS = 50
_PASSAGE = 1800
"""Characters. A keyword is half used on a page that has it about twice in each such passage."""


class Term(NamedTuple):
    spelling: str
    """As the user wrote it, less the marks."""
    parts: tuple[str, ...]
    kind: Literal["inflected", "exact", "prefix"]


def use_of(mentions: int, text: str) -> float:
    """From 0 to 1: one mention is much in a short text, and little in a long one."""
    return mentions / (mentions + 2 * (1 + min(len(text) / _PASSAGE, MOST_MENTIONS / 2)))


def read_term(entry: str) -> Term:
    text = " ".join(entry.split())
    if len(text) > 2 and text[0] in _QUOTES and text[-1] in _QUOTES:
        return Term(text[1:-1].strip(), parts_of(text[1:-1]), "exact")
    if text[:1] == "=" and text[1:2].isalnum():
        return Term(text[1:], parts_of(text[1:]), "exact")
    if text[-1:] == "*" and len(text) > 2 and text[-3:-1].isalnum():  # "A*" is a name
        return Term(text[:-1], parts_of(text[:-1]), "prefix")
    return Term(text, parts_of(text), "inflected")


class Terms:
    """A list of keywords. Entries that fold to the same words are one entry."""

    def __init__(self, entries: Iterable[str]) -> None:
        distinct: dict[tuple[str, ...], Term] = {}
        for term in map(read_term, entries):
            if term.parts:
                distinct.setdefault(term.parts, term)
        self._terms = list(distinct.values())
        self.spellings = [term.spelling for term in self._terms]

    def __len__(self) -> int:
        return len(self._terms)

    def mentions(self, text: Wording, most: int = 1, among: Container[str] | None = None) -> dict[str, int]:
        """The entries that the text holds, each with its number of mentions up to `most`. `among` narrows them."""
        found, is_short = {}, len(self) <= _FEW_TERMS
        for term in self._terms:
            if among is not None and term.spelling not in among:
                continue
            is_scanned = is_short and term.kind == "inflected" and text.language == "en"
            if is_scanned and _english_opening(term.parts[0]) not in text.folded:
                continue
            if count := sum(phrase.count(text.folded, most) for phrase in _phrases(term, text, is_short=is_short)):
                found[term.spelling] = min(count, most)
        return found


def _phrases(term: Term, text: Wording, *, is_short: bool) -> Iterator[Phrase]:
    """The spellings of the term that the text may hold."""
    if term.kind == "prefix":
        yield _phrase(term.parts, is_prefix=True)
        return
    choices = [_forms(part, text, scan=is_short) if term.kind == "inflected" else [part] for part in term.parts]
    for parts in islice(product(*choices), _MOST_FORMS):
        phrase = _phrase(parts)
        if is_short or all(word in text.counts for word in phrase.words):
            yield phrase


def _forms(part: str, text: Wording, *, scan: bool) -> list[str]:
    """Stems of one or two letters join too much: `ios` is no form of `io`."""
    if not WORD.fullmatch(part) or len(root := stem(part, text.language)) < 3:
        return [part]
    if scan and text.language == "en" and (opening := _english_opening(part)):
        words = dict.fromkeys(_starting_with(opening).findall(text.folded))
        return [word for word in words if stem(word, "en") == root]
    return text.forms.get(root, [])


@lru_cache(maxsize=1000)
def _english_opening(word: str) -> str:
    """What its forms begin with: all but the last letter of its stem. Empty where that cannot be relied on."""
    root = stem(word, "en") if WORD.fullmatch(word) else ""
    return root[:-1] if len(root) > 3 and root.isascii() else ""


@lru_cache(maxsize=1000)
def _starting_with(letters: str) -> re.Pattern[str]:
    return re.compile(f"{letters}[^\\W_{UNSPACED}]*")


@lru_cache(maxsize=20_000)
def _phrase(parts: tuple[str, ...], *, is_prefix: bool = False) -> Phrase:
    return Phrase("", parts, is_prefix=is_prefix)
