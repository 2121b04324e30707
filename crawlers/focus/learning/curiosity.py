"""A bonus for links of a kind that has hardly been tried."""

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.layout import FIRST, LABELS, WEIGHTS
from crawlers.focus.learning.table import LinkTable, Rows

NEW_LINKS = 0.02
"""The gain, for each unit of the logarithm, from the new links that a page brings."""
ALL_LINKS = 0.01
ON_TOPIC = 0.1
NOVELTY = 0.05
FAMILY = 0.014
"""The bonus, for each unit of the logarithm, for the size of a family of URLs of which none was tried."""

_FAMILIES = slice(FIRST["folder"], FIRST["url"])


class Curiosity:
    """One request can show that a whole folder or series of pages pays, so the first is worth more than it earns."""

    def __init__(self, strength: float) -> None:
        self._strength = strength
        self._tried = np.zeros(WEIGHTS, np.float32)
        self._members = np.zeros(WEIGHTS, np.float32)

    def count(self, table: LinkTable, followed: Rows) -> None:
        self._tried[:] = self._members[:] = 0
        np.add.at(self._tried, table.ids[followed, :LABELS].ravel(), np.float32(1))
        self.note_new(table, np.arange(len(table)))

    def note_new(self, table: LinkTable, rows: Rows) -> None:
        np.add.at(self._members, table.ids[rows, _FAMILIES].ravel(), np.float32(1))
        self._members[0] = 0

    def note_followed(self, table: LinkTable, row: int) -> None:
        self._tried[table.ids[row, :LABELS]] += 1

    def gain(self, new_links: int, links: int, topical: float) -> float:
        """What a page is worth for widening the choice, whatever its reward."""
        return self._strength * float(
            NEW_LINKS * np.log1p(new_links) + ALL_LINKS * np.log1p(links) + ON_TOPIC * topical
        )

    def bonus(self, table: LinkTable, rows: Rows) -> Floats:
        ids, values = table.ids[rows, :LABELS], table.values[rows, :LABELS]
        untried = 1 / (1 + self._tried.take(ids))
        family = (np.log1p(self._members.take(ids[:, _FAMILIES])) * untried[:, _FAMILIES] ** 2).max(axis=1)
        bonus: Floats = self._strength * (
            FAMILY * family + NOVELTY * np.sqrt(np.einsum("ij,ij,ij->i", values, values, untried))
        )
        return bonus
