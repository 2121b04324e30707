"""Co-author graphs from dblp."""

import asyncio
import gc
from collections.abc import AsyncIterator, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, model_validator
from scrapy import Request
from scrapy.http import Response

from crawlers.core.arguments import Arguments, Ids, Keywords
from crawlers.core.ending import plural
from crawlers.core.folder import DATABASE
from crawlers.core.interruptions import BudgetSpent, Postponed
from crawlers.core.spider import ForageSpider
from crawlers.dblp import pages
from crawlers.dblp.database import authors_in_neo4j
from crawlers.dblp.exports import FORMATS, write_graph
from crawlers.dblp.graph import graph_of
from crawlers.dblp.names import NEO4J, pid_in, read_pids, read_venues
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.reading import read_next
from crawlers.dblp.records import Moved, Volume
from crawlers.dblp.selection import Selection
from crawlers.dblp.sources import Answer, NoAnswer, Source
from crawlers.dblp.sources.answers import Answers
from crawlers.dblp.sources.dump import DUMPS, Dump
from crawlers.dblp.sources.folder import Folder, page_path
from crawlers.dblp.sources.sparql import ENDPOINT, ENDPOINT_DELAY, Sparql
from crawlers.dblp.state import Growth, url_of
from crawlers.dblp.variables import Freshness, download_settings
from crawlers.dblp.venues import Venues
from crawlers.errors import ForageError, InputError, Unusable
from crawlers.middlewares.challenge import Challenged
from crawlers.middlewares.robots import Disallowed
from crawlers.outputs import Output, Save, Task
from crawlers.web.urls import host_of

_TASKS_AT_ONCE = 20_000
_SOURCES = {
    "sparql": "source=sparql (dblp's SPARQL endpoint)",
    "dump": "source=dump (its monthly dblp.xml.gz, as a URL or a file that you have downloaded)",
    "pages": "source=pages (a mirror that allows it, or a folder of saved pages)",
}


