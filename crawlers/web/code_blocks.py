"""A highlighted block of code as its plain lines and the name of its language."""

import re
from collections.abc import Iterator
from html import escape
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from crawlers.web.clutter import ancestry, classes_of
from crawlers.web.parsing import select_below
from crawlers.web.splicing import replace_with_html

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:(?:language|(?:mw-highlight-)?lang|highlight(?:-source)?|source)-|brush: ?|sourceCode "
    r"|code (?=\w+ literal-block))([\w+#]+)"
)
_OWN_LANGUAGE = re.compile(r"^(?:code|file) (?!literal-block)([\w+#]+)$")  # GeSHi
_FIGURES_LANGUAGE = re.compile(r"highlight ([\w+#]+)$")  # Hexo
_NO_LANGUAGE = ("default", "none", "text", "plain", "plaintext", "fallback")
_PARTS = "br, div, li, .ln, .lnt, .line-number, [style*=user-select], .diff"
_NUMBER = re.compile(r"\s*\d+\s*")
_MARKS = (
    ".prompt, .jp-InputPrompt, .jp-OutputPrompt, pre a.code-annotation-anchor, dl[class*=code-annotation],"
    " .code-with-filename-file > pre"
)
_PROMPT = re.compile(r"\s*(?:In|Out)?\s?\[[\d\s*]*\]:\s*")
_SIGNS = {"add": "+", "remove": "-", "ins": "+", "del": "-"}
_NUMBERS = re.compile(r"\s*+(?>\d{1,9}+\s++)++\d{1,9}+\s*+")
_BESIDE_CODE = "tbody:only-child > tr:only-child > td:first-child:nth-last-child(2) > pre:only-child"
_LONE_CODE = ":is(body, div, p, blockquote) > :is(code, tt):only-child"
_LINE_END = re.compile(r"(?<![ \t\r\n])[ \t\r]*+\n[ \t\r\n]*+")
BREAK_HINT = re.compile(r"\u200b(?=\()")
"""Javadoc's unseen space after a method's name, with which the code could be neither found nor run."""


def language_of_code(block: LexborNode) -> str | None:
    return next((name for name in _languages(block) if name not in _NO_LANGUAGE), None)


def lines_of_code(block: LexborNode) -> str:
    """Without line numbers. Changes the block."""
    for part in reversed(select_below(block, _PARTS)):
        names = classes_of(part)
        if part.tag == "br":
            part.replace_with("\n")
        elif "diff" in names and "line" in names:  # Shiki leaves the signs to a style sheet.
            part.insert_before("".join(_SIGNS.get(name, "") for name in names))
        elif part.tag in ("div", "li") and "ln" not in names:
            sign = "".join(_SIGNS.get(name, "") for name in names)  # So does Expressive Code.
            if sign and not part.text().startswith(sign):
                part.insert_before(sign)
            if "\n" not in part.text() and not _ends_a_line(part):
                part.insert_child("\n")
        elif "diff" not in names and _NUMBER.fullmatch(part.text()):
            part.decompose(recursive=False)
    code = BREAK_HINT.sub("", block.text()).replace("\xa0", " ")
    end = code.find("\n", len(code.rstrip()))
    return code[: end if end >= 0 else None].lstrip("\n")


def remove_number_cells(root: LexborNode) -> None:
    """In a table of one row, a cell that counts the lines of the code beside it, whatever its class."""
    for block in root.css(_BESIDE_CODE):
        if _NUMBERS.fullmatch(text := block.text()) and (cell := block.parent) and (row := cell.parent):
            numbers = [int(number) for number in text.split()]
            is_count = len(numbers) == text.strip().count("\n") + 1 and all(b == a + 1 for a, b in pairwise(numbers))
            if is_count and row.css_first("td + td > pre, td + td > div > pre") is not None:
                cell.decompose(recursive=False)


def mark_listings(root: LexborNode) -> None:
    """Code that stands alone, and has three lines or more parted by `br`, becomes a block."""
    for code in reversed(select_below(root, _LONE_CODE)):
        if sum(part.tag == "br" for part in code.iter()) < 2 or not (around := code.parent):
            continue
        is_held = any(node.tag in ("pre", "code", "tt", "td", "th") for node in ancestry(around))
        if not is_held and not around.text(deep=False).strip():
            lines = _LINE_END.sub(" ", code.inner_html or "").replace("<br> ", "<br>").strip(" ")
            replace_with_html(code, f'<pre><code class="{escape(" ".join(classes_of(code)))}">{lines}</code></pre>')


def tidy_code_marks(root: LexborNode) -> None:
    """A notebook's prompts go. The number of an annotation ends its line, and the annotations become a list.

    A file's name that Quarto sets as code of its own becomes a line above the code.
    """
    for mark in reversed(select_below(root, _MARKS)):
        if mark.tag == "dl":
            notes = "".join(f"<li>{note.inner_html}</li>" for note in mark.iter() if note.tag == "dd")
            replace_with_html(mark, f"<ol>{notes}</ol>")
        elif mark.tag == "pre" and "prompt" not in classes_of(mark):
            replace_with_html(mark, f"<p class=code-title><code>{escape(mark.text().strip())}</code></p>")
        elif mark.tag == "a" and (line := mark.next) is not None and line.tag == "span":
            line.insert_child(f" ({mark.text().strip()})")
            mark.decompose(recursive=False)
        elif mark.tag == "div" and _PROMPT.fullmatch(mark.text()):
            mark.decompose(recursive=False)


def _ends_a_line(part: LexborNode) -> bool:
    after = next(filter(None, (node.next for node in islice(ancestry(part), 3))), None)
    return after is not None and after.tag not in ("div", "li") and after.text().startswith("\n")


def remove_label(block: LexborNode, language: str) -> None:
    """Some themes write the language's name above the code, where the fence will have it."""
    before = block.prev
    if before is not None and before.tag == "span" and before.text().strip() == language:
        before.decompose(recursive=False)


def _languages(block: LexborNode) -> Iterator[str]:
    """Highlighters name it on the code or on a wrapper, which may lie outside a table that numbers the lines."""
    above = [node for node in islice(ancestry(block), 8) if node.tag not in ("td", "tr", "tbody", "table")]
    is_numbered = any(node.tag == "td" for node in islice(ancestry(block), 3))
    for node in (*block.css("code")[:1], *above[: 4 if is_numbered else 3]):
        names = node.attrs.get("class") or ""
        yield from _LANGUAGE.findall(names)
        if node.tag == "figure":
            yield from _FIGURES_LANGUAGE.findall(names)
        elif node.tag == "pre":
            yield from {"mermaid"}.intersection(names.split())
            yield from _OWN_LANGUAGE.findall(names)
            yield from re.findall(r"^[\w+#]+$", node.attrs.get("data-language") or "")
