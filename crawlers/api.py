"""Forage from Python: run a crawl, and read a run folder.

A crawl runs as `forage crawl` in a process of its own. So it can be called any number of times, from any thread and
inside a running event loop, and it resumes and fails exactly as the command does.
"""

import asyncio
import os
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import TypeAlias

from crawlers.errors import INTERRUPTED, POOR_RESULT, UNFINISHED, ForageError, InputError
from crawlers.outputs import Item
from crawlers.runs.addresses import Address
from crawlers.runs.folder import new_folder
from crawlers.runs.history import Change, Pass, Version
from crawlers.runs.ledger import FailedRequest
from crawlers.runs.reader import RunReader, ScoredPage, StrPath
from crawlers.utils import jsontext

__all__ = [
    "Address",
    "Change",
    "FailedRequest",
    "ForageError",
    "InputError",
    "Item",
    "Pass",
    "Run",
    "ScoredPage",
    "Version",
    "crawl",
    "crawl_async",
]

Value: TypeAlias = str | int | float | bool | os.PathLike[str] | Iterable[str] | None

_SECRET_SETTINGS = ("DATABASE_URL", "NEO4J_URI", "NEO4J_PASSWORD", "REDIS_URL", "PROXIES", "SITE_HEADERS")
"""These go by the environment, since other users of a machine can read a command line."""
_LONGEST_INLINE = 20_000


class Run(RunReader):
    """What a crawl has committed. Each call reads the folder afresh."""

    def __init__(self, folder: StrPath, *, settings: Mapping[str, object] | None = None) -> None:
        """`settings` needs `SPIDER_MODULES` for the report section of a spider of your own."""
        super().__init__(folder)
        self._settings = settings or {}

    def write_report(self, path: StrPath | None = None) -> Path:
        """Write `report.html`, or the named file, and return its path."""
        from crawlers.report.writing import write_report
        from crawlers.runs.spider_class import find_spider

        return write_report(self, find_spider(self.spider, self._settings), Path(path).expanduser() if path else None)

    def judge(self, **goal: Value) -> int:
        """Judge the stored pages again, by a goal given as for a crawl, and return how many are relevant.

        No request is sent. The scores, the items, `pages.csv` and the report change in place.
        """
        from crawlers.spiders.focused.rejudging import rejudge

        finds = rejudge(
            self, {name: _goal_value(name, value) for name, value in goal.items()}, partial(print, file=sys.stderr)
        )
        if (self.folder / "report.html").exists():
            self.write_report()
        return finds

    def corpus(self) -> Iterator[Item]:
        """A focused crawl's relevant, distinct pages with their text, best first, less those marked noindex or noai."""
        from crawlers.export.corpus import corpus_rows

        return corpus_rows(self)

    def export(self, path: StrPath, *, corpus: bool = False, columns: str | Sequence[str] | None = None) -> int:
        """Write the items or the corpus as `forage export` does, and return the number of rows."""
        from crawlers.export.files import export_file

        target, is_folder = Path(path).expanduser(), os.fspath(path).endswith("/")
        done = export_file(self, target, corpus=corpus, columns=columns, is_folder=is_folder, settings=self._settings)
        for note in done.notes:
            print(note, file=sys.stderr)
        return done.number


def crawl(
    spider: str,
    /,
    *,
    out: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    quiet: bool = False,
    **arguments: Value,
) -> Run:
    """Run a crawl to its end. `arguments` are its `-a` values and `settings` its `-s` values.

    Raises `InputError` for a mistake, and `ForageError` for a crawl that failed. On `KeyboardInterrupt` the crawl
    stops in good order first, and the same call with the same `out` goes on.
    """
    with _Child(spider, out, settings or {}, arguments, quiet) as child:
        try:
            child.process.wait()
        except BaseException:
            child.interrupt()
            child.process.wait()
            raise
    return child.result()


async def crawl_async(
    spider: str,
    /,
    *,
    out: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    quiet: bool = False,
    **arguments: Value,
) -> Run:
    """`crawl`, leaving the event loop free. Cancelling it stops the crawl in good order."""
    with _Child(spider, out, settings or {}, arguments, quiet) as child:
        try:
            await child.ended()
        except asyncio.CancelledError:
            child.interrupt()
            await child.ended()
            raise
    return child.result()


