"""The learning crawler's choice of links, with no engine around it: pages go in, and links come out."""

import io
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from crawlers.focus.learning import schedule
from crawlers.focus.learning.archive import read_archive, write_archive
from crawlers.focus.learning.curiosity import PAYS
from crawlers.focus.learning.layout import weight_id
from crawlers.focus.learning.model import Model
from crawlers.focus.learning.queue import HostQueue
from crawlers.focus.learning.schedule import Work
from crawlers.focus.learning.scorer import Scorer, UnscoredPage
from crawlers.focus.learning.sightings import anchor_bit
from crawlers.focus.learning.table import LEARNED, TAKEN, WAITING, LinkTable, Rows
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.focus.tables import CLOSENESS, PROMISE, Step
from crawlers.web.urls import canonical

MAX_WAITING = 12_000
"""Links held in memory. Past it the worst third stay in the frontier alone, until there is room again."""
STATE_FORMAT = 3
POWER = 1.7
"""Rewards are raised to this power: one page right on the topic is worth more than two that touch on it."""

_PLENTY = 200
"""New links wait for their scores only while so many others have theirs."""
_FEW_FINDS = 20
_MAX_TAKEN = 1000


class Candidate(NamedTuple):
    url: str
    parent: str
    depth: int
    score: float


class Policy:
    def __init__(self, topic: Topic, tuning: Tuning, model: Model | None = None) -> None:
        self.topic, self.tuning, self.steps = topic, tuning, 0
        self.table = LinkTable()
        self._random = np.random.default_rng(tuning.seed)
        self._model = model
        self._queue = HostQueue(tuning.balancing_temperature, self._random)
        self.scorer = Scorer(self.table, self._queue, topic, tuning, model, self._random)
        self.features, self.learner = self.scorer.features, self.scorer.learner
        self._fitted_at = self._tidied_at = 0
        self._unscored: list[UnscoredPage] = []
        self._due = Work.NOTHING

    def learn(self, step: Step, *, lazily: bool = False) -> list[Candidate]:
        """Take in what came of a link, chosen here or not. Returns the links that are new.

        With `lazily`, scoring and fitting wait for the next choice, and are done once for all pages since the last.
        A link that has no score yet is given its page's.
        """
        table, self.steps = self.table, self.steps + 1
        row = self._close(step.asked, step.depth)
        if step.url != step.asked:
            self._close(step.url, step.depth)
        gain = min(max(step.reward, 0.0), 1.0) ** POWER
        self.scorer.curiosity.note_gain(gain)
        self._queue.note_gain(row, gain)
        is_news = table.looks[row] and table.state[row] != LEARNED  # a seed came by no link, so it teaches nothing
        table.reward[row], table.state[row] = gain, LEARNED
        if is_news:
            self.learner.remember(row)
        first_new = len(table)
        cited, links, is_index = self._see(step)
        new = np.arange(first_new, len(table))
        self._queue.extend(table.urls)
        self._unscored.append(UnscoredPage(row, step, bool(is_news), cited, links, new))
        waited = self.steps - self._fitted_at
        if waited >= schedule.steps_to_fit(self.steps) or (waited > 1 and self._is_rare(gain)):
            self._due |= Work.SCORES | Work.FIT
        if is_index or self.steps % schedule.steps_to_news(self.steps) == 0:
            self._due |= Work.SCORES | Work.NEWS
        if not (self._due or self._may_wait(gain)):
            self._due = Work.SCORES
        if not lazily or len(self._unscored) >= schedule.MOST_UNSCORED:
            self._catch_up()
        found = self._candidates(new) if len(new) else []
        return [link._replace(score=table.worth.item(row)) for link in found] if self._unscored else found

    def adopt(self, links: Iterable[tuple[str, str, int, str]]) -> None:
        """Take in waiting links that are not in memory, each as its URL, parent, depth and anchor."""
        rows = []
        for url, parent, depth, anchor in links:
            if (key := canonical(url)) not in self.table.rows:
                rows.append(self._add(key, url, parent, depth))
                self.features.read_anchor(rows[-1], parent, [anchor, "", ""])
        self._queue.extend(self.table.urls)
        self.scorer.adopt(np.array(rows, np.intp), self.steps)

    def choose(
        self,
        ready: Callable[[str], bool],
        trap_penalty: Callable[[str, str], float] = lambda url, parent: 0.0,
        budget: float = math.inf,
    ) -> Candidate | None:
        """The link to follow now, of a host that is ready. It is not offered again.

        `budget` is the number of requests left.
        """
        self._catch_up()
        table = self.table
        at_random = bool(self.tuning.eps) and self._random.random() < self.tuning.eps
        while (row := self._queue.pick(ready, budget, at_random=at_random)) is not None:
            penalty = np.float32(trap_penalty(table.urls[row], table.parents[row]))
            if penalty <= table.trap_penalty[row]:
                table.state[row] = TAKEN
                self._queue.take(row)
                return Candidate(table.urls[row], table.parents[row], int(table.depth[row]), self.scorer.predict(row))
            table.trap_penalty[row] = penalty
            self.scorer.score(np.array([row]), self.steps)
        return None

    @property
    def holds_back(self) -> bool:
        """Whether `choose` last gave nothing in order to wait for better links."""
        return self._queue.holds_back

    def predicted(self, url: str) -> float | None:
        row = self.table.rows.get(canonical(url))
        return self.scorer.predict(row) if row is not None and self.table.looks[row] else None

    def drop_site(self, site: str) -> None:
        rows = self._queue.rows_of(site)
        self.table.state[rows[self.table.state[rows] == WAITING]] = TAKEN
        self._queue.priority[rows] = -np.inf

    @property
    def waiting(self) -> int:
        return len(self.table.in_state(WAITING))

    def queue(self) -> list[Candidate]:
        """The waiting links, best first."""
        return self._candidates(self.best_first())

    def tidy(self) -> list[Candidate]:
        """Keep memory within bounds. Returns the waiting links that were let go, with their last scores."""
        table = self.table
        if len(table) < MAX_WAITING or (len(table) - self._tidied_at < MAX_WAITING // 3):
            return []
        waiting, room, replay = self.best_first(), MAX_WAITING * 2 // 3, np.array(self.learner.replay, np.intp)
        let_go = self._candidates(waiting[room:])
        children = table.children[replay, 0].astype(np.intp)  # the others stay only on their own merit
        kept: list[Rows] = [waiting[:room], table.in_state(TAKEN)[-_MAX_TAKEN:], replay, children[children > 0] - 1]
        self.learner.replay = table.keep(np.unique(np.concatenate(kept)))[replay].tolist()
        self.learner.fitted_on = None
        self._rebuild()
        return let_go

    def model(self) -> Model:
        self._catch_up()
        rows = self.learner.replay if self.learner.fitted_on is None else self.learner.fitted_on.tolist()
        labels = {label for row in rows for label in self.features.labels(row)}
        labels.update(self._model.labels if self._model else ())
        learned = dict(zip(labels, self.learner.online[list(map(weight_id, labels))].tolist(), strict=True))
        return Model.of(self.learner.online, learned, self.topic, self.tuning, self.steps)

    def save(self) -> bytes:
        self._catch_up(Work.SCORES)
        values, buffer = self.table.state_to_save() | self.learner.state_to_save(), io.BytesIO()
        values |= {"steps": self.steps, "fitted_at": self._fitted_at, "dry_steps": self.scorer.curiosity.dry_steps}
        values["dry_sites"], values["best_gain"] = self._queue.dry, self._queue.best_gain
        values["random"] = self._random.bit_generator.state
        write_archive(buffer, "learner", STATE_FORMAT, values)
        return buffer.getvalue()

    def restore(self, saved: bytes) -> None:
        values = read_archive(io.BytesIO(saved), "learner", STATE_FORMAT, "the learner saved in this run")
        table = self.table
        table.restore(values)
        self.learner.restore(values)
        self.scorer.curiosity.dry_steps = values["dry_steps"]
        if values["format"] > 1:
            self._queue.dry, self._queue.best_gain = values["dry_sites"], values["best_gain"]
        self.steps, self._fitted_at = values["steps"], values["fitted_at"]
        self._random.bit_generator.state = values["random"]
        table.state[table.in_state(TAKEN)] = WAITING  # the frontier knows which of them were finished
        self.scorer.refresh(np.arange(len(table)))
        self._rebuild()

    def _add(self, key: str, url: str, parent: str, depth: int) -> int:
        row = self.table.add(key, url, parent, depth)
        self.features.read_url(row)
        return row

    def _close(self, url: str, depth: int) -> int:
        """The row of a link that was followed, which no longer waits."""
        table, key = self.table, canonical(url)
        if (row := table.rows.get(key)) is None:
            row = self._add(key, url, "", depth)
            self._queue.extend(table.urls)
        if table.state[row] == WAITING:
            table.state[row] = TAKEN
            self._queue.take(row)
        return row

    def _see(self, step: Step) -> tuple[Rows, int, bool]:
        """Take in a page's links. Returns their rows, how many it has in all, and whether it is a search index."""
        table = self.table
        cited: dict[int, None] = {}
        without_row, is_index = 0, False
        for link in step.links:
            url = link if isinstance(link, str) else link[0]
            if (row := table.rows.get(key := url)) is None:
                row = table.rows.get(key := canonical(url))
            if not isinstance(link, str):
                row = self._add(key, url, step.url, step.depth + 1) if row is None else row
                table.heard[row] |= anchor_bit(link[1])
                self.features.read_anchor(row, step.url, link[1:4])
                if len(link) > CLOSENESS:
                    self.scorer.closeness.note(row, float(link[CLOSENESS]))
                elif len(link) > PROMISE:
                    table.promise[row], is_index = float(link[PROMISE]) ** POWER, True
            if row is None:
                without_row += 1
            else:
                cited[row] = None
        return np.fromiter(cited, np.intp, len(cited)), len(cited) + without_row, is_index

    def _may_wait(self, gain: float) -> bool:
        is_due = gain >= PAYS or len(self._unscored) >= schedule.pages_scored_together(self.steps)
        return not is_due and self._queue.scored >= _PLENTY

    def _catch_up(self, also: Work = Work.NOTHING) -> None:
        due, self._due = self._due | also, Work.NOTHING
        if Work.SCORES in due:
            pages, self._unscored = self._unscored, []
            self.scorer.score_new(pages, self.steps, with_news=Work.NEWS in due)
        if Work.FIT in due:
            self._fitted_at = self.steps
            self.scorer.fit(self.steps)

    def _is_rare(self, gain: float) -> bool:
        """Whether the page is one of the first few to pay so well. Each of those is worth a fit of its own."""
        if self.steps < schedule.PROMPT_STEPS or gain < PAYS:
            return False
        return int(np.count_nonzero(self.table.reward[: len(self.table)] >= gain / 2)) <= _FEW_FINDS

    def _rebuild(self) -> None:
        self._tidied_at = len(self.table)
        self.scorer.take_stock()
        self._queue.clear()
        self._queue.extend(self.table.urls)
        self.scorer.score(self.table.in_state(WAITING), self.steps)

    def best_first(self) -> Rows:
        self._catch_up(Work.SCORES)
        rows = self.table.in_state(WAITING)
        return rows[np.argsort(-self._queue.priority[rows], kind="stable")]

    def _candidates(self, rows: Rows) -> list[Candidate]:
        table = self.table
        columns = zip(rows.tolist(), table.depth[rows].tolist(), self._queue.priority[rows].tolist(), strict=True)
        return [Candidate(table.urls[row], table.parents[row], depth, score) for row, depth, score in columns]
