"""Lists that a user gives inline or as a file with one entry a line.

A file may be a table as a spreadsheet saves it: with quotes, empty rows, more columns, a header and a title above that.
"""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

from crawlers.errors import InputError
from crawlers.files import read_text
from crawlers.secrets import conceal_in
from crawlers.web.urls import resolve

_FILE_NAME = re.compile(r"^(?:\.{0,2}/|~/)|\.(?:txt|csv|tsv|lst|list|xlsx?|ods|docx?|rtf)$", re.IGNORECASE)
_COMMENT = re.compile(r"#(?:\s|#|$)|sep=.$")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?]|$))")
_BARE_HOST = re.compile(r"(?:localhost|\[[0-9a-fA-F:]+\]|[^\s/:@.]+(?:\.[^\s/:@.]+)+)(?::\d+)?(?:[/?]|$)")
_LOCAL_HOST = re.compile(r"localhost|\[|\d+\.\d+\.\d+\.\d+|[^/]*:(?!443\b)\d+")
_URL_HEADER = re.compile(r"(?:(?:start|seed|sitemap)[ _-]?)?(?:urls?|links?|address(?:es)?)|(?:web)?sites?|sitemaps?")
_KEYWORD_HEADER = re.compile(r"key[ _-]?words?")
_ID_HEADER = re.compile(r"(?:dblp[ _-]?)?(?:p?ids?|keys?|journals?|venues?|urls?)")

Entry = tuple[str, str]
"""The text of an entry, and where it stands, for messages."""


def read_urls(value: str) -> list[str]:
    """URLs, split on white space. One without a scheme gets https, or http if it names an address or a port."""
    urls = []
    for text, place in read_list(value, r"\s+", _URL_HEADER):
        for word in text.split() if text.count("://") > 1 else [text]:
            conceal_in(word)
            url = word
            if not _SCHEME.match(url) and _BARE_HOST.match(url):
                url = f"{'http' if _LOCAL_HOST.match(url) else 'https'}://{url}"
            if resolve(url) is None:
                raise InputError(f"{word!r}{place} is not an http or https URL")
            urls.append(url)
    return _once(urls)


def read_keywords(value: str) -> list[str]:
    """Keywords and phrases, split on commas."""
    return _once(" ".join(text.split()) for text, _ in read_list(value, r"[,，、]", _KEYWORD_HEADER, across=True))


def read_ids(value: str) -> list[str]:
    """Ids, split on white space and commas."""
    entries = read_list(value, r"[\s,;]+", _ID_HEADER, across=True)
    return _once(word for text, _ in entries for word in text.split())


def read_list(value: str, separator: str, header: re.Pattern[str], *, across: bool = False) -> list[Entry]:
    """The entries of the file that `value` names, or else of `value` itself, split at `separator`.

    In a table, `header` matches the name of the column to read. Without a header, `across` reads every cell of a row.
    """
    value = value.strip()
    path = os.path.expanduser(value)  # noqa: PTH111 - pathlib raises on text that is no path
    if "://" not in value and os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112
        entries = _read_file(Path(path), header, across)
        if not entries:
            raise InputError(f"{value} has no entries")
        return entries
    if "://" not in value and _FILE_NAME.search(value) and not _BARE_HOST.match(value.rpartition("/")[0]):
        raise InputError(f"there is no file {value}")
    entries = [(part.strip(), "") for part in re.split(separator, value) if part.strip()]
    if not entries:
        raise InputError("the list is empty")
    return entries


def _read_file(path: Path, header: re.Pattern[str], across: bool) -> list[Entry]:
    lines = [
        (line, f" (line {number} of {path})")
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip(' \t\xa0,;"\ufeff\u200b') and not _COMMENT.match(line.strip())
    ]
    try:
        return _named_column(lines, header) or _plain_lines(lines, across)
    except csv.Error as error:
        raise InputError(f"cannot read {path} as a list: {error}") from None


def _named_column(lines: list[Entry], header: re.Pattern[str]) -> list[Entry]:
    for at, (line, _) in enumerate(lines[:5]):
        for delimiter in sorted("\t;,", key=line.count, reverse=True)[:1]:
            names = [name.casefold() for name in _cells(line, delimiter)]
            column = next((n for n, name in enumerate(names) if header.fullmatch(name)), None)
            if column is None or (at and not _is_title(lines[:at], delimiter, len(names))):
                continue
            if len(names) == 1:
                return _plain_lines(lines[at + 1 :], across=False)
            rows = ((_cells(text, delimiter), place) for text, place in lines[at + 1 :])
            return [(row[column], place) for row, place in rows if len(row) > column and row[column]]
    return []


def _is_title(lines: list[Entry], delimiter: str, columns: int) -> bool:
    """Whether the lines above a header can be passed over. In a single column, only sentences are titles."""
    if columns > 1:
        return all(sum(map(bool, _cells(text, delimiter))) < columns for text, _ in lines)
    return all(len(text.split()) > 1 and "://" not in text for text, _ in lines)


def _plain_lines(lines: list[Entry], across: bool) -> list[Entry]:
    entries = []
    for line, place in lines:
        # A comma or semicolon may be part of a URL; a tab is not.
        delimiter = max("\t;,", key=line.count) if across or line.lstrip().startswith('"') else "\t"
        cells = [cell for cell in _cells(line.rstrip(",; \t"), delimiter) if cell]
        entries += [(cell, place) for cell in (cells if across else cells[:1])]
    return entries


def _cells(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip().strip("\ufeff\u200b") for cell in row]


def _once(entries: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(entries))
