"""What each waiting link is worth: the link model, the trained prior and the bonuses, as one priority."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.closeness import Closeness
from crawlers.focus.learning.curiosity import Curiosity
from crawlers.focus.learning.features import Features
from crawlers.focus.learning.layout import prior_weights
from crawlers.focus.learning.learner import QLearner, predict
from crawlers.focus.learning.model import Model
from crawlers.focus.learning.prior import trained_prior
from crawlers.focus.learning.promises import Promises
from crawlers.focus.learning.queue import HostQueue
from crawlers.focus.learning.signals import Signals
from crawlers.focus.learning.table import CHILDREN, WAITING, LinkTable, Rows
from crawlers.focus.learning.topic import MEANING, Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.focus.tables import Step

OWN_SHARE = 0.5
"""How much of the link model's score is added to the prior's. A model that knows more than the prior adds all of it."""

_DOUBT = 10.0
_NEXT_IN_LINE = 60
"""So many of the best links are scored again with the news about known links."""
_CHUNK = 1024
_ALWAYS_RESCORED, _TURNS = 500, 8
"""After a fit the best links are scored again, and the others take turns."""


class UnscoredPage(NamedTuple):
    """A step whose links have their rows, and are yet to be scored."""

    row: int
    step: Step
    is_news: bool
    cited: Rows
    links: int
    """How many it has, with those that have no row."""
    new: Rows


class Scorer:
    """It puts the scores into the table and the queue. `steps` is how many the crawl has taken."""

    def __init__(
        self,
        table: LinkTable,
        queue: HostQueue,
        topic: Topic,
        tuning: Tuning,
        model: Model | None,
        random: np.random.Generator,
    ) -> None:
        self._table, self._queue, self._topic, self._learns = table, queue, topic, tuning.learn
        self.features = Features(table, topic, tuning)
        self.learner = QLearner(model.weights() if model else prior_weights(), tuning, random)
        self.signals = Signals(table, has_words=bool(topic.words))
        self.prior = trained_prior() if tuning.trained_prior else None
        self.curiosity = Curiosity(tuning.curiosity, has_prior=tuning.trained_prior)
        self.closeness, self._promises = Closeness(table), Promises(table)
        self._own_share = 1.0 if model or not topic.words else OWN_SHARE
        self._fits = 0

    def score_new(self, pages: list[UnscoredPage], steps: int, *, with_news: bool) -> None:
        """`with_news`, also the links that more has been heard of, and the next in line."""
        table = self._table
        if not pages:
            return
        for row, step, _, cited, links, new in pages:
            gain = table.reward.item(row)
            if len(cited):
                table.depth[cited] = np.minimum(table.depth[cited], step.depth + 1)
                self.features.cite(cited, step.url, gain, step.title, links)
            topical = float(self._topic.read(step.title).match[MEANING])
            table.gain[row] = gain + self.curiosity.gain(len(new), topical)
        if self._learns and (learned := [page.row for page in pages if page.is_news]):
            self.signals.families.note_learned(np.array(learned))
        if len(rows := np.concatenate([page.new for page in pages])):
            self.signals.families.note_new(rows)
        if with_news:
            rows = np.union1d(np.flatnonzero(table.outdated[: len(table)]), self._queue.best(_NEXT_IN_LINE))
        self.refresh(rows := rows[table.state[rows] == WAITING])
        self.score(rows, steps)
        for row, *_, new in pages:
            if len(new):
                best = new[np.argsort(-self._queue.priority[new], kind="stable")[:CHILDREN]]
                table.children[row, : len(best)] = best + 1

    def adopt(self, rows: Rows, steps: int) -> None:
        """Score new links that came with no step."""
        self.signals.families.note_new(rows)
        self.refresh(rows)
        self.score(rows, steps)

    def refresh(self, rows: Rows) -> None:
        for part in _chunks(rows):
            self.features.refresh(part)

    def score(self, rows: Rows, steps: int) -> None:
        for part in _chunks(rows):
            if self.prior:
                signals = self.signals.read(part, self.learner.online)
                worth = self.prior.scores(signals) + self._own_share * signals[0]
            else:
                worth = predict(self.learner.online, self._table, part)
            self._table.worth[part] = self._promises.applied_to(self.closeness.applied_to(worth, part), part)
            self._queue.set(part, self._priorities(part, steps))

    def predict(self, row: int) -> float:
        """By the link model alone."""
        return float(self.learner.online.take(self._table.ids[row]).dot(self._table.values[row]))

    def fit(self, steps: int) -> None:
        self.refresh(np.flatnonzero(self._table.outdated))
        if self._learns:
            self.learner.fit(self._table, steps)
        self.take_stock(recount=self._fits % _TURNS == 0)
        self._fits += 1
        waiting = self._table.in_state(WAITING)
        in_turn = waiting[waiting % _TURNS == self._fits % _TURNS]
        self.score(np.union1d(self._queue.best(_ALWAYS_RESCORED), in_turn), steps)
        self._queue.set(waiting, self._priorities(waiting, steps))
        self._queue.reset_ceilings()

    def take_stock(self, *, recount: bool = True) -> None:
        self._promises.take_stock()
        self.signals.take_stock(self.learner.replay if self._learns else [], recount=recount)

    def _priorities(self, rows: Rows, steps: int) -> Floats:
        table = self._table
        bonus = self.curiosity.bonus(table, self.signals.families, rows, steps)
        return table.worth[rows] + bonus - np.float32(_DOUBT) * table.trap_penalty[rows]


def _chunks(rows: Rows) -> Iterable[Rows]:
    return (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
