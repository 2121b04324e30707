"""Finds a crawl's records in a feed to which release 0.1.0 appended them, keeping no note of where.

Each of its runs added a document of its own, in the order of the responses, and a CSV table had the first item's
columns alone. So records are known one by one: by their URL and time, or else by all that they hold.
"""

import hashlib
import json
import mmap
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from crawlers.runs.items import TIME_FIELDS, with_clean_url

Bytes: TypeAlias = bytes | mmap.mmap

_TOKENS = {
    "lines": rb"(?P<record>[^\n]+)(?:\n|\Z)",
    "csv": rb'(?P<record>(?>[^"\n]++|"[^"]*+(?:"|\Z))++)(?:\n|\Z)',
    "json": rb"(?m)(?P<opening>\[\n)(?=\{)|^(?P<closing>\]\n?)|^(?P<record>\{\n(?s:.*?)^\}|\{[^\n]*?),?(?:\n|\Z)",
    "xml": rb"(?ms)(?P<opening><\?xml[^>]*>\n<items>\n)|^(?P<closing></items>\n?)"
    rb"|^(?P<record>(?P<indent> +)<item>\n.*?^(?P=indent)</item>|<item>.*?(?:</item>$|\Z))\n?",
}
_XML_FIELD = re.compile(rf"<(url|{'|'.join(TIME_FIELDS)})>([^<]*)<")


class _Token(NamedTuple):
    kind: Literal["opening", "record", "closing"]
    start: int
    end: int
    text: str


def without_crawl(old: Bytes, new: Bytes, layout: str, encoding: str, delimiter: str) -> Iterator[slice]:
    """The parts of `old` that stay. Each record of `new` takes out one at most, since others may have its like."""
    at = 0
    for start, end in _Search(old, new, layout, encoding, delimiter).stretches() if layout in _TOKENS else ():
        yield slice(at, start)
        at = end
    yield slice(at, len(old))


class _Search:
    def __init__(self, old: Bytes, new: Bytes, layout: str, encoding: str, delimiter: str) -> None:
        self._old, self._new, self._layout, self._encoding = old, new, layout, encoding
        mark = re.escape(delimiter)
        self._cell = re.compile(rf'{mark}(?:"((?>[^"]++|"")*+)"|([^{mark}]*))')
        self._delimiter = delimiter
        self._header = next((self._cells(row.text) for row in self._tokens(new)), []) if layout == "csv" else []
        self._ours = cache(self._identities)
        self._taken: Counter[tuple[tuple[str, ...], bytes]] = Counter()

    def stretches(self) -> Iterator[tuple[int, int]]:
        """Runs of the crawl's records, with the opening and the closing of a document that holds no others."""
        old, start, end = self._old, -1, -1
        before: _Token | None = None
        for token, is_ours in self._judged():
            if start >= 0 and not (is_ours and token.start == end):
                opens = before and before.kind == "opening" and before.end == start
                is_whole = token.start == end and token.kind != "record"
                # The first header stays, as the new table's columns were chosen by it.
                if before and opens and is_whole and (self._layout != "csv" or before.start or end == len(old)):
                    start, end = before.start, token.end if token.kind == "closing" else end
                elif self._layout == "json" and is_whole and old[start - 2 : start] == b",\n":
                    start, end = start - 2, end - old[end - 1 : end].count(b"\n")
                yield start, end
                start = -1
            if is_ours:
                start, end = token.start if start < 0 else start, token.end
            else:
                before = token

    def _judged(self) -> Iterator[tuple[_Token, bool]]:
        columns: list[str] = []
        is_ours = False
        for token in self._tokens(self._old):
            if self._layout == "csv" and (not token.start or self._is_header(token.text)):
                columns, token = self._cells(token.text), token._replace(kind="opening")
            if token.kind != "record":
                is_ours = False
            else:
                identity = self._identity(token.text, columns, columns)
                key = tuple(columns), identity
                if is_known := self._taken[key] < self._ours(key[0])[identity]:
                    self._taken[key] += 1
                is_ours = is_known or (is_ours and self._is_torn(token))
            yield token, is_ours
        yield _Token("opening", len(self._old), len(self._old), ""), False

    def _is_torn(self, token: _Token) -> bool:
        """By a kill, in the middle of the file's last record."""
        if token.end < len(self._old):
            return False
        if self._layout == "csv":
            return bool(token.text.count('"') % 2) or self._old[-1:] != b"\n"
        return not token.text.endswith("</item>") if self._layout == "xml" else _object(token.text) is None

    def _identities(self, columns: tuple[str, ...]) -> Counter[bytes]:
        records = (token for token in self._tokens(self._new) if token.kind == "record")
        rows = (token for token in records if token.start or self._layout != "csv")
        return Counter(self._identity(row.text, self._header, list(columns)) for row in rows)

    def _identity(self, text: str, header: list[str], columns: list[str]) -> bytes:
        fields: dict[str, Any]
        if self._layout == "csv":
            cells = dict(zip(header, self._cells(text), strict=False))
            fields = {name: cells.get(name, "") for name in columns}
        elif self._layout == "xml":
            fields = {"text": text} | dict(reversed(_XML_FIELD.findall(text)))
        else:
            fields = _object(text) or {"text": text}
        fields = with_clean_url(fields)
        if fields.get("url") and (times := [fields[name] for name in TIME_FIELDS if fields.get(name)]):
            fields = {"url": fields["url"], "times": times}  # A stored item may have gained images since.
        return hashlib.blake2b(json.dumps(fields, sort_keys=True).encode(), digest_size=12).digest()

    def _tokens(self, data: Bytes) -> Iterator[_Token]:
        for found in re.finditer(_TOKENS[self._layout], data):
            if (record := found["record"]) is not None:
                yield _Token("record", *found.span(), record.decode(self._encoding, errors="replace"))
            else:
                yield _Token("opening" if found["opening"] else "closing", *found.span(), "")

    def _is_header(self, text: str) -> bool:
        cells = self._cells(text)
        return bool(cells) and set(cells) <= set(self._header)

    def _cells(self, text: str) -> list[str]:
        """Not by the csv module, whose limit on a cell's size is less than many a page."""
        cells = self._cell.findall(self._delimiter + text.removeprefix("\ufeff").rstrip("\r"))
        return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
