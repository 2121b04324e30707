"""HTML as Markdown, with headings, lists, tables and code."""

import re
from html import escape

from selectolax.lexbor import LexborNode

from crawlers.web.admonitions import unfold_admonitions
from crawlers.web.cell_lists import separate_items
from crawlers.web.code_blocks import language_of_code, lines_of_code, mark_listings, remove_label, remove_number_cells
from crawlers.web.formulas import FORMULA
from crawlers.web.inline_code import split_at_code
from crawlers.web.list_layout import tidy_lists
from crawlers.web.literal_text import BACKSLASH, with_escapes
from crawlers.web.parsing import parse_html, without_raw_text
from crawlers.web.raised_text import write_raised_text
from crawlers.web.row_spans import is_mostly_gaps, repeat_spanning_cells
from crawlers.web.splicing import replace_with_html
from crawlers.web.spoken_words import tidy_spoken_words
from crawlers.web.task_lists import write_task_boxes
from crawlers.web.urls import resolve

_UNREAD = "input, label, object, embed, video, audio, canvas, map, [aria-hidden=true], .linenos, .lineno, .gutter"
_NOTE_LABELS = ":is([role=doc-footnote], [role=doc-biblioentry]) > span.label"
_PERMALINKS = frozenset({"¶", "#", "§", "🔗", "[source]", "[edit]"})
_WITHIN_PAGE = re.compile(r"[\u200b↑^]|↩[\ufe0e\ufe0f]?\d*")
"""The text of a link that marks a heading, or leads back from a footnote."""
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_RAISED_IN_CODE = ":is(sup, sub):is(pre *, code *, kbd *, samp *, tt *, span.literal *, sup *, sub *)"
"""Markdown's marks for them mean nothing in code, and cannot be nested."""
_SPACES = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_EMPTY_ROW = re.compile(r"^\|(?: +\|)+\n(?!\| ---)", re.MULTILINE)


def to_markdown(html: str, base_url: str | None = None) -> str:
    """Of a piece of HTML that is all content. Without `base_url`, links keep their text alone and images go."""
    tree = parse_html(html)
    tree.strip_tags(["script", "style", "template", "svg", "iframe", "button", "select", "textarea"])
    return markdown_of(tree.body, base_url) if tree.body else ""


def markdown_of(region: LexborNode, base_url: str | None = None) -> str:
    """Changes the region."""
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    tidy_spoken_words(region)
    _resolve_addresses(region, base_url)
    _tidy(region)
    options = ConversionOptions(
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        skip_images=base_url is None,
        autolinks=False,
        expand_abbreviations=False,
        include_blockquote_citations=False,
        highlight_style="none",
        sup_symbol="^",
        sub_symbol="~",
        preprocessing=PreprocessingOptions(enabled=False),
    )
    parts = split_at_code(without_raw_text(region.inner_html or ""))
    parts[::2] = [with_escapes(_SPACES.sub(" ", part).replace("</p> <p", "</p><p")) for part in parts[::2]]
    markdown = convert("".join(parts), options).content or ""
    return _EMPTY_ROW.sub("", markdown).replace(BACKSLASH, "\\").strip()


def _resolve_addresses(region: LexborNode, base_url: str | None) -> None:
    """Only http and https addresses stay."""
    for link in region.css("a"):
        reference = link.attrs.get("href") or "#"
        text = link.text().strip()
        if text in _PERMALINKS or (reference.startswith("#") and _WITHIN_PAGE.fullmatch(text)):
            link.decompose(recursive=False)
        elif base_url and not reference.startswith("#") and (url := resolve(reference, base_url)):
            link.attrs["href"] = url + "".join(reference.partition("#")[1:]).replace(" ", "%20")
        else:
            link.unwrap(delete_empty=True)
    for image in region.css("img"):
        references = (image.attrs.get(name) for name in ("data-src", "data-lazy-src", "data-original", "src"))
        urls = (resolve(each, base_url) for each in references if base_url and each and each != "#")
        if url := next(filter(None, urls), None):
            image.attrs["src"] = url
        else:
            image.decompose()


