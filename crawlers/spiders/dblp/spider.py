"""Co-author graphs from dblp."""

import gc
import json
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import ClassVar

from scrapy import Request
from scrapy.http import Response

from crawlers.core.interruptions import BudgetSpent
from crawlers.core.spider import ForageSpider
from crawlers.dblp import pages
from crawlers.dblp.known_authors import authors_in_neo4j
from crawlers.dblp.names import NEO4J, pid_in
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.records import Moved, person_url
from crawlers.dblp.selection import Selection
from crawlers.dblp.starting import find_pids, find_venue
from crawlers.dblp.state import GraphBuilder
from crawlers.dblp.variables import download_settings
from crawlers.dblp.venues import Venues
from crawlers.errors import DeadEnd, ForageError, InputError, Unusable
from crawlers.outputs import Output, Task
from crawlers.report.cards import Section, Source
from crawlers.runs.folder import read_params
from crawlers.runs.reader import RunReader
from crawlers.spiders.dblp import report
from crawlers.spiders.dblp.access import Access
from crawlers.spiders.dblp.arguments import DblpArguments
from crawlers.spiders.dblp.neo4j import CoauthorWriter
from crawlers.spiders.dblp.results import export, write_results
from crawlers.spiders.dblp.unread import unread_pages
from crawlers.spiders.dblp.upgrade import LATER_FIELDS, upgrade_items
from crawlers.utils.files import replacing
from crawlers.utils.words import plural


