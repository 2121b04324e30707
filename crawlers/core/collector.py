"""Gathers what a spider yields into one outcome: tasks pass the gate, and items pass the user's pipelines."""

import logging
from collections.abc import AsyncIterable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from itemadapter import is_item
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from crawlers.core.gate import Gate
from crawlers.core.interruptions import Postponed
from crawlers.core.repeats import Repeats
from crawlers.core.requests import REQUEST, RequestTasks
from crawlers.core.signals import counted_alone, send
from crawlers.errors import ForageError, Unusable, is_fatal
from crawlers.frontier.base import Frontier
from crawlers.outputs import URGENT, CopyOf, Count, Gap, Missed, Output, Revised, Save, Seen, Skipped, Task
from crawlers.runs.item_fields import declaration_of, serialized
from crawlers.runs.items import with_clean_url
from crawlers.runs.outcome import Outcome
from crawlers.utils import jsontext
from crawlers.web import rules
from crawlers.web.urls import MAX_URL_LENGTH

logger = logging.getLogger(__name__)

Outputs: TypeAlias = Iterable[Output] | AsyncIterable[Output]


class Collector:
    frontier: Frontier
    """Set when the run is open."""

    def __init__(self, crawler: Crawler, gate: Gate, requests: RequestTasks) -> None:
        self._crawler, self._gate, self._requests = crawler, gate, requests
        self._repeats = Repeats()

    async def collect(self, outcome: Outcome, outputs: Any, response: Response | None = None) -> None:
        """Add the outputs to the outcome. If they end in an error, the items so far stay in `outcome.unprocessed`."""
        if isinstance(outputs, AsyncIterable):
            async for output in outputs:
                self._sort(outcome, output)
        else:
            for output in outputs or ():
                self._sort(outcome, output)
        await self.process_items(outcome, response)

    async def process_items(self, outcome: Outcome, response: Response | None) -> None:
        crawler, pipelines = self._crawler, self._crawler.engine.scraper.itemproc
        items, outcome.unprocessed = outcome.unprocessed, []
        earlier = len(outcome.items)
        about = {"response": response, "spider": crawler.spider}
        for number, item in enumerate(items, 1):
            try:
                kept = await pipelines.process_item_async(item) if pipelines.methods["process_item"] else item
                if not _is_item(kept):
                    raise TypeError(f"an item pipeline returned {type(kept).__name__}; it must return the item")
                fields = kept if type(kept) is dict and outcome.has_plain_items else serialized(kept)
            except DropItem as reason:
                outcome.counts.append(Count("dropped items"))
                await crawler.signals.send_catch_log_async(signals.item_dropped, item=item, exception=reason, **about)
                continue
            except Exception as error:
                await crawler.signals.send_catch_log_async(signals.item_error, item=item, failure=Failure(), **about)
                if isinstance(error, Unusable | Postponed) or is_fatal(error):
                    del outcome.items[earlier:], outcome.lines[earlier:]  # the page is read again, and gives them again
                    raise
                _note_lost(outcome, item, number, error)
                continue
            line = jsontext.dumps(plain := with_clean_url(fields))
            if fields is not kept:  # items may lie inside items, and stores take JSON values
                plain = jsontext.loads(line)
                if not isinstance(kept, dict) and (declaration := declaration_of(kept)) not in outcome.saves:
                    outcome.saves.append(declaration)
            if outcome.marks:
                line = jsontext.dumps(plain := plain | outcome.marks)
            outcome.lines.append(line)
            outcome.items.append(plain)
            if not counted_alone(crawler, signals.item_scraped, "item_scraped_count"):
                await crawler.signals.send_catch_log_async(signals.item_scraped, item=kept, **about)

    def add_request(self, outcome: Outcome, request: Request, place: str | None, *, announce: bool = True) -> None:
        """Queue a Scrapy request, with the signals and stats that Scrapy's scheduler gives."""
        crawler = self._crawler
        task = self._requests.task_of(request, outcome.task, place)
        heard = send(crawler, signals.request_scheduled, request=request, dont_log=IgnoreRequest) if announce else []
        if task is None:
            outcome.skipped.append(Skipped(request.url[:MAX_URL_LENGTH], rules.SCOPE))
        elif any(isinstance(result, Failure) and isinstance(result.value, IgnoreRequest) for _, result in heard):
            outcome.skipped.append(Skipped(task.url, rules.MIDDLEWARE))
        else:
            is_known = task.key in outcome.request_keys or self.frontier.knows(task.key)
            outcome.request_keys.add(task.key)
            if is_admitted := self._admit(outcome, task):
                self._repeats.note_link(outcome, task, is_known=is_known)
            if not is_admitted or is_known:
                send(crawler, signals.request_dropped, request=request)
                crawler.stats.inc_value("dupefilter/filtered", int(is_known))

    def _sort(self, outcome: Outcome, output: Any) -> None:
        match output:
            case Task():
                if (page := outcome.task) and not (output.depth or output.via or output.priority == URGENT):
                    output = replace(output, depth=page.depth + 1, parent=output.parent or page.url)
                self._admit(outcome, output)
            case Skipped():
                outcome.skipped.append(output)
            case CopyOf():
                outcome.copy_of = output.url
            case Gap():
                outcome.gaps.append(output.url)
            case Seen():
                outcome.seen.append(output)
            case Count():
                outcome.counts.append(output)
            case Save():
                outcome.saves.append(output)
            case Missed():
                outcome.missed.append(output)
            case Revised():
                outcome.revised = output.item["url"]
                outcome.unprocessed.append(output.item)
            case Request():
                outcome.requests += 1
                place = f"{outcome.task.key.hex()} {outcome.requests}" if outcome.task else None
                self.add_request(outcome, output, place)
            case None:
                pass
            case _ if _is_item(output):
                outcome.unprocessed.append(output)
            case _:
                raise ForageError(
                    f"the spider yielded {type(output).__name__} on {outcome.page or 'starting'}, which cannot be "
                    "stored; yield a Request, an item such as a dict, or a value of crawlers.outputs"
                )

    def _is_link(self, outcome: Outcome, task: Task) -> bool:
        """Sending a form, asking for the page again and reading its site's sitemap follow none of its links."""
        if task.kind == REQUEST:
            if task.data.get("method", "GET") != "GET" or task.data.get("meta", {}).get("dont_obey_robotstxt"):
                return False
        elif task.kind == "sitemap":
            return False
        return task.url != outcome.page

    def _admit(self, outcome: Outcome, task: Task) -> bool:
        rule = self._gate.rule_against_task(task)
        if rule := rule or (rules.NOFOLLOW if outcome.nofollow and self._is_link(outcome, task) else None):
            outcome.skipped.append(Skipped(task.url[: 2 * MAX_URL_LENGTH], rule))
            if rule == rules.SCOPE:
                self._crawler.stats.inc_value("offsite/filtered")
            return False
        outcome.found.append(task)
        return True


def _is_item(value: object) -> bool:
    return type(value) is dict or is_item(value)


def _note_lost(outcome: Outcome, item: Any, number: int, error: Exception) -> None:
    """As in Scrapy, an error in a pipeline or a serializer costs that item alone."""
    logger.error("Error processing %.2000r", item, exc_info=error)
    url = outcome.page or (item.get("url") if isinstance(item, Mapping) else None)
    reason = f"item lost to an error: {type(error).__name__}: {error!s:.300} (item {number}: {item!r:.600})"
    outcome.missed.append(Missed(url if isinstance(url, str) else "start()", reason))
    outcome.item_error = outcome.item_error or error
