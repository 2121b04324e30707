"""What holds for any spider's item: its URL has no session id, and it dates from a certain time."""

import hashlib
import json
import sqlite3
import time
from datetime import UTC, datetime
from typing import Any

from crawlers.outputs import Item
from crawlers.web.urls import without_ids

TIME_FIELDS = ("time_retrieved", "timestamp_crawl")

_MEDIA_RESULT = {"url", "path", "checksum", "status"}
"""What Scrapy's media pipelines note of a file."""


def with_clean_url(item: Item) -> Item:
    """The item, or a copy whose `url` has lost its session and tracking ids."""
    url = item.get("url") if isinstance(item, dict) else None
    return item | {"url": clean} if isinstance(url, str) and (clean := without_ids(url)) != url else item


def stated_time(item: Item) -> float | None:
    """When the item says that it was retrieved."""
    return next(filter(None, (unix_time(item.get(field)) for field in TIME_FIELDS)), None)


def unix_time(text: object) -> float | None:
    """Of an ISO 8601 time. One in the future counts as now, or it would keep every later version out."""
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return min(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), time.time())


def page_times(db: sqlite3.Connection) -> dict[str, float]:
    """When a run last read each of its pages, by the URL without ids."""
    visits = db.execute("SELECT url, time FROM visits WHERE verdict = 'done' ORDER BY number")
    return {without_ids(url): read_at for url, read_at in visits}


def is_media_result(value: Any) -> bool:
    is_shaped = isinstance(value, dict) and value.keys() == _MEDIA_RESULT
    return is_shaped and isinstance(value["url"], str) and isinstance(value["checksum"], str)


def default_key(item: Item) -> str:
    """Its `url`, or else a digest of it. Whether this crawl downloaded its files or found them stored has no part."""
    if isinstance(url := item.get("url"), str) and url:
        return url
    return _hashed(_with_status(item, "downloaded"))


def earlier_keys(item: Item) -> list[str]:
    """The other keys that an earlier release may have given an item without a `url`, by the status of its files."""
    forms = (item, _with_status(item, "uptodate"), _with_status(item, "cached"))
    first = _with_status(item, "downloaded")
    return [_hashed(form) for form in forms if form != first]


def _with_status(item: Item, status: str) -> Item:
    return item | {
        name: [each | {"status": status} if is_media_result(each) else each for each in value]
        for name, value in item.items()
        if isinstance(value, list)
    }


def _hashed(item: Item) -> str:
    text = json.dumps(item, sort_keys=True, default=str)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:32]}"
