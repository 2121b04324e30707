"""Reads a run folder, also while its crawl is running or after it was killed."""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias

from crawlers.db.sqlite import connect_to_read, has_table
from crawlers.errors import ForageError, InputError
from crawlers.outputs import Item
from crawlers.runs.addresses import Address, Addresses
from crawlers.runs.folder import DATABASE, ITEMS, is_running, read_meta, read_params
from crawlers.runs.history import MERGES_MARK, Change, History, Pass, Version
from crawlers.runs.journal import current_items, urls_of
from crawlers.runs.ledger import FailedRequest, Ledger
from crawlers.runs.ranking import ScoredPage as ScoredPage
from crawlers.runs.ranking import ranked_pages
from crawlers.sitemaps.lastmod import read_cut_off
from crawlers.utils import jsontext
from crawlers.web.urls import resolve

StrPath: TypeAlias = str | os.PathLike[str]
State: TypeAlias = Literal["running", "finished", "budget", "waiting", "interrupted", "error", "killed"]


class RunReader:
    """What a crawl has committed. Each call reads the folder afresh."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).expanduser()
        if not self.folder.exists():
            raise InputError(f"there is no folder {self.folder}")
        self.meta = read_meta(self.folder)
        self.spider: str = self.meta["spider"]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that the last command gave."""
        return dict(read_meta(self.folder)["arguments"])

    @property
    def params(self) -> dict[str, Any]:
        """Every argument as it took effect."""
        return read_params(self.folder)

    @property
    def state(self) -> State:
        with self.database() as db:
            ended: State | None = Ledger(db).mark("ended", None)
        return ended or ("running" if is_running(self.folder) else "killed")

    @property
    def counts(self) -> Counter[str]:
        """`pages`, `items` and the spider's own counters."""
        with self.database() as db:
            return Ledger(db).counts()

    @property
    def requests(self) -> int:
        with self.database() as db:
            own = db.execute("SELECT spent FROM budget").fetchone()[0] if has_table(db, "budget") else 0
            return max(int(own), int(Ledger(db).mark("requests")))

    @property
    def is_share(self) -> bool:
        """Whether other workers' folders may hold items that this one lacks. A pass ends with all of them in each."""
        if not (self.folder / DATABASE).exists():
            return False
        with self.database() as db:
            return bool(Ledger(db).mark("shared name", "")) and not Ledger(db).mark(MERGES_MARK)

    def items(self) -> Iterator[Item]:
        """One at a time, in the order stored. What a killed crawl wrote past its last commit is left out."""
        return self.items_up_to(self.items_length())

    def items_of_other_workers(self) -> Iterator[Item]:
        """Of a shared focused crawl: the pages that may be relevant, and whose items are in other workers' folders."""
        with self.database() as db:
            for (item,) in db.execute("SELECT item FROM others_items") if has_table(db, "others_items") else ():
                yield jsontext.loads(zlib.decompress(item))

    def items_length(self) -> int | None:
        """The committed bytes of the items file; None when the folder has lost its database."""
        if not (self.folder / DATABASE).exists():
            return None
        with self.database() as db:
            return Ledger(db).items_length()

    def items_up_to(self, length: int | None) -> Iterator[Item]:
        path = self.folder / ITEMS
        if not path.is_file() or path.stat().st_size < (length or 0):
            raise ForageError(f"{path} is missing, or shorter than its crawl left it")
        if not (self.folder / DATABASE).exists():
            return current_items(path, length, set())
        with self.database() as db:
            return current_items(path, length, Ledger(db).revised())

    def passes(self) -> list[Pass]:
        """Those of a crawl with `refresh`, oldest first, each with its numbers of new, changed and gone items."""
        if not (self.folder / DATABASE).exists():
            return []
        with self.database() as db:
            return list(History(db).passes())

    def changes(self, since: str | date | None = None, *, of_pass: int | None = None) -> Iterator[Change]:
        """The lines of `changes.jl.gz`: those from a date or time on, of one pass, or of the last that has ended."""
        with self.database() as db:
            history = History(db)
            if since is None:
                ended = (each.number for each in history.passes() if each.ended)
                yield from history.of_pass(of_pass or max(ended, default=0))
                return
            moment = since if isinstance(since, datetime) else read_cut_off(str(since))
            changes = history.since(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
            yield from (change for change in changes if of_pass in (None, change["pass"]))

    def history(self, key: str) -> list[Version]:
        """Each version of the item that has or had this key or URL, oldest first."""
        with self.database() as db:
            return History(db).versions(key)

    def addresses(self) -> Iterator[Address]:
        """Every address that the crawl met, with what became of it."""
        with self.accounts() as addresses:
            yield from addresses

    def address(self, url: str) -> Address | None:
        """What became of one address; None if the crawl never met it."""
        with self.accounts() as addresses:
            return addresses.find(resolve(url) or url)

    @property
    def states(self) -> Counter[str]:
        """How many addresses are `stored`, `read` with no item, `failed`, `skipped` and `waiting`."""
        with self.accounts() as addresses:
            return addresses.totals()[0]

    def failures(self) -> Iterator[FailedRequest]:
        with self.database() as db:
            yield from Ledger(db).failures()

    def pages(self) -> Iterator[ScoredPage]:
        """The pages of a focused crawl, best first."""
        with self.database() as db:
            if not has_table(db, "pages"):
                raise InputError(f"{self.folder} is a crawl by {self.spider}, which does not score pages")
            yield from ranked_pages(db)

    @contextmanager
    def accounts(self) -> Iterator[Addresses]:
        """The table of addresses, as it is at this moment."""
        with self.database() as db:
            if has_table(db, "addresses"):
                yield Addresses(db)
                return
            with closing(sqlite3.connect("", isolation_level=None)) as scratch:  # a folder of format 1
                addresses = Addresses(scratch)
                addresses.create(db, urls_of(self.items()))
                yield addresses

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """The run's database, read-only, as it is at this moment."""
        path = self.folder / DATABASE
        if not path.is_file():
            raise InputError(f"{self.folder} has no {DATABASE}")
        try:
            with closing(connect_to_read(path)) as db:
                db.execute("BEGIN")
                if not has_table(db, "failures"):
                    raise InputError(f"the crawl in {self.folder} has not begun")
                yield db
        except sqlite3.Error as error:
            raise ForageError(f"cannot read {path}: {error}") from None
