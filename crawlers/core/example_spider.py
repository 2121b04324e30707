"""Fetches the example pages of `scrapy train`, with the guards, cache and politeness of any crawl."""

from collections.abc import Iterator

from pydantic import Field
from scrapy.http import Response

from crawlers.core.arguments import Arguments
from crawlers.core.spider import ForageSpider
from crawlers.errors import Unusable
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
        if not (text := Page.from_response(response).text):
            raise Unusable("no text")
        yield {"url": response.url, "label": task.kind, "text": text}

    parse_unwanted = parse_wanted

    def failed(self, task: Task, reason: Unusable) -> list[Output]:
        self.missed.append((task.kind, f"{(*task.via, task.url)[0]}: {reason}"))
        return []
