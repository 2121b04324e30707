"""Finds the rows of a PDF's tables, from where its letters stand.

A table is written cell after cell and row after row, while columns of prose are written one whole column at a time.
"""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from crawlers.web.pdf_text import ROW
from crawlers.web.pdf_type import is_indexed_alike

_GAP = 0.48
"""Between cells, as a share of the height of a line of type. A space is about a quarter of it."""
_WIDEST_SPACE = 0.7
"""A space in fixed-width type, or after a colon, is wider than the narrowest gap between cells."""
_ROW_GAP = 2.5
_FEWEST_ROWS, _MOST_LINES, _MOST_CELLS = 3, 8, 100
_WORDS = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_MARKER = re.compile(r"\W{1,2}|[\[(]\w{1,8}[\])]|\w{1,3}[.)]|[\d.]+\.\d*")
_ENTRY = re.compile(r"(?:\. ?){5}")
_SECTION = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.? [^\W\d].* (\d{1,4})")
_EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?[1-9]\d*(?:\.\d+)?[a-z]?\)")
_RELATION = re.compile(r"[=≡≈≤≥∼∝]")
_CODE = re.compile(r'\w [.,;)\]](?!\d)|[(\[] \w|\w :$|\w="')
"""LaTeX's listings set each sign apart from its word. Markup shows by its attributes."""
_CATEGORY = re.compile(r"\[[^\W\d_]{4}[^\]]{0,40}\]")
"""Texinfo sets it at the margin of a definition, as in `[Function]`."""
_NUMBER = re.compile(r"[-+−±.]?\d")
_HYPHENS = ("\x02", "\ufffe")
_LONGEST_PAGE = 30_000
_MOST = 0.75


@dataclass(slots=True)
class _Cell:
    start: int
    end: int
    left: float
    right: float
    bottom: float
    top: float
    height: float
    lines: int = 1
    is_one_word: bool = True
    """On its first line."""


_Row = list[_Cell]


def with_table_rows(letters: Any, text: str) -> str:
    """`letters` is PDFium's text of a page. Each row of a table becomes one line, as in `| Bass Rock | 75 259 |`."""
    if len(text) > _LONGEST_PAGE or not is_indexed_alike(text):
        return text
    parts, at = [], 0
    for run in _runs(_without_head_and_foot(_rows(_pieces(letters, text)), text)):
        rows = _with_whole_words(run, text)
        if (columns := _columns(rows)) and (lines := _lines(rows, columns, text)):
            parts += [text[at : rows[0][0].start], f"\n{ROW}\n", "\n".join(lines), "\n"]
            at = rows[-1][-1].end
    return "".join([*parts, text[at:]])


def _pieces(letters: Any, text: str) -> list[_Cell]:
    """The runs of words that stand on one line with no wide gap between them."""
    from pypdfium2 import raw

    pieces, first, last = list[_Cell](), raw.FS_RECTF(), raw.FS_RECTF()
    handle, boxes = letters.raw, (ctypes.byref(first), ctypes.byref(last))
    is_alike = len(text) == letters.count_chars()
    for word in _WORDS.finditer(text):
        start, end = word.span()
        for at, box in zip((start, end - 1), boxes, strict=True):
            raw.FPDFText_GetLooseCharBox(
                handle, at if is_alike else raw.FPDFText_GetCharIndexFromTextIndex(handle, at), box
            )
        if pieces:
            piece = pieces[-1]
            is_level = piece.bottom < (first.top + first.bottom) / 2 < piece.top
            if is_level and -piece.height < first.left - piece.right < _GAP * piece.height:
                piece.end, piece.right, piece.is_one_word = end, last.right, False
                continue
        pieces.append(_Cell(start, end, first.left, last.right, first.bottom, first.top, first.top - first.bottom))
    return pieces


def _rows(pieces: list[_Cell]) -> list[_Row]:
    rows: list[_Row] = []
    for at, piece in enumerate(pieces):
        row = rows[-1] if rows else []
        if 0 < len(row) < _MOST_CELLS and piece.left >= row[-1].right and _is_beside(piece, row):
            row.append(piece)
        elif len(row) > 1 and _is_below(piece, row[-1]) and piece.left > row[-2].right:
            _extend(row[-1], piece)
        else:
            rows.append([piece])
        if len(rows[-1]) == 2 and rows[-1][-1] is piece:
            _take_first_lines(rows, pieces[at - 1])
    return rows