def _tidy(region: LexborNode) -> None:
    for node in reversed(region.css(f"[{FORMULA}]")):
        node.inner_html = escape(node.text().replace("\\", BACKSLASH).replace("<", "< "))
    write_task_boxes(region)
    unfold_admonitions(region)
    for strip in reversed(region.css("ul[role=tablist]")):  # Its labels have gone to their panels.
        if not strip.text().strip():
            strip.decompose(recursive=False)
    for node in reversed(region.css(_UNREAD)):
        if node.mem_id != region.mem_id:
            node.decompose(recursive=False)
    write_raised_text(region.css(_RAISED_IN_CODE))
    remove_number_cells(region)
    mark_listings(region)
    for block in reversed(region.css("pre, xmp, plaintext")):
        _plain_code(block)
    for table in reversed(region.css("table")):
        if _is_layout(table):
            _flatten(table)
            continue
        if table.css_first("[colspan]") is not None:
            _narrow_spans(table)
        if table.css_first("[rowspan]") is not None and not is_mostly_gaps(table):
            repeat_spanning_cells(table)
        if is_mostly_gaps(table):
            _flatten(table)
        else:
            _give_header(table)
            separate_items(table)
    _loosen(region)
    _join_note_labels(region)
    for literal in region.css("span.literal:not(code *, pre *)"):  # Docutils
        replace_with_html(literal, f"<code>{escape(literal.text())}</code>")
    for term in region.css("dt"):
        for classifier in term.css(".classifier"):  # Sphinx leaves the colon to its style sheet.
            classifier.insert_before(": ")
        if term.css_first(".sig-name, .descname"):
            replace_with_html(term, f"<dt><code>{escape(' '.join(term.text().split()))}</code></dt>")


def _loosen(region: LexborNode) -> None:
    """The converter would put a heading into bold type or a list item, and a list item's terms outside it."""
    for summary in reversed(region.css(f"summary:has({_HEADINGS})")):
        replace_with_html(summary, f"<div>{summary.inner_html}</div>")
    tidy_lists(region)
    for caption in reversed(region.css("figcaption:has(> p ~ :is(p, div))")):  # Italics cannot span paragraphs.
        replace_with_html(caption, f"<div>{caption.inner_html}</div>")
    for node in reversed(region.css("li dl")):
        replace_with_html(node, f"<div>{''.join(f'<p>{part.inner_html}</p>' for part in node.iter())}</div>")


def _join_note_labels(region: LexborNode) -> None:
    """The number of a note stands on the line of its first paragraph."""
    for first in region.css(f"{_NOTE_LABELS} + p"):
        label = first.prev
        while label is not None and not label.is_element_node:
            label = label.prev
        if label is not None and (start := first.first_child) is not None:
            start.insert_before(f"{label.text().strip()} ")
            label.decompose(recursive=False)


def _is_layout(table: LexborNode) -> bool:
    """Markdown's cells hold one line, so a table around code, headings or other tables is written as blocks."""
    is_single = len(table.css("td, th")) <= 1
    return (
        is_single
        or table.attrs.get("role") == "presentation"
        or table.attrs.get("class") == "hlist"  # Sphinx's list in columns
        or len(table.css(f"table, pre, li ~ li ~ li ~ li, {_HEADINGS}")) > 1
    )


def _narrow_spans(table: LexborNode) -> None:
    """`colspan=999` is a way to say "to the end of the row", and makes no columns."""
    rows = [row.css("td, th") for row in table.css("tr")]
    width = max(map(len, rows), default=0)
    for cells in rows:
        for cell in cells:
            span = re.match(r"\s*(\d{1,9})", cell.attrs.get("colspan") or "")
            if span and int(span[1]) > width:
                cell.attrs["colspan"] = str(width - len(cells) + 1)


def _give_header(table: LexborNode) -> None:
    """Markdown has no table without a header, so one that opens with data gets an empty one."""
    rows = table.css("tr")
    if not rows or table.css_first("thead") is not None:
        return
    cells = [cell for cell in rows[0].iter() if cell.text().strip()]
    bold = (
        cell.tag == "th" or cell.text().strip() in (b.text().strip() for b in cell.css("b, strong")) for cell in cells
    )
    if not all(bold) and (row := parse_html(f"<table><tr>{'<th></th>' * len(rows[0].css('td, th'))}").css_first("tr")):
        rows[0].insert_before(row)


def _flatten(table: LexborNode) -> None:
    html = ""
    for group in table.iter():
        cells = [group] if group.tag == "caption" else [cell for row in group.iter() for cell in row.iter()]
        html += "".join(f"<div>{cell.inner_html or ''}</div>" for cell in cells)
    replace_with_html(table, f"<div>{html}</div>")


def _plain_code(block: LexborNode) -> None:
    language, code = language_of_code(block), lines_of_code(block)
    if language:
        remove_label(block, language)
    marked = f' class="language-{language}"' if language else ""
    replace_with_html(block, f"<pre><code{marked}>{escape(code)}</code></pre>" if code.strip() else "<p></p>")
