"""Reading of a page's links only what the learner does not know yet."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from crawlers.focus.learning.features import FULL_LOOKS
from crawlers.focus.learning.table import WAITING, LinkTable
from crawlers.focus.tables import Sighting
from crawlers.web.urls import canonical

MAX_READ_LINKS = 10_000
"""On one page. New links beyond it are queued unscored."""


class Anchor(Protocol):
    """What is used of a `crawlers.web.page.Link`."""

    @property
    def text(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def context(self) -> str: ...
    @property
    def tag_path(self) -> str: ...


def anchor_bit(text: str) -> int:
    return 1 << zlib.crc32(text.encode(errors="replace")) % 63


def anchor_text(link: Anchor) -> str:
    text, title = link.text, link.title
    return f"{text} {title}" if title and title != text else text


def sight(
    table: LinkTable,
    links: Iterable[tuple[str, Anchor]],
    is_new: Callable[[str], bool | None],
    closeness: Mapping[str, float] | None = None,
) -> tuple[list[Sighting], list[str]]:
    """A page's sightings, and the new links that were past the limit.

    `is_new` is asked about URLs that the table lacks: True to queue one, False to only note it, None to ignore it.
    `closeness` is that of anchors to the topic, by their text.
    """
    sightings: list[Sighting] = []
    unread: list[str] = []
    known: dict[str, tuple[int, int] | None] = {}
    named: set[str] = set()
    read, rows, states = 0, table.rows, table.state.data
    for url, link in links:
        if (row := rows.get(key := url)) is None:
            row = rows.get(key := canonical(url))
        first = key not in named
        named.add(key)
        is_closed = row is not None and states[row] != WAITING
        if is_closed or ((row is not None or not first) and getattr(link, "is_repeat", False)):
            if first:
                sightings.append(url)
            continue
        if key not in known:
            if row is not None:
                known[key] = table.heard.item(row), table.looks.item(row)
            elif (new := is_new(url)) and read < MAX_READ_LINKS:
                known[key] = 0, 0
            else:
                known[key] = None
                sightings += [url] if new is not None else []
                unread += [url] if new else []
        if (so_far := known[key]) is None:
            continue
        (heard, looks), text = so_far, anchor_text(link)
        if (score := getattr(link, "score", None)) is not None:  # an entry of a search index
            sightings.append([url, text, "", link.tag_path, f"{score:.3f}"])
        elif not heard & (bit := anchor_bit(text)) and (read < MAX_READ_LINKS or looks >= FULL_LOOKS):
            known[key] = heard | bit, looks + 1
            read += looks < FULL_LOOKS
            around = [link.context, link.tag_path] if looks < FULL_LOOKS else ["", ""]
            measured = ["0", f"{closeness[link.text]:.3f}"] if closeness and link.text in closeness else []
            sightings.append([url, text, *around, *measured])
        elif first:
            sightings.append(url)
    return sightings, unread
