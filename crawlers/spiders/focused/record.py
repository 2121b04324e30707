"""How a learning crawl is going: for its items, for TensorBoard, for the live view and for its closing lines."""

import time
from collections import deque
from typing import Any

from crawlers.focus.events import Events
from crawlers.focus.sites import Sites
from crawlers.frontier.base import Frontier
from crawlers.outputs import Task
from crawlers.runs.ranking import best_pages, ranked_pages
from crawlers.runs.writer import RunWriter
from crawlers.utils.words import plural
from crawlers.web.scope import site_of

_EVENTS_EVERY = 20
_RECENT = 100
_BEST = 5


class Record:
    def __init__(self, run: RunWriter, frontier: Frontier, sites: Sites) -> None:
        self._counts, self._frontier, self._sites, db = run.counts, frontier, sites, run.db
        self._db = db
        self._events = Events(run.path / "events")
        totals = db.execute("SELECT count(*), total(score), coalesce(sum(relevant), 0) FROM pages").fetchone()
        self._pages, self._total, self._relevant = totals
        last = db.execute("SELECT score FROM pages ORDER BY id DESC LIMIT ?", (_RECENT,)).fetchall()
        self._recent = deque((score for (score,) in reversed(last)), _RECENT)
        self._best = [(score, title or url) for url, score, _, title in best_pages(db, _BEST) if score]
        self._tally = frontier.tally()
        self._written_at: int | None = None

    @property
    def mean_score(self) -> float:
        return float(self._total / max(self._pages, 1))

    def page(self, name: str, score: float, *, relevant: bool) -> None:
        self._pages += 1
        self._total += score
        self._relevant += relevant
        if score:
            self._best = sorted([*self._best, (score, name)], key=lambda pair: -pair[0])[:_BEST]

    def step(self, number: int, reward: float, norms: dict[str, float]) -> None:
        self._recent.append(reward)
        if number % _EVENTS_EVERY == 0:
            self._tally = self._frontier.tally()
            self._write(number, norms)

    def stats(self, step: int, task: Task, reward: float, predicted: float | None) -> dict[str, Any]:
        """In deep-deep's words. The queue's figures are at most 20 steps old."""
        sites, tally = self._sites.totals, self._tally
        return {
            "t": step,
            "ts": time.time(),
            "is_seed": task.parent is None,
            "reward": reward,
            "Q": predicted,
            "return": self._total,
            "relevant_pages": self._relevant,
            "crawled_domains": sites["crawled"],
            "relevant_domains": sites["relevant"],
            "domains_open": sites["crawled"] - sites["closed"],
            "domains_closed": sites["closed"],
            "enqueued": sum(tally),
            "processed": tally.done + tally.failed,
            "todo": tally.waiting,
        }

    def progress(self) -> dict[str, object]:
        return {
            "relevant pages": self._relevant,
            "recent reward": round(sum(self._recent) / max(len(self._recent), 1), 2),
            "sites": self._sites.totals["crawled"],
            "best": [f"{score:.2f}  {name[:100]}" for score, name in self._best],
        }

    def summary(self) -> list[str]:
        """Of all passes, as pages.csv is."""
        pages = [(page.url, page.relevant) for page in ranked_pages(self._db)]
        if not (finds := [url for url, is_relevant in pages if is_relevant]):
            return ["Found no relevant page; pages.csv has each page's score."]
        sites, share = len(list(self._sites)), len(finds) / len(pages)
        where = f" on {len(set(map(site_of, finds))):,} of {sites:,} sites" if sites > 1 else ""
        return [f"Found {plural(len(finds), 'relevant page')} ({share:.0%}){where}; pages.csv has the best first."]

    def close(self, step: int, norms: dict[str, float]) -> None:
        if step and step != self._written_at:
            self._write(step, norms)
        self._events.close()

    def _write(self, step: int, norms: dict[str, float]) -> None:
        sites, tally, self._written_at = self._sites.totals, self._tally, step
        scalars = {
            "Reward/total": self._total,
            "Reward/average": self._total / step,
            "Reward/run-average": sum(self._recent) / max(len(self._recent), 1),
            "Reward/total-items": self._counts["items"],
            "Reward/relevant-pages": self._relevant,
            "Domains/crawled": sites["crawled"],
            "Domains/relevant": sites["relevant"],
            "Domains/open": sites["crawled"] - sites["closed"],
            "Domains/closed": sites["closed"],
            "Queue/todo": tally.waiting,
            "Queue/processed": tally.done + tally.failed,
        }
        self._events.write(step, scalars | {f"Coef/norm_{name}": norm for name, norm in norms.items()})
