"""The base of the spiders that learn which links pay. A subclass says what a page is worth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy import Request
from scrapy.http import Response

from crawlers.core.collector import Outputs
from crawlers.core.interruptions import Skip
from crawlers.db.sqlite import many_reads, one
from crawlers.errors import InputError
from crawlers.focus import tables
from crawlers.focus.cdr import cdr_item
from crawlers.focus.checkpoints import write_checkpoint
from crawlers.focus.readers import SCORES_ANCHORS, FocusedPage
from crawlers.focus.search_indexes import IndexReader, SearchIndex, index_of
from crawlers.focus.sites import Sites
from crawlers.focus.tables import Step
from crawlers.frontier.base import Ready
from crawlers.outputs import Count, Item, Output, Save, Skipped, Task
from crawlers.report.cards import Section, Source
from crawlers.spiders.focused import learning_report, search_indexes
from crawlers.spiders.focused.base import FocusedSpider, JudgedPage
from crawlers.spiders.focused.learning_arguments import LearningArguments
from crawlers.spiders.focused.record import Record
from crawlers.spiders.focused.shared_findings import Heard, SharedFindings
from crawlers.spiders.focused.sitemaps import KIND, SitemapShare
from crawlers.spiders.focused.strategies import BreadthFirst, IsNew, Learning
from crawlers.utils.files import why_no_folder
from crawlers.web import rules
from crawlers.web.page import Link, is_html
from crawlers.web.responses import header_texts
from crawlers.web.scope import Scope, site_of
from crawlers.web.urls import canonical
from crawlers.web.wishes import NOFOLLOW

if TYPE_CHECKING:
    from crawlers.focus.learning.policy import Policy

L = TypeVar("L", bound=LearningArguments)

LEAST_AHEAD, SHARE_AHEAD = 4, 0.02
"""A learner chooses this many links before it has seen what they bring, or this share of `max_pages` if more."""


class LearningSpider(FocusedSpider[L]):
    """A subclass sets these attributes in its `prepare`, before it calls this one's."""

    ungated_kinds = frozenset({KIND, search_indexes.KIND})

    words: Sequence[str] = ()
    avoid: Sequence[str] = ()
    """What links to wanted and to unwanted pages may be about."""
    keywords: Sequence[str] = ()
    """The goal, if it is keywords."""
    exports_pages: bool = True
    """Whether each page gives an item, besides what `judge` returns."""
    starts: Sequence[str] = ()
    """Default: `start_urls`."""

    @classmethod
    def report_section(cls, source: Source) -> Section:
        return learning_report.section(source)

    def prepare(self) -> None:
        self.starts = self.starts or self.args.start_urls
        if not self.starts:
            raise InputError("-a start_urls=... is required: URLs, or a file with one per line")
        if self.args.baseline and self.args.model:
            raise InputError("baseline=1 crawls breadth first, so it has no use for model")
        if self.args.checkpoint_path and (reason := why_no_folder(self.args.checkpoint_path)):
            raise InputError(f"checkpoint_path: {reason}")
        self._policy = None if self.args.baseline else self._make_policy()

    def restore(self) -> None:
        args, db = self.args, self.db
        super().restore()
        self.keeps_pages = args.export_cdr
        self._sites = Sites(db, args.max_requests_per_domain, args.max_relevant_pages_per_domain)
        self._scope = Scope(args.scope, (self.trust(url) for url in self.starts))
        for site in self._sites if args.scope == "site" else ():
            self._scope.add(f"http://{site}/")
        parts = db, self.frontier, self.penalty
        self._strategy = Learning(*parts, self._policy) if self._policy else BreadthFirst(*parts)
        self._sitemaps = SitemapShare(self.services, self.words)
        self._indexes = search_indexes.SearchIndexes(self.services)
        self._record = Record(self.services.run, self.frontier, self._sites)
        self._shared = SharedFindings(db, self._hear) if self.frontier.shared else None
        if self._shared:
            from crawlers.core.workers import Workers

            self.services.committer.workers = Workers(self.services, self._shared)

    def seeds(self) -> Outputs:
        return (self.seed(url) for url in self.starts)

    def choose(self, ready: Ready) -> Task | None:
        if self._is_far_ahead():
            return None
        if self._indexes.are_awaited():
            is_ready = ready
            ready = lambda host: is_ready(host) and not self._indexes.hold_up(host)  # noqa: E731
        return self._strategy.choose(ready, self.services.budget.unspent)

    def holds_back(self) -> bool:
        policy = self._policy
        return policy is not None and (policy.holds_back or self._is_far_ahead() or self._indexes.are_awaited())

    def _is_far_ahead(self) -> bool:
        budget = self.services.budget.limit
        if self._policy is None or budget is None:
            return False
        return self.services.hosts.slots.unread >= max(LEAST_AHEAD, SHARE_AHEAD * budget)

    def wants(self, task: Task) -> bool:
        is_link = not task.via and task.kind not in self.ungated_kinds
        if is_link and task.parent and (rule := self._gate.rule_against_link(task.url, Task(task.parent), 0)):
            raise Skip(rule)
        if not self._sites.admit(site_of(task.url), task.asked):
            raise Skip(rules.SITE_LIMIT)
        return True

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if task.kind == search_indexes.KIND:
            request.meta["handle_httpstatus_list"] = search_indexes.ABSENT
        return request

    async def parse_page(self, response: Response, task: Task) -> list[Output]:
        if self._policy:
            response.meta[SCORES_ANCHORS] = self._policy.tuning.use_link_text and self._policy.tuning.use_embeddings
        outputs = await super().parse_page(response, task)
        is_lead = task.parent is None or Count("relevant pages") in outputs
        if (
            is_lead
            and self._reads_search_indexes(response, task)
            and (index := await self.read_page(index_of, response, task.url))
        ):
            outputs += self._indexes.queue(index, task)
        return outputs

    async def parse_index(self, response: Response, task: Task) -> list[Output]:
        reader = IndexReader(SearchIndex(**task.data), self.words, self.avoid)
        entries = [] if response.status in search_indexes.ABSENT else await self.read_page(reader, response, task.url)
        self._indexes.note_done(task)
        return list(self.listed(task, JudgedPage.of_links(task, search_indexes.links_to(entries)), []))

    def has_reached(self, task: Task, url: str) -> bool:
        return bool(tables.followed_to(self.db, canonical(url)))

    def moved(self, task: Task, url: str) -> Iterator[Output]:
        if known := tables.followed_to(self.db, canonical(url)):
            self._indexes.note_done(task)
            if canonical(url) != canonical(task.url):
                yield from self._step(task, Step(task.asked, known, task.depth, 0.0, "", []))
        elif canonical(url) != canonical(task.asked):  # if the target is queued already, this is the last news
            yield Save(tables.ADD_FOLLOWED, [(canonical(task.asked), url)])
        yield task.redirected(url)

    def predicted(self, task: Task) -> float | None:
        return self._strategy.predicted(task.asked)

    def act_on(self, response: Response, task: Task, page: FocusedPage) -> list[Output]:
        with many_reads(self.db):
            return super().act_on(response, task, page)

    def found(self, response: Response, task: Task, page: JudgedPage) -> Iterator[Output]:
        self._record.page(page.title or task.url, page.score, relevant=page.is_relevant)
        yield from self._step(task, Step(task.asked, task.url, task.depth, page.reward, page.title, []), page)
        if task.parent is None and self._reads_named_sitemaps:
            yield from self._sitemaps.named_for(task)
        if self.exports_pages:
            stats = self._record.stats(self._strategy.steps, task, page.reward, page.predicted)
            yield page.extras | self._item(response, task, stats) | {"score": page.score, "title": page.title}

    def listed(self, task: Task, page: JudgedPage, more: list[str]) -> Iterator[Output]:
        yield from self._step(task, Step(task.asked, task.url, task.depth, 0.0, "", []), page)
        yield from self._sitemaps.below(task, more)

    @property
    def _reads_named_sitemaps(self) -> bool:
        """A sitemap would put every page one link from the start, which is not what `depth` means."""
        return self._policy is not None and self.args.depth is None

    def _reads_search_indexes(self, response: Response, task: Task) -> bool:
        is_wanted = self.args.search_index and bool(self.keywords) and self._reads_named_sitemaps
        is_allowed = is_html(response) and not response.meta.get(NOFOLLOW)
        return is_wanted and is_allowed and self._indexes.may_name_another(task.url, response.body)

    def dead_end(self, task: Task) -> Iterator[Output]:
        self._indexes.note_done(task)
        return self._step(task, Step(task.asked, task.url, task.depth, 0.0, "", []))

    def drained(self) -> Iterator[Output]:
        yield from self._within_depth()
        yield from self._sitemaps.left_over()
        # A real page may have linked into a trap since, and translations have waited for all else.
        for rule in (rules.TRAP, rules.TRANSLATION) if self.services.budget.has_room() else ():
            for url, _, parent in self.services.run.addresses.skipped(rule):
                depth = one(self.db, "SELECT depth + 1 FROM pages WHERE url = ?", parent)
                task = Task(url, depth=depth or 0, parent=parent)
                if parent and self._is_open(task):
                    yield task

    def _within_depth(self) -> Iterator[Output]:
        """Best first may reach a page the long way round, and so stop short of pages that lie within `depth`."""
        limit = self.args.depth
        if limit is None or not self.db.execute("SELECT 1 FROM pages WHERE depth >= ?", (limit,)).fetchone():
            return
        for url, parent, depth in tables.links_within(self.db, limit):
            task = Task(url, depth=depth, parent=parent)
            if self._is_open(task):
                yield task

    def finish(self) -> None:
        if self._shared:
            self._shared.put_in_order()
        self._strategy.close()
        self._record.close(self._strategy.steps, self._strategy.norms())
        self._checkpoint()
        super().finish()

    def progress(self) -> dict[str, object]:
        return self._record.progress() | ({"relevant pages": self.judging.finds} if self.judging else {})

    def summary(self) -> list[str]:
        return [*self._record.summary(), *super().summary()]

    def _make_policy(self) -> Policy:
        from dataclasses import replace

        from crawlers.focus.learning.model import Model
        from crawlers.focus.learning.policy import Policy
        from crawlers.focus.learning.topic import Topic

        tuning, words, avoid = self.args.tuning(), self.words, self.avoid
        model = Model.load(self.args.model) if self.args.model else None
        if model:
            for name, value in model.switches.items():
                if name in self.given and getattr(tuning, name) != value:
                    raise InputError(f"{name}: {self.args.model} was trained with {name}={value:d}")
            tuning = replace(tuning, **model.switches)
            words, avoid = (words, avoid) if words else (model.words, model.avoid)
        return Policy(Topic(words, avoid, embeddings=tuning.use_embeddings), tuning, model)

    def _rule_against(self, url: str, page: Task, depth: int) -> str | None:
        rule = self._gate.rule_against_link(url, page, depth)
        return rule or (rules.SITE_LIMIT if self._sites.closed(site_of(url)) else None)

    def _is_open(self, task: Task) -> bool:
        is_known = self.frontier.knows(task.key) or tables.followed_to(self.db, canonical(task.url))
        return not (is_known or self._rule_against(task.url, Task(task.parent or task.url), task.depth))

    def _step(self, task: Task, step: Step, page: JudgedPage | None = None) -> Iterator[Output]:
        site = site_of(task.url)
        skipped: list[Output] = []
        links, relevant, done = (page.links, page.is_relevant, page.is_last_of_site) if page else ([], False, False)
        yield self._sites.note(site, step.asked, relevant=relevant, done=done)

        def is_new(url: str) -> bool | None:
            if rule := self._rule_against(url, task, task.depth + 1):
                skipped.append(Skipped(url, rule))
                return None if rule in (rules.SCOPE, rules.ALLOW, rules.DENY) else False
            if self._gate.is_translation(url):  # a penalty would not keep it from a host that is idle
                skipped.append(Skipped(url, rules.TRANSLATION))
                return False
            return not tables.followed_to(self.db, canonical(url))

        if self._teaches_nothing(step, links, is_new):
            yield from skipped
            return
        yield from self._strategy.follow(step, links, is_new, page.closeness if page else None)
        yield from skipped
        self._after_step(step, site)

    def _hear(self, heard: Heard) -> None:
        """Learn from another worker's page as from one's own."""
        task, step, page, evidence, same_as = heard
        site, is_relevant, is_last = site_of(task.url), False, False
        if page:
            self.take_in(page.url)
            score, is_relevant = page.score, page.relevant
            is_last = self.site_done_at is not None and score >= self.site_done_at
            if self.judging and evidence:
                self.judging.add(page.url, page.title, evidence, same_as)
            self._record.page(page.title or page.url, score, relevant=is_relevant)
        if step or page:
            self.db.executemany(*self._sites.note(site, task.asked, relevant=is_relevant, done=is_last))
        if step:
            for save in self._strategy.hear(step):
                self.db.executemany(*save)
            self._after_step(step, site)

    def _after_step(self, step: Step, site: str) -> None:
        if self._sites.closed(site):
            self._strategy.drop_site(site)
        self._record.step(self._strategy.steps, step.reward, self._strategy.norms())
        if self._strategy.steps % self.args.checkpoint_interval == 0:
            self._checkpoint()

    def _teaches_nothing(self, step: Step, links: list[tuple[str, Link]], is_new: IsNew) -> bool:
        """A page that an earlier pass learned from is a step again only if it has a new link."""
        if not (self.args.refresh and tables.followed_to(self.db, canonical(step.asked)) == step.url):
            return False
        return not [url for url in dict(links) if is_new(url) and not self.frontier.knows(Task(url).key)]

    def _item(self, response: Response, task: Task, stats: dict[str, Any]) -> Item:
        if not self.args.export_cdr:
            return {"_type": "stats", "url": task.url, **stats}
        metadata = {"depth": task.depth, "parent": task.parent, "stats": stats}
        return cdr_item(task.url, response.text, header_texts(response), metadata)

    def _checkpoint(self) -> None:
        if model := self._strategy.model():
            model.keywords, model.mean_reward = list(self.keywords), self._record.mean_score
        step = None if self.args.checkpoint_latest else self._strategy.steps
        write_checkpoint(self.args.checkpoint_path or self.folder, step, model, self._strategy.queue())
