"""Q-learning with a linear model: what is it worth to follow a link, now and through the links that it opens?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.layout import WEIGHTS, WIDTH
from crawlers.focus.learning.table import LinkTable, Rows
from crawlers.focus.learning.tuning import Tuning

_MODELS = "start", "online", "target"
_MAX_ITERATIONS = 30
_TOLERANCE = 1e-5
_FADING, _OLD = 0.02, 250
"""Older experiences count for less, up to that age: the best links of a kind go first, and flatter the rest."""
_ALWAYS_REPLAYED = 0.2
"""The share of a sample that is given to the newest experiences."""


def predict(weights: Floats, table: LinkTable, rows: Rows | slice) -> Floats:
    values: Floats = np.einsum("ij,ij->i", weights.take(table.ids[rows]), table.values[rows])
    return values


class QLearner:
    """An experience is a row of the table, so its features keep up with every link to it that is seen later.

    A fit is a ridge regression towards the weights that the crawl started with, solved afresh on a sample of the
    replay memory. Unlike gradient steps, that makes full use of the first few pages.
    """

    def __init__(self, start: Floats, tuning: Tuning, random: np.random.Generator) -> None:
        self.start = start
        self.online = start.copy()
        self.target = start.copy()
        self.replay: list[int] = []
        self._changed: dict[str, Rows] = dict.fromkeys(("online", "target"), np.zeros(0, np.intp))
        """Where each model may differ from the start. Copying all weights would take longer than an early fit."""
        self.fitted_on: Rows | None = None
        """The rows of the last fit, if they are known. Only their labels' weights differ from the start."""
        self.switched_at = 0
        self.norms = {"online": 0.0, "target": 0.0}
        """How far each model is from the start."""
        self._tuning, self._random = tuning, random

    def remember(self, row: int) -> None:
        self.replay.append(row)
        if len(self.replay) > self._tuning.replay_maxsize:
            del self.replay[self._random.integers(len(self.replay) - 1)]

    def fit(self, table: LinkTable, step: int) -> None:
        if not self.replay:
            return
        if step - self.switched_at >= self._tuning.steps_before_switch:
            self._replace("target", self._changed["online"], self.online[self._changed["online"]])
            self.switched_at, self.norms["target"] = step, self.norms["online"]
        rows = self.fitted_on = self._sample()
        wanted = table.gain[rows] + self._tuning.gamma * self._value_ahead(table, rows)
        used, columns = _renumbered(table.ids[rows])
        starts = np.arange(len(rows) + 1, dtype=np.int32) * WIDTH
        features = csr_array((table.values[rows].ravel(), columns.ravel(), starts), shape=(len(rows), len(used)))
        ages = np.minimum(np.arange(len(rows), dtype=np.float32)[::-1], _OLD)
        alpha = (self._tuning.clf_alpha * (1 + _FADING * ages)).astype(np.float32)
        change = _ridge(features, wanted - features @ self.start[used], alpha)
        self._replace("online", used, self.start[used] + change)
        self.norms["online"] = float(np.sqrt(np.square(change).sum()))

    def state_to_save(self) -> dict[str, Any]:
        state: dict[str, Any] = {"switched_at": self.switched_at, "replay": self.replay}
        for name in _MODELS:
            used = np.flatnonzero(weights := getattr(self, name))
            state |= {f"{name}_ids": used, f"{name}_weights": weights[used]}
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        self.switched_at, self.replay = state["switched_at"], state["replay"]
        for name in _MODELS:
            weights = getattr(self, name)
            weights[:] = 0
            weights[state[f"{name}_ids"]] = state[f"{name}_weights"]
        self._changed = {name: np.flatnonzero(getattr(self, name) != self.start) for name in self._changed}

    def _replace(self, name: str, ids: Rows, values: Floats) -> None:
        """Make a model the starting one, but for these weights."""
        weights, before = getattr(self, name), self._changed[name]
        weights[before] = self.start[before]
        weights[ids], self._changed[name] = values, ids

    def _sample(self) -> Rows:
        rows, size = np.array(self.replay), self._tuning.replay_sample_size
        if len(rows) <= size:
            return rows
        older = len(rows) - int(size * _ALWAYS_REPLAYED)
        return np.append(self._random.choice(rows[:older], size - len(rows) + older, replace=False), rows[older:])

    def _value_ahead(self, table: LinkTable, rows: Rows) -> Floats:
        """The worth of the best link that each page brought. Links known before it, such as menus, add nothing."""
        children = table.children[rows].astype(np.intp) - 1
        real = children >= 0
        by_target = np.zeros(children.shape, np.float32)
        by_target[real] = predict(self.target, table, children[real])
        ranking = by_target.copy()
        if self._tuning.double:
            ranking[real] = predict(self.online, table, children[real])
        best: Floats = by_target[np.arange(len(rows)), ranking.argmax(axis=1)]
        return best.clip(0, 1 / (1 - self._tuning.gamma))


def _renumbered(ids: NDArray[np.int32]) -> tuple[Rows, NDArray[np.int32]]:
    """The distinct ids, and the place of each id among them. It is `np.unique` without the sorting."""
    present = np.zeros(WEIGHTS, np.bool_)
    present[ids] = True
    used, places = np.flatnonzero(present), np.empty(WEIGHTS, np.int32)
    places[used] = np.arange(len(used))
    return used, places.take(ids)


def _ridge(features: csr_array, wanted: Floats, alpha: Floats) -> Floats:
    """Conjugate gradients on the dual problem, which has one unknown an experience."""
    transposed = features.T
    dual, residual = np.zeros_like(wanted), wanted.copy()
    direction, error = residual.copy(), float(residual @ residual)
    for _ in range(_MAX_ITERATIONS):
        if error < _TOLERANCE * len(wanted):
            break
        image = features @ (transposed @ direction) + alpha * direction
        length = error / float(direction @ image)
        dual += length * direction
        residual -= length * image
        before, error = error, float(residual @ residual)
        direction = residual + error / before * direction
    weights: Floats = transposed @ dual
    return weights
