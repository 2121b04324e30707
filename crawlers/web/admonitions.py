"""Notes and warnings as a label with paragraphs under it, also where a page lays them out as a table."""

from html import escape

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import select_once
from crawlers.web.splicing import replace_with_html

_TABLES = "[class*=admonition] > table"
_TITLES = "aside[aria-label] > p[aria-hidden]"
"""These are hidden from a screen reader only because it is given the same words as a label."""


def unfold_admonitions(region: LexborNode) -> None:
    for title in region.css(_TITLES):
        del title.attrs["aria-hidden"]
    for table in reversed(select_once(region, _TABLES)):
        rows = [row for group in table.iter() for row in group.iter()]
        cells = list(rows[0].iter()) if len(rows) == 1 else []
        if len(cells) == 2 and "icon" in (cells[0].attrs.get("class") or ""):
            replace_with_html(table, f"<p>{escape(_label(cells[0]))}</p><div>{cells[1].inner_html}</div>")


def _label(cell: LexborNode) -> str:
    icon = cell.css_first("[title]")
    return cell.text().strip() or (icon.attrs.get("title") or "" if icon is not None else "")
