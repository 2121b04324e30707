"""What a link is worth for what it may show, apart from its reward."""

import math

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.layout import FIRST, WEIGHTS
from crawlers.focus.learning.table import LinkTable, Rows

NEW_LINKS = 0.025
"""The gain from a page, times the logarithm of how many new links it brings."""
ON_TOPIC = 0.15
"""The gain from a page whose title is right on the topic, which may lead somewhere even if it earns nothing."""
FAMILY = 0.03
"""The bonus for a link that is the first to be tried of its family, times the logarithm of the family's size."""
SERIES = 0.18
"""The same for URLs that differ only in numbers. Such pages are much alike, so one says more about the rest."""
DEPTH = 0.02
"""What each step from the start costs a link for each spell in which nothing paid: the crawl falls back on breadth."""

_FAMILIES = slice(FIRST["series"], FIRST["path"])
"""Links that share a series, a folder, a URL pattern or a word."""
_LONG_SERIES = 20
_WARM_UP = 60
"""Series are left until this many links have been followed, when the plain leads are used up."""
_SERIES_FADING = 0.5
_PAYS = 0.05
_DRY_SPELL, _MOST_SPELLS = 20, 5


class Curiosity:
    """One request can show that a whole folder or series of pages pays, so the first is worth more than it earns."""

    def __init__(self, strength: float) -> None:
        self._strength = strength
        self._followed = 0
        self.dry_steps = _DRY_SPELL
        self._tried = np.zeros(WEIGHTS, np.float32)
        self._members = np.zeros(WEIGHTS, np.float32)

    def count(self, table: LinkTable, followed: Rows) -> None:
        self._tried[:] = self._members[:] = 0
        self._followed = len(followed)
        np.add.at(self._tried, table.ids[followed, _FAMILIES].ravel(), np.float32(1))
        self.note_new(table, np.arange(len(table)))

    def note_new(self, table: LinkTable, rows: Rows) -> None:
        np.add.at(self._members, table.ids[rows, _FAMILIES].ravel(), np.float32(1))
        self._members[0] = 0

    def note_followed(self, table: LinkTable, row: int) -> None:
        self._tried[table.ids[row, _FAMILIES]] += 1
        self._followed += 1

    def note_gain(self, gain: float) -> None:
        self.dry_steps = 0 if gain >= _PAYS else self.dry_steps + 1

    def gain(self, new_links: int, topical: float) -> float:
        return self._strength * (NEW_LINKS * math.log1p(new_links) + ON_TOPIC * topical)

    def bonus(self, table: LinkTable, rows: Rows) -> Floats:
        ids = table.ids[rows, _FAMILIES]
        members, untried = self._members.take(ids), 1 / (1 + self._tried.take(ids))
        family = (np.log(np.maximum(members, 1)) * untried**2).max(axis=1)
        series = np.log(np.maximum(np.minimum(members[:, 0], _LONG_SERIES) / 2, 1)) * untried[:, 0] ** _SERIES_FADING
        drought = min(self.dry_steps / _DRY_SPELL, _MOST_SPELLS)
        bonus: Floats = (
            FAMILY * family
            + SERIES * min(self._followed / _WARM_UP, 1) * series
            - DEPTH * drought * table.depth[rows].astype(np.float32)
        )
        return bonus * np.float32(self._strength)
