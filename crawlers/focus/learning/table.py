"""The links that the learner holds in memory, as columns with one row a link."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from crawlers.focus.learning.layout import ANCHOR, LABELS, NAME, SOURCES, SUMS, WIDTH
from crawlers.focus.learning.topic import GIST, MATCH_SIZE, MEANING

Rows: TypeAlias = NDArray[np.intp]

WAITING, TAKEN, LEARNED = range(3)
CHILDREN = 8
KIN = ("site", "first neighbours", "best neighbours", "best parent", "own folder", "below")
"""Families of links that have no weight in the linear model. "below" is the link's own path, taken as a folder."""
CITED = (
    *("voted reward", "voted hub", "voted topical", "voted place", "total reward"),
    *("best reward", "best hub", "best vote", "best title", "best topical", "best nearby"),
)
"""What is kept of the pages that link to a link: sums, and from "best reward" on, the highest values."""

_COLUMNS: dict[str, tuple[tuple[int, ...], type]] = {
    "state": ((), np.int8),
    "depth": ((), np.int32),
    "trap_penalty": ((), np.float32),
    "outdated": ((), np.bool_),
    "heard": ((), np.int64),
    "looks": ((), np.int32),
    "shape": ((2,), np.float32),
    "match": ((SOURCES, MATCH_SIZE), np.float32),
    "gist": ((GIST,), np.float32),
    "sums": ((SUMS,), np.float32),
    "ids": ((WIDTH,), np.int32),
    "values": ((WIDTH,), np.float32),
    "gain": ((), np.float32),
    "children": ((CHILDREN,), np.int32),
    "reward": ((), np.float32),
    "worth": ((), np.float32),
    "cited": ((len(CITED),), np.float32),
    "kin": ((len(KIN),), np.int32),
    "lengths": ((2,), np.float32),
    "promise": ((), np.float32),
    "closeness": ((), np.float32),
}
_SAVED_AS = {"trap_penalty": "doubt"}
"""Columns that have another name in a saved learner."""
_TEXTS = ("keys", "urls", "parents", "labels")


class LinkTable:
    state: NDArray[np.int8]
    depth: NDArray[np.int32]
    trap_penalty: NDArray[np.float32]
    """How much the link looks like part of an endless space."""
    outdated: NDArray[np.bool_]
    """Whether there is evidence that the feature vector does not show yet."""
    heard: NDArray[np.int64]
    """One bit for each anchor text seen, so that a menu's is read once."""
    looks: NDArray[np.int32]
    """How many different anchors were read."""
    shape: NDArray[np.float32]
    match: NDArray[np.float32]
    gist: NDArray[np.float32]
    sums: NDArray[np.float32]
    """These four are the evidence, which `features` gathers and turns into the next two."""
    ids: NDArray[np.int32]
    values: NDArray[np.float32]
    """The link's feature vector: which weights apply to it, and how strongly. Id 0 is padding."""
    gain: NDArray[np.float32]
    """What following it earned."""
    children: NDArray[np.int32]
    """The rows, plus one, of the best links that were first seen on its page. 0 is none."""
    reward: NDArray[np.float32]
    """Its gain without curiosity."""
    worth: NDArray[np.float32]
    """Its last score, without the bonus of curiosity and the trap penalty."""
    cited: NDArray[np.float32]
    kin: NDArray[np.int32]
    lengths: NDArray[np.float32]
    """The words in its file name and in its first anchor."""
    promise: NDArray[np.float32]
    """The gain that the site's search index promises, or 0."""
    closeness: NDArray[np.float32]
    """The cosine of its best anchor and the topic, by the model that the user named. 0 if that read none."""

    def __init__(self) -> None:
        self.keys: list[str] = []
        self.urls: list[str] = []
        self.parents: list[str] = []
        self.labels: list[str] = []
        """The names, one per line, of the labels that came from its anchors."""
        self.rows: dict[str, int] = {}
        for name, (shape, kind) in _COLUMNS.items():
            setattr(self, name, np.zeros((0, *shape), kind))

    def __len__(self) -> int:
        return len(self.keys)

    def add(self, key: str, url: str, parent: str, depth: int) -> int:
        row = self.rows[key] = len(self.keys)
        if row == len(self.state):
            self._resize(slice(0, row), row + max(256, row // 2))
        self.keys.append(key)
        self.urls.append(url)
        self.parents.append(parent)
        self.labels.append("")
        self.depth[row] = depth
        return row

    def in_state(self, state: int) -> Rows:
        return np.flatnonzero(self.state[: len(self)] == state)

    def topical(self, rows: Rows) -> NDArray[np.float32]:
        """How close to the topic each link's own words are."""
        best: NDArray[np.float32] = np.maximum(self.match[rows, ANCHOR, MEANING], self.match[rows, NAME, MEANING])
        return best

    def keep(self, rows: Rows) -> Rows:
        """Drop all other rows. Returns each old row's new number, or -1."""
        moved = np.full(len(self), -1, np.intp)
        moved[rows] = np.arange(len(rows))
        self._resize(rows, len(self.state))
        self.children[:] = np.append(0, moved + 1)[self.children]
        for name in _TEXTS:
            texts = getattr(self, name)
            setattr(self, name, [texts[row] for row in rows.tolist()])
        self.rows = {key: row for row, key in enumerate(self.keys)}
        return moved

    def state_to_save(self) -> dict[str, Any]:
        """Without `values`, which follow from the evidence."""
        state = {_SAVED_AS.get(name, name): getattr(self, name)[: len(self)] for name in _COLUMNS if name != "values"}
        return state | {"ids": state["ids"][:, :LABELS]} | {name: getattr(self, name) for name in _TEXTS}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name in _TEXTS:
            setattr(self, name, state[name])
        self.rows = {key: row for row, key in enumerate(self.keys)}
        self._resize(slice(0, 0), len(self))
        if state["format"] == 1:
            state = {**state, **_added_in_format_2(state)}
        if state["format"] < 3:
            state = {**state, "closeness": 0}
        for name in _COLUMNS.keys() - {"ids", "values"}:
            getattr(self, name)[:] = state[_SAVED_AS.get(name, name)]
        self.ids[:, :LABELS] = state["ids"]

    def _resize(self, rows: Rows | slice, length: int) -> None:
        for name, (shape, kind) in _COLUMNS.items():
            kept = getattr(self, name)[rows]
            column: NDArray[Any] = np.zeros((length, *shape), kind)
            column[: len(kept)] = kept
            setattr(self, name, column)


def _added_in_format_2(state: Mapping[str, Any]) -> dict[str, Any]:
    """The columns that format 1 lacks, as far as its other columns tell."""
    parents, votes, voted_gain, voted_title, _ = state["sums"].T
    gain, title = voted_gain / np.maximum(votes, 1e-6), voted_title / np.maximum(votes, 1e-6)
    known = {"voted reward": voted_gain * gain, "voted place": votes / 2, "total reward": parents * gain**2}
    known |= {"best reward": gain, "best title": title}
    cited = np.array([known.get(name, np.zeros_like(gain)) for name in CITED]).T
    unknown = dict.fromkeys(("worth", "kin", "promise"), 0)
    return unknown | {"reward": state["gain"].clip(0, 1), "cited": cited, "lengths": 2}
