"""Splits a user's text into rows and cells, for lists and tables alike."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from crawlers.errors import InputError

Row: TypeAlias = tuple[int, list[str]]
"""A row's number, as the user's editor shows it, and its cells."""

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_OTHER_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f]")


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", _INVISIBLE.sub("", str(value))).strip()


def plain_spaces(text: str) -> str:
    return _OTHER_SPACE.sub(" ", text)


def label_text(text: str) -> str:
    """A name as it looks: with plain spaces for no-break and thin ones, and no soft hyphens.

    Not for a URL or an XPath, where such a character may have to match the site's own.
    """
    return plain_spaces(text).replace("\xad", "").strip()


def place_of(line: int, name: object) -> str:
    return f" (line {line} of {name})"


def split_rows(name: object, lines: Sequence[str], separator: str, *, strict: bool = False) -> Iterator[Row]:
    """Each row under the number of its first line. A quoted cell may go on over several lines.

    With `strict`, text after a closing quote is refused, since it shows a quote left open in a row above.
    """
    if strict:  # The csv module would refuse mere padding too.
        mark = re.escape(separator)
        padded = re.compile(rf'((?:^|{mark}) *"(?:[^"\n]|"")*") +(?={mark}|$)')
        lines = [padded.sub(r"\1", line) for line in lines]
    ended = [*(f"{line}\n" for line in lines), "\n"]  # Only an open quote carries a row on into the added line.
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0
    for cells in reader:
        if reader.line_num <= len(lines):
            yield start + 1, _trimmed(cells)
        elif cells:
            raise InputError(f"a quote is never closed{place_of(start + 1, name)}")
        start = reader.line_num


def cells_of(line: str, separator: str) -> list[str]:
    return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))


def _trimmed(cells: list[str]) -> list[str]:
    return [cell.strip().strip("\ufeff\u200b") for cell in cells]
