"""Markdown has no cell that spans rows, so each row gets the cell for itself."""

import re

from selectolax.lexbor import LexborNode

_NUMBER = re.compile(r"\s*(\d{1,9})")
_MOST_REPEATED, _MOST_GROWTH = 1_000_000, 20
"""The HTML that repeats may add to one table, in characters and in times its size. Past that, cells stay empty."""
_FEW_PLACES = 2000


def is_mostly_gaps(table: LexborNode) -> bool:
    """Markdown fills each row up to the widest, so such a table would grow with the square of its size."""
    rows = [row.css("td, th") for row in table.css("tr")]
    spans = table.css_first("[colspan]") is not None
    width = max((sum(_span(cell, "colspan") for cell in row) if spans else len(row) for row in rows), default=0)
    return width * len(rows) > _FEW_PLACES + _MOST_GROWTH * sum(map(len, rows))


def repeat_spanning_cells(table: LexborNode) -> None:
    """The table holds no other."""
    room = min(_MOST_REPEATED, _MOST_GROWTH * len(table.html or ""))
    for group in table.iter():
        rows = [row for row in group.iter() if row.tag == "tr"]
        above: list[tuple[int, LexborNode, int]] = []  # Each has its column, and the last row that it covers.
        for number, row in enumerate(rows):
            waiting = sorted((each for each in above if each[2] >= number), key=lambda each: -each[0])
            above, column = list(waiting), 0
            for cell in [*(node for node in row.iter() if node.tag in ("td", "th")), None]:
                while waiting and (cell is None or waiting[-1][0] <= column):
                    start, repeat, _ = waiting.pop()
                    if (room := room - len(repeat.html or "")) < 0:
                        return
                    if cell is not None:
                        cell.insert_before(repeat)
                    else:
                        _append(row, repeat, gap=start - column)
                    column = start + _span(repeat, "colspan")
                if cell is not None:
                    if "rowspan" in cell.attrs:
                        above.append((column, cell, number + (_span(cell, "rowspan", 0) or len(rows)) - 1))
                        del cell.attrs["rowspan"]
                    column += _span(cell, "colspan")


def _append(row: LexborNode, cell: LexborNode, gap: int) -> None:
    """A short row is filled up, so that the cell stays in its column."""
    if gap > 0:
        row.insert_child(cell)
        if (filler := row.last_child) is not None:
            filler.inner_html = ""
            filler.attrs["colspan"] = str(gap)
    row.insert_child(cell)


def _span(cell: LexborNode, name: str, least: int = 1) -> int:
    found = _NUMBER.match(cell.attrs.get(name) or "")
    return max(least, int(found[1])) if found else 1
