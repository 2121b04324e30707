"""What decides the order of a focused crawl: nothing but depth, or a policy joined to the frontier and database."""

from __future__ import annotations

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from operator import countOf
from typing import TYPE_CHECKING

from crawlers.focus import tables
from crawlers.focus.tables import Sighting, Step
from crawlers.frontier.base import Frontier, Ready
from crawlers.outputs import Output, Save, Task
from crawlers.web.page import Link

if TYPE_CHECKING:
    from crawlers.focus.learning.model import Model
    from crawlers.focus.learning.policy import Policy

Links = Sequence[tuple[str, Link]]
IsNew = Callable[[str], bool | None]
TrapPenalty = Callable[[str, str], float]

_UNSCORED = -1.0
_LISTED = 20_000
_REFILL_BELOW, _REFILL = 200, 4000
_RECENT, _BEST_SHARE = 200, 0.05
"""A page stands out if fewer than this share of so many pages before it paid as well."""
_WORK_A_SAVE = 20_000
"""In links read. A resumed crawl does the work since the last save again, and this much takes a second or two."""


class BreadthFirst:
    def __init__(self, db: sqlite3.Connection, frontier: Frontier, trap_penalty: TrapPenalty) -> None:
        self._db, self._frontier, self._trap_penalty = db, frontier, trap_penalty
        self.steps: int = db.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0]

    def follow(
        self, step: Step, links: Links = (), is_new: IsNew = bool, closeness: Mapping[str, float] | None = None
    ) -> Iterator[Output]:
        """Record a step, which has no links yet, and queue those of its page's links that are new."""
        verdicts = {url: is_new(url) for url in dict.fromkeys(url for url, _ in links)}
        yield from self._record(step, [url for url, new in verdicts.items() if new is not None])
        for url in filter(verdicts.get, verdicts):
            priority = -step.depth - 1 - 1000 * self._trap_penalty(url, step.url)
            yield Task(url, priority=priority, depth=step.depth + 1, parent=step.url)

    def hear(self, step: Step) -> list[Save]:
        """Record a step of another worker, which has queued its links."""
        return self._record(step, step.links)

    def choose(self, ready: Ready, budget: float) -> Task | None:
        return None

    def predicted(self, url: str) -> float | None:
        return None

    def drop_site(self, site: str) -> None:
        """Its tasks are passed over as the frontier hands them out."""

    def queue(self) -> list[tuple[float, str]]:
        waiting = [(task.priority, task.url) for task in islice(self._frontier.waiting(), _LISTED)]
        return sorted(waiting, key=lambda pair: -pair[0])

    def model(self) -> Model | None:
        return None

    def norms(self) -> dict[str, float]:
        return {}

    def close(self) -> None:
        """Nothing is kept in memory."""

    def _record(self, step: Step, links: list[Sighting]) -> list[Save]:
        self.steps += 1
        return step._replace(links=links).saves(self.steps)


class Learning(BreadthFirst):
    """The frontier holds every link. The policy holds the most promising, and is saved now and then."""

    def __init__(self, db: sqlite3.Connection, frontier: Frontier, trap_penalty: TrapPenalty, policy: Policy) -> None:
        super().__init__(db, frontier, trap_penalty)
        self._policy = policy
        self._work = 0
        self._let_go = False
        self._rewards = deque[float](maxlen=_RECENT)
        self._spare: Iterator[Task] = iter(())
        self._refilled_at = -_REFILL_BELOW
        for (saved,) in db.execute("SELECT state FROM learner").fetchall():
            policy.restore(saved)
        for number, step in tables.read_steps(db, policy.steps):
            policy.steps = number - 1
            self._learn(step)
        self.steps = policy.steps

    def follow(
        self, step: Step, links: Links = (), is_new: IsNew = bool, closeness: Mapping[str, float] | None = None
    ) -> Iterator[Output]:
        from crawlers.focus.learning.sightings import sight

        def is_news(url: str) -> bool | None:
            """A link that was let go is read again only when a page that stands out shows it."""
            return False if self._frontier.knows(Task(url).key) else is_new(url)

        reads_all = not self._let_go or self._stands_out(step.reward)
        sightings, unread = sight(self._policy.table, links, is_new if reads_all else is_news, closeness)
        yield from self._record(step, sightings)
        new = self._learn(step._replace(links=sightings), lazily=True)
        anchors = {link[0]: link[1] for link in reversed(sightings) if not isinstance(link, str)} if new else {}
        for url, score in new:
            yield Task(url, data={"anchor": anchors[url]}, priority=score, depth=step.depth + 1, parent=step.url)
        for url in unread:
            yield Task(url, priority=_UNSCORED, depth=step.depth + 1, parent=step.url)
        if self._work >= _WORK_A_SAVE:
            self._work = 0
            yield Save(tables.SET_LEARNER, [(self._policy.save(),)])

    def hear(self, step: Step) -> list[Save]:
        self._learn(step)
        return super().hear(step)

    def choose(self, ready: Ready, budget: float) -> Task | None:
        self._refill()
        if chosen := self._policy.choose(ready, self._trap_penalty, budget):
            return Task(chosen.url, priority=chosen.score, depth=chosen.depth, parent=chosen.parent)
        return None

    def predicted(self, url: str) -> float | None:
        return self._policy.predicted(url)

    def drop_site(self, site: str) -> None:
        self._policy.drop_site(site)

    def queue(self) -> list[tuple[float, str]]:
        return [(link.score, link.url) for link in self._policy.queue()]

    def model(self) -> Model:
        return self._policy.model()

    def norms(self) -> dict[str, float]:
        return self._policy.learner.norms

    def close(self) -> None:
        if self._work:
            self._db.execute(tables.SET_LEARNER, (self._policy.save(),))

    def _stands_out(self, reward: float) -> bool:
        return reward > 0 and sum(other >= reward for other in self._rewards) < _RECENT * _BEST_SHARE

    def _learn(self, step: Step, *, lazily: bool = False) -> list[tuple[str, float]]:
        self._rewards.append(step.reward)
        new = self._policy.learn(step, lazily=lazily)
        self._work += 6 + len(step.links) // 30 + countOf(map(type, step.links), list)
        if let_go := self._policy.tidy():
            self._let_go = True
            self._frontier.rescore({Task(link.url).key: link.score for link in let_go})
        scores = {link.url: link.score for link in let_go}  # A new link is not in the frontier yet.
        return [(link.url, scores.get(link.url, link.score)) for link in new]

    def _refill(self) -> None:
        """When the policy runs short, show it links that it let go or has not heard of."""
        if self.steps - self._refilled_at < _REFILL_BELOW // 4:
            return
        self._refilled_at, waiting = self.steps, self._policy.waiting
        if waiting >= _REFILL_BELOW or self._frontier.tally().waiting <= waiting:
            return
        tasks = list(islice(self._spare, _REFILL))
        if not tasks:
            self._spare = self._frontier.waiting()
            tasks = list(islice(self._spare, _REFILL))
        self._policy.adopt(
            (task.url, task.parent, task.depth, task.data.get("anchor", ""))
            for task in tasks
            if task.parent and task.kind == "page" and not task.name
        )
