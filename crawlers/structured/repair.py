"""From a block's text to JSON, with the gentlest repair that works. Valid JSON is never touched."""

import json
import re
from html import unescape
from typing import Any

import orjson

from crawlers.processes.light_work import needs_limits
from crawlers.structured.lenient import number, read_leniently
from crawlers.structured.limits import MAX_BLOCK_CHARACTERS, MAX_DEPTH, MAX_MENDED_CHARACTERS, TooDeep, Unreadable

GUESSED = "structure guessed"

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19  # orjson would round an integer beyond 64 bits
_OPENING = re.compile(r"(?>\s*+(?>//|/\*)?+\s*+(?:<!\[CDATA\[|<!--)(?>\s*+\*/)?+)++")
_CLOSING = re.compile(r"(?:(?://|/\*)?\s*(?:\]\]>|-->)(?:\s*\*/)?\s*)+\Z")
_ENCODED = re.compile(r"[\s\[{]*+&(?:amp;)?(?:quot|#0*34|#[xX]0*22);")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json(text: str, *, may_guess: bool = True) -> tuple[Any, list[str]]:
    """A block's value and the repairs that it took. Raises Unreadable."""
    if len(text) > MAX_BLOCK_CHARACTERS:
        raise Unreadable(f"larger than {MAX_BLOCK_CHARACTERS // 1024**2} MiB")
    data = text.encode(errors="replace")
    if _LONG_NUMBER not in data.translate(_DIGITS_TO_ZERO):
        try:
            value = orjson.loads(data)
        except orjson.JSONDecodeError:
            pass
        else:
            if data.count(b"{") + data.count(b"[") > MAX_DEPTH:
                _check_depth(value)
            return value, []
    value, repairs = _mend(text, may_guess=may_guess)
    _check_depth(value)
    spelt = json.dumps(value, ensure_ascii=False)
    if _SURROGATE.search(spelt):
        return json.loads(_SURROGATE.sub("\ufffd", spelt)), [*repairs, "lone surrogates"]
    return value, repairs


def _mend(text: str, *, may_guess: bool) -> tuple[Any, list[str]]:
    try:
        return _exact(text), []
    except ValueError as error:
        cause = f"not JSON ({error})"
    if len(text) > MAX_MENDED_CHARACTERS:
        raise Unreadable(f"{cause}, and over the {MAX_MENDED_CHARACTERS // 1024**2} MiB that is repaired")
    text, repairs = _unwrap(text)
    try:
        return _exact(text), repairs
    except ValueError:
        pass
    try:
        return _exact(text, strict=False), [*repairs, "control characters"]
    except ValueError:
        pass
    try:
        value, slips = read_leniently(text)
    except ValueError:
        if not may_guess or (value := _guess(text)) is None:
            raise Unreadable(cause) from None
        slips = [GUESSED]
    return value, [*repairs, *slips] or ["stray characters"]


def _exact(text: str, *, strict: bool = True) -> Any:
    try:
        return json.loads(text, strict=strict, parse_int=number, parse_float=number, parse_constant=_refuse)
    except RecursionError:
        raise TooDeep from None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _unwrap(text: str) -> tuple[str, list[str]]:
    repairs = []
    if text.lstrip().startswith("\ufeff"):
        text = text.lstrip().lstrip("\ufeff")
        repairs.append("byte order mark")
    if opening := _OPENING.match(text):
        text = text[opening.end() :].rstrip()
        text = text[:-80] + _CLOSING.sub("", text[-80:])
        repairs.append("CDATA or comment wrapper")
    for _ in range(2):
        if _ENCODED.match(text):
            text = unescape(text)
            repairs.append("HTML entities")
    return text, list(dict.fromkeys(repairs))


def _guess(text: str) -> Any:
    """json-repair makes something of any text, so its answer counts only if that looks like JSON-LD."""
    needs_limits()
    import json_repair

    try:
        value = json.loads(
            json.dumps(json_repair.loads(text, skip_json_loads=True)),
            parse_int=number,
            parse_constant=lambda _: None,
        )
    except Exception:  # on text this broken it fails in ways of its own
        return None
    nodes = [node for node in (value if isinstance(value, list) else [value]) if isinstance(node, dict)]
    return [node for node in nodes if "@type" in node or "@graph" in node] or None


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return
    raise TooDeep
