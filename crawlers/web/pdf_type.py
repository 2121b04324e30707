"""What the size and place of a PDF's letters say: which figures are raised, and which lines are a title or a footer."""

import ctypes
import re
from itertools import islice, takewhile
from math import hypot
from statistics import median
from typing import Any, NamedTuple

from crawlers.web.raised_text import FORMS

_FIGURES = re.compile(r"(?<=\S)[\d\u2212+-]*\d|^\d{1,3}(?=[^\W\d])", re.MULTILINE)
"""Those that touch what is before them, and the number that opens a footnote."""
_BREAK_AFTER_RAISED = re.compile(r"([²³¹\u2070-\u208b]{1,12})\r\n")
_LONGEST_RUN = 12
_SMALLER = 0.86
_RAISED, _LOWERED, _ANOTHER_LINE = 0.2, -0.08, 0.7
"""Shifts from the baseline, as shares of the size of the type."""
_LINE = re.compile(r"\S[^\r\n]*")
_LETTER = re.compile(r"[^\W\d_]")
_TITLE_WITHIN, _LINES_COMPARED, _MOST_TITLE_LINES = 12, 60, 4
_LARGER = 1.15
_HYPHENS = "\x02\ufffe"
_FOOTER_GAP = 1.8


class _Letter(NamedTuple):
    size: float
    baseline: float


def text_with_raised_figures(letters: Any) -> str:
    """`letters` is PDFium's text of a page. 10⁶ would come as 106, and a note's number as a part of its word."""
    text: str = letters.get_text_range()
    if not is_indexed_alike(text):
        return text

    def written(found: re.Match[str]) -> str:
        opens_line = not text[found.start() - 1 : found.start()].strip()
        if len(found[0]) > _LONGEST_RUN or not (
            base := _letter(letters, found.end() if opens_line else found.start() - 1)
        ):
            return found[0]
        figures = ""
        for at in range(*found.span()):
            letter = _letter(letters, at) or base
            form = _form(letter, base)
            form = None if opens_line and form == "sub" else form
            figures += text[at].translate(FORMS[form]) if form else text[at]
            base = base if form or opens_line else letter
        return figures

    def joined(found: re.Match[str]) -> str:
        """PDFium may take the way back to the baseline for a new line. The text keeps its length."""
        before, after = _letter(letters, found.start() - 1), _letter(letters, found.end())
        is_one_line = before and after and abs(before.baseline - after.baseline) < _RAISED * before.size
        return found[1] + "  " if is_one_line else found[0]

    return _BREAK_AFTER_RAISED.sub(joined, _FIGURES.sub(written, text))


def joined_footer(letters: Any, text: str) -> str:
    """The page's footer, if PDFium has joined it to a line that ends in a hyphen."""
    at = max(map(text.rfind, _HYPHENS))
    if at < 1 or "\n" in text[at:].rstrip() or not is_indexed_alike(text):
        return ""
    before, after = _letter(letters, at - 1), _letter(letters, at + 1)
    is_apart = before and after and before.baseline - after.baseline > _FOOTER_GAP * before.size
    return text[at + 1 :] if is_apart else ""


def title_in(letters: Any, text: str) -> str:
    """The first run of lines in the largest type near the top of a page. Empty if none stands out."""
    lines = [
        (line[0], round(letter.size, 1))
        for line in islice(_LINE.finditer(text), _LINES_COMPARED if is_indexed_alike(text) else 0)
        if len(words := list(_LETTER.finditer(line[0]))) > 1
        and (letter := _letter(letters, line.start() + words[len(words) // 2].start()))  # The first may be an initial.
    ]
    sizes = [size for _, size in lines]
    if not sizes or (largest := max(sizes[:_TITLE_WITHIN])) < _LARGER * median(sizes):
        return ""
    run = takewhile(lambda line: line[1] == largest, lines[sizes.index(largest) :])
    return " ".join(words for words, _ in islice(run, _MOST_TITLE_LINES))


def is_indexed_alike(text: str) -> bool:
    """PDFium counts a character beyond the first 65,536 as two."""
    return max(text, default="") <= "\uffff"


def _letter(letters: Any, at: int) -> _Letter | None:
    """None for one that does not stand upright, as a stamp in the margin does not."""
    from pypdfium2 import raw

    index = raw.FPDFText_GetCharIndexFromTextIndex(letters, at)
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    if not (raw.FPDFText_GetMatrix(letters, index, matrix) and raw.FPDFText_GetCharOrigin(letters, index, x, y)):
        return None
    size = raw.FPDFText_GetFontSize(letters, index) * hypot(matrix.c, matrix.d)
    return _Letter(size, y.value) if size > 0 and not matrix.b else None


def _form(letter: _Letter, base: _Letter) -> str | None:
    shift = (letter.baseline - base.baseline) / base.size
    if letter.size > _SMALLER * base.size or abs(shift) > _ANOTHER_LINE:
        return None
    return "sup" if shift > _RAISED else "sub" if shift < _LOWERED else None
