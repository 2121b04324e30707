"""Workers that learn together: each passes on what came of its tasks, and takes in what came of the others'."""

import asyncio
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, cast

from crawlers.core.services import Services
from crawlers.errors import refuse_newer
from crawlers.frontier.base import Verdict
from crawlers.frontier.redis import RedisFrontier
from crawlers.frontier.redis_news import News
from crawlers.outputs import Count, Missed, Skipped, Task
from crawlers.runs.ledger import OTHERS_PAGES
from crawlers.runs.outcome import Outcome
from crawlers.utils import jsontext

FORMAT = 1
FULL_SPEED_AFTER = 2000
"""Pages. A young learner gains much from each, so until then the workers divide a host's concurrency among them."""
_COUNTED = ("pages", "relevant pages")


class Findings(Protocol):
    """The spider's part of a record. Both are called inside a transaction, and may write to the run's database."""

    def pack(self, outcome: Outcome, when: float) -> Any: ...

    def take_in(self, task: Task, packed: Any, when: float) -> None: ...


class Workers:
    def __init__(self, services: Services, findings: Findings) -> None:
        self._services, self._run, self._findings = services, services.run, findings
        self._frontier = cast("RedisFrontier", services.frontier)
        self._news = News(self._run.db, self._frontier.worker)

    def note(self, outcomes: Sequence[Outcome]) -> None:
        """Inside the transaction of their commit."""
        ended = [each for each in outcomes if each.task and (each.verdict is not Verdict.AGAIN or each.saves)]
        self._news.add([self._pack(outcome) for outcome in ended])

    async def tell(self) -> None:
        """Before their leases end, so that whoever sees the crawl's end can hear of all its pages."""
        await self._news.tell()

    async def hear(self) -> None:
        await self._news.hear(self._take_in)
        self._services.hosts.share = min(1, max(1 / self._news.workers, self._run.counts["pages"] / FULL_SPEED_AFTER))

    async def hear_the_end(self) -> None:
        """If the whole crawl is ending, wait for the pages that other workers still have in progress."""
        life, frontier = self._services.life, self._frontier
        is_over = self._services.budget.unspent <= 0 or (life.limit or "").startswith(("max_relevant", "patience"))
        if not life.interrupted:  # only now, so that those pages count against no limit of this pass
            await self._news.hear_earlier(self._take_in_earlier)
        give_up_at = time.monotonic() + 2 * frontier.worker.lease_ms / 1000
        while True:
            leased = (await frontier.calls.run(frontier.tally)).leased
            await self.hear()
            if not (is_over and leased and self._news.workers > 1) or life.interrupted:
                return
            if time.monotonic() > give_up_at:
                life.say("Other workers still have pages in progress. Run the same command later to take those in.")
                return
            await asyncio.sleep(0.1)

    def _pack(self, outcome: Outcome) -> bytes:
        assert outcome.task
        now = time.time()
        record = {
            "format": FORMAT,
            "time": now,
            "task": _fields(outcome.task),
            "verdict": outcome.verdict.name,
            "target": outcome.target and _fields(outcome.target),
            "found": list(map(_fields, outcome.found)),
            "skipped": list(map(list, outcome.skipped)),
            "missed": list(map(list, outcome.missed)),
            "counts": [[name, amount] for name, amount in outcome.counts if name in _COUNTED],
            "stored": bool(outcome.items),
            "findings": self._findings.pack(outcome, now),
        }
        record |= {name: getattr(outcome, name) for name in ("status", "reason", "redirect", "passed_over")}
        return zlib.compress(jsontext.dumps(record), 1)

    def _take_in(self, packed: list[bytes]) -> None:
        run = self._run
        for record in _unpacked(packed):
            outcome = Outcome(
                task := _task(record["task"]),
                Verdict[record["verdict"]],
                found=list(map(_task, record["found"])),
                target=record["target"] and _task(record["target"]),
                skipped=[Skipped(*each) for each in record["skipped"]],
                missed=[Missed(*each) for each in record["missed"]],
                items=[{}] * record["stored"],
                **{name: record[name] for name in ("status", "reason", "redirect", "passed_over")},
            )
            run.addresses.record([outcome])
            # Its item is in the other worker's folder, and Redis has the failures that still stand.
            counts = [Count(*each) for each in record["counts"]]
            counts += [Count(OTHERS_PAGES, amount) for name, amount in counts if name == "pages"]
            visit = replace(outcome, items=[], reason=None, missed=[], counts=counts)
            run.counts.update(run.ledger.record([visit], elsewhere_at=record["time"]))
            self._frontier.note_keys(each.key for each in outcome.found)
            self._findings.take_in(task, record["findings"], record["time"])

    def _take_in_earlier(self, packed: list[bytes]) -> None:
        """Findings outlast a pass, and its addresses and counts do not."""
        for record in _unpacked(packed):
            self._findings.take_in(_task(record["task"]), record["findings"], record["time"])


def _unpacked(packed: list[bytes]) -> Iterator[dict[str, Any]]:
    for record in sorted((jsontext.loads(zlib.decompress(each)) for each in packed), key=lambda each: each["time"]):
        refuse_newer("what another worker found", record["format"], FORMAT)
        yield record


def _fields(task: Task) -> list[Any]:
    return [task.url, task.kind, task.depth, task.parent, task.name, task.via]


def _task(fields: list[Any]) -> Task:
    url, kind, depth, parent, name, via = fields
    return Task(url, kind, depth=depth, parent=parent, name=name, via=tuple(via))
