"""Posts and their images, from blogs."""

from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from pydantic import Field

from crawlers.catalog.copies import plain_address, without_comment_page
from crawlers.catalog.parts import MAX_PARTS, is_same_post, joined
from crawlers.catalog.posts import Post, promise_of
from crawlers.catalog.readers import BlogPage, BlogReader
from crawlers.catalog.seeds import Kind, Seed
from crawlers.catalog.stubs import is_wall
from crawlers.errors import Unusable
from crawlers.outputs import Count, Gap, Missed, Output, Seen, Skipped, Task
from crawlers.report.cards import Section, Source
from crawlers.runs.history import History
from crawlers.spiders.catalog import report
from crawlers.spiders.catalog.base import CatalogArguments, CatalogSpider
from crawlers.web import rules
from crawlers.web.actions import is_utility_url
from crawlers.web.page import Link, is_html
from crawlers.web.scope import FolderScope, site_of

Part: TypeAlias = Seen | Missed | Skipped | Gap
"""What became of a further page of a post."""


class BlogArguments(CatalogArguments):
    listings: bool = Field(False, description="Also store front pages, archives, listings and pages such as About.")


class BlogSpider(CatalogSpider[BlogArguments, BlogPage]):
    """Stores the title, text, date and images of each post of the given blogs."""

    name = "BlogSpider"
    arguments = BlogArguments
    example = "-a start_urls=https://example.org/blog/"
    table = "posts"
    demo_site = "blog"
    kind, noun = Kind.BLOG, "post"
    image_size, image_ratio = 200, 3.5

    @classmethod
    def report_section(cls, source: Source) -> Section:
        return report.section(source, is_shop=False)

    def scope_of(self, homes: list[str]) -> FolderScope:
        return FolderScope(homes)

    def reader_for(self, task: Task, seed: Seed) -> BlogReader:
        home = task.data.get("moved", seed.url)
        return BlogReader(seed, home, self.may_go_deeper(task), is_picked="picked" in task.data)

    def as_picked(self) -> dict[str, object]:
        return {} if self.args.listings else {"picked": True}  # With listings, any page gives an item.

    def entry(self, task: Task, url: str, *, is_picked: bool = False) -> Task:
        listed = "more" in task.data and site_of(task.data["more"])
        return self.follow(task, url, promise_of(url, []), listed=listed, picked=is_picked)

    def rest_of_list(self, task: Task, url: str) -> Task:
        return self.follow(task, url, -1, listed=site_of(task.url), own_list=True)

    def sitemap_name(self, task: Task, url: str) -> str:
        return f"{task.data['seed']} {url}"

    async def act_on(self, page: BlogPage, task: Task) -> AsyncIterator[Output]:
        post, parts = page.post, list[Part]()
        if first := await self._first_page(page, task):
            yield replace(self.follow(task, first, 1, listed=site_of(first)), depth=task.depth)
        elif post.is_post or (self.args.listings and not post.is_stub and "press" not in task.data):
            if post.is_post and page.paging.later:
                post, parts = await self._whole(page, task)
            async for output in self.store(page, task, post.fields, post.pictures):
                yield output
                if isinstance(output, dict) and not post.is_post:
                    yield Count("listings stored")
        elif post.is_stub and "picked" in task.data:
            yield Missed(task.url, "no post: it is an error page, or has next to nothing to read")
        for output in parts:
            yield output
        done, picks = {part.url for part in parts if not isinstance(part, Gap)}, set(page.picks)
        if not task.data.get("listed") or task.data.get("own_list"):
            for url in page.entries:
                done.add(url)
                yield self.admitted(self.follow(task, url, 1, listed=site_of(url), picked=url in picks))
            for url in page.turns:
                done.add(url)
                yield self.admitted(self.rest_of_list(task, url))
        if self.may_go_deeper(task):
            for output in self.follow_links(page.outline, task, partial(self._step, task, picks)):
                if isinstance(output, Task) and (own := without_comment_page(output.url)) != output.url:
                    yield Skipped(output.url, rules.COPY)
                    output.url = own
                if not (isinstance(output, Task | Skipped) and output.url in done):
                    yield output
        for url in page.further:
            if url not in done:
                yield self.follow(task, url, picked=url in picks)

    def _step(self, task: Task, picks: set[str], url: str, links: list[Link]) -> Task:
        return self.follow(task, url, 1 if url in picks else promise_of(url, links), picked=url in picks)

    async def _whole(self, page: BlogPage, task: Task) -> tuple[Post, list[Part]]:
        """The post with its further pages, and what became of each. A temporary failure puts the whole post off."""
        post, url = page.post, page.outline.url
        waiting, done, parts = dict(page.paging.later), set[int](), list[Part]()
        while numbers := waiting.keys() - done:
            done.add(number := min(numbers))
            address = waiting[number]
            if len(done) > MAX_PARTS:
                parts.append(Missed(address, f"post too long: it has more than {MAX_PARTS} pages"))
                break
            if rule := self.services.gate.rule_against_url(address):
                parts.append(Skipped(address, rule))
                continue
            try:
                part = await self._fetch_page(address, task, first=url)
            except Unusable as error:
                if error.retryable:
                    raise
                parts += Missed(address, f"{error} (a page of the post at {url})"), Gap(address)
                continue
            is_same = is_same_post(page.post.title, page.post.date, part.post, part.outline.title)
            if _is_wall(part, is_same) or (not is_same and _stands_in(part)):
                parts += Missed(address, f"no post: it is blank, an error or a login (a page of {url})"), Gap(address)
                continue
            if not is_same:
                if not (part.post.is_post and part.post.date):  # not clearly another post, so it may be a login page
                    parts.append(Gap(address))
                break
            longer = joined(post, part.post)
            parts.append(Seen(address, "read"))
            if longer is post:
                parts += [] if part.post.is_post else [Gap(address)]
                break  # Only its comments have several pages.
            post, waiting = longer, part.paging.later | waiting
        if post is not page.post:

            async def name() -> list[str | None]:
                return [post.title, post.date]

            await self.memo(f"first page {plain_address(url)}", name)
        return post, parts

    async def _first_page(self, page: BlogPage, task: Task) -> str | None:
        """The first page of the post that this page continues. That page must show it, since addresses only hint."""
        first = page.paging.first
        if not first or page.post.is_stub or self.services.gate.rule_against_url(first):
            return None
        if page.post.is_listing and task.parent is not None:
            return None

        async def name() -> list[str | None]:
            try:
                read = await self._fetch_page(first, task)
            except Unusable as error:
                if error.retryable:
                    raise
                return self._stored_name(first)
            if not read.post.is_post:
                return self._stored_name(first)
            return [read.post.title, read.post.date] if read.paging.later else []

        named = await self.memo(f"first page {plain_address(first)}", name)
        is_its = named and (is_same_post(named[0], named[1], page.post, page.outline.title) or _is_wall(page, False))
        return first if is_its else None

    async def _fetch_page(self, url: str, task: Task, first: str | None = None) -> BlogPage:
        other = self.follow(task, url)
        response = await self.fetch(self.request_for(other))
        if not is_html(response):
            raise Unusable("not a web page: the response is not HTML")
        return await self.read_page(
            replace(self.reader_for(other, self._seed_of(task)), follows=False, first=first), response
        )

    def _stored_name(self, url: str) -> list[str | None]:
        """The title and date of the post that an earlier pass found there."""
        versions = History(self.db).versions(url)
        item = versions[-1].item if versions else None
        return [item["title"], item.get("date")] if item and item.get("is_post") else []


def _is_wall(page: BlogPage, bears_posts_title: bool) -> bool:
    return is_wall(page.post.title, page.post.text, bears_posts_title=bears_posts_title)


def _stands_in(page: BlogPage) -> bool:
    """Whether it came in place of the page that was asked for."""
    is_empty = not (page.post.is_post or page.outline.links)
    return page.post.is_stub or is_empty or is_utility_url(page.outline.url)
