"""A saved link model, for use in any Scrapy project or script, and for saying what it learned."""

import math
from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scrapy.http import Response

from crawlers.errors import Unusable
from crawlers.focus.goals import KeywordGoal
from crawlers.focus.learning import layout
from crawlers.focus.learning.features import Features
from crawlers.focus.learning.learner import predict
from crawlers.focus.learning.model import Model
from crawlers.focus.learning.policy import POWER
from crawlers.focus.learning.sightings import anchor_text
from crawlers.focus.learning.table import LinkTable
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.web.page import Link, Page, is_html
from crawlers.web.urls import resolve

_GIST = "meaning of the link's words, as learned"


class Explanation(NamedTuple):
    score: float
    url: str
    anchor: str
    reasons: list[tuple[str, float]]
    """Readable features and what each adds to the score, largest first. They sum to it."""


class LinkClassifier:
    """Scores the links of one page at a time. Higher is better, and most scores lie between 0 and 1."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._weights = model.weights()
        self._tuning = Tuning(**model.switches)
        self._topic = Topic(model.words, model.avoid, embeddings=self._tuning.use_embeddings)
        self._goal = KeywordGoal(model.keywords) if model.keywords else None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Raises `InputError`, a `ValueError`, if the file is not a model that this version reads."""
        return cls(Model.load(Path(path).expanduser()))

    def extract_urls(self, html: str, url: str, page_score: float | None = None) -> list[tuple[float, str]]:
        """Each link's score and URL, in page order, repeats included. A page past a limit has none.

        `page_score`, 0 to 1, is how relevant this page is. By default the model's keywords decide; a model without
        any assumes the mean of the crawl that it came from.
        """
        links, table, _ = self._read(html, url, page_score)
        scores = predict(self._weights, table, slice(0, len(table))).tolist()
        return [(scores[table.rows[link.url]], link.url) for link in links]

    def extract_urls_from_response(
        self, response: Response, page_score: float | None = None
    ) -> list[tuple[float, str]]:
        """The same for a Scrapy response. One that is not a web page has no links."""
        if not is_html(response):
            return []
        return self.extract_urls(Page.from_response(response).html, response.url, page_score)

    def explain(self, html: str, url: str, page_score: float | None = None) -> list[Explanation]:
        """Why each URL that the page links to got its score, best first."""
        links, table, features = self._read(html, url, page_score)
        anchors = {link.url: link.text for link in reversed(links)}
        explanations = []
        for row, target in enumerate(table.urls):
            names = {layout.weight_id(label): layout.readable(label) for label in features.labels(row)}
            names |= {number: measure.reads for number, measure in enumerate(layout.MEASURES.values(), 1)}
            parts: dict[str, float] = defaultdict(float)
            for number, part in zip(table.ids[row], self._weights[table.ids[row]] * table.values[row], strict=True):
                if part:
                    parts[names.get(number, _GIST if number <= layout.FIXED else "other")] += float(part)
            reasons = sorted(parts.items(), key=lambda pair: -abs(pair[1]))
            explanations.append(Explanation(sum(parts.values()), target, anchors[target], reasons))
        return sorted(explanations, key=lambda explanation: -explanation.score)

    def weights(self, top: int = 50, *, learned_only: bool = False) -> list[tuple[str, float]]:
        """The features that count most, for or against, each with what it adds to a typical link's score.

        With `learned_only`, the words, URLs and places of this crawl, without the measures that every model has.
        """
        groups = {name: group.scale / math.sqrt(group.room / 2) for name, group in layout.GROUPS.items()}
        named = [
            (layout.readable(label), weight * groups[label.partition(" ")[0]])
            for label, weight in self.model.labels.items()
        ]
        if not learned_only:
            measures = zip(layout.MEASURES.values(), self.model.fixed.tolist(), strict=False)
            named += [(measure.reads, weight * layout.MEASURE_SCALE) for measure, weight in measures]
        return sorted(sorted(named, key=lambda pair: -abs(pair[1]))[:top], key=lambda pair: -pair[1])

    def _read(self, html: str, url: str, page_score: float | None) -> tuple[list[Link], LinkTable, Features]:
        page, table = Page(resolve(url) or url, html), LinkTable()
        features = Features(table, self._topic, self._tuning)
        try:
            links = page.links
        except Unusable:
            links = []
        for link in links:
            if (row := table.rows.get(link.url)) is None:
                features.read_url(row := table.add(link.url, link.url, page.url, 1))
            features.read_anchor(row, page.url, [anchor_text(link), link.context, link.tag_path])
        if links:
            if page_score is None:
                page_score = self._goal.score(page) if self._goal else self.model.mean_reward
            rows = np.arange(len(table))
            features.cite(rows, page.url, page_score**POWER, page.title, len(rows))
            features.refresh(rows)
        return links, table, features
