"""The objects that a page embeds for its scripts: JSON wherever it stands, and flat JavaScript literals."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from crawlers.web.page import Page

_MAX_OBJECTS = 50_000
_MAX_FAILURES = 200
_MAX_BRACES = 10_000
_PRICED = re.compile("[pP]rice")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_JSON_IN_STRING = re.compile(r"""(?:JSON\.parse\(|\.push\(\[\d,)\s*(["'])((?>(?!\1)[^\\]|\\.)*+)\1""")
_PRODUCT_VARIABLE = re.compile(r"(?i)\b(?:current_?)?product(?:_?(?:data|json|info))?\s*=\s*$")
_VARIANTS_VARIABLE = re.compile(r'(?i)\b(?:product_?)?varia(?:nt|tion)s(?:_?(?:data|json))?\s*=\s*(?=\[\s*\{\s*")')
_MEMBER = re.compile(r"""[{,]\s*["']?(\w{1,40})["']?\s*:\s*(?:"([^"]*)"|'([^']*)'|([\d.]+|true|false)(?=\s*[,}]))""")
_HOLDERS = "[data-product_variations], [data-product], [data-product-json], [data-variants], [data-page], [data-props]"
_DECODER = json.JSONDecoder(strict=False)


def objects_in(page: Page) -> Iterator[dict[str, Any]]:
    """Every object, at any depth, of the data that speaks of a price."""
    queue = list(_documents(page))
    seen: set[int] = set()
    for value in queue:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if len(seen) > _MAX_OBJECTS:
            return
        if isinstance(value, dict):
            yield value
        queue += [part for part in (value.values() if isinstance(value, dict) else value) if type(part) in (dict, list)]


def variants_variable(page: Page) -> list[Any]:
    """The list that a script calls the variants, with or without prices. Of several, none is known to be the page's."""
    scripts = (text for node in page.tree.css("script") if "aria" in (text := node.text()))
    found = [match for text in scripts for match in _VARIANTS_VARIABLE.finditer(text)]
    try:
        return list(_DECODER.raw_decode(found[0].string, found[0].end())[0]) if len(found) == 1 else []
    except (ValueError, RecursionError):
        return []


def _documents(page: Page) -> Iterator[Any]:
    for node in page.tree.css(_HOLDERS):
        for name, value in node.attributes.items():
            if name.startswith("data-") and value and _PRICED.search(value):
                is_list = "varia" in name
                yield from ({"variants": found} if is_list else found for found in _json_in(value))
    for node in page.tree.css("script"):
        kind, text = (node.attrs.get("type") or "").lower(), node.text()
        if "ld+json" in kind or "template" in kind or not _PRICED.search(text):
            continue
        if node.attrs.get("id") == "__NUXT_DATA__":
            yield from _revived(text)
            continue
        for match in _JSON_IN_STRING.finditer(text):
            yield from _json_in(_unescaped(match[2]))
        yield from _json_in(text)
        if "json" not in kind:
            yield from _literals(text)


def _json_in(text: str) -> Iterator[Any]:
    position = failures = 0
    while failures < _MAX_FAILURES and (start := _JSON_START.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, failures = start.start() + 1, failures + 1
        else:
            is_named = _PRODUCT_VARIABLE.search(text[max(0, start.start() - 30) : start.start()])
            yield {"product": value} if is_named else value


def _unescaped(text: str) -> str:
    """The value of a JavaScript string."""
    text = re.sub(
        r"""\\x(\w\w)|\\(.)|(")""",
        lambda m: f"\\u00{m[1]}" if m[1] else '\\"' if m[3] else "'" if m[2] == "'" else m[0],
        text,
    )
    try:
        return str(_DECODER.decode(f'"{text}"'))
    except ValueError:
        return ""


def _literals(text: str) -> Iterator[dict[str, Any]]:
    """The plain members of JavaScript objects, such as those that pages hand to their analytics."""
    open_objects: list[list[str]] = [[]]
    position = 0
    for brace in islice(re.finditer("[{}]", text), _MAX_BRACES):
        open_objects[-1].append(text[position : brace.start()])
        position = brace.end()
        if brace[0] == "{":
            open_objects.append([])
        elif len(open_objects) > 1 and _PRICED.search(own := "{" + "null".join(open_objects.pop())[:4000] + "}"):
            yield {key: double or single or bare for key, double, single, bare in _MEMBER.findall(own)}


def _revived(text: str) -> Iterator[Any]:
    """Nuxt writes one flat array, in which a member's value is the index of another entry."""
    try:
        flat = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return
    if not isinstance(flat, list):
        return
    made: list[Any] = [type(entry)() if isinstance(entry, dict | list) else entry for entry in flat]

    def at(index: object) -> Any:
        return made[index] if type(index) is int and 0 <= index < len(made) else None

    for entry, value in zip(flat, made, strict=True):
        if isinstance(entry, dict):
            value.update({key: at(index) for key, index in entry.items()})
        elif isinstance(entry, list):
            value.extend(map(at, entry))
    yield made
