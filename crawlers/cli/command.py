"""The base of every command but `crawl`."""

import argparse
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.settings import BaseSettings

from crawlers.cli.summaries import SUMMARIES
from crawlers.core.setting_values import check_log, check_pairs
from crawlers.errors import INTERRUPTED, ForageError, InputError, explained
from crawlers.utils.secrets import printable
from crawlers.utils.terminal import tell
from crawlers.utils.words import suggestion


@contextmanager
def checking_settings(settings: BaseSettings | None, opts: argparse.Namespace) -> Iterator[None]:
    """Around Scrapy's reading of the options. A mistake ends the program here, before Scrapy acts on the settings."""
    assert settings is not None
    try:
        check_pairs(opts.set, settings)
        yield
        check_log(settings)
    except InputError as mistake:
        tell(printable(f"Error: {mistake}"))
        sys.exit(mistake.exit_code)


class PlainCommand(ScrapyCommand):
    """A subclass fills in `perform`. A mistake is told in one line, with no traceback."""

    requires_crawler_process = False
    """A command that fetches pages sets this, and so also takes Scrapy's options for the log."""

    def short_desc(self) -> str:
        return SUMMARIES[type(self).__module__.rpartition(".")[2]]

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        if self.requires_crawler_process:
            super().add_options(parser)
            return
        parser.add_argument("-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="set a setting")
        parser.set_defaults(logfile=None, loglevel=None, nolog=False, profile=None, pidfile=None, pdb=False, color=None)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        with checking_settings(self.settings, opts):
            super().process_options(args, opts)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            if unknown := next((word for word in args if word.startswith("-")), None):
                raise InputError(f"unknown option {unknown}; -h lists the options")
            self.perform(args, opts)
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (ForageError, OSError, sqlite3.Error) as error:
            told = explained(error)
            print(printable(f"Error: {told}"), file=sys.stderr)
            self.exitcode = told.exit_code
        except KeyboardInterrupt:
            print("Stopped.", file=sys.stderr)
            self.exitcode = INTERRUPTED


def arguments_in(pairs: list[str]) -> dict[str, str]:
    """What was given as `-a NAME=VALUE`."""
    given: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or name in given:
            raise InputError(f"-a {pair}: give each argument once, as -a NAME=VALUE")
        given[name] = value
    return given


def program() -> str:
    """The name to use in a command that the user might type next."""
    return "scrapy" if "scrapy" in Path(sys.argv[0]).parts[-2:] else "forage"


def spider_named(word: str, names: list[str]) -> str:
    """The spider that a user means, in any letter case and with or without `Spider`."""
    meant = (name for name in names if word.lower() in (name.lower(), name.lower().removesuffix("spider")))
    if name := word if word in names else next(meant, None):
        return name
    raise InputError(f"{f'there is no spider {word}' if word else 'name a spider'}; {suggestion(word, names)}")
