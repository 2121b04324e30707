"""The variants that a page offers in a menu, a table or a row of buttons."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from crawlers.catalog.prices import Mention
from crawlers.catalog.storefront import stock_words, words
from crawlers.catalog.storefront.region import Region
from crawlers.catalog.storefront.view import Box
from crawlers.catalog.variants import MAX_VARIANTS, Variant

_VARIANT_NAMES = re.compile(r"varia|option|attribute|child|^id$")
_VARIANT_MENU = re.compile(r"\bvaria(?:nt|tion)s?\b")
_SIZE_LIST = re.compile(r"\bsizes?\b(?! (?:guide|chart))")
_REST = re.compile(r"\s+[-–—:|]\s+|\s*\(|:\s|\n")
_GONE_NAMES = re.compile(r"sold ?out|out ?of ?stock|unavailable|disabled")


def find_choices(region: Region, amounts: Callable[[str], list[Mention]]) -> list[Variant]:
    """Only where the product varies in one way: with two menus, the page does not say which pairs exist."""
    groups = [(name, options) for name, options in _groups(region) if len(options) > 1]
    if len({tuple(label for label, _ in options) for _, options in groups}) != 1:
        return []
    name, options = groups[0]
    variants = []
    for label, box in options[:MAX_VARIANTS]:
        one = choice(label, amounts)
        is_off = "disabled" in box.attributes or _GONE_NAMES.search(box.names)
        one = replace(
            one,
            color=one.name if words.COLOR.search(name) else None,
            size=one.name if words.SIZE.search(name) else None,
            availability=one.availability or ("OutOfStock" if is_off else None),
            id=box.attributes.get("value"),
        )
        variants.append(one)
    return variants


def among_choices(variants: list[Variant], region: Region) -> list[Variant]:
    """Empty unless the page offers one of them. A part of a name is a color or a size if such a menu has it."""
    menus = list(_groups(region)) if variants else []
    groups = [(name, {_REST.split(label)[0] for label, _ in options}) for name, options in menus]
    keys = {key for _, options in menus for label, box in options for key in (label, box.attributes.get("value"))}
    offered = {key.casefold() for key in keys.union(*(labels for _, labels in groups)) if key}
    if not any(key and key.casefold() in offered for one in variants for key in (one.id, one.sku, *_parts(one))):
        return []

    def chosen(variant: Variant, kind: re.Pattern[str]) -> str | None:
        parts = _parts(variant)
        return next((part for name, labels in groups if kind.search(name) for part in parts if part in labels), None)

    return [
        replace(one, color=one.color or chosen(one, words.COLOR), size=one.size or chosen(one, words.SIZE))
        for one in variants
    ]


def _parts(variant: Variant) -> list[str]:
    name = variant.name or ""
    return [name, *re.split(r" [/-] |, ", name)]


def choice(label: str, amounts: Callable[[str], list[Mention]]) -> Variant:
    """From a label such as "Large - $12 (sold out)". A surcharge is no price."""
    name = _REST.split(label)[0]
    rest = label[len(name) :]
    prices = [one.price for one in amounts(rest) if one.sign and not re.search(r"\+|\(-", one.before)]
    return Variant(name=name, price=prices[0] if prices else None, availability=stock_words.stock_in(label.lower()))


def _groups(region: Region) -> Iterator[tuple[str, list[tuple[str, Box]]]]:
    view = region.view
    radios: dict[str, list[tuple[str, Box]]] = {}
    for box in view.boxes:
        if box.tag in ("table", "ul", "div") and len(box.children) <= 60 and region.distance(box) <= 40:
            yield from _listed(region, box)
        is_radio = box.tag == "input" and box.attributes.get("type") == "radio"
        if not (is_radio or box.tag == "select") or region.distance(box) > 100 or not region.is_own(box):
            continue
        name = (box.attributes.get("name") or "").lower()
        if is_radio:
            is_alone = box.parent is not None and box.parent.tag == "label"
            label = (
                view.text(box.parent)
                if is_alone and box.parent
                else "".join(t.words for t in view.texts[box.start :][:1])
            )
            radios.setdefault(name, []).append((label, box))
            continue
        before = view.texts[box.start - 1].words.lower()[:20] if box.start else ""
        named = f"{name} {box.names} {before}"
        if (_varies(name, named) or _VARIANT_MENU.search(box.own_names)) and not re.search(
            "qty|quantity", f"{name} {box.names}"
        ):
            options = [one for one in box.inside(MAX_VARIANTS) if one.tag == "option"]
            labelled = (
                (view.text(one), one) for one in options if one.attributes.get("value", "x") not in ("", "0", None)
            )
            yield named, [(label, one) for label, one in labelled if label and not words.CHOOSE.match(label.lower())]
    yield from ((name, options) for name, options in radios.items() if _varies(name, name))


def _listed(region: Region, box: Box) -> Iterator[tuple[str, list[tuple[str, Box]]]]:
    """The rows of a table of sizes with their prices, or the entries of a list of sizes."""
    view = region.view
    if box.tag == "table":
        head, *rows = [one for one in box.inside(MAX_VARIANTS) if one.tag == "tr"] or [box]
        titles = view.text(head).lower()
        if not (words.PRICE_LABEL.search(titles) and _varies(titles, titles) and region.is_own(box)):
            return
        if not any(row.start < head.end for row in rows):  # A table around another only lays the page out.
            entries = [row for row in rows if _is_entry(row, head)]
            yield view.text_at(head.start).lower(), [(" | ".join(map(view.text, row.children)), row) for row in entries]
    elif _SIZE_LIST.search(box.names) and region.is_own(box) and not region.is_hidden(box):
        entries = [one for one in box.children if one.tag in ("li", "button") and one.end - one.start == 1]
        if len(entries) == len(box.children) and all(len(view.text(one)) <= 12 for one in entries):
            yield "size", [(view.text(one), one) for one in entries]


def _is_entry(row: Box, head: Box) -> bool:
    """A short row with no name is a note on the one above."""
    cells = row.children
    return bool(cells) and (cells[0].start < cells[0].end or len(cells) >= len(head.children))


def _varies(name: str, named: str) -> bool:
    return bool(_VARIANT_NAMES.search(name) or words.SIZE.search(named) or words.COLOR.search(named))
