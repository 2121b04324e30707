"""The prices that a page holds ready in a box for each variant, of which a script shows the chosen one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from crawlers.catalog.storefront.price_tags import Tag, is_marked_former
from crawlers.catalog.storefront.region import Region
from crawlers.catalog.storefront.stock_words import stock_in
from crawlers.catalog.storefront.view import Box
from crawlers.catalog.variants import Variant

_OF_A_VARIANT = re.compile(r"varia|sku|price", re.IGNORECASE)
_JOINT = re.compile(r"[-_]")
_MOST_TEXTS = 8


def with_shown_prices(variants: list[Variant], region: Region, tags: list[Tag]) -> list[Variant]:
    """A box names its variant's SKU or id, as `id="variation-A1"` and `data-sku="A1"` do."""
    places = {code: at for at, one in enumerate(variants) if not one.price for code in (one.id, one.sku) if code}
    if len(places) < 2:
        return variants
    kinds: dict[str, dict[int, Box]] = defaultdict(dict)
    for box in region.view.boxes:
        if 0 < box.end - box.start <= _MOST_TEXTS:
            for kind, code in _codes(box):
                if code in places and _OF_A_VARIANT.search(kind) and region.is_own(box):
                    kinds[kind].setdefault(places[code], box)
    readings = (
        [_as_shown(one, boxes[at], region, tags) if at in boxes else one for at, one in enumerate(variants)]
        for boxes in kinds.values()
        if len(boxes) > 1
    )
    return max(readings, key=lambda read: sum(one.price is not None for one in read), default=variants)


def _codes(box: Box) -> Iterator[tuple[str, str]]:
    """What may be a code, each after the name that it stands under."""
    for name, value in box.attributes.items():
        if value and name == "id":
            yield from ((value[: joint.end()], value[joint.end() :]) for joint in _JOINT.finditer(value[:100]))
        elif value and name.startswith("data-"):
            yield name, value


def _as_shown(variant: Variant, box: Box, region: Region, tags: list[Tag]) -> Variant:
    """A surcharge is no price, and neither is one of two amounts that nothing tells apart."""
    own = [tag for tag in tags if box.start <= tag.index < box.end and not tag.before.endswith(("+", "-", "−"))]
    former = [tag for tag in own if is_marked_former(tag, tag.box.own_names)]
    prices = {tag.price for tag in own if tag not in former}
    return replace(
        variant,
        price=prices.pop() if len(prices) == 1 else None,
        regular_price=max((tag.price.amount for tag in former), default=None),
        availability=variant.availability or stock_in(region.view.text(box).lower()),
    )
