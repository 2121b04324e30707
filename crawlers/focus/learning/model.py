"""A link model as it is kept in a `Q-*.npz` file."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Self

import numpy as np

from crawlers.errors import InputError
from crawlers.focus.embeddings import Floats
from crawlers.focus.learning import layout
from crawlers.focus.learning.archive import read_archive, write_archive
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.utils.files import replacing

FORMAT = 1
MAX_LABELS = 100_000
SWITCHES = ("use_link_text", "use_urls", "use_embeddings")
"""The settings that change what the weights mean."""


@dataclass
class Model:
    fixed: Floats
    """The weights of the measures, and then of the gist."""
    labels: dict[str, float]
    words: list[str]
    avoid: list[str]
    switches: dict[str, bool]
    steps: int
    keywords: list[str] = field(default_factory=list)
    """The goal, if it was keywords, so that a page can be scored outside the crawl."""
    mean_reward: float = 0.0

    @classmethod
    def of(cls, weights: Floats, labels: dict[str, float], topic: Topic, tuning: Tuning, steps: int) -> Self:
        strongest = sorted(sorted(labels), key=lambda label: -abs(labels[label]))[:MAX_LABELS]
        kept = {label: round(labels[label], 6) for label in strongest if abs(labels[label]) > 1e-6}
        switches = {name: getattr(tuning, name) for name in SWITCHES}
        return cls(weights[1 : 1 + layout.FIXED].copy(), kept, topic.words, topic.avoid, switches, steps)

    @classmethod
    def load(cls, path: Path) -> Self:
        values = read_archive(path, "link model", FORMAT, str(path))
        try:
            model = cls(**{each.name: values[each.name] for each in fields(cls)})
            sound = (
                model.fixed.shape == (layout.FIXED,)
                and np.isfinite(model.weights()).all()
                and all(map(layout.readable, model.labels))
                and all(word.strip() for word in (*model.words, *model.avoid, *model.keywords))
                and set(model.switches) == set(SWITCHES)
                and 0 <= model.mean_reward <= 1
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            sound = False
        if not sound:
            raise InputError(f"{path} is not a Forage link model, or is damaged")
        return model

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as file:
            write_archive(file, "link model", FORMAT, vars(self))

    def weights(self) -> Floats:
        weights = np.zeros(layout.WEIGHTS, np.float32)
        weights[1 : 1 + layout.FIXED] = self.fixed
        weights[np.fromiter(map(layout.weight_id, self.labels), np.intp)] = list(self.labels.values())
        return weights
