"""What the focused spiders do alike: judge a page, record it, and deal with what is no page."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

from scrapy import Request
from scrapy.http import Response, TextResponse

from crawlers.core.arguments import LinkArguments
from crawlers.errors import Unusable
from crawlers.focus import feed_dates, tables
from crawlers.focus.corpus import corpus_fields
from crawlers.focus.readers import LIKELY_FROM, FocusedPage
from crawlers.outputs import Count, Missed, Output, Save, Skipped, Task
from crawlers.runs.content import digest
from crawlers.sitemaps.links import SitemapLinks, read_sitemap
from crawlers.sitemaps.parser import NotASitemap
from crawlers.spiders.focused import sitemaps
from crawlers.spiders.focused.goal_arguments import GoalArguments
from crawlers.spiders.focused.judging import Judging
from crawlers.spiders.focused.neo4j import LinkGraphWriter
from crawlers.spiders.focused.pursuit import Pursuit
from crawlers.spiders.focused.refreshing import TEXT_DIGEST, RefreshedFocus
from crawlers.web import rules
from crawlers.web.documents import Reader
from crawlers.web.page import Link, is_html
from crawlers.web.responses import not_a_page
from crawlers.web.scope import Scope
from crawlers.web.wishes import MARKS, NOFOLLOW

A = TypeVar("A", bound=LinkArguments)

PLAIN_TEXT_REWARD = 0.5
"""The share of its score that a plain text file earns the way to it: it leads nowhere, and often repeats a page."""


class JudgedPage(NamedTuple):
    title: str
    depth: int
    score: float
    reward: float
    """What the way to the page earns. A copy earns nothing."""
    predicted: float | None
    is_relevant: bool
    is_last_of_site: bool
    extras: dict[str, Any]
    links: list[tuple[str, Link]]
    closeness: Mapping[str, float] | None = None
    """That of its anchors to the topic."""

    @classmethod
    def of_links(cls, task: Task, links: list[tuple[str, Link]]) -> "JudgedPage":
        """For a file that only lists pages."""
        return cls("", task.depth, 0.0, 0.0, None, False, False, {}, links)


class FocusedSpider(RefreshedFocus[A]):
    """A subclass sets `reader` and the thresholds in its `prepare`, and `_scope` in its `restore`."""

    neo4j_writer = LinkGraphWriter
    ungated_kinds = frozenset({sitemaps.KIND})

    reader: Reader[FocusedPage | None]
    relevant: float = 0.5
    site_done_at: float | None = None
    pursuit: Pursuit | None = None
    """The goal, for a spider that has one."""
    judging: Judging | None = None
    keeps_pages: bool = True
    """Whether an item has `raw_content`, from which a page that becomes relevant later gets its text."""
    _scope: Scope

    def judge(self, page: FocusedPage) -> tuple[float, list[Output]]:
        """A page's score, from 0 to 1, and any outputs to commit with it. Unlike the reader, it may keep state."""
        return page.score, []

    def depth_of(self, task: Task) -> int:
        return task.depth

    def predicted(self, task: Task) -> float | None:
        """The score that was expected of the task's page."""
        return None

    def found(self, response: Response, task: Task, page: JudgedPage) -> Iterable[Output]:
        """Give the page's item, learn from it, and follow its links."""
        raise NotImplementedError

    def listed(self, task: Task, page: JudgedPage, more: list[str]) -> Iterable[Output]:
        """Follow the links of a sitemap or feed, and the further sitemaps that it names. It gives no item."""
        raise NotImplementedError

    def moved(self, task: Task, url: str) -> Iterable[Output]:
        """Follow a redirect that has passed the gate, or that `has_reached` its target before."""
        raise NotImplementedError

    def dead_end(self, task: Task) -> Iterable[Output]:
        """Learn that the task led to no page."""
        raise NotImplementedError

    def has_reached(self, task: Task, url: str) -> bool:
        """Whether the crawl has come to this target of a redirect before, so that the gate has no say."""
        raise NotImplementedError

    def take_in(self, url: str) -> None:
        """A task's own site is in scope: a seed may have redirected there, for this worker or another."""
        if self.args.scope == "site":
            self._scope.add(url)

    def restore(self) -> None:
        tables.create(self.db)
        self._gate = self.services.gate
        if self.pursuit:
            self.pursuit.restore()
            self.judging = Judging(self.services, cast("GoalArguments", self.args), self.pursuit.goal)

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        return self.pursuit.reuse(request) if self.pursuit else request

    def scope_for(self, task: Task) -> Scope:
        return self._scope

    def penalty(self, url: str, parent: str) -> float:
        """The gate's, but that its guess at links with no content gives way to the goal."""
        return self._gate.penalty(url, parent, self.pursuit.goal.may_want if self.pursuit else None)

    async def parse_page(self, response: Response, task: Task) -> list[Output]:
        if not is_html(response) or task.kind == sitemaps.KIND or task.parent is None:
            listed = await self.read_page(read_sitemap, response, task.url)
            if listed and (listed.form != "text" or task.kind == sitemaps.KIND or task.parent is None):
                return self._act_on_sitemap(task, listed)
            if task.kind == sitemaps.KIND:
                raise NotASitemap("it lists no URLs")
        if self.judging:
            response.meta[LIKELY_FROM] = self.judging.likely_from
        if page := await self.read_page(self.reader, response, task.url):
            if page.source is not None:
                response = response.replace(cls=TextResponse, body=page.source, encoding="utf-8")
            return self.act_on(response, task, page)
        if task.parent is None:
            raise not_a_page(response)
        return [Skipped(task.url, rules.FILE_TYPE), *self.dead_end(task)]

    parse_sitemap = parse_page

    def _act_on_sitemap(self, task: Task, listed: SitemapLinks) -> list[Output]:
        if task.parent is None:
            self.take_in(task.url)
            if not any(self._scope.allows(entry.url) for entry in listed.pages):  # a feed that another site hosts
                for entry in listed.pages:
                    self.take_in(entry.url)
        links = [sitemaps.link_to(entry.url, entry.title) for entry in listed.pages]
        page = JudgedPage.of_links(task, links)
        faults = [Missed(task.url, listed.fault)] if listed.fault else []
        return [*faults, *feed_dates.of_entries(listed.pages), *self.listed(task, page, listed.sitemaps)]

    def act_on(self, response: Response, task: Task, page: FocusedPage) -> list[Output]:
        self.take_in(task.url)
        score, outputs = self.judge(page)
        visit = self._gate.visit(page.outline, task.parent)
        reward = 0.0 if visit.duplicate_of else score * PLAIN_TEXT_REWARD if page.is_plain_text else score
        is_relevant, reason, original, extras = score >= self.relevant, "", None, page.extras
        if self.judging and page.evidence:
            known = page.evidence.marked(marks) if (marks := response.meta.get(MARKS)) else page.evidence
            verdict, evidence = self.judging.add(task.url, page.outline.title, known, visit.duplicate_of)
            score, is_relevant, reason, original = verdict
            reward, extras = 0.0 if original else reward, extras | verdict._asdict()
            outputs.append(evidence)
        if self.judging and (is_relevant or not self.keeps_pages):
            whole = page.extras | {"url": task.url, "title": page.outline.title, "raw_content": response.text}
            extras = extras | (page.corpus or corpus_fields(whole) if is_relevant or score > 0 else {})
            extras = feed_dates.dated(self.db, task.url, extras)
            extras |= {} if self.keeps_pages else {TEXT_DIGEST: digest({"text": self.item_content(whole)["text"]})}
        links = visit.links
        if response.meta.get(NOFOLLOW):
            outputs += [Skipped(url, rules.NOFOLLOW) for url in dict(links)]
            links = []
        judged = JudgedPage(
            title=page.outline.title,
            depth=self.depth_of(task),
            score=score,
            reward=reward,
            predicted=self.predicted(task),
            is_relevant=is_relevant,
            is_last_of_site=self.site_done_at is not None and score >= self.site_done_at,
            extras=extras,
            links=links,
            closeness=page.closeness,
        )
        row = task.url, score, judged.depth, judged.title, task.parent, judged.predicted, is_relevant, reason, original
        outputs += [*visit.outputs, Save(tables.ADD_PAGE, [row]), Count("relevant pages", int(is_relevant))]
        return [*outputs, *self.found(response, task, judged)]

    def redirected(self, task: Task, url: str) -> Iterator[Output]:
        self.take_in(url if task.parent is None else task.url)
        if not self.has_reached(task, url) and (rule := self._gate.rule_against_task(task.redirected(url))):
            yield Skipped(url, rule)
            yield from self.dead_end(task)
        else:
            yield from feed_dates.passed_on(self.db, task.url, url)
            yield from self.moved(task, url)

    def failed(self, task: Task, reason: Unusable) -> Iterable[Output]:
        return self.dead_end(task)

    def finish(self) -> None:
        from crawlers.focus.results import write_results

        try:
            if self.judging:
                self.judging.settle()
        finally:
            write_results(self.db, self.folder)

    def summary(self) -> list[str]:
        has_more = bool(self.frontier.tally().waiting) or self.has_more()
        return self.judging.summary(has_more=has_more) if self.judging else []
