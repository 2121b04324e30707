"""Queues the pages that earlier passes knew: by their chance of a change under a budget, and else last of all."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from crawlers.core.hooks import SpiderHooks
from crawlers.core.requests import REQUEST
from crawlers.frontier import redis_passes
from crawlers.frontier.base import Frontier, pack, unpack
from crawlers.outputs import URGENT, Task
from crawlers.runs import previews
from crawlers.runs.outcome import Outcome
from crawlers.runs.revisits import Candidate, Checks, in_order
from crawlers.runs.sightings import ADOPTED, Sighting, as_known

AFTER_NEW_PAGES = -URGENT / 2
REST = 3
"""Passes after which a link to a missing page, a copy or a redirect ranks as a new one. A gone item's always does."""


class Revisits:
    """Half of a small budget goes to known pages, then new pages take what they need, and known ones the rest."""

    def __init__(self, db: sqlite3.Connection, spider: SpiderHooks, frontier: Frontier, number: int) -> None:
        self._db, self._spider, self._frontier, self._pass = db, spider, frontier, number
        self._priorities: dict[bytes, float] = {}
        self._direct: list[bytes] = []
        """The pages that are asked for even if nothing links to them, in order."""
        self._first = 0
        self._is_ranked = False
        self._rest: Iterator[bytes] = iter(())
        self._of_others = self._of_other_folders()

    def plan(self, budget: int | None) -> None:
        db, spider = self._db, self._spider
        holders = {page for (page,) in db.execute("SELECT page FROM known_items WHERE gone_at IS NULL")}
        former = {page for (page,) in db.execute("SELECT page FROM known_items WHERE gone_at IS NOT NULL")}
        parents, pages = set(), []
        for page, body, state, asked, *checks in db.execute(
            "SELECT page, body, state, asked_pass, checks, changes, span FROM known_pages"
        ):
            task = unpack(0, 0, body)
            parents.add(task.parent)
            is_due = page in former or self._pass - asked >= REST
            self._priorities[page] = 0.0 if is_due else 2 * AFTER_NEW_PAGES
            # A spider with a policy follows no link twice, so only a direct request finds a page that is back.
            if spider.revisits_pages and (page in holders or state in ("read", "unsure") or spider.has_policy()):
                pages.append((page, task.url, task.kind, Checks(*checks), self._pass - asked))
        candidates = [
            Candidate(page, checks, age, url in parents and (page not in holders or spider.has_policy()))
            for page, url, _, checks, age in pages
        ]
        sitemaps = {page for page, _, kind, _, _ in pages if kind in spider.ungated_kinds}
        order = in_order(candidates, budget or 0)
        first = [page for page in order if page in sitemaps][: (budget or 0) // 4]
        self._direct = list(dict.fromkeys([*first, *order]))
        self._rest = iter(self._direct)
        self._is_ranked = bool(
            pages and budget and spider.ranks_revisits and (budget < 2 * len(pages) or spider.has_policy())
        )
        if self._is_ranked and budget:
            self._first = budget
            for place, page in enumerate(self._direct):
                self._priorities[page] = URGENT if place < budget // 2 else AFTER_NEW_PAGES - place

    def at_start(self) -> Iterator[Task]:
        """What the last pass left waiting, and as many known pages as the budget may reach."""
        for page in self._direct[: self._first]:
            task = self._task(page)
            if task and task.kind == REQUEST and {"cb_kwargs", "meta", ADOPTED} & task.data.keys():
                # What it carries may have changed, so the page that gave it is asked for in its place.
                task = self._task(Task(task.parent, REQUEST).key, task.priority) if task.parent else None
            if task and not (task.kind == REQUEST and (ADOPTED in task.data or task.parent is None)):
                yield task
        rows = self._db.execute("SELECT * FROM carried_tasks").fetchall() if self._spider.ranks_revisits else []
        yield from filter(None, (self._spider.task_again(unpack(*row)) for row in rows))

    def unmet(self, most: int) -> list[Task]:
        """The next known pages that this pass has not come to."""
        tasks = (self._task(page) for page in self._rest if not self._frontier.knows(page))
        return list(islice(filter(None, chain(tasks, self._of_others)), most))

    def rank(self, outcomes: Sequence[Outcome]) -> list[bool]:
        """Put the known pages among their links in their places. Returns which outcomes had news of a page."""
        brought = []
        for outcome in outcomes:
            changed = self._with_changed_preview(outcome)
            is_fruitful = bool(changed)
            for task in outcome.found if self._priorities else ():
                if (priority := self._priorities.get(key := as_known(task).key)) is None:
                    is_fruitful = is_fruitful or not self._frontier.knows(key)
                elif self._is_ranked and task.priority < URGENT:
                    task.priority = _before_guesses(priority) if key in changed else priority
            brought.append(is_fruitful)
        return brought

    def carry_over(self) -> None:
        """Keep the waiting tasks that no pass has read for the next, inside the caller's transaction."""
        self._db.execute("DELETE FROM carried_tasks")
        for task in map(as_known, self._frontier.waiting() if self._spider.revisits_pages else ()):
            if not self._db.execute("SELECT 1 FROM known_pages WHERE page = ?", (task.key,)).fetchone():
                self._db.execute("INSERT INTO carried_tasks VALUES (?, ?, ?)", (task.priority, task.depth, pack(task)))

    def _with_changed_preview(self, outcome: Outcome) -> set[bytes]:
        shown = {task.key: task.data.pop(previews.PREVIEW) for task in outcome.found if previews.PREVIEW in task.data}
        if not (shown and outcome.task):
            return set()
        return previews.compare(self._db, as_known(outcome.task).key, shown, self._pass)

    def _of_other_folders(self) -> Iterator[Task | None]:
        """Workers that shared a crawl without `refresh` each know a part of it, and any may be the first to end."""
        if (crawl := getattr(self._frontier, "crawl", None)) is None or not self._spider.revisits_pages:
            return
        for page, _, has_items, record in redis_passes.pooled(crawl, "baseline"):
            seen = Sighting.from_record(record)
            if has_items and seen.url and page not in self._priorities and not self._frontier.knows(page):
                yield self._again(unpack(0.0, seen.depth, seen.body.encode()))

    def _task(self, page: bytes, priority: float | None = None) -> Task | None:
        if not (row := self._db.execute("SELECT depth, body FROM known_pages WHERE page = ?", (page,)).fetchone()):
            return None
        return self._again(unpack((priority or self._priorities[page]) if self._is_ranked else 0.0, *row))

    def _again(self, task: Task) -> Task | None:
        if task.kind == REQUEST and ADOPTED in task.data:  # its callback is not known
            return replace(task, data={ADOPTED: True, "callback": "only_check"})
        return self._spider.task_again(task)


def _before_guesses(priority: float) -> float:
    """Ahead of the known pages that wait for the new ones, and in the same order among themselves."""
    return priority if priority > AFTER_NEW_PAGES else AFTER_NEW_PAGES + 1 / (1 + AFTER_NEW_PAGES - priority)
