"""DblpSpider's way to its source, through the running crawl."""

import asyncio
from collections.abc import Iterator, Mapping
from pathlib import Path

from scrapy import Request

from crawlers.core.interruptions import ConnectionLost, NotConnected, Postponed, TimedOut
from crawlers.core.spider import ForageSpider
from crawlers.dblp.citations import CitationReader
from crawlers.dblp.reading import read_next
from crawlers.dblp.records import Volume
from crawlers.dblp.sources import Directory, NoAnswer, RecordSource, SourceResponse
from crawlers.dblp.sources.answers import Answers
from crawlers.dblp.sources.dump import Dump
from crawlers.dblp.sources.folder import Folder, page_path
from crawlers.dblp.sources.mirror import Mirror
from crawlers.dblp.sources.sparql import ENDPOINT, ENDPOINT_DELAY, Sparql
from crawlers.dblp.state import GraphBuilder
from crawlers.dblp.storage import url_of
from crawlers.dblp.variables import Freshness
from crawlers.errors import DeadEnd, TooLarge, Unusable
from crawlers.middlewares.challenge import Challenged
from crawlers.middlewares.robots import Disallowed
from crawlers.outputs import Output, Save, Task
from crawlers.spiders.dblp.arguments import DblpArguments
from crawlers.spiders.dblp.qlever import send_query
from crawlers.web.urls import host_of

_TASKS_AT_ONCE = 20_000
_SOURCES = {
    "sparql": "source=sparql (dblp's SPARQL endpoint)",
    "dump": "source=dump (its monthly dblp.xml.gz, as a URL or a file that you have downloaded)",
    "pages": "source=pages (a mirror that allows it, or a folder of saved pages)",
}


class Access:
    """A mirror's pages are tasks of the crawl. Every other source is asked directly, for many things at once."""

    def __init__(self, spider: ForageSpider[DblpArguments]) -> None:
        self._spider = spider
        self._freshness = Freshness.from_settings(spider.settings)
        place = spider.args.place
        self._place = spider.trust(place) if isinstance(place, str) else place
        self._source = self._open_source()
        self._step, self._share = "", 1.0

    @property
    def directory(self) -> Directory:
        return self._source or Mirror(str(self._place), self._fetch)

    def citation_reader(self) -> CitationReader | None:
        if isinstance(self._source, Sparql) and self._spider.args.citations:
            return CitationReader(self._spider.db, self._source)
        return None

    async def read_next(self, builder: GraphBuilder) -> list[Output]:
        return await read_next(builder, self._source) if self._source else []

    def try_again(self, builder: GraphBuilder) -> Iterator[Output]:
        """What an earlier run could not read. A mirror's failures are tasks, which the core tries again."""
        if self._source:
            urls = [(url_of(kind, key),) for kind, key, _ in builder.failures()]
            yield Save("DELETE FROM failures WHERE key = x'' AND url = ?", urls)
            yield from builder.try_again()

    def tasks(self, builder: GraphBuilder) -> Iterator[Output]:
        for kind in ("index", "volume", "person"):
            if kind == "person":
                wanted = [Volume(pid, None) for pid in builder.wanted_people(_TASKS_AT_ONCE)]
            else:
                wanted = builder.wanted_venues(kind, _TASKS_AT_ONCE)
            for key, year in wanted:
                url = f"{str(self._place).rstrip('/')}/{page_path(kind, key)}"
                parent = builder.found_on(key) if kind == "person" else None
                yield Task(url, kind, {"key": key, "year": year}, parent=parent, name=key)
            if wanted:
                yield builder.asked(kind, [key for key, _ in wanted])
                return

    def request_for(self, task: Task) -> Request:
        ages = {"person": self._freshness.person, "index": self._freshness.index}
        age = ages.get(task.kind, self._freshness.volume(task.data.get("year")))
        return Request(task.url, meta={"verbatim_url": True, "cache_max_age": age})

    def stop_if_refused(self, url: str, reason: Unusable) -> None:
        if isinstance(reason, Disallowed | Challenged):
            others = " or ".join(text for name, text in _SOURCES.items() if name != self._spider.args.source)
            raise DeadEnd(f"{url} is closed to crawlers ({reason}). In a new run folder, use {others}")

    def progress(self) -> dict[str, object]:
        """A bar while the dump is being prepared, and else nothing."""
        return {self._step: f"{'█' * round(30 * self._share):░<30} {self._share:.0%}"} if self._share < 1 else {}

    @property
    def share_prepared(self) -> float | None:
        """While the dump is being prepared, how far the step has come."""
        return self._share if self._share < 1 else None

    def _open_source(self) -> RecordSource | None:
        place, name, settings = self._place, self._spider.args.source, self._spider.settings
        cache = Path(settings["HTTPCACHE_DIR"]).expanduser() / "dblp"
        if name == "dump":
            return Dump(place, cache, self._fetch, self._report)
        if isinstance(place, Path):
            return Folder(place)
        if name == "pages":
            return None
        answers = Answers(cache / "sparql.sqlite", place) if settings.getbool("HTTPCACHE_ENABLED") else None
        if answers:
            self._spider.services.life.at_end.callback(answers.close)
        return Sparql(place, self._fetch, answers, self._freshness)

    async def _fetch(
        self, url: str, *, headers: Mapping[str, str], max_bytes: int, body: bytes = b""
    ) -> SourceResponse:
        if self._spider.services.life.stopping:
            raise Postponed
        meta = {"dont_cache": True, "read_whole": True, "download_maxsize": max_bytes, "handle_httpstatus_list": [304]}
        if host_of(url) == host_of(ENDPOINT):
            meta["host_delay"] = ENDPOINT_DELAY
        request = Request(url, method="POST" if body else "GET", headers=headers, body=body, meta=meta)
        try:
            response = await (send_query(request, self._spider) if body else self._spider.fetch(request))
        except Unusable as error:
            self.stop_if_refused(url, error)
            too_big = isinstance(error, TooLarge | TimedOut | ConnectionLost) and not isinstance(error, NotConnected)
            raise NoAnswer(str(error), getattr(error, "status", None), too_big=too_big) from None
        named = {name.decode("latin-1").lower(): each[-1].decode("latin-1") for name, each in response.headers.items()}
        return SourceResponse(response.status, named, response.body)

    async def _report(self, step: str, share: float) -> None:
        if step != self._step:
            self._spider.say(f"{step.capitalize()}...")
        self._step, self._share = step, share
        await asyncio.sleep(0)
        if self._spider.services.life.stopping:
            raise Postponed
