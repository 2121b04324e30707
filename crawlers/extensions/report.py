"""Writes `report.html` at the end of every crawl, and notes what only the running crawl knows."""

import json
import logging
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlers.core.hooks import SpiderHooks
from crawlers.core.services import Services, services_of
from crawlers.core.signals import crawl_ended, crawl_opened, side_response_received
from crawlers.errors import DeadEnd
from crawlers.report import resuming
from crawlers.report.cards import GENERAL_MARK, NOTES_MARK, OPENING_MARK
from crawlers.runs.reader import RunReader
from crawlers.utils.secrets import printable

_MOST_STARTS = 1_000

logger = logging.getLogger(__name__)


class WriteReport:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._is_enabled = crawler.settings.getbool("REPORT_ENABLED", True)
        self._side_statuses = Counter[str]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        writer = cls(crawler)
        crawler.signals.connect(writer.open, crawl_opened)
        crawler.signals.connect(writer.write, crawl_ended)
        if writer._is_enabled:
            crawler.signals.connect(writer.count, side_response_received)
        return writer

    def open(self) -> None:
        run, images = services_of(self._crawler).run, self._crawler.settings.get("IMAGES_STORE")
        declaring = [base for base in self._crawler.spidercls.__mro__ if "report_section" in vars(base)]
        run.ledger.set_mark(GENERAL_MARK, declaring == [SpiderHooks])
        starts = json.loads(run.ledger.mark(OPENING_MARK, "{}")).get("starts", [])
        notes = {
            "starts": [*starts[-_MOST_STARTS:], run.opened_at],
            "working folder": str(Path.cwd()),
            "options": resuming.options_in(sys.argv[1:]),
            "images folder": str(Path(images).expanduser().resolve()) if images else None,
        }
        run.ledger.set_mark(OPENING_MARK, json.dumps(notes))
        if self._is_enabled or (run.path / resuming.NAME).exists():
            with suppress(OSError):  # Writing the report will fail too, and says why.
                resuming.write_stand_in(RunReader(run.path), notes)

    def count(self, response: Response, request: Request) -> None:
        """The ledger has the status of every page, but not of images or queries."""
        if not request.meta.get("unbudgeted"):
            self._side_statuses[str(response.status)] += 1

    def write(self) -> None:
        services = services_of(self._crawler)
        try:
            self._keep_notes(services)
            if self._is_enabled:
                from crawlers.report.writing import write_report

                write_report(RunReader(services.run.path), self._crawler.spidercls, say=services.life.say)
        except Exception as error:
            logger.exception("The report was not written")
            with suppress(OSError):
                (services.run.path / resuming.NAME).unlink()
            if not services.life.error:  # which is then the likely cause, and the one line to read
                why = getattr(error, "strerror", None) or error
                services.life.say(
                    f"The report was not written ({why}). Nothing else is lost; the report command tries again."
                )

    def _keep_notes(self, services: Services) -> None:
        before = json.loads(services.run.ledger.mark(NOTES_MARK, "{}"))
        hosts, spider = services.hosts, cast("SpiderHooks", self._crawler.spider)
        notes = {
            "waits": [(host, time.time() + left, why) for host, left, why in hosts.waiting() if host in hosts.parked],
            "error": printable(str(services.life.error)) if services.life.error else None,
            "dead end": isinstance(services.life.error, DeadEnd),
            "summary": list(map(printable, spider.summary())) if self._is_enabled else [],
            "side statuses": self._side_statuses + Counter(before.get("side statuses")),
        }
        services.run.ledger.set_mark(NOTES_MARK, json.dumps(notes))