def _is_beside(piece: _Cell, row: _Row) -> bool:
    """A cell of several lines may begin above the cells before it."""
    bottom, top = min(cell.bottom for cell in row), max(cell.top for cell in row)
    return bottom < (piece.top + piece.bottom) / 2 < top + piece.height * _MOST_LINES / 2


def _is_below(piece: _Cell, cell: _Cell) -> bool:
    is_next = -0.6 * cell.height < cell.bottom - piece.top < 0.45 * cell.height
    return is_next and piece.left < cell.right and piece.right > cell.left


def _extend(cell: _Cell, more: _Cell) -> None:
    cell.end, cell.bottom, cell.lines = more.end, more.bottom, cell.lines + more.lines
    cell.left, cell.right = min(cell.left, more.left), max(cell.right, more.right)


def _take_first_lines(rows: list[_Row], first: _Cell) -> None:
    """The earlier lines of a row's first cell were taken for rows of their own, until the second cell came."""
    second = rows[-1][1]
    while len(rows) > 1 and len(rows[-2]) == 1 and _is_below(first, above := rows[-2][0]):
        if above.right >= second.left or above.bottom > second.top + (first.lines - 0.5) * first.height:
            return
        _extend(above, first)
        del rows[-2]
        rows[-1][0] = first = above


def _without_head_and_foot(rows: list[_Row], text: str) -> list[_Row]:
    """A running head is a row of a title and the page's number, further from a table than its rows are apart."""

    def gap(one: _Row, other: _Row) -> float:
        upper, lower = sorted((one, other), key=lambda row: -row[0].top)
        return min(cell.bottom for cell in upper) - max(cell.top for cell in lower)

    def is_running(row: _Row, near: _Row, further: _Row) -> bool:
        is_numbered = any(text[cell.start : cell.end].isdigit() for cell in (row[0], row[-1]))
        return is_numbered and len(row) <= 3 and gap(row, near) > max(gap(near, further), 0) + row[0].height / 2

    if len(rows) < _FEWEST_ROWS:
        return rows
    return rows[is_running(*rows[:3]) : len(rows) - is_running(*rows[:-4:-1])]


def _with_whole_words(rows: list[_Row], text: str) -> list[_Row]:
    """A table neither begins nor ends in the middle of a hyphenated word."""
    first, last = 0, len(rows)
    while first < last and text.endswith(_HYPHENS, 0, rows[first][0].start):
        first += 1
    while first < last and text.endswith(_HYPHENS, 0, rows[last - 1][-1].end):
        last -= 1
    return rows[first:last]


def _runs(rows: list[_Row]) -> Iterator[list[_Row]]:
    """Rows of several cells that follow each other closely, and leave the same gaps open."""
    run: list[_Row] = []
    for row in rows:
        is_row = len(row) > 1 and all(cell.lines <= _MOST_LINES for cell in row)
        if run and not (is_row and _follows(row, run)):
            yield run
            run = []
        if is_row:
            run.append(row)
    if run:
        yield run


def _follows(row: _Row, run: list[_Row]) -> bool:
    gap = min(cell.bottom for cell in run[-1]) - max(cell.top for cell in row)
    return -row[0].height < gap < _ROW_GAP * row[0].height and bool(_columns([*run[-_FEWEST_ROWS:], row]))


def _columns(rows: list[_Row]) -> list[float]:
    """The right edge of each column. Empty if two cells of a row would share one."""
    edges: list[float] = []
    for left, right in sorted((cell.left, cell.right) for row in rows for cell in row):
        if edges and left < edges[-1]:
            edges[-1] = max(edges[-1], right)
        else:
            edges.append(right)
    is_apart = all(bisect_left(edges, a.right) < bisect_left(edges, b.right) for row in rows for a, b in pairwise(row))
    return edges if is_apart else []


def _is_fixed_width(cells: dict[str, _Cell]) -> bool:
    """Figures are of one width in most fonts, so cells that differ only in them count once."""
    widths = {
        re.sub(r"\d+", "0", words): (cell.right - cell.left) / len(words)
        for words, cell in cells.items()
        if cell.lines == 1
    }.values()
    usual = median(widths or [0])
    return len(widths) > 1 and sum(abs(width - usual) < usual / 100 for width in widths) >= _MOST * len(widths)


