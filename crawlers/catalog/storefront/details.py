"""The description, breadcrumbs and rating that a page shows for its product."""

import re
from itertools import groupby, islice, takewhile

from crawlers.catalog.storefront.region import Region
from crawlers.catalog.storefront.view import Box, Text

_DESCRIPTION = re.compile(r"descri|beschreibung|omschrijving|\bopis\b|\bdesc\b")
_OWN_DESCRIPTION = re.compile(r"\b(?:tabs?|product|item)\b")
_RATING = re.compile(r"(?<![\d.,])([0-5](?:[.,]\d\d?)?) ?(?:out of|of|/|von|sur|de|su|van|z|из) ?5(?![\d/])")
_RUNNING = ("p", "ul", "ol", "h3", "h4", "blockquote")
_OPENING, _SHORTEST_OPENING = 40, 15
_MAX_BOXES = 300


def find_description(region: Region) -> str | None:
    view = region.view
    named = islice((box for box in view.boxes if _DESCRIPTION.search(box.names)), _MAX_BOXES)
    for box in sorted(named, key=lambda box: box.start < region.title.start):
        if box.holds(region.title) or box.tag in ("a", "li", "button"):
            continue
        # Above the title, a plain "description" may be the site's own.
        is_sites = box.start < region.title.start and not _OWN_DESCRIPTION.search(box.names)
        if is_sites or region.distance(box) > 300 or not region.is_own(box):
            continue
        text = _lines(region, box)
        if not text and box.parent:  # The box holds only a heading.
            after = box.parent.children[box.parent.children.index(box) + 1 :][:30]
            text = "\n".join(
                filter(None, (_lines(region, one) for one in takewhile(lambda one: one.tag == "p", after)))
            )
        is_label = len(text.split()) <= 3 and _DESCRIPTION.search(text.lower())
        if len(text) >= 15 and not is_label:
            return text
    return None


def summarised_text(region: Region, summary: str) -> str | None:
    """The run of paragraphs that the page's `<meta>` description begins, where no class names it as a description."""
    opening = _squeezed(summary).rstrip(".…")[:_OPENING]
    if len(opening) < _SHORTEST_OPENING:
        return None
    for box in region.view.boxes:
        is_near = box.tag == "p" and box.start >= region.title.end and region.distance(box) <= 60
        if is_near and _squeezed(region.view.text(box)).startswith(opening) and region.is_own(box):
            return "\n".join(filter(None, (_lines(region, one, with_heading=True) for one in _run_from(box))))
    return None


def _run_from(first: Box) -> list[Box]:
    """A paragraph, and the running text that follows it up to anything with a name of its own."""
    beside = first.parent.children if first.parent else [first]
    onwards = beside[beside.index(first) :][:_MAX_BOXES]
    return list(takewhile(lambda one: one.tag in _RUNNING and one.names in ("", first.names), onwards))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _lines(region: Region, box: Box, *, with_heading: bool = False) -> str:
    lines: dict[int, list[str]] = {}
    for text in region.view.texts[box.start : min(box.end, box.start + 300)]:
        if lines or with_heading or not text.box.in_heading:
            lines.setdefault(text.line, []).append(text.words)
    return "\n".join(re.sub(r" (?=[.,;:!?](?: |$))", "", " ".join(line)) for line in lines.values())


def find_breadcrumbs(region: Region) -> list[str]:
    for box in region.view.boxes:
        is_trail = "crumb" in box.names or "crumb" in (box.attributes.get("aria-label") or "").lower()
        if is_trail and 2 <= box.end - box.start <= 24 and not (box.holds(region.title) and box.end - box.start > 12):
            steps = (step.strip(" /›»>|→\\") for step in _steps(region.view.texts[box.start : box.end]))
            return list(dict.fromkeys(step for step in steps if re.search(r"\w", step) and not step.endswith(":")))
    return []


def _steps(texts: list[Text]) -> list[str]:
    """The texts of one link are one step."""

    def link_around(text: Text) -> object:
        return next((box for box in text.box.up(4) if box.tag == "a"), None) or object()

    return [" ".join(text.words for text in step) for _, step in groupby(texts, link_around)]


def find_rating(region: Region) -> float | None:
    """Only one that says that it is out of five, right by the title."""
    for box in region.view.boxes:
        if re.search(r"rating|\bstars?\b", box.names) and region.distance(box) <= 15 and region.is_own(box):
            said = (box.attributes.get("aria-label"), box.attributes.get("title"), region.view.text(box, 4))
            if match := _RATING.search(" | ".join(filter(None, said))):
                return float(match[1].replace(",", ".")) or None
    return None
