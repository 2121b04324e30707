"""The lines of a PDF's pages as paragraphs and headings, without running heads and with broken words made whole."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from statistics import median
from typing import NamedTuple

BREAK = "\ufffe"
"""Stands for a hyphen at the end of a line."""
ROW = "\ufdd0"
"""Opens a line that is a row of a table. Alone on a line, it opens the table."""

_FULL_LINE = 0.8
_LONGEST_HEAD, _SHORTEST_RUN = 100, 3
_DIGITS = re.compile(r"\d+")
_NO_HEADING = re.compile(r"(?:[.,;]| \d+)$")  # a sentence, or a line of the table of contents
_CHAPTER = re.compile(r"^\d* ?(?:chapter \d+|appendix [a-z])\b", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"^\d{1,5}\b|\b\d{1,5}$")
_ROMAN = re.compile(r"(?<= )(?=[ivxl]+$)(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})$")
_LABEL = re.compile(r"([^\W\d_]+) (?:\d{1,3}|[A-Z])[.:] ")
_LEADER = re.compile(r" ?\.(?> ?\.){4,}+ ?(?=\w{1,6}$)")
"""The dots that lead to a page's number in a table of contents."""
_ITEM = re.compile(r"[•◦▪‣▶►▸●○■◆➢➤✓\uf0a7\uf0b7\uf0d8]\s*")
_ENTRY_END = re.compile(r" … (?:\d+|[ivxl]+)$")
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff60"
"""Chinese and Japanese, which break a line anywhere, and have letters as wide as two."""
_WIDE = re.compile(rf"[{_UNSPACED}\uac00-\ud7af]")
_WRAP = "\uffff"
_WRAP_IN_A_WORD = re.compile(rf"(?<=[{_UNSPACED}]){_WRAP}(?=[{_UNSPACED}])")
_WORD = re.compile(r"\w+")
_PAIR = re.compile(r"\b(?=(\w+-\w+))")
_BROKEN = re.compile(rf"(?<![\w{BREAK}])\w*(?:{BREAK}\w*)+")

_Place = tuple[int, int]
"""The index of a page, and of a line on it."""


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int | None


def text_of(pages: list[list[str]], outline: list[Bookmark]) -> str:
    headings = _headings(pages, outline)
    heads = _on_many_pages(pages) | _in_runs(pages) | _section_names(pages, outline) | _chapter_labels(pages)
    heads -= headings.keys()
    lines = [
        (_LEADER.sub(" … ", line), headings.get((page, at)))
        for page, lines in enumerate(pages)
        for at, line in enumerate(lines)
        if (page, at) not in heads
    ]
    return _mended(_joined(lines)) if lines else ""


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def _headings(pages: list[list[str]], outline: list[Bookmark]) -> dict[_Place, int]:
    """Each bookmark names one line, on its page or the next. The values are levels."""
    places: dict[str, list[_Place]] = defaultdict(list)
    wanted = {_key(mark.title) for mark in outline} - {""}
    for page, lines in enumerate(pages if wanted else []):
        for at, line in enumerate(lines):
            if (key := _key(line)) in wanted:
                places[key].append((page, at))
    found: dict[_Place, int] = {}
    for mark in outline:
        title = " ".join(mark.title.split())
        near = [
            (page, not pages[page][at].endswith(title), at)
            for page, at in places[_key(title)]
            if (mark.page is None or 0 <= page - mark.page <= 1) and (page, at) not in found
            if pages[page][at].endswith(title) or not _NO_HEADING.search(pages[page][at])
        ]
        if near:
            page, _, at = min(near)
            found[page, at] = mark.level
    return found


def _edges(pages: list[list[str]]) -> list[tuple[_Place, str]]:
    """The short lines that begin or end a page of several lines."""
    return [
        ((page, at), lines[at])
        for page, lines in enumerate(pages)
        for at in (0, len(lines) - 1)
        if len(lines) > 2 and len(lines[at]) < _LONGEST_HEAD and not lines[at].startswith(ROW)
    ]


