"""The closing lines and the exit code: what was found, what was missed and how to go on."""

import shlex
import time
from collections import Counter
from collections.abc import Iterator

from crawlers.core import sharing
from crawlers.core.commits import HAS_ITEMS
from crawlers.core.hooks import SpiderHooks
from crawlers.core.passes import Passes
from crawlers.core.repeats import REPEATS
from crawlers.core.services import Services
from crawlers.db.sqlite import one
from crawlers.errors import INTERRUPTED, POOR_RESULT, UNFINISHED, DeadEnd, ForageError
from crawlers.frontier.base import Frontier
from crawlers.runs.addresses import LISTED_PER_RULE
from crawlers.runs.ledger import OTHERS_PAGES, OWN_VISIT
from crawlers.utils.words import duration, plural
from crawlers.web.shells import SHELLS

_PAGES_TO_JUDGE = 20
"""A budget that ends before this many pages may simply have been too small to reach an item."""


def way_to_go_on(services: Services, when: str = "To go on") -> str:
    out = f" with -a out={shlex.quote(str(services.run.path))}"
    return f"{when}, run the same command again{'' if services.args.out else out}."


def _own(counts: Counter[str]) -> Counter[str]:
    return counts - Counter(pages=counts[OTHERS_PAGES])


class Ending:
    def __init__(
        self, services: Services, spider: SpiderHooks, frontier: Frontier, passes: Passes | None = None
    ) -> None:
        self._passes = passes
        self._services, self._spider, self._frontier = services, spider, frontier
        self._life, self._run, self._budget = services.life, services.run, services.budget
        self._counts, self._ledger = services.run.counts, services.run.ledger

    @staticmethod
    def say_error(services: Services) -> None:
        life = services.life
        assert life.error
        said = [f"Error: {str(life.error).rstrip('.')}."]
        if life.opened and services.run.counts["pages"] and not isinstance(life.error, DeadEnd):
            said += ["Nothing stored is lost.", way_to_go_on(services, "Once the cause is mended")]
        life.say(" ".join(said))
        life.exit_code = life.error.exit_code

    def how_it_ended(self) -> str:
        if self._life.error:
            return "error"
        if self._life.interrupted:
            return "interrupted"
        if self._life.limit or self._life.start_is_cut:
            return "budget"
        if not self._budget.has_room() and (self._frontier.tally().waiting or self._spider.has_more()):
            return "budget"
        return "waiting" if self._services.hosts.parked else "finished"

    def conclude(self) -> int:
        """Say the closing lines, and return the exit code. Raises `ForageError` if nothing was fetched."""
        life, ended = self._life, self.how_it_ended()
        fetched = bool(self._counts["pages"] or self._counts["items"] or life.limit)
        fetched &= self._spider.fetched_anything() or ended == "budget" or not self._ledger.causes()
        if not (fetched or ended in ("interrupted", "waiting") or self._others_fetched()):
            raise life.error or ForageError(self._why_nothing(ended))
        for line in self._what_was_done(ended):
            life.say(line)
        if self._frontier.shared:
            tally = self._frontier.tally()
            life.say(f"All workers together: {tally.done:,} done, {tally.waiting + tally.leased:,} left.")
        for line in (*self._spider.summary(), *(self._passes.summary() if self._passes else ()), *self._accounts()):
            life.say(line)
        report = "; open report.html there" if (self._run.path / "report.html").exists() else ""
        life.say(f"Results are in {self._run.path}{report}")
        for line in self._what_is_left(ended):
            life.say(line)
        if ended in ("interrupted", "waiting"):
            return INTERRUPTED if ended == "interrupted" else UNFINISHED
        if not life.error and (complaint := self._complaint(ended)):
            life.say(complaint)
            return POOR_RESULT
        return 0

    def _what_was_done(self, ended: str) -> Iterator[str]:
        counts, before = _own(self._counts), _own(self._run.counts_before)
        budget, shared = self._budget, self._frontier.shared
        now, stored = counts - before, plural(counts["items"], "item")
        did_nothing = not (budget.sent or now["pages"] or now["items"] or self._life.limit)
        if (budget.spent_before or before["pages"]) and did_nothing and ended in ("finished", "budget"):
            state = "finished" if ended == "finished" else "at its budget"
            holds = f" Its folder holds {stored}." if counts["items"] or not shared else ""
            yield f"This crawl is already {state}; nothing was fetched.{holds}"
            if ended == "finished" and shared:
                yield sharing.way_to_crawl_again(self._spider.args)
            elif ended == "finished":
                yield "To crawl again, name a new folder with -a out=FOLDER, or leave out -a out."
            yield "To see what has changed since, add -a refresh=1."
            return
        cached = f" ({counts['pages from cache']:,} from the cache)" if counts["pages from cache"] else ""
        read, took = f"{plural(counts['pages'], 'page')}{cached}", duration(time.time() - self._run.opened_at)
        if before["pages"]:
            spent = plural(budget.spent, "request")
            yield f"This run read {plural(now['pages'], 'page')} with {plural(budget.sent, 'request')} in {took}. " + (
                f"In all, this worker has read {read} and stored {stored}, and all workers have sent {spent}."
                if shared
                else f"In all, the crawl has read {read} with {spent} and stored {stored}."
            )
        else:
            yield f"Read {read} with {plural(budget.sent, 'request')} and stored {stored}. This run took {took}."

    def _accounts(self) -> Iterator[str]:
        states, rules = self._run.addresses.totals()
        if total := states.total():
            knows_all = not self._frontier.shared or self._services.committer.workers
            met, waiting = "Met", "waiting"
            if not knows_all:
                met = "This worker met"
                waiting = "queued for all workers" if self._frontier.tally().waiting else "taken by other workers"
            yield (
                f"{met} {total:,} {'address' if total == 1 else 'addresses'}: {states['stored']:,} stored, "
                f"{states['read']:,} read with no item, {states['failed']:,} failed, {states['skipped']:,} skipped, "
                f"{states['waiting']:,} {waiting}."
            )
        if rules:
            is_cut = max(rules.values()) > LISTED_PER_RULE
            where = f"skipped.csv lists {LISTED_PER_RULE:,} for each rule" if is_cut else "see skipped.csv"
            named = "; ".join(f"{number:,} {rule}" for rule, number in rules.most_common())
            yield f"Skipped {rules.total():,} ({where}): {named}."
        if causes := self._ledger.causes():
            named = "; ".join(f"{number:,} {cause}" for cause, number in causes.most_common(5))
            yield f"Missed {causes.total():,} (see failed.csv): {named}{'; ...' if len(causes) > 5 else ''}."
        if shells := self._counts[SHELLS]:
            yield (
                f"{plural(shells, 'page')} came back as {'an empty shell' if shells == 1 else 'empty shells'} that "
                "scripts may fill in a browser. To run those, crawl with -a render=1 in a new run folder."
            )
        if self._budget.sent:
            yield from self._services.policy.sessions.unused()
        if repeats := self._counts[REPEATS]:
            yield (
                f"{plural(repeats, 'request')} led to a known page, by a redirect or with another tracking or session "
                "id, and reached no callback (see crawl.log). dont_filter=True reads such a page again."
            )
        if dropped := self._counts["dropped items"]:
            yield f"Item pipelines dropped {plural(dropped, 'item')}."

    def _complaint(self, ended: str) -> str | None:
        """Why a crawl that ended by itself is no success, if it is none."""
        counts, frontier = self._counts, self._frontier
        read, failed = counts["pages"], self._ledger.failed_pages() - counts["pages out of reach"]
        if failed > (frontier.tally().done if frontier.shared else read):
            return f"Most pages failed ({failed:,} of {failed + read:,}); failed.csv has the reasons."
        if self._passes and self._passes.has_withheld:
            return "The site may have changed its layout, so its items are kept as they were."
        if counts["items"] or (frontier.shared and (not read or self._services.memo.store.recall(HAS_ITEMS))):
            return None
        if ended == "finished" or read >= _PAGES_TO_JUDGE:
            folder = shlex.quote(str(self._run.path))
            return f"No item was stored. To see what became of a page, run: forage why {folder} URL"
        return None

    def _others_fetched(self) -> bool:
        """Whether a shared crawl has done more than this worker, whose own share may be only redirects or sitemaps."""
        if not self._frontier.shared:
            return False
        own: int = one(self._run.db, f"SELECT count(*) FROM visits WHERE verdict = 'done' AND {OWN_VISIT}")
        return self._frontier.tally().done > own

    def _what_is_left(self, ended: str) -> Iterator[str]:
        services, limit = self._services, self._life.limit
        if ended == "interrupted":
            yield f"Stopped before the end. {way_to_go_on(services)}"
        elif ended == "budget" and limit and "=" in limit:
            out = "" if services.args.out else f", and -a out={shlex.quote(str(self._run.path))}"
            yield f"Stopped at {limit}. To go on, run the same command with a larger {limit.partition('=')[0]}{out}."
        elif ended == "budget" and services.args.refresh:
            yield "This pass has spent its budget. The next one goes on with the pages that it left."
        elif ended == "budget" and limit:
            name = limit.upper() if limit.startswith("closespider_") else f"the spider's own limit ({limit})"
            yield f"Stopped at {name}. {way_to_go_on(services)}"
        elif ended == "budget" and self._budget.limit:
            which = "the" if "max_pages" in self._spider.given else "the default"
            out = "" if services.args.out else f" -a out={shlex.quote(str(self._run.path))}"
            yield (
                f"Stopped at {which} budget of {plural(self._budget.limit, 'request')}. To go on, run the same command "
                f"with a larger one: -a max_pages={2 * self._budget.limit}{out}"
            )
        elif ended == "waiting":
            for host, seconds, why in services.hosts.waiting():
                if host in services.hosts.parked:
                    yield f"{host} asks us to wait {duration(seconds)} ({why}), so its pages are still to do."
            yield way_to_go_on(services)

    def _why_nothing(self, ended: str) -> str:
        if first := next(self._ledger.failures(), None):
            others = self._ledger.causes().total() - 1
            more = f"; {others:,} more in {self._run.path / 'failed.csv'}" if others else ""
            return f"nothing was fetched: {first.url}: {first.reason}{more}"
        if ended == "budget":
            return "nothing was fetched: max_pages was spent first"
        if not self._run.addresses.totals()[0].total() and hasattr(self._spider, "start_requests"):
            return "nothing was fetched: Scrapy no longer calls start_requests; write `async def start(self)` instead"
        return "nothing was fetched"
