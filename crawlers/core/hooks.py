"""What the core asks of a spider, in the order of a crawl."""

import sqlite3
from collections.abc import Sequence
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.http import Response

from crawlers.core.arguments import Arguments
from crawlers.core.collector import Outputs
from crawlers.db.neo4j import Neo4jWriter
from crawlers.errors import Unusable
from crawlers.frontier.base import Ready
from crawlers.outputs import Item, Skipped, Task
from crawlers.report import items
from crawlers.report.cards import Section, Source
from crawlers.runs.content import FETCH_FIELDS, without
from crawlers.runs.items import default_key
from crawlers.web import rules
from crawlers.web.scope import AnyScope


class SpiderHooks(Spider):
    arguments: ClassVar[type[Arguments]] = Arguments
    example: ClassVar[str] = ""
    table: ClassVar[str] = "items"
    """The Postgres table for its items."""
    neo4j_writer: ClassVar[type[Neo4jWriter] | None] = None
    """What it writes to Neo4j."""
    demo_site: ClassVar[str] = ""
    """The site that the word `demo` stands for in its arguments, where that is not the usual one."""
    silent: ClassVar[bool] = False
    """Whether what the crawl says goes to its log alone, for a command that reports by itself."""
    ungated_kinds: ClassVar[frozenset[str]] = frozenset()
    """Kinds of task that only lead to pages, such as sitemaps, and to which scope, patterns and depth do not apply."""

    unwatched_fields: ClassVar[frozenset[str]] = frozenset()
    """Fields of its items whose change is no change, besides the usual names for the time of a fetch."""
    restated_fields: ClassVar[tuple[str, ...]] = ()
    """Unwatched fields that a store is still given anew when they differ."""
    later_fields: ClassVar[frozenset[str]] = frozenset()
    """Fields, also inside others, that an earlier release did not extract, so that gaining one is no change."""
    skips_copies: ClassVar[bool] = False
    """Whether it gives an item at several addresses once, and yields `CopyOf` at the others."""
    pass_tables: ClassVar[tuple[str, ...]] = ()
    """Patterns for its tables that `refresh` drops before each pass."""
    revisits_pages: ClassVar[bool] = True
    """Whether `refresh` may queue pages of earlier passes. If not, only a pass with no failure shows what is gone."""
    ranks_revisits: ClassVar[bool] = True
    """Whether it may queue them before the spider has run out of tasks."""

    args: Any
    given: dict[str, Any]
    """The `-a` arguments as they were typed."""

    @classmethod
    def has_policy(cls) -> bool:
        """Whether it chooses its links. Each page then changes what it asks for next."""
        return cls.choose is not SpiderHooks.choose

    def prepare(self) -> None:
        """Load and check input. An `InputError` here comes before the run folder is made. Settings may still change."""

    def identity(self) -> dict[str, Any]:
        """What the spider read from tables, as JSON values. With the arguments, it tells shared crawls apart."""
        return {}

    def restore(self) -> None:
        """The run is open, new or resumed: create tables in `db` and load what is kept in memory."""

    def seeds(self) -> Outputs:
        """What to start from, on every start. Tasks that the frontier knows are passed over."""
        return ()

    def scope_for(self, task: Task) -> AnyScope | None:
        """Where the task, and the links on its page, may lead. None sets no bounds."""
        return None

    def choose(self, ready: Ready) -> Task | None:
        """A policy's choice, when a connection is free. It need not be in the frontier. None leaves it to priority."""
        return None

    def holds_back(self) -> bool:
        """Whether `choose` has just given None to wait for a busy host. The frontier's tasks then wait too."""
        return False

    def has_more(self) -> bool:
        """Whether `choose` still has tasks that are not in the frontier."""
        return False

    def wants(self, task: Task) -> bool:
        """Asked of every leased task. False skips it for good, with no request."""
        return True

    def request_for(self, task: Task) -> Request:
        """Override to add a method, headers or meta. Raising `Unusable` gives up on the task."""
        meta = {"verbatim_url": True, "render": self.args.render and task.kind == "page"}
        return Request(task.url, meta=meta)

    def redirected(self, task: Task, url: str) -> Outputs:
        """Each hop is a task of its own, so it is guarded, paced and counted, and a page is stored once."""
        return [task.redirected(url)]

    def failed(self, task: Task, reason: Unusable) -> Outputs:
        """The task is given up on. If the failure is temporary, a later run tries it again."""
        return ()

    def drained(self) -> Outputs:
        """Nothing waits and nothing is in flight: yield more to do, or nothing to end the crawl.

        It is also called once when the budget is spent; tasks that it yields then wait for a larger one.
        """
        return ()

    def finish(self) -> None:
        """Write the final files. Called at every orderly end, also after Ctrl-C or an error."""

    def fetched_anything(self) -> bool:
        """Whether the crawl got past what only leads to its pages. If not, and something failed, it exits non-zero."""
        return True

    def progress(self) -> dict[str, object]:
        """The spider's own measure of how it is going."""
        return {}

    def share_done(self, queued: int) -> float | None:
        """For the progress bar, from 0 to 1, where the queue does not show how much is left."""
        return None

    def summary(self) -> list[str]:
        """Closing lines about what was found."""
        return []

    @classmethod
    def report_section(cls, source: Source) -> Section:
        """Its part of the report, made from the run folder alone, since `forage report` has no running spider."""
        return items.section(source)

    @staticmethod
    def item_key(item: Item) -> str:
        """What a store upserts the item by: its `url`, or else a digest of all of it."""
        return default_key(item)

    @classmethod
    def repeats_keys(cls) -> bool:
        """Whether different items may have one key, as when a Scrapy spider gives each the URL of their page."""
        return False

    @classmethod
    def item_content(cls, item: Item) -> Item:
        """The fields whose change is a change of the item."""
        return without(item, FETCH_FIELDS | cls.unwatched_fields)

    @staticmethod
    def item_alias(item: Item) -> str | None:
        """What shows that an item of the same site has moved here: its SKU."""
        sku = item.get("sku") or item.get("product_id")
        return str(sku) if isinstance(sku, str | int) else None

    def begin_pass(self, db: sqlite3.Connection) -> None:
        """A new pass begins, before `restore` and inside a transaction: reset what counts for one pass."""

    def task_again(self, task: Task) -> Task | None:
        """A task of an earlier pass, as this one should queue it. None leaves it out."""
        return task

    def forget_pages(self, db: sqlite3.Connection, urls: Sequence[str]) -> None:
        """The items of these pages are gone, or have moved. It may come before `restore`."""

    def only_check(self, response: Response) -> list[Skipped]:
        """The callback for a page whose own is not known. It shows no more than that the page is still there."""
        return [Skipped(response.url, rules.NOT_WANTED)]
