"""Counts for each family of links, such as those in one folder or on one page: how many, how many tried, what paid."""

import numpy as np
from numpy.typing import NDArray

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.layout import FIRST, GROUPS, LABELS
from crawlers.focus.learning.table import KIN, LinkTable, Rows

KINDS = {name: slice(FIRST[name], FIRST[name] + group.room) for name, group in GROUPS.items()} | {
    name: slice(column, column + 1) for column, name in enumerate(KIN, LABELS)
}
"""Where each kind of family is among a link's families."""
FIGURES = ("best reward", "mean reward", "most tried", "untried", "topical", "size")

_IN_KIND = np.array([np.eye(LABELS + len(KIN), dtype=np.float32)[kind].sum(axis=0) for kind in KINDS.values()])
_SLOTS = 1 << 18
"""Families are hashed to this many counters, which then fit in a processor's cache."""


class Families:
    def __init__(self, table: LinkTable) -> None:
        self._table = table
        self._members, self._topical, self._tried, self._reward = np.zeros((4, _SLOTS), np.float32)

    def count_members(self) -> None:
        """Start afresh, since links join families while they wait."""
        self._members[:] = self._topical[:] = 0
        self.note_new(np.arange(len(self._table)))

    def count_learned(self, rows: Rows) -> None:
        self._tried[:] = self._reward[:] = 0
        self.note_learned(rows)

    def note_new(self, rows: Rows) -> None:
        self._add(rows, self._members, self._topical, self._table.topical(rows))

    def note_learned(self, rows: Rows) -> None:
        self._add(rows, self._tried, self._reward, self._table.reward[rows])

    def figures(self, rows: Rows, best: float) -> Floats:
        """Each of `FIGURES` for each of `KINDS`, with a column per row. Rewards are given as shares of `best`."""
        slots = np.ascontiguousarray(self._slots(rows).T)
        members, tried = self._members.take(slots), self._tried.take(slots)
        doubt = 1 / (tried + 1)
        reward, trust = self._reward.take(slots) * doubt / best, 1 - doubt
        topical, untried = self._topical.take(slots) / (members + 2), np.log1p(members) * doubt
        each = np.stack([reward, reward, trust, untried, topical, members], axis=1)
        figures = np.empty((len(KINDS), *each.shape[1:]), np.float32)
        for out, kind in zip(figures, KINDS.values(), strict=True):
            np.maximum.reduce(each[kind], out=out)
        figures[:, 1] = (_IN_KIND @ reward) / (_IN_KIND @ trust + 0.25)
        np.log1p(figures[:, 5], out=figures[:, 5])
        return figures.reshape(-1, len(rows))

    def series(self, rows: Rows) -> tuple[Floats, Floats]:
        """The size of each link's numbered series, and how many of it were tried."""
        slots = self._table.ids[rows, FIRST["series"]] & (_SLOTS - 1)
        return self._members.take(slots), self._tried.take(slots)

    def _slots(self, rows: Rows) -> NDArray[np.intp]:
        ids, kin = self._table.ids[rows, :LABELS], self._table.kin.take(rows, axis=0)
        return np.concatenate([ids, kin], axis=1, dtype=np.intp) & (_SLOTS - 1)

    def _add(self, rows: Rows, counts: Floats, sums: Floats, amounts: Floats) -> None:
        slots = self._slots(rows)
        places, _ = real = slots.nonzero()
        np.add.at(counts, families := slots[real], np.float32(1))
        np.add.at(sums, families, amounts.take(places))