def _on_many_pages(pages: list[list[str]]) -> set[_Place]:
    """A first or last line that a third of the pages have, numbers aside, is a page's number or the like."""
    counts = Counter(_DIGITS.sub("0", line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    repeated = {line for line, count in counts.items() if count >= max(3, len(pages) / 3)}
    repeated |= {"0"} if len(pages) > 2 else set()
    return {place for place, line in _edges(pages) if _DIGITS.sub("0", line) in repeated}


def _in_runs(pages: list[list[str]]) -> set[_Place]:
    """A chapter's head is on each of its pages or on every other one, and only a page's number in it changes.

    Its first use stays if those words stand nowhere before it, since it may be a title or a table's header.
    """
    runs: dict[tuple[bool, str], list[list[_Place]]] = defaultdict(list)
    for (page, at), line in _edges(pages):
        if _key(line) and not line.endswith((".", ",", ";", ":")):
            counted = (f"{line[: n.start()]}\n{int(n[0]) - page}{line[n.end() :]}" for n in _PAGE_NUMBER.finditer(line))
            for form in dict.fromkeys((line, *counted, _ROMAN.sub("\n", line))):
                earlier = runs[at == 0, form]
                if not earlier or page - earlier[-1][-1][0] > 2:
                    earlier.append([])
                earlier[-1].append((page, at))
    heads: set[_Place] = set()
    for page, at in (run[0] for each in runs.values() for run in each if len(run) >= _SHORTEST_RUN):
        before = {_key(_CHAPTER.sub("", line)) for lines in pages[max(0, page - 2) : page] for line in lines}
        if _key(_CHAPTER.sub("", pages[page][at])) in before:
            heads.add((page, at))
    return heads | {place for each in runs.values() for run in each if len(run) >= _SHORTEST_RUN for place in run[1:]}


def _chapter_labels(pages: list[list[str]]) -> set[_Place]:
    """Heads that change too often to form runs, as "CHAPTER 2. NESTS 2.1. SITES" and "Chapter 2: Nests 14" do.

    A third of the pages open with that word. The line ends in its page's number, or is in capitals where labels repeat.
    """
    tops = {page: found for (page, at), line in _edges(pages) if at == 0 and (found := _LABEL.match(line))}
    words = Counter(found[1] for found in tops.values())
    labels = Counter(found[0] for found in tops.values())
    numbers = {page: found.string.rpartition(" ")[2] for page, found in tops.items()}
    offsets = {page: int(number) - page for page, number in numbers.items() if _PAGE_NUMBER.fullmatch(number)}
    counted = Counter(offsets.values())
    return {
        (page, 0)
        for page, found in tops.items()
        if words[found[1]] >= max(_SHORTEST_RUN, len(pages) / 3)
        and (
            (page in offsets and counted[offsets[page]] >= _SHORTEST_RUN)
            or (found.string.isupper() and len(labels) * 2 <= len(tops))
        )
    }


def _section_names(pages: list[list[str]], outline: list[Bookmark]) -> set[_Place]:
    """A page's first line that names a section which began on an earlier page, and is still open."""
    marks = sorted(((mark.page, mark) for mark in outline if mark.page is not None), key=lambda each: each[0])[::-1]
    heads, open_sections = set[_Place](), dict[int, str]()
    for (page, at), line in _edges(pages):
        while marks and marks[-1][0] < page:
            mark = marks.pop()[1]
            open_sections = {level: key for level, key in open_sections.items() if level < mark.level}
            open_sections[mark.level] = _key(_CHAPTER.sub("", mark.title))
        key = _key(_CHAPTER.sub("", line))
        if at == 0 and key and key in open_sections.values() and (line[-1].isalnum() or line[-1] in "?!"):
            heads.add((page, at))
    return heads


def _joined(lines: list[tuple[str, int | None]]) -> str:
    """A line that stops well short of the margin ends its paragraph."""
    # A row's length says nothing of the margin, so it counts as a short line.
    widths = sorted(_width(line) for line, _ in lines if not line.startswith(ROW))
    width = median(widths[len(lines) // 2 - len(lines) :] or [0])
    parts = []
    for is_table, group in groupby(lines, key=lambda each: each[0].startswith(ROW)):
        run = list(group)
        parts += [_table(run)] if is_table else _paragraphs(run, width)
    text = _WRAP_IN_A_WORD.sub("", "".join(parts)).replace(_WRAP, " ")
    return "\n\n".join(filter(None, map(str.strip, text.split("\n\n"))))


def _table(rows: Iterable[tuple[str, int | None]]) -> str:
    return "\n\n" + "\n".join(row.removeprefix(ROW) for row, _ in rows) + "\n\n"


def _paragraphs(lines: Iterable[tuple[str, int | None]], width: float) -> list[str]:
    parts: list[str] = []
    for line, level in lines:
        if level is not None:
            parts.append(f"\n\n{'#' * min(level + 1, 6)} {line}\n\n")
            continue
        item = _ITEM.match(line)
        end = "" if line.endswith(BREAK) else _WRAP if _width(line) >= _FULL_LINE * width else "\n\n"
        end = "\n\n" if _ENTRY_END.search(line[-10:]) else end
        if line.startswith("#") and (not parts or parts[-1].endswith("\n")):
            line = f"\\{line}"  # A comment in code is no heading.
        parts += [f"\n\n- {line[item.end() :]}" if item else line, end]
    return parts


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _mended(text: str) -> str:
    """A hyphen at a line's end stays if it belongs to the word, as its form or its other uses show."""
    if BREAK not in text:
        return text
    whole = _BROKEN.sub(" ", text).casefold()
    words, pairs = Counter(_WORD.findall(whole)), Counter(_PAIR.findall(whole))
    breaks = [found.casefold().split(BREAK)[:2] for found in _BROKEN.findall(text)]
    joined = sum(words[left + right] > pairs[f"{left}-{right}"] for left, right in breaks)
    breaks_words = 3 * joined >= sum(f"{left}-{right}" in pairs for left, right in breaks)

    def is_real(left: str, right: str, is_compound: bool) -> bool:
        first, second = left.casefold(), right.casefold()
        if not (breaks_words and first[-1:].isalpha() and second[:1].isalpha()):
            return True
        if (hyphened := pairs[f"{first}-{second}"]) != words[first + second]:
            return hyphened > words[first + second]
        are_words = all(len(part) > 3 and part in words for part in (first, second))
        return is_compound or are_words or (left[-1].islower() and right.istitle())

    def mend(found: re.Match[str]) -> str:
        is_compound = "-" in text[max(0, found.start() - 1) : found.end() + 1]
        word, *rest = found[0].split(BREAK)
        for part in rest:
            word += "-" * is_real(word, part, is_compound) + part
        return word

    return _BROKEN.sub(mend, text)
