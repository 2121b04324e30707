"""What an item says, apart from when and how it was fetched, and how two versions of it differ."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import orjson

from crawlers.outputs import Item
from crawlers.runs.counters import without_counters
from crawlers.runs.items import TIME_FIELDS, is_media_result
from crawlers.web.urls import without_ids

FETCH_FIELDS = frozenset(
    {*TIME_FIELDS, "timestamp", "scraped_at", "crawled_at", "fetched_at", "retrieved_at", "download_latency"}
)

FILES = "checksums of files"
"""In an item's content: the checksum of each file that was downloaded for it, by its URL. It is no field itself."""

_TEXT_FIELDS = ("text", "description")
_SIGNATURE = re.compile(
    rb"(?<=[?&])(?:_|token|nonce|_wpnonce|csrf\w*|sig|signature|expires|policy|x-amz-[\w-]+|x-goog-[\w-]+)=[^&\"\\\s]*",
    re.IGNORECASE,
)
_LINK = re.compile(rb'"(https?://[^"\\\s?;]*[?;][^"\\\s]*)"')
_NAMES = ("sku", "name", "@id", "key")
"""Fields that tell the members of a list apart."""


def without(item: Item, fields: Collection[str]) -> Item:
    return {name: value for name, value in item.items() if name not in fields}


def digest(content: Item) -> str:
    """Equal for versions that differ only in counters, tokens, the order of fields, or the item's or a file's URL."""
    files = _files_of(content)
    fields = {name: _steady(name, value, files) for name, value in content.items() if name not in ("url", FILES)}
    return hashlib.blake2b(_steady_json(fields), digest_size=12).hexdigest()


def differences(old: Item, new: Item, later: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    """The old and new value of each field that changed, under a path such as `variants[M].price`.

    Gaining a field that `later` names is no change.
    """
    before, after = _files_of(old), _files_of(new)
    for url in before.keys() | after.keys():  # one version may name a file that it did not download
        before.setdefault(url, after.get(url, url))
        after.setdefault(url, before[url])

    def is_same(path: str, was: Any, now: Any) -> bool:
        return _steady_json(_steady(path, was, before)) == _steady_json(_steady(path, now, after))

    found = _differences("", without(old, [FILES]), without(new, [FILES]), is_same)
    return {
        path: {"old": was, "new": now}
        for path, was, now in found
        if was is not None or path.rpartition(".")[2] not in later
    }


def is_same_content(old: Item, new: Item, later: Collection[str] = ()) -> bool:
    """As with `digest`, the item's URL aside. This also holds where only one of them has downloaded a file."""
    return not differences(without(old, ["url"]), without(new, ["url"]), later)


def _differences(
    path: str, old: Any, new: Any, is_same: Callable[[str, Any, Any], bool]
) -> Iterator[tuple[str, Any, Any]]:
    if old == new or (path and is_same(path, old, new)):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(f"{path}.{name}" if path else name, old.get(name), new.get(name), is_same)
    elif members := _members(old, new):
        before, after = members
        for name in before | after:
            yield from _differences(f"{path}[{name}]", before.get(name), after.get(name), is_same)
    else:
        yield path, old, new


def _members(old: Any, new: Any) -> tuple[dict[Any, Any], dict[Any, Any]] | None:
    """Two lists of objects, by a field that names them or else by their places."""
    if not (isinstance(old, list) and isinstance(new, list) and all(isinstance(each, dict) for each in old + new)):
        return None
    for field in _NAMES:
        before, after = (
            {each[field]: each for each in side if isinstance(each.get(field), str)} for side in (old, new)
        )
        if len(before) == len(old) and len(after) == len(new) and (field == "sku" or len(old + new) > 2):
            return before, after
    return (dict(enumerate(old)), dict(enumerate(new))) if len(old) == len(new) else None


def _files_of(content: Item) -> dict[str, str]:
    results = (each for value in content.values() if isinstance(value, list) for each in value)
    return {each["url"]: each["checksum"] for each in results if is_media_result(each)} | dict(content.get(FILES, ()))


def _steady(name: str, value: Any, files: Mapping[str, str]) -> Any:
    if name in _TEXT_FIELDS and isinstance(value, str):
        return without_counters(value)
    return _by_checksum(value, files) if files and name != "url" else value


def _by_checksum(value: Any, files: Mapping[str, str]) -> Any:
    """Only its bytes show whether a file under `?v=2` is the one that was under `?v=1`."""
    if isinstance(value, list):
        return [_by_checksum(each, files) for each in value]
    if is_media_result(value):
        return value["checksum"]
    if isinstance(value, dict):
        return {name: _by_checksum(each, files) for name, each in value.items()}
    return files.get(value, value) if isinstance(value, str) else value


def _steady_json(value: Any) -> bytes:
    try:
        text = orjson.dumps(value, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:
        text = json.dumps(value, sort_keys=True, default=str).encode()
    if b"=" not in text:
        return text
    return _LINK.sub(lambda link: _SIGNATURE.sub(b"", b'"%s"' % without_ids(link[1].decode()).encode()), text)
