"""A JSON reader that gets past publishers' ordinary slips, and names each kind that it met."""

import json
import math
import re
from typing import Any

from crawlers.structured.limits import MAX_DEPTH, TooDeep

_GAP = r"(?>\s++|//[^\n]*+|/\*.*?\*/)*+"
_NEAR_GAP = r"(?>\s++|//[^\n]{0,300}+\n|/\*.{0,300}?\*/){0,40}+"
_KEY = r"""(?:"(?>[^"\\\n]|\\.){0,500}+"|'[^'\n]{0,200}+')\s*+:"""
_BARE_KEY = r"""[@\w$-]{1,80}+\s*+:\s*+(?:["'\[{]|(?:-?[\d.]++|true|false|null)\s*+[,}])"""
_CLOSED = rf"[}}\]]{_NEAR_GAP}(?:[,;\[\]{{}}]|{_KEY}|\Z)"
_SKIP = re.compile(_GAP, re.DOTALL)
# A quote ends a string only if what follows fits the string's place. Any other quote is a part of the text.
_AFTER_KEY = re.compile(rf"{_NEAR_GAP}:", re.DOTALL)
_AFTER_MEMBER = re.compile(
    rf"{_NEAR_GAP}(?:(?>,{_NEAR_GAP})++(?:{_KEY}|{_BARE_KEY}|}}|\Z)|{_CLOSED}|{_KEY}|\Z)", re.DOTALL
)
_AFTER_ELEMENT = re.compile(
    rf"""{_NEAR_GAP}(?:,{_NEAR_GAP}(?:["'\[\]{{,]|(?:[\d.eE+-]++|true|false|null)\s*+[,\]]|\Z)|{_CLOSED}|\Z)"""
    r"""|[ \t]*+\n\s*+["']""",
    re.DOTALL,
)
_MORE_MEMBERS = re.compile(rf",{_NEAR_GAP}{_KEY}", re.DOTALL)
_UP_TO_QUOTE = {quote: re.compile(rf"(?>[^{quote}\\]++|\\.)*+{quote}", re.DOTALL) for quote in "\"'"}
_ESCAPE = re.compile(r"(?>\\u[0-9a-fA-F]{4})++|\\.", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x1f]")
_WORD = re.compile(r"[@\w$.+-]+")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_CONSTANTS = {"true": True, "false": False, "null": None}
_OTHER_CONSTANTS = _CONSTANTS | dict.fromkeys(["none", "undefined", "nan", "infinity", "-infinity"])


def number(text: str) -> int | float | str:
    """A JSON number. One that 64 bits cannot hold becomes a string, so that no digit is lost."""
    if not text.lstrip("-").isdigit():
        return value if math.isfinite(value := float(text)) else text
    return int(text) if len(text) <= 20 and -(2**63) <= int(text) < 2**64 else text


def read_leniently(text: str) -> tuple[Any, list[str]]:
    """The value and the slips that were mended. Raises ValueError at a slip of another kind."""
    reader = _Reader(text)
    return reader.document(), list(reader.slips)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.slips: dict[str, None] = {}

    def document(self) -> Any:
        values: list[Any] = []
        while character := self._peek():
            if character in "{[":
                values.append(self._value(_AFTER_MEMBER, 1))
            elif values and isinstance(values[-1], dict) and _MORE_MEMBERS.match(self.text, self.at):
                self._note("object closed early")
                values[-1].update(self._object(1))
            elif values and character in ",;}]":
                self._note("stray punctuation")
                self.at += 1
            else:
                raise self._error()
        if len(values) > 1:
            self._note("several values in one block")
        return values[0] if len(values) == 1 else values

    def _note(self, slip: str) -> None:
        self.slips[slip] = None

    def _error(self) -> ValueError:
        return ValueError(f"not JSON at character {self.at}")

    def _peek(self) -> str:
        """Moves to the next character that counts, and gives it."""
        gap = _SKIP.match(self.text, self.at)
        assert gap is not None
        if "/" in gap[0]:
            self._note("comments")
        self.at = gap.end()
        return self.text[self.at : self.at + 1]

    def _value(self, after: re.Pattern[str], depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise TooDeep
        character = self._peek()
        if character == "{":
            return self._object(depth)
        if character == "[":
            return self._array(depth)
        if character in _UP_TO_QUOTE:
            return self._string(after)
        if character in (",", "}") and after is _AFTER_MEMBER:
            self._note("missing value")
            return None
        word = self._word()
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        if _NUMBER.fullmatch(word):
            return number(word)
        self._note("unquoted value")
        if self._peek() not in (",", "}", "]"):
            raise self._error()
        return _OTHER_CONSTANTS.get(word.lower(), word)

    def _word(self) -> str:
        word = _WORD.match(self.text, self.at)
        if word is None:
            raise self._error()
        self.at = word.end()
        return word[0]

    def _has_more(self, closer: str, *, first: bool) -> bool:
        """Passes the commas before the next entry, or the closing bracket."""
        commas = 0
        while (character := self._peek()) == ",":
            commas += 1
            self.at += 1
        expected = 0 if first or character == closer else 1
        if commas != expected:
            self._note("extra comma" if commas > expected else "missing comma")
        self.at += character == closer
        return character != closer

    def _object(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        self.at += 1
        while self._has_more("}", first=not members):
            if self._peek() in _UP_TO_QUOTE:
                key = self._string(_AFTER_KEY)
            else:
                key = self._word()
                self._note("unquoted key")
            if self._peek() != ":":
                raise self._error()
            self.at += 1
            members[key] = self._value(_AFTER_MEMBER, depth + 1)
        return members

    def _array(self, depth: int) -> list[Any]:
        elements: list[Any] = []
        self.at += 1
        while self._has_more("]", first=not elements):
            elements.append(self._value(_AFTER_ELEMENT, depth + 1))
        return elements

    def _string(self, after: re.Pattern[str]) -> str:
        quote, start = self.text[self.at], self.at + 1
        if quote == "'":
            self._note("single quotes")
        self.at = start
        while True:
            part = _UP_TO_QUOTE[quote].match(self.text, self.at)
            if part is None:
                raise self._error()
            self.at = part.end()
            if after.match(self.text, self.at):
                break
            if after is _AFTER_KEY:
                raise self._error()
            self._note("unescaped quotes")
        content = self.text[start : self.at - 1]
        if _CONTROL.search(content):
            self._note("control characters")
        return _ESCAPE.sub(self._unescape, content)

    def _unescape(self, escape: re.Match[str]) -> str:
        try:
            return str(json.loads(f'"{escape[0]}"'))
        except ValueError:
            self._note("bad escapes")
            return "'" if escape[0] == "\\'" else escape[0]
