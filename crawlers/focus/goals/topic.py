"""Pages about a topic, which is given as keywords, as a sentence, as example pages, or as several of these."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crawlers.focus.embeddings import embed, unit
from crawlers.focus.goals.base import Assessment, Goal
from crawlers.focus.goals.keywords import MINUS, KeywordGoal, sentences_among, wording_of
from crawlers.focus.goals.meaning import BuiltIn, Meaning, rarity
from crawlers.focus.goals.phrases import fold
from crawlers.focus.goals.sentences import content_words, foreign_stop_words
from crawlers.focus.goals.telling import telling_words
from crawlers.focus.goals.terms import MOST_MENTIONS, read_term, use_of
from crawlers.focus.goals.wording import Wording
from crawlers.utils.words import plural
from crawlers.web.own_text import own_text

if TYPE_CHECKING:
    from crawlers.web.page import Page

CLOSE = 0.6
"""The cosine of a page that is squarely about the topic."""
_ENOUGH_WORDS = 4
"""Of a longer list, a page need use only so many."""
_ABROAD = 1.4
"""A page in another language than the topic cannot use its words, so its meaning counts this much more."""
_ALONE = 1.5
"""What the use of the words is worth on a page in a language that the model does not know."""
_ALIKE = 0.5
"""What closeness to examples is worth on such a page. The model still sees that two texts have the same words."""
_IN_TITLE, _IN_HEADING = 0.5, 0.3
"""The use that a word has by standing there, however long the page is."""
_LISTED = 0.3
"""The share of its worth that a sentence's word keeps if a stop list has it."""
_MOST_WEIGHED = 64
"""The crawl does not weigh the words of a longer list, as it would keep them all for each page."""
_NAMED = 5
_GLANCE = 400


class Example(NamedTuple):
    title: str
    text: str
    language: str = ""


