"""What a link gains or loses by the model that `embeddings` names, which knows more than the learner's own vectors."""

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.table import LinkTable, Rows

WEIGHT = 0.8
"""In a link's score: what the cosine of its anchor and the topic counts for."""
_LEAST = 0.001


class Closeness:
    """A link is measured against the mean of all, so one whose anchor the model did not read is taken as usual."""

    def __init__(self, table: LinkTable) -> None:
        self._table = table

    def note(self, row: int, cosine: float) -> None:
        self._table.closeness[row] = max(self._table.closeness.item(row), cosine, _LEAST)

    def applied_to(self, scores: Floats, rows: Rows) -> Floats:
        every = self._table.closeness[: len(self._table)]
        if not (own := every[rows]).any():
            return scores
        usual = every.sum() / np.count_nonzero(every)
        return np.where(own > 0, scores + WEIGHT * (own - usual), scores).astype(np.float32)
