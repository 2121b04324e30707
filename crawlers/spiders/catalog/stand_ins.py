"""In a refresh, an image that an item had stands in for one that cannot be had at its new address."""

import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from crawlers.catalog.pictures import Picture
from crawlers.outputs import Item, Save
from crawlers.runs.history import History
from crawlers.spiders.catalog.images import PageImages

_SCHEMA = "CREATE TABLE IF NOT EXISTS absent_images (page TEXT, file TEXT, PRIMARY KEY (page, file)) WITHOUT ROWID"
"""Images that failed and replaced none. They are no reason to keep an image that the page drops later."""


class Pictured(NamedTuple):
    item: Item
    notes: list[Save]


class StandIns:
    def __init__(self, db: sqlite3.Connection) -> None:
        db.execute(_SCHEMA)
        self._db = db

    def with_images(self, item: Item, fetched: PageImages) -> Pictured:
        """The item with the images that were fetched, and with its earlier ones in the places of those that failed."""
        failed = [picture for _, picture in fetched.failed]
        found = self._choose(item["url"], failed, fetched.images) if failed else {}
        images = list(fetched.images)
        for place, picture in reversed(fetched.failed):
            if picture in found:
                images.insert(place, found[picture])
        item = item | {"images": images}
        if main := next((image for picture, image in found.items() if picture.url == item.get("main_image")), None):
            item["main_image"] = main["url"]
        absent = [(item["url"], _file(picture.url)) for picture in failed if picture not in found]
        had = [(item["url"], _file(image["url"])) for image in images] if self._absent(item["url"]) else []
        notes = [
            Save("INSERT OR IGNORE INTO absent_images VALUES (?, ?)", absent),
            Save("DELETE FROM absent_images WHERE page = ? AND file = ?", had),
        ]
        return Pictured(item, [note for note, rows in zip(notes, (absent, had), strict=True) if rows])

    def _choose(
        self, page: str, failed: Sequence[Picture], kept: Sequence[dict[str, Any]]
    ) -> dict[Picture, dict[str, Any]]:
        """Pairs by the address without its query, then by the description, and then in order."""
        earlier = (History(self._db).latest(page) or {}).get("images") or ()
        spare = [
            old
            for old in earlier
            if "sha1" in old and not any(old["sha1"] == new["sha1"] or old["url"] == new["url"] for new in kept)
        ]
        absent, found = self._absent(page), dict[Picture, dict[str, Any]]()
        for fits in (_is_same_file, _is_described_alike, None):
            for picture in failed:
                if picture in found or (fits is not _is_same_file and _file(picture.url) in absent):
                    continue
                if old := next((old for old in spare if fits is None or fits(picture, old)), None):
                    spare.remove(old)
                    found[picture] = old
        return found

    def _absent(self, page: str) -> set[str]:
        return {file for (file,) in self._db.execute("SELECT file FROM absent_images WHERE page = ?", (page,))}


def _is_same_file(picture: Picture, image: dict[str, Any]) -> bool:
    return _file(image["url"]) in map(_file, picture.spellings)


def _is_described_alike(picture: Picture, image: dict[str, Any]) -> bool:
    return picture.description == image.get("description")


def _file(url: str) -> str:
    return url.partition("?")[0]
