"""`scrapy status`: how far a crawl has got, from its run folder or from Redis."""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand

from crawlers.core.arguments import suggestion
from crawlers.core.folder import DATABASE, is_running, read_meta
from crawlers.core.ledger import Ledger
from crawlers.core.logs import conceal_passwords
from crawlers.database import connect_to_read
from crawlers.errors import ForageError, InputError
from crawlers.frontier.base import Tally
from crawlers.frontier.sqlite import tally_of
from crawlers.secrets import printable

_ENDINGS = {
    "finished": "finished",
    "budget": "stopped at its budget",
    "interrupted": "interrupted",
    "waiting": "stopped for a host that asked for a long wait",
    "error": "stopped by an error",
    "": "killed; the same command resumes it",
}


class Command(ScrapyCommand):
    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def syntax(self) -> str:
        return "[RUN_FOLDER | SHARED_CRAWL_NAME ...]"

    def short_desc(self) -> str:
        return "Show a crawl's waiting, leased, done and failed counts, and its workers"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        conceal_passwords(self.settings)
        self._redis_url = self.settings.get("REDIS_URL")
        try:
            for line in [line for target in args or [""] for line in self._describe(target)]:
                print(printable(line))
        except ForageError as error:
            print(printable(f"Error: {error}"), file=sys.stderr)
            self.exitcode = error.exit_code

    def _describe(self, target: str) -> list[str]:
        if target and (Path(target).exists() or not self._redis_url):
            return self._folder(Path(target))
        if not self._redis_url:
            raise InputError("name a run folder, or set REDIS_URL to see shared crawls")
        return self._shared(target)

    def _folder(self, folder: Path) -> list[str]:
        title = f"{folder} ({read_meta(folder)['spider']})"
        if not (folder / DATABASE).exists():
            return [f"{title}: not started"]
        running = is_running(folder)
        with closing(connect_to_read(folder / DATABASE)) as db:
            ledger = Ledger(db)
            title += f": {'running' if running else _ENDINGS[ledger.mark('ended', '')]}"
            if name := ledger.mark("shared name", ""):
                rest = self._shared(name) if self._redis_url else ["  set REDIS_URL to see its counts"]
                return [f"{title}; a worker of the shared crawl {name}", *rest]
            tally = tally_of(db)
        if not running:
            tally = tally._replace(waiting=tally.waiting + tally.leased, leased=0)
        return [title, *_counts(tally, int(running))]

    def _shared(self, name: str) -> list[str]:
        from crawlers.frontier.redis_crawl import RedisCrawl, connect, crawl_names

        client = connect(self._redis_url)
        names = crawl_names(client)
        if name and name not in names:
            hint = f"; {suggestion(name, names)}" if names else ""
            raise InputError(f"{name} is neither a folder nor a crawl in Redis{hint}")
        lines = []
        for crawl in (RedisCrawl(client, each) for each in ([name] if name else names)):
            workers = crawl.live_workers()
            lines += [f"{crawl.name} ({crawl.meta()['spider']})", *_counts(crawl.tally(), len(workers))]
            lines += [f"    {worker}" for worker in workers]
        return lines or ["There is no crawl in this Redis."]


def _counts(tally: Tally, workers: int) -> list[str]:
    return [f"  {name:8}{number:>12,}" for name, number in (*tally._asdict().items(), ("workers", workers))]
