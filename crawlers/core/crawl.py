"""The opening and the end of one crawl. Only the scheduler holds it; every other part takes the services it needs."""

import asyncio
import gc
import time
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from scrapy.crawler import Crawler

from crawlers.core import logs, sharing
from crawlers.core.ending import Ending
from crawlers.core.hooks import SpiderHooks
from crawlers.core.passes import Passes
from crawlers.core.services import Services
from crawlers.core.settings_check import ignored_settings
from crawlers.core.shared_passes import SharedPasses
from crawlers.core.signals import crawl_ended, crawl_opened
from crawlers.core.start import Start
from crawlers.core.used_logins import UsedLogins, passwords
from crawlers.errors import ForageError
from crawlers.frontier.base import Frontier
from crawlers.outputs import Task
from crawlers.runs.folder import RunFolder, read_params
from crawlers.runs.history import History
from crawlers.runs.resuming import folder_for
from crawlers.web import rules

PROMPT_PAGES = 1000
"""A policy's first pages are each committed at once. Batches from the start lowered a harvest from 0.73 to 0.51."""


class Crawl:
    frontier: Frontier
    """Exists once the crawl is open."""

    def __init__(self, crawler: Crawler, spider: SpiderHooks, services: Services) -> None:
        self._crawler, self._spider, self._services = crawler, spider, services
        self._life, self._run = services.life, services.run
        self.passes: Passes | None = None
        self._own_reason: str | None = None

    def open(self) -> None:
        life, settings = self._life, self._crawler.settings
        with life.stopping_on_error():
            for line in filter(None, (ignored_settings(settings, self._spider), self._ignored_arguments())):
                life.say(line)
            reads_archive = getattr(self._services.args, "source", "web") in ("warc", "commoncrawl")
            self._services.hosts.configure(settings, reads_archive=reads_archive)
            self._services.policy.configure(settings)
            redis = sharing.connect_if_shared(settings, self._spider, life)
            self._open_run(shared=redis is not None)
            logins = self._open_logins()
            self._open_passes(shared=redis is not None)
            self._open_frontier(redis, logins)
            gc.set_threshold(10_000)
            self._spider.restore()
            self.frontier.tally()
            self.frontier.calls.start(lambda: life.interrupted)
            life.opened = True
            self._crawler.signals.send_catch_log(crawl_opened)

    def _ignored_arguments(self) -> str | None:
        args = self._services.args
        unused = args.unused()
        if not self._crawler.settings.get("REDIS_URL"):
            unused["crawl_name"] = "without REDIS_URL"
        notes = [f"{name} has no effect {when}" for name, when in unused.items() if name in args.model_fields_set]
        return f"{'; '.join(notes)}." if notes else None

    async def start(self, outputs: AsyncIterator[Any]) -> None:
        """Queue the seeds, and then the `outputs` of a Scrapy spider's `start`."""
        committer = self._services.committer
        await self._update_stores()
        await committer.commit(self._spider.seeds())
        if self.passes:
            await self.passes.start()
        # Modules and models last as long as the crawl, so the garbage collector need not walk them again and again.
        gc.freeze()
        self._life.at_end.callback(gc.unfreeze)
        await Start(self._crawler, self._services, self.frontier).queue(outputs)
        self._life.started = True

    def why_unfinished(self) -> str | None:
        """Now that it has nothing more to do: the reason to give `closed`, unless that is "finished"."""
        life = self._life
        ended = Ending(self._services, self._spider, self.frontier).how_it_ended() if life.opened else "error"
        reasons = {"interrupted": "shutdown", "budget": life.limit or "max_pages", "waiting": "host_wait"}
        reasons["finished"] = "start_error" if life.start_error else ""
        self._own_reason = reasons.get(ended, ended) or None
        return self._own_reason

    async def end(self, reason: str) -> None:
        """Commit what is pending, write the final files and say how it went."""
        life, run, committer = self._life, self._run, self._services.committer
        if reason != self._own_reason:
            if reason == "shutdown" and not life.error:
                life.interrupted = True
            elif reason == "memusage_exceeded":
                limit = self._crawler.settings["MEMUSAGE_LIMIT_MB"]
                life.fail(ForageError(f"the crawl took more memory than MEMUSAGE_LIMIT_MB={limit}"))
            elif reason != "finished":
                life.limit = reason
        if life.jobs:
            life.stop()
            await asyncio.wait(life.jobs)
        await committer.flush()
        self._services.readers.close()
        if life.opened:
            if committer.workers and life.started and not life.error:
                with life.stopping_on_error():
                    await committer.workers.hear_the_end()
            with life.stopping_on_error():
                await self.frontier.calls.stop()
        if not life.interrupted:
            life.error = life.error or life.start_error
        if life.opened and self.passes:
            with life.stopping_on_error():
                await self.passes.end(Ending(self._services, self._spider, self.frontier).how_it_ended())
        if life.opened:
            for step in (
                self._spider.finish,
                run.drop_outdated,
                self._hear_others,
                run.write_failures,
                run.write_skipped,
            ):
                with life.stopping_on_error():
                    step()
            if life.started and not life.error:
                with life.stopping_on_error():
                    await self._update_stores()  # `finish` may have changed stored items
        for store in committer.stores:
            with life.stopping_on_error():
                await store.end(run.path if life.opened else None)
        ending = Ending(self._services, self._spider, self.frontier, self.passes) if life.opened else None
        if ending:
            with life.stopping_on_error():
                self._mark_end(ending)
            await self._crawler.signals.send_catch_log_async(crawl_ended)
            with life.stopping_on_error():
                life.exit_code = ending.conclude()
        if life.error:
            Ending.say_error(self._services)
        await life.at_end.aclose()

    async def _update_stores(self) -> None:
        if self.passes and self.passes.holds_items:
            self.passes.take_in_amendments()
            await self.passes.update_stores()
        else:
            await self._services.committer.deliver_missed_items()

    def _open_run(self, *, shared: bool) -> None:
        spider, args, life = self._spider, self._services.args, self._life
        params, adjustable = args.model_dump(mode="json"), args.all_adjustable()
        can_rejoin = partial(sharing.can_rejoin, self._crawler.settings, spider)
        folder = RunFolder(args.out) if args.out else folder_for(spider.name, params, adjustable, can_rejoin)
        life.at_end.callback(folder.release)
        has_begun = folder.resumed and bool(read_params(folder.path).keys() - adjustable)  # a refused start leaves none
        folder.claim(spider.name, spider.given, params, adjustable)
        life.at_end.enter_context(logs.to_file(folder.path / "crawl.log"))
        if has_begun and not args.out and not args.refresh:
            life.say(f"Resuming the unfinished crawl in {folder.path}. To start afresh instead, add -a out=NEW_FOLDER.")
        life.at_end.callback(self._run.close)
        self._run.open(folder.path, shared=shared)

    def _open_logins(self) -> UsedLogins:
        settings, sessions = self._crawler.settings, self._services.policy.sessions
        basic = passwords(settings, self._services.guard)
        logins = UsedLogins(settings, self._run, sessions.logins() | basic)
        logins.check_folder()
        for login in basic:
            logins.note(login)
        sessions.on_use = logins.note
        return logins

    def _open_passes(self, *, shared: bool) -> None:
        refresh = self._services.args.refresh
        if refresh or History(self._run.db).last_pass:
            kind = SharedPasses if shared or self._run.ledger.mark("shared name", "") else Passes
            self.passes = passes = kind(self._services, self._spider, self._crawler.settings)
            self._services.committer.passes = passes
            if refresh and passes.has_ended and kind is Passes:
                passes.begin()

    def _open_frontier(self, redis: Any, logins: UsedLogins) -> None:
        services, spider, run = self._services, self._spider, self._run
        self.frontier, state = sharing.open_frontier(
            redis, self._crawler.settings, spider, run, self._life, self.passes
        )
        self._life.at_end.callback(self.frontier.close)
        if self.frontier.shared:
            logins.check_shared(state.memos)
        services.budget.open(state.counter)
        services.hosts.turns, services.memo.store = state.turns, state.memos
        services.collector.frontier = self.frontier
        services.committer.open(self.frontier, state.memos, gathers_from=PROMPT_PAGES if spider.has_policy() else 0)
        services.gate.open(run.db, spider.scope_for, spider.ungated_kinds)
        services.gate.note_filtered(url for url, _, _ in run.addresses.skipped(rules.MIDDLEWARE))
        if run.ledger.mark("ended", "") in ("finished", "budget", "error"):
            self.frontier.revive()
        run.ledger.set_mark("ended", "")
        if self.passes:
            self.passes.open(self.frontier)

    def _hear_others(self) -> None:
        """Other workers may have made good what failed here, or found a way to what was skipped."""
        if self.frontier.shared:
            addresses = self._run.addresses
            self._run.ledger.adopt_failures(self.frontier.failures())
            addresses.requeue([url for url, _, _ in addresses.skipped() if self.frontier.knows(Task(url).key)])

    def _mark_end(self, ending: Ending) -> None:
        ledger = self._run.ledger
        ledger.set_mark("ended", ending.how_it_ended())
        ledger.set_mark("limit", self._life.limit or "")
        ledger.set_mark("requests", self._services.budget.spent)
        ledger.set_mark("seconds", ledger.mark("seconds") + time.time() - self._run.opened_at)
        if self.passes:
            self.passes.close()