class TopicGoal(Goal):
    """A page is about the topic as far as it is close in meaning, and as it uses the topic's words throughout."""

    wants_prose = True

    def __init__(
        self,
        keywords: Sequence[str] = (),
        topic: str | None = None,
        examples: Sequence[Example] = (),
        *,
        embeddings: str | None = None,
        expand: bool = False,
    ) -> None:
        sentences = sentences_among(keywords)
        keywords = [entry for entry in keywords if entry not in sentences]
        sentences += [topic] if topic else []
        samples = [Wording(f"{example.title} | {example.text}", example.language) for example in examples]
        said = [word for sentence in sentences for word in content_words(sentence)]
        refused = {read_term(entry[1:]).parts for entry in keywords if entry.startswith(MINUS)}
        shared, subjects = telling_words(samples, [example.title for example in examples]) if examples else ([], [])
        drawn = [word for word in (*said, *shared, *subjects) if read_term(word).parts not in refused]
        # Very short examples may give no words, and the keywords need one.
        drawn = drawn or [example.title or example.text[:20] for example in examples]
        self._keywords = KeywordGoal([*keywords, *drawn], expand=expand)
        self.words, self.avoid = self._keywords.words, self._keywords.avoid
        self._is_literal = not (sentences or examples or embeddings)
        self._is_worded = not (examples or embeddings)
        spoken = samples[0] if samples else Wording(" ".join([*sentences, *keywords]))
        self._language = (spoken.language, spoken.is_latin) if embeddings else None
        self._has_examples = bool(examples)
        foreign = foreign_stop_words(" ".join(sentences)) if sentences else frozenset()
        if examples:
            is_english = 2 * sum(map(BuiltIn().knows, samples)) > len(samples)
        else:
            is_english = spoken.is_latin and not foreign
        self._has_meaning = bool(embeddings) or is_english
        self._meaning = meaning = _meaning_named(embeddings)

        own = [read_term(entry).spelling for entry in keywords if not entry.startswith(MINUS)]
        self._worths = _worths(self.words, [word for word in said if word not in own], foreign)
        parts = [meaning.of_topic(" ".join(dict.fromkeys(map(str.lower, own))))] if own else []
        parts += [meaning.of_topic(" ".join(content_words(each)) if embeddings is None else each) for each in sentences]
        if examples:
            vectors = [
                meaning.of_page(one.title, one.text, words) for one, words in zip(examples, samples, strict=True)
            ]
            # What the examples have in common is the topic, so the words that they share count as much as they do.
            in_common = " ".join([word for word in shared if word in drawn] or drawn)
            parts.append(unit(unit(np.sum(vectors, axis=0)) + meaning.of_topic(in_common)))
        self._vector = unit(np.sum(parts, axis=0))

    def score(self, page: Page) -> float:
        return self.assess(page).reward

    def score_text(self, text: str, title: str = "") -> float:
        return self.assess_text(title, text, Wording(f"{title} | {text}")).reward

    def assess(self, page: Page) -> Assessment:
        own = own_text(page)
        return self.assess_text(page.title, own.text, wording_of(page), own.headings)

    def extras(self, page: Page) -> dict[str, Any]:
        return self._keywords.extras(page)

    def closeness_of(self, anchors: Iterable[str]) -> dict[str, float] | None:
        vectors = self._meaning.of_anchors(anchors)
        return {text: float(self._vector.dot(vector)) for text, vector in vectors.items()} or None

    def assess_text(self, title: str, text: str, wording: Wording, headings: Sequence[str] = ()) -> Assessment:
        keywords = self._keywords
        mentions = keywords.wanted.mentions(wording, MOST_MENTIONS)
        titled = keywords.wanted.mentions(Wording(title, wording.language), among=mentions) if mentions else {}
        stand_ins = keywords.related_credit(wording, mentions)
        # Most pages of a large crawl have no keyword. They only show what the topic is not, and a glance does for that.
        is_out = self._is_literal and not (mentions or stand_ins)
        vector = embed(f"{title}. {text[:_GLANCE]}") if is_out else self._meaning.of_page(title, text, wording)
        uses = {word: use_of(count + 2 * (word in titled), text) for word, count in mentions.items()}
        is_known = self._has_meaning and self._meaning.knows(wording)
        # The user chose each keyword, and a model that knows the language weighs a sentence's words itself.
        is_weighed = self._has_examples or not (is_known or self._is_literal)
        if is_weighed and uses:
            headed = keywords.wanted.mentions(Wording(" | ".join(headings), wording.language), among=uses)
            for word, use in uses.items():
                uses[word] = use + (1 - use) * (_IN_TITLE if word in titled else _IN_HEADING * (word in headed))
        use, held = self._shares(uses, stand_ins, self._worths if is_weighed else {})
        notes = [_words_note(mentions, titled, len(self.words))]
        if is_known:
            closeness = max(0.0, float(self._vector.dot(vector)))
            about, by_meaning = closeness + use / 2, min(1.0, closeness / CLOSE)
            notes.append(f"meaning {closeness:.2f}")
        else:  # The words must do alone, so a page that lacks some of them loses more.
            closeness = _ALIKE * max(0.0, float(self._vector.dot(vector))) if self._has_examples else 0.0
            about, by_meaning = closeness + _ALONE * use * held**0.5, use
        against = keywords.unwanted.mentions(wording, MOST_MENTIONS)
        if against:
            notes.append(f"has the negative {', '.join(list(against)[:_NAMED])}")
        weight = 1 - max((use_of(4 * count, text) for count in against.values()), default=0.0)
        if self._language not in (None, (wording.language, wording.is_latin)) and _ABROAD * closeness > about:
            about = closeness = _ABROAD * closeness
        if is_out:
            about, notes = 0.0, notes[:1]
        reward = self._reward(keywords.score_wording(wording, mentions), by_meaning * weight)
        words = b""
        if is_weighed and len(self.words) <= _MOST_WEIGHED:
            words = _packed([[uses.get(word, 0.0) for word in self.words], [*self._worths.values()]])
        return Assessment(reward, about, "; ".join(notes), weight, _packed(vector), closeness, words)

    def _shares(self, uses: dict[str, float], stand_ins: float, worths: dict[str, float]) -> tuple[float, float]:
        """How much a page uses the words, and the share of them that it holds. With no `worths`, all count alike."""
        listed = min(len(self.words), _ENOUGH_WORDS + len(self.words) // 4)
        earned = sorted((use * worths.get(word, 1.0) for word, use in uses.items()), reverse=True)
        held = sum(worths.get(word, 1.0) for word in uses)
        return min(1.0, (sum(earned[:listed]) + stand_ins / 2) / listed), min(1.0, (held + stand_ins) / listed)

    def _reward(self, by_words: float, by_meaning: float) -> float:
        """Both are from 0 to 1."""
        if self._is_literal:
            return by_words * (0.4 + 0.6 * by_meaning)
        if self._is_worded:
            return by_meaning * (0.3 + 0.7 * by_words)
        return 0.3 * by_words + 0.7 * by_meaning**2


@cache
def _meaning_named(name: str | None) -> Meaning:
    if name is None:
        return BuiltIn()
    from crawlers.focus.goals.encoders import load_encoder

    return load_encoder(name)


def _worths(words: Sequence[str], said: Sequence[str], common: Container[str]) -> dict[str, float]:
    """Their mean is 1. The rarer of a sentence's words are worth more, and any other word as much as the rarest."""
    rarities = {word: rarity(word) * (_LISTED if fold(word) in common else 1) for word in said}
    rarest = max(rarities.values(), default=1.0)
    worths = [rarities.get(word, rarest) for word in words]
    mean = sum(worths) / len(worths)
    return {word: worth / mean for word, worth in zip(words, worths, strict=True)}


def _packed(numbers: ArrayLike) -> bytes:
    return np.asarray(numbers, np.float16).tobytes()


def _words_note(mentions: dict[str, int], titled: dict[str, int], listed: int) -> str:
    if not mentions:
        return "none of the words"
    commonest = sorted(mentions, key=lambda word: -mentions[word])[:_NAMED]
    named = (
        f"{word} x{mentions[word]}{'+' * (mentions[word] == MOST_MENTIONS)}{' and in the title' * (word in titled)}"
        for word in commonest
    )
    return f"{len(mentions)} of {plural(listed, 'word')} ({', '.join(named)})"
