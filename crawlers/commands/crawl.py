"""`forage crawl`, with one-line errors, exit codes and a Ctrl-C that says how to go on."""

import argparse
import asyncio
import os
import shlex
import signal
import sys
from contextlib import suppress
from typing import cast

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, Crawler

from crawlers.cli.command import checking_settings, spider_named
from crawlers.cli.loader import LazySpiderLoader
from crawlers.cli.summaries import SUMMARIES
from crawlers.core import ending, logs
from crawlers.core.lifecycle import Lifecycle
from crawlers.core.services import find_services
from crawlers.core.setting_values import check_components
from crawlers.errors import INTERRUPTED, InputError, explained
from crawlers.utils.secrets import printable
from crawlers.utils.terminal import open_standard_streams, tell


class Command(crawl.Command):
    def short_desc(self) -> str:
        return SUMMARIES["crawl"]

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        open_standard_streams()
        settings = self.settings
        assert settings is not None
        with checking_settings(settings, opts):
            if mistake := _mistake_in(args, opts):
                raise InputError(mistake)
            super().process_options(args, opts)
            check_components(settings, "ADDONS")  # Scrapy loads these before there is a crawl.
        if any(pair.startswith(("LOG_LEVEL=", "LOG_FILE=")) for pair in opts.set):
            settings.set("LOG_ENABLED", True, "command")
        logs.conceal_passwords(settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = cast("AsyncCrawlerProcess", self.crawler_process)
        try:
            word, loader = args[0] if args else "", process.spider_loader
            name = spider_named(word, loader.names_for(word) if isinstance(loader, LazySpiderLoader) else loader.list())
        except InputError as mistake:
            self._report(mistake)
            return
        crawler = self._create_crawler(name)
        on_signal = _Interrupter(crawler)
        signal.signal(signal.SIGINT, on_signal)
        signal.signal(signal.SIGTERM, on_signal)
        logs.redact_handlers()
        running = process.crawl(crawler, **opts.spargs)
        process.start(install_signal_handlers=False)
        if error := running.exception():
            self._report(error)
        else:
            self.exitcode = services.life.exit_code if (services := find_services(crawler)) else 0

    def _report(self, error: BaseException) -> None:
        told = explained(error)
        if told is not error and self.settings and self.settings.getbool("LOG_ENABLED"):
            raise error
        tell(printable(f"Error: {told}"))
        self.exitcode = told.exit_code


def _mistake_in(args: list[str], opts: argparse.Namespace) -> str | None:
    for pair in opts.spargs:
        if "=" not in pair:
            return f"-a {pair}: write it as -a NAME=VALUE"
    names = [pair.partition("=")[0] for pair in opts.spargs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        return f"-a {twice} is given twice; give a list in one argument, or as a file"
    if opts.output and opts.overwrite_output:
        return "-o adds to a feed and -O replaces it; give only one of the two"
    if len(args) > 1:
        return f"unexpected {args[1]!r}; arguments are written -a NAME=VALUE, in quotes if they hold spaces"
    return None


class _Interrupter:
    """The first signal lets the pages in flight finish. The second leaves at once, which is as safe as any kill."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._loop = asyncio.get_event_loop()
        self._asked = False

    def __call__(self, *_: object) -> None:
        services = find_services(self._crawler)
        if services is None or not services.life.opened:
            _leave("Stopped before the first request. To go on, run the same command again.")
        elif self._asked:
            services.run.journal.writing.acquire(timeout=2)
            report = f"For a report, run: forage report {shlex.quote(str(services.run.path))}"
            _leave(f"Stopped at once; nothing stored is lost. {report}\n{ending.way_to_go_on(services)}")
        else:
            self._asked = services.life.stopping = services.life.interrupted = True
            self._loop.call_soon_threadsafe(self._stop, services.life)

    @staticmethod
    def _stop(life: Lifecycle) -> None:
        life.say("Stopping after the pages in flight. Press Ctrl-C again to stop at once.")
        life.interrupt()


def _leave(line: str) -> None:
    show_cursor = "\x1b[?25h" if sys.stderr.isatty() else ""
    with suppress(OSError):
        os.write(2, f"{show_cursor}\n{printable(line)}\n".encode())
    os._exit(INTERRUPTED)
