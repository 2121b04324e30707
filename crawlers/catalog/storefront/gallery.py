"""The pictures that a page shows of its product."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote, urlsplit

from crawlers.catalog.pictures import Picture, background_of, distinct, picture_in_page
from crawlers.catalog.storefront.region import Region, likeness
from crawlers.catalog.storefront.view import Box

_GALLERY = re.compile(r"galler|zoom|fotorama|(?:product|main|item|pdp) ?(?:\w+ )?(?:ima?ge?|photo|media|picture|cover)")
_DECORATION = re.compile(r"logo|icon|badge|banner|payment|sprite|avatar|flag|rating|\bstars?\b|social", re.IGNORECASE)
_RESIZED = re.compile(r"(?:\.(?:jpe?g|png|gif|webp|avif)|[-_](?:\d+x\d*|x\d+)(?![a-z\d])).*", re.IGNORECASE)
_MAX_PICTURES = 30
_MAX_BOXES = 300


def find_pictures(region: Region, base: str) -> list[Picture]:
    """Those of the gallery or named like the product, or else the nearest."""
    sure, others = [], []
    for box, picture in _shown(region, base):
        if _is_sure(region, box, picture):
            sure.append(picture)
        elif _is_image(box) and not (box.link or _DECORATION.search(picture.url) or _is_small(box)):
            shared = region.shared(box)
            others.append((shared.end - shared.start, region.distance(box), picture))
    nearest = min((size for size, distance, _ in others if distance <= 40), default=0)
    found = sure or [one for size, distance, one in others if size == nearest and distance <= 40]
    return distinct(found)[:_MAX_PICTURES]


def has_gallery(region: Region) -> bool:
    return any(_is_sure(region, box, picture) for box, picture in _shown(region, region.view.url))


def rest_of_gallery(region: Region, base: str, declared: Picture) -> list[Picture]:
    """Markup often names only the first picture. The others stand in the same place of the template as that one."""
    rows: dict[tuple[str, Box | None], dict[str, Picture]] = {}
    for box, picture in _shown(region, base):
        if not box.link and _is_sure(region, box, picture) and (picture.spare or not _is_small(box)):
            rows.setdefault((box.place, region.shared(box)), {}).setdefault(_original(picture.url), picture)
    first = _original(declared.url)
    row = next((row for row in rows.values() if first and first in row and len(row) > 1), {})
    return [picture for name, picture in row.items() if name != first][: _MAX_PICTURES - 1]


def _shown(region: Region, base: str) -> Iterator[tuple[Box, Picture]]:
    pictured = (box for box in region.view.boxes if _is_image(box) or _is_backdrop(box))
    for box in islice((box for box in pictured if region.distance(box) <= 200), _MAX_BOXES):
        if region.is_own(box) and not _DECORATION.search(box.names):
            picture = (picture_in_page if _is_image(box) else background_of)(box.node, base)
            if picture:
                yield box, picture


def _is_image(box: Box) -> bool:
    return box.tag in ("img", "amp-img")


def _is_backdrop(box: Box) -> bool:
    """An empty element whose background links to its full size."""
    is_linked = box.parent is not None and box.parent.tag == "a" and not box.link
    is_linked = is_linked and not (box.parent and (box.parent.attributes.get("href") or "#").startswith("#"))
    return is_linked and box.start == box.end and "url(" in (box.attributes.get("style") or "")


def _is_sure(region: Region, box: Box, picture: Picture) -> bool:
    around = (outer for outer in box.up(6) if not outer.holds(region.title))
    if any(_GALLERY.search(outer.names) for outer in around):
        return True
    return likeness(region.view.text(region.title), picture.description) >= 0.8


def _is_small(box: Box) -> bool:
    sizes = (box.attributes.get(name) or "" for name in ("width", "height"))
    return any(re.fullmatch("[0-9]{1,5}", size) and int(size) < 100 for size in sizes)


def _original(url: str) -> str:
    """A file's name without what a shop adds to it for each size."""
    return _RESIZED.sub("", unquote(urlsplit(url).path).rpartition("/")[2])
