"""The markup of generated references, such as Doxygen's, which leaves code, tables and titles to a style sheet."""

from html import escape

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import select_below
from crawlers.web.raised_text import write_raised_text
from crawlers.web.splicing import replace_with_html

_CONTROLS = (
    "#titlearea, #MSearchSelectWindow, div.ttc:has(> .ttname), .headertitle .ingroups, .memtitle > .permalink,"
    " div.header:has(> .headertitle) > .summary, summary.hideme, :is(.rightside, .sub-heading) > a.src,"
    " a.src.rightside, td.memSeparator, caption > :is(.tableTab, .activeTableTab),"
    " #package-header:has(+ #content), #synopsis:has(> details#syn), #interface .src > a[class$=link],"  # Haddock
    " .method-click-advice, a.summary_toggle, a.inheritanceTree,"  # RDoc and YARD
    " a.srclink"  # gi-docgen
)
"""Banners, tooltips that hold other pages' text, switches, repeats, and links to the source."""
_TITLE = ".headertitle > .title, #module-header > p.caption"
_SEPARATORS = "h1 > span.sep:empty"
_CODE_BLOCKS = "div.fragment:has(> div.line)"
_SIGNATURES = (
    "div.memproto, div.member-signature, div.type-signature, dl.def > dt[id^=index-], dt.deftypefn, dt.deffn,"
    " #interface :is(p, dfn).src, .method-detail > div.method-heading"
)
_GRIDS = "div.summary-table"
_ANY = f"{_CONTROLS}, {_TITLE}, {_SEPARATORS}, {_CODE_BLOCKS}, {_SIGNATURES}, {_GRIDS}"
_NO_PROSE = "a, nav, script, style, noscript, template, svg, select"
_LONGEST_BANNER = 60
"""With more words outside links, what stands above the title area is content."""


def make_manual_plain(root: LexborNode) -> None:
    if root.css_first(_ANY) is None:
        return
    for node in [banner for child in root.iter() for banner in doxygen_banners(child)]:
        node.decompose(recursive=False)
    for node in reversed(select_below(root, _CONTROLS)):
        if node.tag == "a" and (before := node.prev) is not None and before.is_text_node:
            before.replace_with(before.text().rstrip("· "))
        node.decompose(recursive=False)
    for node in select_below(root, _TITLE)[:1]:
        replace_with_html(node, f"<h1>{node.inner_html}</h1>")
    for node in select_below(root, _SEPARATORS):
        node.replace_with(" ")
    for node in reversed(select_below(root, _CODE_BLOCKS)):
        lines = "".join(line.html or "" for line in node.iter())
        replace_with_html(node, f"<pre>{lines}</pre>")
    for node in reversed(select_below(root, _SIGNATURES)):
        write_raised_text(node.css("sup, sub"))
        for label in node.css(".mlabel"):
            label.insert_before(" ")
        words = " ".join(node.text().split()).strip(":¶ ")
        replace_with_html(node, f"<p><code>{escape(words)}</code></p>")
    for node in reversed(select_below(root, _GRIDS)):
        _grid_as_table(node)


def doxygen_banners(top: LexborNode) -> list[LexborNode]:
    """If this is the element that opens Doxygen's page: its title area, and what the site's template puts before it."""
    if top.id != "top" or not (banners := [node for node in top.iter() if node.id == "titlearea"]):
        return []
    if any(area.css_first("h1") is not None for area in banners):
        return []  # Doxygen writes no heading there.
    node, words = top.prev, 0
    while node is not None:
        if node.is_element_node:
            words += _unlinked_words(node)
            if node.id == "top" or words > _LONGEST_BANNER:
                return []
            banners.append(node)
        node = node.prev
    return banners


def _unlinked_words(node: LexborNode) -> int:
    copy = node.clone()
    for part in reversed(copy.css(_NO_PROSE)):
        if part.mem_id == copy.mem_id:
            return 0
        part.decompose(recursive=False)
    return len(copy.text(separator=" ").split())


def _grid_as_table(grid: LexborNode) -> None:
    cells = list(grid.iter())
    width = sum("table-header" in (cell.attrs.get("class") or "") for cell in cells)
    if width and len(cells) % width == 0:
        parts = (
            f"{'<tr>' * (at % width == 0)}<{'th' if at < width else 'td'}>{cell.inner_html}"
            for at, cell in enumerate(cells)
        )
        replace_with_html(grid, f"<table>{''.join(parts)}</table>")
