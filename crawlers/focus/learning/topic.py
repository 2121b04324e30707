"""How close a link's words are to the goal's, by spelling and by meaning."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crawlers.focus.embeddings import DIMENSIONS, Floats, length, unit, word_vector
from crawlers.focus.goals.phrases import Phrases, fold

FACETS = 12
"""The goal's words are dealt into this many groups, and a link is measured against each."""
GIST = 64
"""WordLlama is trained so that the first dimensions of a vector stand for the whole."""
MAX_WORDS = 24
MAX_TOPIC_WORDS = 500
LISTING_WORDS = "index contents overview summary all sitemap archive categories topics catalog reference modules"
"""What links to lists of other pages tend to say, whatever the goal."""

MEANING, BEST_WORD, AGAINST, LISTING, FIRST_FACET = range(5)
MATCH_SIZE = FIRST_FACET + FACETS

_TOKEN = re.compile(r"[^\W_]{1,40}")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SHORTEST_STEM = 4
_CACHED = 8192


class Reading(NamedTuple):
    words: tuple[str, ...]
    gist: Floats
    match: Floats
    """Closeness, 0 to 1: of the text to the topic; of its best word to the topic, the unwanted words, the listing
    words and each facet."""


_NOTHING = Reading((), np.zeros(GIST, np.float32), np.zeros(MATCH_SIZE, np.float32))


class Topic:
    def __init__(self, words: Sequence[str] = (), avoid: Sequence[str] = (), *, embeddings: bool = True) -> None:
        self.words, self.avoid = list(words)[:MAX_TOPIC_WORDS], list(avoid)[:MAX_TOPIC_WORDS]
        self.facets = min(len(self.words), FACETS)
        self._embeddings = embeddings
        wanted = {fold(word): FIRST_FACET + place % FACETS for place, word in enumerate(self.words)}
        others = dict.fromkeys(LISTING_WORDS.split(), LISTING) | dict.fromkeys(map(fold, self.avoid), AGAINST)
        self._column_of = others | wanted
        self._columns = np.array(list(self._column_of.values()))
        self._vectors = np.array([unit(np.sum([*map(self._vector, x.split())], axis=0)) for x in self._column_of])
        self._centre = unit(self._vectors[self._columns >= FIRST_FACET].sum(axis=0))
        self._phrases = Phrases(entry for entry in self._column_of if not (entry.isascii() and entry.isalnum()))
        self._has_numbers = not all(any(map(str.isalpha, entry)) for entry in self._column_of)
        self._token = lru_cache(_CACHED)(self._measure)
        self.read = lru_cache(_CACHED)(self._read)

    def _read(self, text: str) -> Reading:
        words: list[str] = []
        rows = []
        for token in dict.fromkeys(_TOKEN.findall(text)[:MAX_WORDS]):
            if token.isascii() and token.isdigit() and not self._has_numbers:
                words.append(token)  # It means nothing, and a site's ids would crowd its words out of the cache.
            else:
                pieces, row = self._token(token)
                words += pieces
                rows.append(row)
        if not rows:
            return _NOTHING._replace(words=tuple(words))
        stacked = np.array(rows)
        match, vector = np.maximum.reduce(stacked[:, :MATCH_SIZE]), np.add.reduce(stacked[:, MATCH_SIZE:])
        match[MEANING] = max(0.0, float(self._centre.dot(vector)) / length(vector))
        if self._phrases:
            for phrase in self._phrases.mentions(fold(text).replace("_", " ")):
                match[self._column_of.get(phrase, BEST_WORD)] = 1.0
        return Reading(tuple(words), unit(vector[:GIST]), match)

    def _measure(self, token: str) -> tuple[list[str], Floats]:
        """The words in a token such as "KeyStore", and its match followed by its vector."""
        spelling = fold(token)
        words = [piece.lower() for piece in _PIECE.findall(token)] if token.isascii() else [spelling]
        row = np.zeros(MATCH_SIZE + DIMENSIONS, np.float32)
        for vector in map(self._vector, words):
            row[MATCH_SIZE:] += vector
            direction = unit(vector)
            np.maximum.at(row, self._columns, self._vectors.dot(direction))
            row[BEST_WORD] = max(row[BEST_WORD], self._centre.dot(direction))
        for entry, column in self._column_of.items():
            if entry in spelling and (len(entry) >= _SHORTEST_STEM or entry == spelling or entry in words):
                row[column] = 1.0
        return words, row

    def _vector(self, word: str) -> Floats:
        return word_vector(word) if self._embeddings and not word.isdigit() else np.zeros(DIMENSIONS, np.float32)