class _Child:
    def __init__(
        self,
        spider: str,
        out: StrPath | None,
        settings: Mapping[str, object],
        arguments: Mapping[str, Value],
        quiet: bool,
    ) -> None:
        if not spider.isidentifier():
            raise InputError(f"there is no spider {spider}")
        self._settings = settings
        self._last_lines = deque[str](maxlen=20)
        with ExitStack() as cleanup:
            self._cleanup = cleanup
            self._folder = new_folder(spider) if out is None else out
            if out is None:
                self._cleanup.callback(_remove_if_empty, Path(self._folder))
            words = ["crawl", spider, "-a", f"out={os.fspath(self._folder)}"]
            for name, value in arguments.items():
                if value is not None:
                    words += ["-a", f"{name}={self._argument(name, value)}"]
            environment = dict(os.environ, PYTHONIOENCODING="utf-8")
            for name, setting in settings.items():
                if name in _SECRET_SETTINGS:
                    environment[name] = _setting(setting, "\n" if name == "SITE_HEADERS" else ",")
                else:
                    words += ["-s", f"{name}={_setting(setting)}"]
            self.process = subprocess.Popen(
                # -P: a settings.py in the current folder must not stand in for ours.
                [sys.executable, "-P", "-m", "settings.main", *words],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                process_group=0,  # Else Ctrl-C would reach it twice, which means "stop at once".
            )
            self._cleanup = cleanup.pop_all()
        self._relay = Thread(target=self._pass_on_output, args=(quiet,), daemon=True)
        self._relay.start()

    def __enter__(self) -> "_Child":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()  # It still runs only after a second interruption.
        self.process.wait()
        self._relay.join(5)
        self._cleanup.close()

    def interrupt(self) -> None:
        self.process.send_signal(signal.SIGTERM)

    async def ended(self) -> None:
        while self.process.poll() is None:  # noqa: ASYNC110 - not every loop can watch a child process
            await asyncio.sleep(0.05)

    def result(self) -> Run:
        code = self.process.returncode
        if code in (0, UNFINISHED, POOR_RESULT, INTERRUPTED):
            return Run(self._folder, settings=self._settings)
        told = [line.removeprefix("Error: ") for line in self._last_lines if line.startswith("Error: ")]
        message = told[-1] if told else " ".join([f"the crawl ended with code {code}.", *list(self._last_lines)[-1:]])
        raise (InputError if code == InputError.exit_code else ForageError)(message)

    def _pass_on_output(self, quiet: bool) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self._last_lines.append(line.rstrip())
                if not quiet and not line.startswith("Error: "):
                    with suppress(OSError, ValueError):  # The pipe must be drained even if nobody listens.
                        print(line, end="", file=sys.stderr, flush=True)

    def _argument(self, name: str, value: Value) -> str:
        if isinstance(value, os.PathLike):
            return str(Path(value).absolute())
        if isinstance(value, str) or not isinstance(value, Iterable):
            return str(value)
        entries = list(map(str, value))
        are_urls = name.endswith("urls")
        text = (" " if are_urls else ",").join(entry.replace(" ", "%20") if are_urls else entry for entry in entries)
        if len(text) <= _LONGEST_INLINE and (are_urls or not any("," in entry for entry in entries)):
            return text
        path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="forage-")), f"{name}.txt")
        path.write_text("".join('"' + entry.replace('"', '""') + '"\n' for entry in entries), encoding="utf-8")
        return str(path)


def _goal_value(name: str, value: Value) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str) or not isinstance(value, Iterable):
        return value
    entries = list(map(str, value))
    return entries if name == "keywords" else ", ".join(entries)


def _setting(value: object, separator: str = ",") -> str:
    if isinstance(value, dict):
        return jsontext.dumps(value).decode()
    if isinstance(value, list | tuple):
        return separator.join(map(str, value))
    return "" if value is None else str(value)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
        folder.parent.rmdir()
