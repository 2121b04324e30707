"""`forage status`: how far a crawl has got, from its run folder or from Redis."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from crawlers.cli.command import PlainCommand
from crawlers.core.logs import conceal_passwords
from crawlers.errors import ForageError, InputError
from crawlers.frontier.base import Tally
from crawlers.frontier.sqlite import tally_of
from crawlers.runs.folder import DATABASE
from crawlers.runs.ledger import Ledger
from crawlers.runs.reader import RunReader
from crawlers.utils.secrets import printable
from crawlers.utils.words import suggestion

if TYPE_CHECKING:
    from crawlers.frontier.redis_crawl import RedisCrawl

_STATES = {
    "budget": "stopped at its budget; a larger -a max_pages goes on",
    "interrupted": "interrupted; the same command resumes it",
    "waiting": "stopped for a host that asked for a long wait",
    "error": "stopped by an error",
    "killed": "killed; the same command resumes it",
}
_NEWEST = 10


class Command(PlainCommand):
    def syntax(self) -> str:
        return "[RUN_FOLDER | SHARED_CRAWL_NAME ...]"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. Requests are waiting, leased (being fetched now), done or failed. With no name, it "
            "lists the runs in results/, or with REDIS_URL the shared crawls."
        )

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        conceal_passwords(self.settings)
        self._redis_url = self.settings.get("REDIS_URL")
        for line in [line for target in args or [""] for line in self._describe(target)]:
            print(printable(line))

    def _describe(self, target: str) -> list[str]:
        if target and (Path(target).exists() or not self._redis_url):
            return self._folder(Path(target))
        return self._shared(target) if self._redis_url else _newest_runs()

    def _folder(self, folder: Path) -> list[str]:
        run = RunReader(folder)
        if not (run.folder / DATABASE).exists():
            return [_title(run)]
        with run.database() as db:
            if name := Ledger(db).mark("shared name", ""):
                rest = self._crawl_of_worker(name, Ledger(db).mark("frontier", ""))
                return [f"{_title(run)}; a worker of the shared crawl {name}", *rest]
            tally = tally_of(db)
        if not (running := run.state == "running"):
            tally = tally._replace(waiting=tally.waiting + tally.leased, leased=0)
        return [_title(run), *_counts(tally, int(running))]

    def _crawl_of_worker(self, name: str, mark: str) -> list[str]:
        if not self._redis_url:
            return ["  set REDIS_URL to see its counts"]
        from crawlers.core.sharing import place_of
        from crawlers.frontier.redis_crawl import RedisCrawl, connect

        crawl = RedisCrawl(connect(self._redis_url), name)
        if not (meta := crawl.meta()):
            return ["  this Redis does not have that crawl"]
        lines = _state_in_redis(crawl)
        if mark != place_of(name, meta):
            lines.insert(0, "  the crawl has begun again without this folder, and these counts are of the new one")
        return lines

    def _shared(self, name: str) -> list[str]:
        from crawlers.frontier.redis_crawl import RedisCrawl, connect, crawl_names

        client = connect(self._redis_url)
        names = crawl_names(client)
        if name and name not in names:
            hint = f"; {suggestion(name, names)}" if names else ""
            raise InputError(f"{name} is neither a folder nor a crawl in Redis{hint}")
        lines = [line for each in ([name] if name else names) for line in _state_in_redis(RedisCrawl(client, each))]
        return lines or ["There is no crawl in this Redis."]


def _state_in_redis(crawl: "RedisCrawl") -> list[str]:
    workers = crawl.live_workers()
    title = f"{crawl.name} ({crawl.meta()['spider']})"
    return [title, *_counts(crawl.tally(), len(workers)), *(f"    {worker}" for worker in workers)]


def _title(run: RunReader) -> str:
    state: str = run.state if (run.folder / DATABASE).exists() else "not started"
    if state == "finished" and not (run.counts["pages"] or run.counts["items"]):
        state = "ended without reading a page"
    return f"{run.folder} ({run.spider}): {_STATES.get(state, state)}"


def _newest_runs() -> list[str]:
    found = sorted(Path("results").glob("*/meta.json"), key=lambda path: path.stat().st_mtime)
    if not found:
        raise InputError("there is no crawl in results/; name a run folder, or set REDIS_URL to see shared crawls")
    lines = [f"The newest {_NEWEST} of {len(found):,} runs:"] if len(found) > _NEWEST else []
    for path in found[-_NEWEST:]:
        try:
            lines.append(_title(RunReader(path.parent)))
        except ForageError as error:
            lines.append(str(error))
    return lines


def _counts(tally: Tally, workers: int) -> list[str]:
    return [f"  {name:8}{number:>12,}" for name, number in (*tally._asdict().items(), ("workers", workers))]
