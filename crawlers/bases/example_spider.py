"""Fetches the pages named to `scrapy train` and `scrapy explain`, as guarded and polite as any crawl."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field
from scrapy.http import Response

from crawlers.core import ending, logs
from crawlers.core.arguments import Arguments
from crawlers.core.folder import ITEMS
from crawlers.core.journal import read_items
from crawlers.core.spider import ForageSpider
from crawlers.errors import ForageError, Unusable
from crawlers.outputs import Output, Task
from crawlers.web.page import Page


class ExampleArguments(Arguments):
    wanted: list[str] = Field(default_factory=list)
    unwanted: list[str] = Field(default_factory=list)


class ExampleSpider(ForageSpider[ExampleArguments]):
    name = "ExampleSpider"
    arguments = ExampleArguments

    def prepare(self) -> None:
        self.missed: list[tuple[str, str]] = []
        """The label of each page that was given up on, and a line about it."""
        self.crawl.print = lambda line: None  # the run folder is a scratch one, and the command reports by itself
        for store in ("DATABASE_URL", "NEO4J_URI", "REDIS_URL"):
            self.settings.set(store, "", "cmdline")

    def seeds(self) -> Iterator[Output]:
        for label, urls in (("wanted", self.args.wanted), ("unwanted", self.args.unwanted)):
            for url in urls:
                yield self.seed(url, kind=label)

    def parse_wanted(self, response: Response, task: Task) -> Iterator[Output]:
        if not Page.from_response(response).text:
            raise Unusable("no text")
        yield {"url": task.url, "label": task.kind, "html": response.text}

    parse_unwanted = parse_wanted

    def failed(self, task: Task, reason: Unusable) -> list[Output]:
        self.missed.append((task.kind, f"{(*task.via, task.url)[0]}: {reason}"))
        return []


def fetch_examples(process: Any, **lists: list[str]) -> Iterator[tuple[str, Page | str]]:
    """Each label with a page, or with a line on why there is none. Runs a command's crawler process, once."""
    logs.conceal_passwords(process.settings)
    logs.redact_handlers()
    with tempfile.TemporaryDirectory(prefix="forage-examples-") as scratch:
        crawler = process.create_crawler(ExampleSpider)
        running = process.crawl(crawler, out=scratch, **lists)
        process.start()
        if error := running.exception():
            raise ending.explained(error)
        crawl = crawler.spider.crawl
        if crawl.interrupted:
            raise KeyboardInterrupt
        if crawl.error:
            raise ForageError(str(crawl.error).partition(f" in {scratch}")[0])
        if crawl.hosts.parked:
            raise ForageError(f"{min(crawl.hosts.parked)} asks us to wait; run the command again later")
        yield from crawler.spider.missed
        for item in read_items(Path(scratch, ITEMS)):
            yield item["label"], Page(item["url"], item["html"])
