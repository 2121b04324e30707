"""Lists that a user gives inline or as a file with one entry a line.

A file may be a table as a spreadsheet saves it: with quotes, empty rows, more columns, a header and a title above that.
"""

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crawlers.errors import InputError
from crawlers.files import read_text
from crawlers.secrets import conceal_in
from crawlers.web.urls import resolve

_FILE_NAME = re.compile(r"^(?:\.{0,2}/|~/)|\.(?:txt|csv|tsv|lst|list|xlsx?|ods|docx?|rtf)$", re.IGNORECASE)
_COMMENT = re.compile(r"#(?:\s|#|$)|sep=.$|```")
_BETWEEN_URLS = re.compile(r"[\s,;]+(?=https?://)|[,;]*\s+#.*|[,;]+$", re.IGNORECASE)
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
        for word in filter(None, _BETWEEN_URLS.split(text)):
            conceal_in(word)
            if re.search(r"[,;].*\s", word):
                raise InputError(f"{word!r}{place} is more than a URL; with several columns, head its column `url`")
            url = word
            if not _SCHEME.match(url) and _BARE_HOST.match(url):
                url = f"{'http' if _LOCAL_HOST.match(url) else 'https'}://{url}"
            if resolve(url) is None:
                raise InputError(f"{word!r}{place} is not an http or https URL")
            urls.append(url)
    return _once(urls)


def read_keywords(value: str) -> list[str]:
    """Keywords and phrases, split on commas."""
    entries = read_list(value, ",", _KEYWORD_HEADER, across=True)
    phrases = (" ".join(part.split()) for text, _ in entries for part in re.split("[，、]", text))
    return _once(unicodedata.normalize("NFC", phrase) for phrase in phrases if phrase)


def read_ids(value: str) -> list[str]:
    """Ids, split on white space and commas."""
    entries = read_list(value, r"[\s,;]+", _ID_HEADER, across=True)
    return _once(word for text, _ in entries for word in text.split())


def read_list(value: str, separator: str, *headers: re.Pattern[str], across: bool = False) -> list[Entry]:
    """The entries of the file that `value` names, or else of `value` itself, split at `separator`.

    In a table, the first of `headers` matches the name of the column to read; the cells of any columns that the others
    match are joined to it with colons. Without a header, `across` reads every cell of a row.
    """
    value = value.strip()
    path = os.path.expanduser(value)  # noqa: PTH111 - pathlib raises on text that is no path
    if "://" not in value and os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112
        entries = _read_file(Path(path), headers, across)
        if not entries:
            raise InputError(f"{value} has no entries")
        return entries
    if "://" not in value and _FILE_NAME.search(value) and not _BARE_HOST.match(value.rpartition("/")[0]):
        raise InputError(f"there is no file {value}")
    entries = [(part.strip(), "") for part in re.split(separator, value) if part.strip()]
    if not entries:
        raise InputError("the list is empty")
    return entries


def _read_file(path: Path, headers: Sequence[re.Pattern[str]], across: bool) -> list[Entry]:
    lines = [(line, f" (line {number} of {path})") for number, line in enumerate(read_text(path).split("\n"), 1)]
    filled = [at for at, (line, _) in enumerate(lines) if _is_filled(line)]
    is_table = path.suffix.lower() in (".csv", ".tsv")
    try:
        for above, at in enumerate(filled[:10]):
            delimiter = max("\t;,", key=lines[at][0].count)
            names = [name.casefold() for name in _cells(lines[at][0], delimiter)]
            columns = [next((n for n, name in enumerate(names) if header.fullmatch(name)), -1) for header in headers]
            if columns[0] < 0 or not _is_title([lines[n] for n in filled[:above]], delimiter, len(names)):
                continue
            # In a plain list of words, the header's word may be one of them.
            if across and not is_table and (at == filled[-1] or (len(names) == 1 and at - 1 in filled[:above])):
                continue
            rows = _rows(lines[at + 1 :], delimiter)
            entries = ((_joined(cells, columns, alone=len(names) == 1), place) for cells, place in rows)
            return [entry for entry in entries if entry[0]]
        return _plain_lines([lines[at] for at in filled], across, is_table)
    except csv.Error as error:
        raise InputError(f"cannot read {path} as a list: {error}") from None


def _is_filled(line: str) -> bool:
    return bool(line.strip(' \t\xa0,;"\ufeff\u200b')) and not _COMMENT.match(line.strip())


def _rows(lines: list[Entry], delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each row's cells and place. A quoted cell may go on over several lines."""
    reader = csv.reader([*(f"{line}\n" for line, _ in lines), "\n"], delimiter=delimiter, skipinitialspace=True)
    start = 0
    for row in reader:
        if row and reader.line_num > len(lines):
            raise InputError(f"a quote is never closed{lines[start][1]}")
        if row and not _COMMENT.match(lines[start][0].strip()):
            yield _trimmed(row), lines[start][1]
        start = reader.line_num


def _joined(cells: list[str], columns: list[int], *, alone: bool) -> str:
    chosen = [cells[column] if 0 <= column < len(cells) else "" for column in columns]
    text = ":".join(filter(None, chosen)) if chosen[0] else ""
    return text.rstrip(",; ") if alone else text


def _is_title(lines: list[Entry], delimiter: str, columns: int) -> bool:
    """Whether the lines above a header can be passed over. In a single column, only sentences are titles."""
    if columns > 1:
        return all(sum(map(bool, _cells(text, delimiter))) < columns for text, _ in lines)
    return all(len(text.split()) > 1 and "://" not in text for text, _ in lines)


def _plain_lines(lines: list[Entry], across: bool, is_table: bool) -> list[Entry]:
    # A comma or semicolon may be part of a URL, so it parts columns only in a table that has one on every row.
    regular = next((mark for mark in "\t;," if is_table and all(mark in line for line, _ in lines)), "\t")
    entries = []
    for line, place in lines:
        delimiter = max("\t;,", key=line.count) if across or line.lstrip().startswith('"') else regular
        cells = [cell for cell in _cells(line.rstrip(",; \t"), delimiter) if cell]
        entries += [(cell, place) for cell in (cells if across else cells[:1])]
    return entries


def _cells(line: str, delimiter: str) -> list[str]:
    return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))


def _trimmed(row: list[str]) -> list[str]:
    return [cell.strip().strip("\ufeff\u200b") for cell in row]


def _once(entries: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(entries))
