"""The rows of an xlsx workbook's sheets.

openpyxl's parser is used without its worksheets. Those make an object for every cell that a merge or a link covers,
which may be billions, and in read-only mode they know neither merges nor links.
"""

import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from crawlers.errors import InputError
from crawlers.inputs.rows import Row, cell_text, label_text
from crawlers.inputs.tables import MAX_HEADER_ROW

MAX_WORKBOOK_BYTES = 128 * 1024**2
MAX_CELLS = 2_000_000

_HYPERLINK = re.compile(r'=HYPERLINK\(\s*(?:"([^"#][^"]*)"|\$?([A-Z]{1,3})\$?(\d{1,7}))\s*[,)]', re.IGNORECASE)
_ESCAPED_SPACE = re.compile(r"_x000([9AD])_")
"""How Excel writes the carriage return that comes with pasted text."""


def read_sheets(path: Path, wanted: str | None, holds_urls: Callable[[str], object]) -> dict[str, list[Row]]:
    """The wanted sheet, or every visible one. Under a heading that `holds_urls`, a link stands for its address."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of {MAX_WORKBOOK_BYTES // 1024**2} MiB")
            # The warnings are about styles and extensions, which are not read.
            with warnings.catch_warnings(action="ignore"), closing(load_workbook(path, read_only=True)) as book:
                sheets = _chosen(book.worksheets, wanted)
                return {sheet.title: _Sheet(path, archive, sheet).rows(holds_urls) for sheet in sheets}
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError(f"{path} is not a readable xlsx workbook ({type(error).__name__})") from None


def _chosen(sheets: list[Any], wanted: str | None) -> list[Any]:
    if not wanted:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    named = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    return named or [sheet for sheet in sheets if label_text(sheet.title).casefold() == label_text(wanted).casefold()]


def _text_of(value: object) -> str:
    if isinstance(value, str):
        value = _ESCAPED_SPACE.sub(lambda escape: chr(int(escape[1], 16)), value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return cell_text(value)


class _Sheet(WorkSheetParser):  # type: ignore[misc]
    def __init__(self, path: Path, archive: zipfile.ZipFile, sheet: Any) -> None:
        self._path, self._archive, self._member = path, archive, sheet._worksheet_path
        self._cells: dict[int, dict[int, str]] = {}
        self._link_formulas: dict[str, re.Match[str]] = {}
        self._count = 0
        book = sheet.parent
        with archive.open(self._member) as source:
            super().__init__(source, sheet._shared_strings, True, book.epoch, book._date_formats)
            for _ in self.parse():
                pass
        self._numbers = sorted(self._cells)

    def parse_cell(self, element: Any) -> None:
        self._count += 1
        if self._count > MAX_CELLS:
            raise InputError(f"{self._path} has a sheet past the limit of {MAX_CELLS:,} cells; save it as CSV")
        cell = super().parse_cell(element)
        if (formula := element.find(FORMULA_TAG)) is not None:
            place = f"{get_column_letter(cell['column'])}{cell['row']}"
            if cell["value"] is None and cell["data_type"] == "n":
                raise InputError(
                    f"{self._path}, cell {place}: the formula has no saved result; open the workbook and save it again"
                )
            # A formula that was filled down is written out only in its first cell.
            may_link = _HYPERLINK.match(f"={formula.text}") or formula.get("si") in self.shared_formulae
            if may_link and (link := _HYPERLINK.match(str(self.parse_formula(element)))):
                self._link_formulas[place] = link
        if text := _text_of(cell["value"]):
            self._cells.setdefault(cell["row"], {})[cell["column"]] = text

    def rows(self, holds_urls: Callable[[str], object]) -> list[Row]:
        cells = self._cells
        headings = [
            (at, column)
            for at in self._numbers[:MAX_HEADER_ROW]
            for column in cells[at]
            if holds_urls(cells[at][column])
        ]
        for area, target in self._links():
            left, top, right, bottom = range_boundaries(area)
            for heading, column in (each for each in headings if left <= each[1] <= right):
                for row in self._rows_between(max(top, heading + 1), bottom):
                    if (text := row.get(column)) and "://" not in text and not text.startswith("/"):
                        row[column] = target
        for merged in self.merged_cells.mergeCell if self.merged_cells else ():
            left, top, _, bottom = range_boundaries(merged.ref)
            if text := cells.get(top, {}).get(left):  # A cell merged down several rows speaks for each of them.
                for row in self._rows_between(top, bottom):
                    row[left] = text
        return [(at, [cells[at].get(column, "") for column in range(1, max(cells[at]) + 1)]) for at in self._numbers]

    def _rows_between(self, top: int, bottom: int) -> list[dict[int, str]]:
        return [
            self._cells[at]
            for at in self._numbers[bisect_left(self._numbers, top) : bisect_right(self._numbers, bottom)]
        ]

    def _links(self) -> Iterator[tuple[str, str]]:
        for place, formula in self._link_formulas.items():
            target = formula[1]
            if not target:
                row, column = coordinate_to_tuple(formula[2] + formula[3])
                target = self._cells.get(row, {}).get(column)
            if target:
                yield place, target
        if links := [link for link in self.hyperlinks.hyperlink if link.id]:
            targets = {each.Id: each.Target for each in get_dependents(self._archive, get_rels_path(self._member))}
            yield from ((link.ref, targets[link.id]) for link in links)
