"""Scores and verdicts, with what the best pages so far teach about the topic."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crawlers.focus.embeddings import Floats, unit
from crawlers.focus.judging.copies import Copies
from crawlers.focus.judging.evidence import LIST_SHARE, OFF_TOPIC, OVERVIEW, PLACEHOLDER, Evidence
from crawlers.focus.judging.word_weights import reweighed, word_weights
from crawlers.web.urls import without_ids

BEST = 3
"""Pages are measured against the mean of so many of the best."""
LEAST_BEST = 0.7
"""That mean counts as at least this, or a site with nothing on the topic would still have its finds."""
MOST_BEST = 1.0
"""And as at most this, so that a few perfect pages do not put good ones in the shade."""
CUT = 0.47
"""The share of that mean at which a page scores a half."""
_TEACHES = 0.55
"""Pages above this share of the mean show what the topic is, and the others what it is not."""
_AGAINST = 0.9
_LEARNED = 0.5
"""The share of a score that comes from what was learned, once enough pages have taught it."""
_MOST_COMMON = 0.35
"""The most closeness that is put down to the site, all of whose pages may share a field with the topic."""
_GROWTH, _LATER_GROWTH, _SETTLED = 1.1, 1.3, 500
"""It learns again when the pages have grown by the first factor, or by the second once they are so many."""
_SAMPLE = 5000


class Verdict(NamedTuple):
    score: float
    relevant: bool
    reason: str
    duplicate_of: str | None = None


class _Lesson(NamedTuple):
    common: float = 0.0
    """The closeness to the topic that nearly all pages have, and that so counts for nothing."""
    best: float = LEAST_BEST
    direction: Floats | None = None
    """Its product with the vectors of the best pages is about 1."""
    trust: float = 0.0
    words: Floats | None = None
    """How much each of the topic's words counts."""