class DblpSpider(ForageSpider[DblpArguments]):
    """Builds the co-author graph around some authors or venues of dblp."""

    name = "DblpSpider"
    arguments = DblpArguments
    example = "forage crawl DblpSpider -a author='Ying He 0001' -a keywords=geodesic -a year=2019"
    table = "dblp"
    neo4j_writer = CoauthorWriter
    demo_site = "dblp mirror"
    ungated_kinds = frozenset({"person", "index", "volume"})
    export_formats: ClassVar[dict[str, Callable[[RunReader, Path], int]]] = {".bib": export, ".net": export}
    pass_tables = ("dblp_*",)  # each pass builds the graph afresh
    later_fields = LATER_FIELDS
    revisits_pages = False

    def prepare(self) -> None:
        args = self.args
        self.settings.setdict(download_settings(self.settings), "spider")
        self._selection = Selection(args.keywords, args.year, args.end_year, args.types)
        self._ranks = Ranks.load(args.ranks and args.ranks.expanduser())
        self._venues = Venues(args.journal, self._ranks, args.year, args.workshops, args.end_year)
        self._access = Access(self)
        self._pids = [pid for pid in args.pid if pid != NEO4J]
        if NEO4J in args.pid:
            self._pids += authors_in_neo4j(self.settings)
            if not (self._pids or args.author or args.journal):
                raise InputError("pid=neo4j: the database has no Person with a dblp_pid to start from")
        self._closing: list[str] = []

    def restore(self) -> None:
        # Records are many small objects with no cycles, which the collector would otherwise scan again and again.
        self.services.life.at_end.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)
        args = self.args
        self.builder = GraphBuilder(
            self.db,
            self._selection,
            self._venues,
            self._ranks,
            args.depth,
            args.expand_disambiguation,
            self.services.gate.rule_against_url,
        )
        self._citations = self._access.citation_reader()

    def seeds(self) -> Iterator[Output]:
        if self.builder.begun:  # seeds are taken only once, since Neo4j gains authors as the crawl goes on
            yield from self._access.try_again(self.builder)
            yield from self._citations.try_again() if self._citations else ()
        elif not (self.args.author or self._venues.short_names):
            yield from self.builder.begin(self._pids)

    async def _begin_from_names(self) -> None:
        try:
            pids = await find_pids(self.args.author, self._access.directory, self.folder)
            for name in self._venues.short_names:
                self._venues.add(await find_venue(name, self._access.directory))
        except InputError:
            self._free_folder()
            raise
        for author, pid in zip(self.args.author, pids, strict=True):
            if author != pid:
                self.say(f"{author} is {person_url(pid)}")
        await self.commit(list(self.builder.begin([*self._pids, *pids])))

    def _free_folder(self) -> None:
        """Nothing was crawled, so the corrected command may use the same folder."""
        adjustable = self.args.all_adjustable()
        params = {name: value for name, value in read_params(self.folder).items() if name in adjustable}
        with replacing(self.folder / "params.json") as scratch:
            scratch.write_text(json.dumps(params, indent=2) + "\n", encoding="utf-8")

    async def drained(self) -> AsyncIterator[Output]:
        try:
            if not self.builder.begun:
                await self._begin_from_names()
            while outputs := self.builder.advance() or await self._access.read_next(self.builder):
                await self.commit(outputs)
            while self._citations and (outputs := await self._citations.read_next()):
                await self.commit(outputs)
        except BudgetSpent:
            while outputs := self.builder.settle():
                await self.commit(outputs)
            return
        for output in self._access.tasks(self.builder):
            yield output

    def has_more(self) -> bool:
        if self.services.budget.has_room():
            return False
        return not self.builder.begun or self.builder.unfinished or bool(self._citations and self._citations.wanted(1))

    def request_for(self, task: Task) -> Request:
        return self._access.request_for(task)

    def parse_person(self, response: Response, task: Task) -> Iterator[Output]:
        return self.builder.add_person(task.data["key"], pages.read_person(response.body))

    def parse_index(self, response: Response, task: Task) -> Iterator[Output]:
        return self.builder.add_index(task.data["key"], pages.read_index(response.body))

    def parse_volume(self, response: Response, task: Task) -> Iterator[Output]:
        return self.builder.add_volume(task.data["key"], pages.read_volume(response.body))

    def redirected(self, task: Task, url: str) -> Iterator[Output]:
        if task.kind == "person" and (pid := pid_in(url)) and pid != task.data["key"]:
            return self.builder.add_person(task.data["key"], Moved(pid))
        return iter([task.redirected(url)])

    def failed(self, task: Task, reason: Unusable) -> Iterator[Output]:
        self._access.stop_if_refused(task.url, reason)
        yield self.builder.give_up(task.kind, task.data["key"], str(reason))

    def finish(self) -> None:
        if self.services.life.error:
            return
        upgrade_items(self.services.run, self._ranks)
        if not (self.counts["dblp/authors"] or self.counts["dblp/volumes"]):
            if self.services.life.stopping or self.services.hosts.parked or not self.services.budget.has_room():
                return
            failure = next((f"{key}: {reason}" for _, key, reason in self.builder.failures()), None)
            since = f" from {self.args.year} on" if self.args.year else ""
            since += f" up to {self.args.end_year}" if self.args.end_year else ""
            if failure:
                raise ForageError(f"nothing was fetched: {failure}")
            advice = "; give other years, in a new run folder" if since else ""
            raise DeadEnd(f"nothing was fetched: the venues have no volume{since}{advice}")
        self._closing = write_results(self.folder, self._ranks, self.counts["dblp/selected"])

    @classmethod
    def report_section(cls, source: Source) -> Section:
        return report.section(source)

    def progress(self) -> dict[str, object]:
        if under_way := self._access.progress():
            return under_way
        return {"authors read": self.counts["dblp/authors"], "papers selected": self.counts["dblp/selected"]}

    def share_done(self, queued: int) -> float:
        if (share := self._access.share_prepared) is not None:
            return share / 3
        return self.builder.share_done(self.counts["dblp/authors"], queued)

    def summary(self) -> list[str]:
        if not (lines := list(self._closing)):
            return []
        if partial := self.builder.selected_in_format_1():
            lines.append(
                f"An older Forage read {plural(partial, 'selected paper')} without volume, number, pages or citations. "
                "A crawl in a new folder has them."
            )
        if advice := unread_pages(self.db).advice:
            lines.append(advice)
        if self.args.journal:
            lines.append(f"Read {plural(self.counts['dblp/volumes'], 'volume')} of the venues.")
        if doubtful := self.builder.seeds_to_doubt():
            lines.append(
                f"dblp marks these as disambiguation profiles, which mix namesakes: {', '.join(doubtful[:9])}."
            )
        return lines
