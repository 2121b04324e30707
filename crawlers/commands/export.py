"""`forage export`: a run's items or corpus as files, or into a store."""

import argparse
import asyncio
import logging
import shlex
from pathlib import Path
from typing import Any, cast

from scrapy.spiderloader import get_spider_loader

from crawlers.api import Run
from crawlers.cli.command import PlainCommand, program
from crawlers.core import logs
from crawlers.core.spider import ForageSpider
from crawlers.errors import InputError
from crawlers.export.files import FORMATS, export_file
from crawlers.export.stores import load, store_classes
from crawlers.utils.secrets import conceal_in, printable
from crawlers.utils.words import plural

_STORE_OF_SCHEME = {"postgresql": "postgres", "bolt": "neo4j"}


class Command(PlainCommand):
    def syntax(self) -> str:
        return "DIR (FILE | FOLDER/ | postgres | neo4j | ADDRESS) [--corpus] [--columns NAMES]"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. Name {FORMATS}. A store's address is DATABASE_URL or NEO4J_URI, unless one is given."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--corpus", action="store_true", help="only the relevant, distinct pages, best first, with their text"
        )
        parser.add_argument("--columns", action="append", metavar="NAMES", help="only these, such as url,title,text")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 2:
            example = f"{program()} export {shlex.quote(args[0]) if args else 'DIR'} items.csv"
            raise InputError(f"name a run folder, and then a file, a folder/, postgres or neo4j: {example}")
        run, target = Run(args[0]), args[1]
        state = run.state if run.items_length() is not None else "finished"
        is_name = not any(mark in target for mark in "./")
        if "://" in target or (
            is_name and (target.lower() in self._stores or not (opts.corpus or Path(target).is_dir()))
        ):
            if opts.corpus or opts.columns:
                raise InputError("a store takes whole items; --corpus and --columns are for files")
            self._load(run, target)
        else:
            self._write(run, target, opts)
        if run.is_share and not opts.corpus:
            print("This folder is one worker's share of a crawl. Any other worker's items are in its own folder.")
        if state not in ("finished", "budget"):
            print(
                f"The crawl {'is still running' if state == 'running' else 'did not finish'}, so that is only a part."
            )

    @property
    def _stores(self) -> list[str]:
        assert self.settings is not None
        return [*store_classes(self.settings), *_STORE_OF_SCHEME]

    def _write(self, run: Run, target: str, opts: argparse.Namespace) -> None:
        number, notes = export_file(
            run,
            Path(target).expanduser(),
            corpus=opts.corpus,
            columns=opts.columns and ",".join(opts.columns),
            is_folder=target.endswith("/"),
            settings=self.settings,
        )
        print(printable(f"Wrote {plural(number, 'page' if opts.corpus else 'item')} to {target}"), *notes, sep="\n")

    def _load(self, run: Run, target: str) -> None:
        settings = self.settings
        assert settings is not None
        conceal_in(target)
        stores = store_classes(settings)
        name = target.partition("://")[0].partition("+")[0].lower()
        store = stores.get(_STORE_OF_SCHEME.get(name, name))
        if store is None:
            raise InputError(f"cannot export to {target}; name {FORMATS}, or {' or '.join(stores)}")
        if "://" in target:
            settings.set(store.address_setting, target, "cmdline")
        logs.conceal_passwords(settings)
        _show_warnings()
        loader = get_spider_loader(settings)
        if run.spider not in loader.list():
            raise InputError(f"{run.folder} is a crawl by {run.spider}, which is not in SPIDER_MODULES")
        spider_class = cast("type[ForageSpider[Any]]", loader.load(run.spider))
        number, kept = asyncio.run(load(run, store, settings, spider_class))
        print(f"Loaded {plural(number, 'item')} into {store.name}.")
        if kept:
            how = "as it was, since it is" if kept == 1 else "as they were, since they are"
            print(f"Left {plural(kept, store.unit)} {how} newer than this run.")


def _show_warnings() -> None:
    """That a store is unreachable, or refused a row. Errors come as the command's last line."""
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.name.startswith("pipelines") and not record.exc_info)
    logging.root.addHandler(handler)
    logs.redact_handlers()
