"""The command that goes on with a crawl, and the page that stands in for the report while it runs."""

import argparse
import html
import json
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crawlers.runs.reader import RunReader
from crawlers.utils.files import replacing
from crawlers.utils.secrets import MASK, printable
from crawlers.web.urls import without_ids

NAME = "report.html"

_SECRET = re.compile(r"passw|token|secret|cookie|headers|proxies|credential|(?:^|_)(?:pass|auth)$|(?:api|access)_?key")
_IN_URL = r"""[^\s"<>\\()]"""
_URL = re.compile(rf"https?://(?>{_IN_URL}++|\((?>{_IN_URL}++|\({_IN_URL}*+\))*+\))++")


def without_session_ids(text: str) -> str:
    """Text, Markdown or JSON, with each URL in it as an item would have it."""
    return _URL.sub(_clean, text)


def _clean(found: re.Match[str]) -> str:
    url = found[0].rstrip(".,:'")
    return without_ids(url) + found[0][len(url) :]


def masked(name: str, value: Any) -> Any:
    """A report may be mailed, so it has no value whose name suggests a login."""
    return MASK if _SECRET.search(name.lower()) and str(value).lower() not in ("0", "1", "true", "false") else value


def options_in(words: Sequence[str]) -> list[str]:
    """The settings and feeds of a `crawl` command line."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for flags in (("-s", "--set"), ("-o", "--output"), ("-O", "--overwrite-output"), ("-a",)):
        parser.add_argument(*flags, action="append", default=[], dest=flags[0][1])
    try:
        given = parser.parse_known_args(words if "crawl" in words else [])[0]
    except argparse.ArgumentError:  # the command line of another program, such as Scrapyd
        return []
    settings = [f"{name}={masked(name, value)}" for name, _, value in (pair.partition("=") for pair in given.s)]
    pairs = (("-s", settings), ("-o", given.o), ("-O", given.O))
    return [printable(word) for flag, values in pairs for value in values for word in (flag, value)]


def command(run: RunReader, notes: Mapping[str, Any], **changed: object) -> str:
    """It works from any folder. `notes` has where the crawl was started, and with which options."""
    folder, start = run.folder.resolve(), notes.get("working folder")
    out = folder.relative_to(start) if start and folder.is_relative_to(start) else folder
    words = ["forage", "crawl", run.spider]
    for name, value in (run.arguments | changed | {"out": str(out)}).items():
        if value is not None:
            words += ["-a", f"{name}={masked(name, value if isinstance(value, str) else json.dumps(value))}"]
    line = shlex.join(map(printable, [*words, *notes.get("options", ())]))
    return f"cd {shlex.quote(start)} && {line}" if start else line


def caution(line: str) -> str:
    is_whole = MASK not in line and without_session_ids(line) == line
    return "" if is_whole else "Put back the passwords, logins and ids that are left out here."


def write_stand_in(run: RunReader, notes: Mapping[str, Any]) -> None:
    """A crawl that is killed cannot write its report, and an earlier one would no longer be true."""
    line = command(run, notes)
    parts = [
        ("h1", f"{run.spider} has no up-to-date report"),
        ("p", "The crawl is still running, or it stopped without writing one. Nothing stored is lost."),
        ("p", "To see what it has so far, run this and reload:"),
        ("pre", shlex.join(["forage", "report", str(run.folder.resolve())])),
        ("p", f"If it has stopped, this goes on. {caution(line)}"),
        ("pre", without_session_ids(line)),
    ]
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        "<title>No report yet</title><style>:root { color-scheme: light dark; font-family: system-ui, sans-serif }"
        "body { max-width: 46em; margin: 3em auto; padding: 0 1em } pre { white-space: pre-wrap; "
        "overflow-wrap: anywhere; padding: 1em; background: #8882; user-select: all }</style>"
    )
    with replacing(Path(run.folder, NAME)) as scratch:
        body = "".join(f"<{tag}>{html.escape(text)}</{tag}>\n" for tag, text in parts)
        scratch.write_text(head + body, encoding="utf-8", errors="replace")
