"""TeX's older fonts have no underscore, so it draws one as a short rule on the baseline."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

_MOST_OBJECTS = 20_000
"""A page with more is a drawing."""
_NARROWEST, _WIDEST, _THICKEST = 0.25, 0.7, 0.15
_LOWEST, _HIGHEST = -0.2, 0.08
_OVERLAP, _GAP, _DEEPEST = 0.2, 0.35, 0.5
"""All are shares of the size of the type."""
_ADVANCE = 0.556
"""That of Helvetica's underscore."""


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class _Words(NamedTuple):
    box: _Box
    size: float
    baseline: float


def write_underscores(document: Any, page: Any) -> None:
    """Adds a character for each such rule to the page in memory, so that PDFium orders and spaces it as any other."""
    from pypdfium2 import raw

    handle = page.raw
    if (count := raw.FPDFPage_CountObjects(handle)) > _MOST_OBJECTS:
        return
    objects = [raw.FPDFPage_GetObject(handle, at) for at in range(count)]
    texts = [at for at, kind in enumerate(map(raw.FPDFPageObj_GetType, objects)) if kind == raw.FPDF_PAGEOBJ_TEXT]
    found = []
    for before, after in pairwise([-1, *texts, count]):
        if after - before > 1:
            beside = [_words(objects[at]) if 0 <= at < count else None for at in (before, after)]
            places = range(before + 1, after)
            found += _underscores({at: _box(objects[at]) for at in places}, *beside)
    for at, rule, words in reversed(found):
        sign = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", words.size)
        raw.FPDFText_SetText(sign, (ctypes.c_ushort * 2)(ord("_"), 0))
        width = (rule.right - rule.left) / words.size
        raw.FPDFPageObj_Transform(sign, width / _ADVANCE, 0, 0, 1, rule.left, words.baseline)
        raw.FPDFPage_InsertObjectAtIndex(handle, sign, at)


def _underscores(boxes: dict[int, _Box], before: _Words | None, after: _Words | None) -> list[tuple[int, _Box, _Words]]:
    """Those that go on from the words before them, or lead up to the words after them."""
    found: dict[int, tuple[int, _Box, _Words]] = {}
    for words, way in ((after, -1), (before, 1)):
        if words:
            found |= {at: (at, boxes[at], words) for at in _in_a_row(boxes, words, way)}
    return sorted(each for each in found.values() if not any(_marks(each[1], words) for words in (before, after)))


def _marks(rule: _Box, words: _Words | None) -> bool:
    """Whether it underlines one of their letters."""
    if words is None or abs(words.baseline - rule.top) > _DEEPEST * words.size:
        return False
    return words.box.left < (rule.left + rule.right) / 2 < words.box.right


def _in_a_row(boxes: dict[int, _Box], words: _Words, way: int) -> Iterator[int]:
    """A line over a letter, a fraction's bar and a chart's tick are off the baseline, or not beside the words."""
    last = words.box
    for at in list(boxes)[::way]:
        box = boxes[at]
        gap = box.left - last.right if way > 0 else last.left - box.right
        if not (
            -_OVERLAP < gap / words.size < _GAP
            and _NARROWEST < (box.right - box.left) / words.size < _WIDEST
            and (box.top - box.bottom) / words.size < _THICKEST
            and _LOWEST < ((box.top + box.bottom) / 2 - words.baseline) / words.size < _HIGHEST
        ):
            return
        yield at
        last = box


def _box(item: Any) -> _Box:
    from pypdfium2 import raw

    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *edges)
    return _Box(*(edge.value for edge in edges))


def _words(item: Any) -> _Words | None:
    """None for those that do not stand upright, or hang from their baseline as the sign for a root does."""
    from pypdfium2 import raw

    matrix, font_size = raw.FS_MATRIX(), ctypes.c_float()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    raw.FPDFTextObj_GetFontSize(item, font_size)
    box, size = _box(item), font_size.value * matrix.d
    return (
        _Words(box, size, matrix.f) if size > 0 and not matrix.b and matrix.f - box.bottom < _DEEPEST * size else None
    )