class DblpArguments(Arguments):
    pid: Annotated[Ids, AfterValidator(read_pids)] = Field(
        default_factory=list, description="Authors to start from: ids, profile URLs, a file of them, or `neo4j`."
    )
    journal: Annotated[Ids, AfterValidator(read_venues)] = Field(
        default_factory=list, description="Venues to start from, such as db/conf/mm, or CCF_A, CCF_B or CCF_C."
    )
    keywords: Keywords = Field(
        default_factory=list, description="Rules; a paper is selected when its title has every word of one."
    )
    year: int | None = Field(None, ge=1000, le=9999, description="The earliest year to select. Default: any.")
    depth: int | None = Field(
        None, ge=0, description="The most steps from author to co-author. Default: no limit with keywords, else 1."
    )
    source: Literal["sparql", "dump", "pages"] = Field("sparql", description="Where records come from.")
    source_url: str | None = Field(
        None, description="The SPARQL endpoint (default: dblp's), the dump's URL or path, or a mirror or folder."
    )
    ranks: Path | None = Field(None, description="Your own table of venue ranks, in place of CCF's.")
    workshops: bool = Field(False, description="Read a venue's workshops and companion volumes too.")
    expand_disambiguation: bool = Field(False, description="Follow the papers of disambiguation profiles too.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.pid and not self.journal:
            raise InputError("say where to start, with -a pid=h/YingHe1 or -a journal=db/conf/mm")
        if self.render:
            raise InputError("render does not apply to DblpSpider, which reads no web pages")
        if self.source == "sparql":
            self.source_url = self.source_url or ENDPOINT
            if not isinstance(self.place, str):
                raise InputError(f"source_url={self.source_url} is no SPARQL endpoint; add -a source=dump or pages")
        elif not self.source_url:
            what = f"the path or URL of a dump, from {DUMPS}" if self.source == "dump" else "a mirror or a folder"
            raise InputError(f"source={self.source} needs -a source_url=..., {what}")
        if self.depth is None and not self.keywords:
            self.depth = 1
        return self

    @property
    def place(self) -> Path | str:
        """`source_url` as a path, or else as a URL."""
        text = (self.source_url or "").strip()
        if text.startswith("file:"):
            return Path(unquote(urlsplit(text).path))
        return text if "://" in text else Path(text).expanduser()


class DblpSpider(ForageSpider[DblpArguments]):
    """Builds the co-author graph around some authors or venues of dblp."""

    name = "DblpSpider"
    arguments = DblpArguments
    example = "scrapy crawl DblpSpider -a pid=h/YingHe1 -a keywords=geodesic -a year=2019"
    table = "dblp"

    def prepare(self) -> None:
        args = self.args
        self.settings.setdict(download_settings(self.settings), "spider")
        self._selection = Selection(args.keywords, args.year)
        self._ranks = Ranks.load(args.ranks and args.ranks.expanduser())
        self._venues = Venues(args.journal, self._ranks, args.year, args.workshops)
        self._freshness = Freshness.from_settings(self.settings)
        self._place = self.trust(args.place) if isinstance(args.place, str) else args.place
        self._source = self._open_source()
        self._pids = [pid for pid in args.pid if pid != NEO4J]
        if NEO4J in args.pid:
            self._pids += authors_in_neo4j(self.settings)
            if not self._pids and not args.journal:
                raise InputError("pid=neo4j: the database has no Person with a dblp_pid to start from")
        self._size: tuple[int, int] | None = None
        self._step, self._share = "", 1.0

    def restore(self) -> None:
        # Records are many small objects with no cycles, which the collector would otherwise scan again and again.
        self.crawl.at_end.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)
        args = self.args
        self.growth = Growth(
            self.db, self._selection, self._venues, self._ranks, args.depth, args.expand_disambiguation
        )

    def seeds(self) -> Iterator[Output]:
        if not self.growth.begun:  # only once, since Neo4j gains authors as the crawl goes on
            yield from self.growth.begin(self._pids)
        elif self._source:  # a mirror's failures are tasks, which the core tries again
            urls = [(url_of(kind, key),) for kind, key, _ in self.growth.failures()]
            yield Save("DELETE FROM failures WHERE key = x'' AND url = ?", urls)
            yield from self.growth.try_again()

    async def drained(self) -> AsyncIterator[Output]:
        try:
            while outputs := self.growth.advance() or (self._source and await read_next(self.growth, self._source)):
                await self.commit(outputs)
        except BudgetSpent:
            while outputs := self.growth.settle():
                await self.commit(outputs)
            return
        for output in self._tasks():
            yield output

    def has_more(self) -> bool:
        return not self.crawl.budget_left() and self.growth.unfinished

    def request_for(self, task: Task) -> Request:
        ages = {"person": self._freshness.person, "index": self._freshness.index}
        age = ages.get(task.kind, self._freshness.volume(task.data.get("year")))
        return Request(task.url, meta={"verbatim_url": True, "cache_max_age": age})

    def parse_person(self, response: Response, task: Task) -> Iterator[Output]:
        return self.growth.add_person(task.data["key"], pages.read_person(response.body))

    def parse_index(self, response: Response, task: Task) -> Iterator[Output]:
        return self.growth.add_index(task.data["key"], pages.read_index(response.body))

    def parse_volume(self, response: Response, task: Task) -> Iterator[Output]:
        return self.growth.add_volume(task.data["key"], pages.read_volume(response.body))

    def redirected(self, task: Task, url: str) -> Iterator[Output]:
        if task.kind == "person" and (pid := pid_in(url)) and pid != task.data["key"]:
            return self.growth.add_person(task.data["key"], Moved(pid))
        return iter([task.redirected(url)])

    def failed(self, task: Task, reason: Unusable) -> Iterator[Output]:
        self._stop_if_refused(task.url, reason)
        yield self.growth.give_up(task.kind, task.data["key"], str(reason))

    def finish(self) -> None:
        if self.crawl.error:
            return
        if not (self.counts["dblp/authors"] or self.counts["dblp/volumes"]):
            if self.crawl.stopping or self.crawl.hosts.parked or not self.crawl.budget_left():
                return
            failure = next((f"{key}: {reason}" for _, key, reason in self.growth.failures()), None)
            since = f" from {self.args.year} on" if self.args.year else ""
            raise ForageError(f"nothing was fetched: {failure or f'the venues have no volume{since}'}")
        with graph_of(self.folder / DATABASE, self._ranks) as graph:
            for ending in FORMATS:
                write_graph(graph, self.folder / f"graph{ending}")
            self._size = graph.size()

    def progress(self) -> dict[str, object]:
        if self._share < 1:
            return {self._step: f"{'█' * round(30 * self._share):░<30} {self._share:.0%}"}
        return {"authors read": self.counts["dblp/authors"], "papers selected": self.counts["dblp/selected"]}

    def summary(self) -> list[str]:
        if self._size is None:
            return []
        lines = [
            f"The graph has {plural(self._size[0], 'author')} and {plural(self._size[1], 'edge')}, from "
            f"{plural(self.counts['dblp/selected'], 'selected paper')}: graph.json, graph.gexf, graph.graphml."
        ]
        if self.args.journal:
            lines.append(f"Read {plural(self.counts['dblp/volumes'], 'volume')} of the venues.")
        if doubtful := self.growth.seeds_to_doubt():
            lines.append(
                f"dblp marks these as disambiguation profiles, which mix namesakes: {', '.join(doubtful[:9])}."
            )
        return lines

    def _open_source(self) -> Source | None:
        """None for a mirror, whose pages are tasks."""
        place, cache = self._place, Path(self.settings["HTTPCACHE_DIR"]).expanduser() / "dblp"
        if self.args.source == "dump":
            return Dump(place, cache, self._fetch, self._report)
        if isinstance(place, Path):
            return Folder(place)
        if self.args.source == "pages":
            return None
        answers = Answers(cache / "sparql.sqlite", place) if self.settings.getbool("HTTPCACHE_ENABLED") else None
        return Sparql(place, self._fetch, answers, self._freshness)

    def _tasks(self) -> Iterator[Output]:
        growth = self.growth
        for kind in ("index", "volume", "person"):
            if kind == "person":
                wanted = [Volume(pid, None) for pid in growth.wanted_people(_TASKS_AT_ONCE)]
            else:
                wanted = growth.wanted_venues(kind, _TASKS_AT_ONCE)
            for key, year in wanted:
                url = f"{str(self._place).rstrip('/')}/{page_path(kind, key)}"
                parent = growth.found_on(key) if kind == "person" else None
                yield Task(url, kind, {"key": key, "year": year}, parent=parent, name=key)
            if wanted:
                yield growth.asked(kind, [key for key, _ in wanted])
                return

    async def _fetch(self, url: str, *, headers: Mapping[str, str], max_bytes: int, body: bytes = b"") -> Answer:
        if self.crawl.stopping:
            raise Postponed
        meta = {"dont_cache": True, "download_maxsize": max_bytes, "handle_httpstatus_list": [304]}
        if host_of(url) == host_of(ENDPOINT):
            meta["host_delay"] = ENDPOINT_DELAY
        try:
            response = await self.fetch(
                Request(url, method="POST" if body else "GET", headers=headers, body=body, meta=meta)
            )
        except Unusable as error:
            self._stop_if_refused(url, error)
            too_big = str(error).startswith(("too large", "timed out", "connection lost"))
            raise NoAnswer(str(error), getattr(error, "status", None), too_big=too_big) from None
        named = {name.decode("latin-1").lower(): each[-1].decode("latin-1") for name, each in response.headers.items()}
        return Answer(response.status, named, response.body)

    async def _report(self, step: str, share: float) -> None:
        if step != self._step:
            self.say(f"{step.capitalize()}...")
        self._step, self._share = step, share
        await asyncio.sleep(0)
        if self.crawl.stopping:
            raise Postponed

    def _stop_if_refused(self, url: str, reason: Unusable) -> None:
        if isinstance(reason, Disallowed | Challenged):
            others = " or ".join(text for name, text in _SOURCES.items() if name != self.args.source)
            raise ForageError(f"{url} is closed to crawlers ({reason}). In a new run folder, use {others}")