class Judge:
    """`verdicts` depends only on the pages, their order and when it last learned."""

    def __init__(self, min_score: float) -> None:
        self._min_score = min_score
        self._pages: dict[str, Evidence] = {}
        self._copies = Copies()
        self._lesson = _Lesson()
        self._learned_at = 0
        self._finds: set[str] = set()
        self._left_out: set[str] = set()
        self.likely_from = CUT * LEAST_BEST
        """The `about` that nine in ten of the finds reach."""

    @property
    def finds(self) -> int:
        """The relevant pages, by what was last learned."""
        return len(self._finds)

    @property
    def left_out(self) -> int:
        """Those of the finds that a corpus leaves out."""
        return len(self._left_out)

    def note(self, url: str, title: str, evidence: Evidence, same_as: str | None) -> None:
        if url not in self._pages:
            self._copies.add(url, title, evidence, same_as)
        self._pages[url] = evidence

    def add(self, url: str, title: str, evidence: Evidence, same_as: str | None, *, learns: bool = True) -> Verdict:
        self.note(url, title, evidence, same_as)
        growth = _GROWTH if self._learned_at < _SETTLED else _LATER_GROWTH
        if learns and len(self._pages) >= growth * self._learned_at:
            self.learn()
        verdict = self._verdict(url, evidence)
        if verdict.relevant:
            self._finds.add(without_ids(url))
            if evidence.left_out:
                self._left_out.add(without_ids(url))
        return verdict

    def learn(self) -> None:
        """Rocchio's method: the topic lies towards the best pages, and away from the rest."""
        self._learned_at = len(self._pages)
        pages = [page for url, page in self._pages.items() if page.vector and self._counts(url, page)]
        self._lesson = _lesson_of(pages)
        finds = {
            url: page.about
            for url, page in self._pages.items()
            if page.about >= min(OFF_TOPIC, self._min_score / 2) and self._verdict(url, page).relevant
        }
        self._finds = set(map(without_ids, finds))
        self._left_out = {without_ids(url) for url in finds if self._pages[url].left_out}
        if finds:
            self.likely_from = sorted(finds.values())[len(finds) // 10]

    def learn_from(self, other: "Judge") -> None:
        self._lesson = other._lesson

    def verdicts(self) -> Iterator[tuple[str, Verdict]]:
        return ((url, self._verdict(url, evidence)) for url, evidence in self._pages.items())

    def _counts(self, url: str, page: Evidence) -> bool:
        return page.link_share < LIST_SHARE and not self._copies.original(url)

    def _verdict(self, url: str, page: Evidence) -> Verdict:
        notes = [page.note] if page.note else []
        score = page.about
        if page.vector is not None:
            common, best, direction, trust, words = self._lesson
            share = page.about / 2
            if page.about >= OFF_TOPIC:
                share = _above(common, words, page) / best
                if direction is not None:
                    likeness = max(0.0, float(direction.dot(np.frombuffer(page.vector, np.float16))))
                    # A page may be plainly about the topic in a way of its own, so being unlike costs only so much.
                    share = share ** (1 - trust) * max(likeness, share / 2) ** trust
                    notes.append(f"likeness to the best pages {likeness:.2f}")
                share = max(share, OFF_TOPIC / 2)
            ratio = share * page.weight / CUT
            score = ratio / 2 if ratio < 1 else 1 - ratio**-2 / 2
        if is_list := page.link_share >= LIST_SHARE:
            score *= (1.25 - page.link_share) / 3
        score = round(score, 4) if page.vector is not None else score
        if copy := self._copies.original(url):
            original = without_ids(copy.of)
            return Verdict(score, False, f"a copy of {original}: {copy.how}", original)
        is_relevant = score >= self._min_score
        if page.note.startswith(OVERVIEW):
            finding = "a list of teasers"
        elif page.note.startswith(PLACEHOLDER):
            finding = "a placeholder"
        elif is_list:
            finding = f"a list of links ({page.link_share:.0%} of its text)"
        elif page.vector is None:
            finding = f"the goal's score is {'at least' if is_relevant else 'below'} {self._min_score:.2g}"
        elif score >= 0.5:
            finding = "about the topic"
        else:
            finding = "touches on the topic" if page.about >= OFF_TOPIC else "not about the topic"
        return Verdict(score, is_relevant, f"{finding}: {'; '.join(notes)}" if notes else finding)


def _above(common: float, words: Floats | None, page: Evidence) -> float:
    return page.about and reweighed(page, words) + max(0.0, page.closeness - common) / (1 - common)


def _lesson_of(pages: list[Evidence]) -> _Lesson:
    if not pages:
        return _Lesson()
    pages = sorted(pages, key=lambda page: page.vector or b"")  # Sums then come out the same in any order of fetching.
    common = min(_MOST_COMMON, float(np.quantile([page.closeness for page in pages], 0.15))) * min(1, len(pages) / 20)
    words = word_weights(pages)
    about = np.array([_above(common, words, page) * page.weight for page in pages], np.float32)
    order = np.argsort(-about, kind="stable")
    best = float(np.clip(about[order[:BEST]].mean(), LEAST_BEST, MOST_BEST))
    chosen = order[:: 1 + len(order) // _SAMPLE]
    margin = about[chosen] / best - _TEACHES
    good, bad = np.maximum(margin, 0), np.maximum(-margin, 0)
    teachers = int(np.count_nonzero(good))
    if teachers < 3:
        return _Lesson(common, best, words=words)
    packed = b"".join(pages[place].vector or b"" for place in chosen)
    vectors = np.frombuffer(packed, np.float16).reshape(len(chosen), -1).astype(np.float32)
    direction = unit(good @ vectors / good.sum() - _AGAINST * (bad @ vectors) / max(float(bad.sum()), 1.0))
    top = float(np.sort(vectors @ direction)[-min(5, teachers) :].mean())
    if top <= 0:
        return _Lesson(common, best, words=words)
    return _Lesson(common, best, direction / top, _LEARNED * min(1.0, teachers / 10), words)
