"""What the blog and product spiders share: the seed table, following links, and storing an item with its images."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import Field, model_validator
from scrapy import Request
from scrapy.http import Response

from crawlers.catalog.copies import identities, item_page_of
from crawlers.catalog.pictures import Picture
from crawlers.catalog.readers import CatalogPage
from crawlers.catalog.seeds import Kind, Seed, read_seeds, seeds_of
from crawlers.core.arguments import LinkArguments, SharingArguments
from crawlers.core.interruptions import BudgetSpent
from crawlers.errors import InputError, Unusable
from crawlers.middlewares.render import check_installed
from crawlers.outputs import CopyOf, Count, Item, Missed, Output, Revised, Seen, Skipped, Task
from crawlers.spiders.catalog.image_budget import limit_pages_in_flight
from crawlers.spiders.catalog.images import Images
from crawlers.spiders.catalog.incomplete import IncompleteItems
from crawlers.spiders.catalog.lists import Listed, ListFollowing
from crawlers.spiders.catalog.refreshing import content_of, with_seed
from crawlers.spiders.catalog.stand_ins import StandIns
from crawlers.spiders.catalog.tally import Tally
from crawlers.utils.words import plural
from crawlers.web import rules
from crawlers.web.documents import Reader
from crawlers.web.page import Link, is_html
from crawlers.web.scope import AnyScope
from crawlers.web.traps.detector import MAX_CHAIN
from crawlers.web.traps.outline import Outline
from crawlers.web.wishes import NOTED, wishes_of

WEB_BUDGET = 1000
MAX_WARNINGS = 30


class CatalogArguments(LinkArguments, SharingArguments):
    seeds: str | None = Field(None, description="The seed table: a CSV or xlsx file, or postgres:TABLE.")
    images: bool = Field(True, description="Download the images. Each is a request that counts towards max_pages.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.seeds) == bool(self.start_urls):
            raise InputError("give either -a seeds=TABLE or -a start_urls=URLS")
        if self.scope == "web" and self.depth is None and self.max_pages is None:
            self.max_pages = WEB_BUDGET
        return self


A = TypeVar("A", bound=CatalogArguments)
P = TypeVar("P", bound=CatalogPage)


class CatalogSpider(ListFollowing[A], Generic[A, P]):
    """Any worker may get any task, so its `data` holds all that is known of the way to it.

    `seed` is the key of its seed, `moved` the address that the seed redirected to, and `stale` the number of pages
    in a row before it that brought nothing new. Once its page is read, `marks` has that page's `noindex` and `noai`.
    """

    kind: ClassVar[Kind]
    noun: ClassVar[str]
    image_size: ClassVar[int]
    image_ratio: ClassVar[float]
    pass_tables = ("rule_uses", "incomplete_items", "unfinished_lists", "doubtful_pages")
    restated_fields = ("images",)
    skips_copies = True

    @classmethod
    def item_content(cls, item: Item) -> Item:
        return content_of(item)

    def task_again(self, task: Task) -> Task | None:
        return with_seed(task, self._seeds, self.scope_of, self.as_picked())

    def as_picked(self) -> dict[str, object]:
        """The notes of a task that the seed's `detailurl_xpath` picked."""
        raise NotImplementedError

    def reader_for(self, task: Task, seed: Seed) -> Reader[P]:
        raise NotImplementedError

    def act_on(self, page: P, task: Task) -> AsyncIterator[Output]:
        raise NotImplementedError

    def scope_of(self, homes: list[str]) -> AnyScope:
        """What belongs to the blogs or shops at these addresses."""
        raise NotImplementedError

    def wants_whole_site(self, page: P, seed: Seed) -> bool:
        """Whether a seed with this page asks for all that its site's sitemaps and feeds list."""
        return True

    def prepare(self) -> None:
        args = self.args
        seeds = (
            read_seeds(args.seeds, self.kind, self.settings["DATABASE_URL"])
            if args.seeds
            else seeds_of(args.start_urls)
        )
        self._seeds = {seed.key: seed for seed in seeds}
        if any(seed.render for seed in seeds):
            check_installed(self.settings)
        self._images = Images(self.settings, self.services, self.image_size, self.image_ratio)
        if args.images:
            self._images.check_store()
        if args.images and args.max_pages is not None:
            limit_pages_in_flight(self.settings, args.max_pages)
        self._cut_short = 0
        self._scopes: dict[tuple[str, str | None], AnyScope] = {}

    def identity(self) -> dict[str, Any]:
        seeds = sorted(self._seeds.values(), key=lambda seed: seed.url)
        return {"seeds": [seed.url for seed in seeds], "seed rules": [seed.choices for seed in seeds if seed.choices]}

    def restore(self) -> None:
        self._tally = Tally(self.db, self.services.memo.store if self.frontier.shared else None)
        self._gate = self.services.gate
        self._incomplete = IncompleteItems(self.db)
        self._stand_ins = StandIns(self.db)
        self.open_lists()
        if self.args.images:
            self._images.open()
        for seed in self._seeds.values():
            self.trust(seed.login_url or seed.url)

    def seeds(self) -> Iterator[Output]:
        for key, seed in self._seeds.items():
            task = self.seed(seed.url, data={"seed": key})
            if seed.render:
                task.url = seed.url  # with its route
            yield task

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        request.meta["render"] = self._seed_of(task).render or self.args.render
        return self.with_list_meta(request, task)

    def redirected(self, task: Task, url: str) -> Iterator[Output]:
        hop = task.redirected(url)
        if task.parent is None and (scope := self.scope_for(task)) and not scope.allows(url):
            hop.data = task.data | {"moved": url}
        yield hop

    async def parse_page(self, response: Response, task: Task) -> AsyncIterator[Output]:
        seed = self._seed_of(task)
        if (listed := await self.read_as_list(response, task, seed)) is not None:
            for output in listed:
                yield output
            yield self._tally.note(seed, {}, gave_item=False)
            return
        if not is_html(response):
            if task.parent is None:
                raise Unusable("not a web page: the response is not HTML")
            yield Skipped(task.url, rules.FILE_TYPE)
            return
        page = await self.read_page(self.reader_for(task, seed), response)
        gave_item, accounted = False, set[str]()
        whole_site = self.args.depth is None and self.wants_whole_site(page, seed)
        for output in self.follow_lists(page.lists, response, task, whole_site=whole_site):
            if isinstance(output, Task | Skipped):
                accounted.add(output.url)
            yield output
        async for output in self.act_on(page, self._with_marks(task, response)):
            gave_item = gave_item or isinstance(output, dict)
            if isinstance(output, Task | Skipped | Seen | Missed):
                accounted.add(output.url)
            yield output
        for url, rule in page.outline.other_links:
            yield Skipped(url, rule)
        for url in {link.url for link in page.outline.links} - accounted:
            yield Skipped(url, self._gate.rule_against_link(url, task) or rules.SEED_RULES)
        yield self._tally.note(seed, page.matched, gave_item=gave_item)

    def _with_marks(self, task: Task, response: Response) -> Task:
        """The core marks an item only while its response is at hand, and ours may be stored or revised later."""
        wishes = wishes_of(response, self.settings["ROBOTSTXT_USER_AGENT"] or self.settings["USER_AGENT"] or "")
        marks = {wish: True for wish in NOTED if wish in wishes}
        return replace(task, data=task.data | {"marks": marks}) if marks else task

    async def drained(self) -> AsyncIterator[Output]:
        """Ask again for the images that an earlier run could not get."""
        while self.args.images and (items := self._incomplete.next_batch()):
            for error in await asyncio.gather(*(self._complete(*each) for each in items), return_exceptions=True):
                if error:
                    raise error
        return
        yield

    def progress(self) -> dict[str, object]:
        return {f"{self.noun}s": self._found, "images": self.counts["images"]}

    def summary(self) -> list[str]:
        found = plural(self._found, self.noun)
        lines = [
            f"Found {found} with {plural(self.counts['images'], 'image')}." if self.args.images else f"Found {found}."
        ]
        if self.counts["copies"]:
            lines.append(f"Skipped {plural(self.counts['copies'], 'page')} showing one of them again.")
        if self._cut_short:
            more = plural(self._cut_short, f"more {self.noun}")
            lines.append(f"The budget ended before the images of {more} (a crawl with -a images=0 fetches none).")
        lines += self.unfinished_lists()
        warnings = self._tally.warnings(list(self._seeds.values()), self.noun)
        lines += islice(warnings, MAX_WARNINGS)
        if rest := list(warnings):
            self.logger.warning("%s", "\n".join(rest))
            lines.append(f"See crawl.log for {len(rest):,} more like these.")
        return lines

    def scope_for(self, task: Task) -> AnyScope | None:
        if self.args.scope == "web":
            return None
        homes = self._seed_of(task).url, task.data.get("moved")
        if homes not in self._scopes:
            self._scopes[homes] = self.scope_of([home for home in homes if home])
        return Listed(self._scopes[homes], task) if task.data.get("listed") else self._scopes[homes]

    def may_go_deeper(self, task: Task) -> bool:
        return self.args.depth is None or task.depth < self.args.depth

    def follow(self, task: Task, url: str, priority: float = 0, **notes: Any) -> Task:
        data: dict[str, Any] = {name: task.data[name] for name in ("seed", "moved") if name in task.data}
        if self.args.depth is not None:
            priority -= 100 * task.depth  # Level by level, so that no page is first met by a longer way.
        data |= {name: value for name, value in notes.items() if value}
        return Task(url, data=data, priority=priority, depth=task.depth + 1, parent=task.url)

    def follow_links(self, page: Outline, task: Task, step: Callable[[str, list[Link]], Task]) -> Iterator[Output]:
        """The task that `step` makes of each link that passes the gate."""
        visit = self._gate.visit(page, task.parent)
        yield from visit.outputs
        stale = task.data.get("stale", 0) + 1 if visit.stale else 0
        anchors: dict[str, list[Link]] = {}
        for url, link in visit.links:
            anchors.setdefault(url, []).append(link)
        for url, links in anchors.items():
            # The detector knows only the part of a chain that this worker read.
            if rule := self._gate.rule_against_link(url, task) or (rules.TRAP if stale > MAX_CHAIN else None):
                yield Skipped(url, rule)
                continue
            found = step(url, links)
            if self._gate.goes_last(url):
                found.priority -= 20
            if stale:
                found.data["stale"] = stale
                found.priority -= 10 * self._gate.penalty(url, page.url)
            yield found

    async def store(
        self, page: P, task: Task, fields: Item, pictures: Sequence[Picture], **labels: Any
    ) -> AsyncIterator[Output]:
        """The item with its images, unless the same one was found under another spelling of its address."""
        url, seed = page.outline.url, self._seed_of(task)
        own = item_page_of(url, fields.get("title") or "", page.canonical, page.outline.links)
        if own and task.parent and not self._gate.rule_against_link(own, task):
            yield self.follow(task, own, role=task.data.get("role"))
        else:
            own = None
        keys = identities(url, page.canonical, fields, pictures, seed.own_fields)
        if (first := own or await self.services.memo.first_at(keys, url)) != url:
            yield CopyOf(first)
            yield Count("copies")
            yield Skipped(url, rules.COPY)
            return
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        origin = {"seed": seed.url, "seed_id": seed.id, "time_retrieved": now}
        listed = [{"url": picture.url, "description": picture.description or None} for picture in pictures]
        item = {"url": url, **fields, "images": listed, **labels, **origin, **task.data.get("marks", {})}
        if self.args.images:
            try:
                fetched = await self._images.of_page(url, pictures)
            except BudgetSpent:
                self._cut_short += 1
                raise
            as_read, (item, notes) = item, self._stand_ins.with_images(item, fetched)
            for output in (*fetched.outputs, *notes, Count("images", len(item["images"]))):
                yield output
            if fetched.is_retryable:
                yield self._incomplete.keep(as_read | {"images": item["images"]}, pictures)
        yield item

    async def _complete(self, item: Item, pictures: Sequence[Picture]) -> None:
        fetched = await self._images.of_page(item["url"], pictures)
        revised, notes = self._stand_ins.with_images(item, fetched)
        as_read = item | {"images": revised["images"]}
        note = self._incomplete.keep(as_read, pictures) if fetched.is_retryable else self._incomplete.forget(item)
        gained = Count("images", len(revised["images"]) - len(item["images"]))
        await self.commit([Revised(revised), *fetched.outputs, *notes, gained, note])

    @property
    def _found(self) -> int:
        return self.counts["items"] - self.counts["listings stored"]

    def _seed_of(self, task: Task) -> Seed:
        if seed := self._seeds.get(task.data["seed"]):
            return seed
        raise Unusable("seed removed: its row is no longer in the table", retryable=True)