def _is_stretched(rows: list[_Row]) -> bool:
    """A justified line reaches the margin, and has the same gap after every word."""
    margin = max(row[-1].right for row in rows)

    def is_justified(row: _Row) -> bool:
        gaps, slack = [after.left - before.right for before, after in pairwise(row)], row[0].height / 10
        is_even = max(gaps) - min(gaps) < slack and all(cell.is_one_word for cell in row)
        return is_even and margin - row[-1].right < slack

    return 2 * sum(map(is_justified, rows)) > len(rows)


def _is_spaced_words(rows: list[_Row], text: str) -> bool:
    """Signatures that begin alike line up with only a space between their words. So do the figures of a tight table."""
    cells = [cell for row in rows for cell in row]
    if 3 * sum(bool(_NUMBER.match(text, cell.start)) for cell in cells) >= len(cells):
        return False
    ends = [text[row[-1].start : row[-1].end] for row in rows]

    def is_spaced(row: _Row, end: str) -> bool:
        has_category = _CATEGORY.fullmatch(end) and (len(row) > 2 or 2 * ends.count(end) > len(ends))
        pairs = pairwise(row[:-1] if has_category else row)
        return all(after.left - before.right < _WIDEST_SPACE * before.height for before, after in pairs)

    return 3 * sum(map(is_spaced, rows, ends)) >= 2 * len(rows)


def _is_list(table: list[list[str]]) -> bool:
    """Slides and footnotes number their items with no full stop."""
    if median(map(len, table)) > 2:
        return False
    marks = [cells[0] for cells in table]
    is_counted = all(re.fullmatch(r"\d\d?", cells[0]) and re.search(r"[^\W\d]", cells[1]) for cells in table)
    return all(map(_MARKER.fullmatch, marks)) or (is_counted and all(int(a) + 1 == int(b) for a, b in pairwise(marks)))


def _is_contents(table: list[list[str]]) -> bool:
    entries = [_SECTION.fullmatch(" ".join(cells)) if len(cells) <= 3 else None for cells in table]
    pages = [int(entry[1]) for entry in entries if entry]
    return len(pages) == len(table) and pages == sorted(pages)


def _is_formula(table: list[list[str]]) -> bool:
    """Equations are aligned at their signs, or have their numbers at the margin."""
    related = [cells for cells in table if any(map(_RELATION.search, cells))]
    if any(_EQUATION_NUMBER.fullmatch(cells[-1]) for cells in table) and 3 * len(related) >= len(table):
        return True
    aligned = [any(cell.startswith("=") or cell.endswith("=") for cell in cells) for cells in table]
    return aligned[0] and 2 * sum(aligned) > len(table)


def _is_listing(table: list[list[str]]) -> bool:
    return 2 * sum(any(map(_CODE.search, cells)) for cells in table) > len(table)


def _lines(rows: list[_Row], columns: list[float], text: str) -> list[str]:
    """Empty for what only lines up as a table does: a list, a table of contents, code, a formula or stretched prose."""
    if len(rows) < _FEWEST_ROWS or 3 * sum(map(len, rows)) < 2 * len(rows) * len(columns):
        return []
    if _ENTRY.search(text, rows[0][0].start, rows[-1][-1].end):
        return []
    words = [(text[cell.start : cell.end], cell) for row in rows for cell in row]
    if sum(any(map(str.isalnum, word)) for word, _ in words) < _MOST * len(words) or _is_fixed_width(dict(words)):
        return []
    if _is_stretched(rows) and 3 * sum(word[0].isdigit() for word, _ in words) < len(words):
        return []
    if _is_spaced_words(rows, text):
        return []
    table = [[""] * len(columns) for _ in rows]
    for cells, row in zip(table, rows, strict=True):
        for cell in row:
            cells[bisect_left(columns, cell.right)] = " ".join(text[cell.start : cell.end].split()).replace("|", "\\|")
    filled = [list(filter(None, cells)) for cells in table]
    if _is_list(filled) or _is_contents(filled) or _is_formula(filled) or _is_listing(filled):
        return []
    return [f"{ROW}| {' | '.join(cells)} |" for cells in table]
