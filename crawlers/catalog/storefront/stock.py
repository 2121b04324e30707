"""Whether the page lets a shopper buy the product."""

import re
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from crawlers.catalog.storefront import stock_words, words
from crawlers.catalog.storefront.region import Region
from crawlers.catalog.storefront.view import Box
from crawlers.catalog.variants import GONE

_BUY_NAMES = re.compile(
    r"add ?(?:to)? ?(?:shopping )?(?:cart|bag|basket)|(?:cart|basket) add|\bbuy ?(?:now"
    r"|button|btn)|(?:btn|button) (?:buy|cart)\b"
    r"|\bto ?(?:cart|basket)"
)
_STOCK_NAMES = re.compile(r"stock|availab|inventory|sold ?out|dispo|lager|voorraad|delivery (?:status|information)")
_CHOICE_NAMES = re.compile(r"swatch|\bsizes?\b|variant|variation|option|tooltip|store")
_ORDER_FIELD = re.compile(r"qty|quantit|menge|anzahl|cantidad|(?:cart|basket)\W?add|add\W?(?:to)?\W?(?:cart|basket)")
_ONE_STATE = re.compile(r"\bout|\boos\b|sold|unavail|\bnot?\b|error|message|msg|warning")
_SPENT_NAMES = re.compile(r"sold ?out|out ?of ?stock|\b(?:not |non |un)(?:orderable|purchasable|buyable)")
_COUNT_LABEL = re.compile(r"(?i)(?:stock|availability|(?:lager)?bestand|voorraad|остаток)\W*")
_FIRST_STEP = re.compile(r"(?i)add|(?:select|choose) (?:an? |your )?(?:size|options?)")
_REACH = 120


class Button(NamedTuple):
    box: Box
    is_enabled: bool
    state: str | None
    """What its label says of the stock."""


class Stock(NamedTuple):
    state: str
    is_stated: bool
    """In words, and not only by a button that works."""
    box: Box
    may_be_hidden: bool = False
    """Its class names this one state, as those do that a theme puts in every page for a style sheet to hide."""


def buy_buttons(region: Region) -> list[Button]:
    """The product's own, the nearest first."""
    found = []
    for box in region.view.boxes:
        if box.end - box.start > 5 or region.is_aside(box):
            continue
        given = box.attributes
        is_input = box.tag == "input" and (given.get("type") or "").lower() in ("submit", "button", "image")
        is_control = is_input or box.tag in ("button", "a") or "btn" in box.names or "button" in box.names
        is_control = is_control or "onclick" in given or given.get("role") == "button" or "cart" in box.names
        is_leaf = box.start < box.end and not box.children and not box.in_heading
        if not (is_control or (is_leaf and _is_only_buy(region.view.text(box)))):
            continue
        labels = (region.view.text(box), *map(given.get, ("value", "aria-label", "title", "alt")))
        pictured = (inner.attributes.get("alt") for inner in box.children[:2])
        label = next(filter(None, chain(labels, pictured)), "").lower()
        names = f"{box.names} {(given.get('name') or '').replace('-', ' ').replace('_', ' ').lower()}"
        is_named = _BUY_NAMES.search(names) or given.get("name") == "add"
        is_worded = len(label) <= (25 if box.tag == "a" else 45) and words.BUY.search(label)
        if (is_named or is_worded) and "wish" not in names and region.is_own(box):
            controls = [inner for inner in box.inside(6) if inner is box or inner.tag in ("button", "input")]
            is_enabled = not any(map(_is_disabled, controls))
            # Some buttons hold a label for each state, and a style sheet shows one.
            state = None if is_enabled and words.BUY.match(label) else stock_words.stock_in(label[:60])
            if not (state or is_enabled) and _SPENT_NAMES.search(box.own_names):
                state = "OutOfStock"
            found.append(Button(box, is_enabled, state))
    return sorted(found, key=lambda button: (region.is_hidden(button.box), region.distance(button.box)))


def _is_only_buy(text: str) -> bool:
    return 3 < len(text) <= 25 and bool(words.BUY.fullmatch(text.lower()))


def _is_disabled(box: Box) -> bool:
    given = box.attributes
    return (
        "disabled" in given or given.get("aria-disabled") == "true" or "disabled" in (given.get("class") or "").split()
    )


def contact_button(region: Region) -> Box | None:
    for box in region.view.boxes:
        if box.tag in ("button", "a") and region.distance(box) <= _REACH:
            if words.CONTACT.match(label := region.view.text(box, 3).lower()):
                return box
            if box.tag == "button" and words.CONTACT_VERB.fullmatch(label) and region.is_own(box):
                return box
    return None


def find_stock(region: Region, buttons: list[Button], places: Collection[str]) -> Stock | None:
    """Themes keep a "Sold out" badge in every page for a style sheet to hide, so a button that works outranks one."""
    shown = [button for button in buttons if not region.is_hidden(button.box)]
    if shown and shown[0].state not in (None, "InStock"):
        return Stock(str(shown[0].state), True, shown[0].box)
    labelled, loose = _statements(region, places)
    works = next((button for button in shown if button.is_enabled), None)
    if labelled and not works:
        return labelled[0]
    if works:
        ready = [stock for stock in labelled[:3] if stock.state == "InStock"]
        sure = [stock for stock in labelled if not stock.may_be_hidden]
        waits = [stock for stock in loose if stock.state in ("InStock", "PreOrder", "BackOrder")]
        return [*ready, *sure, *waits, Stock("InStock", False, works.box)][0]
    if loose:
        return next((stock for stock in loose if stock.is_stated), loose[0])
    if shown and not _has_choices(region):
        return None
    # A button that waits for a size to be chosen, or for a script, is disabled or hidden too.
    way = buttons[0].box if buttons else contact_button(region) or _way_to_order(region)
    return Stock("InStock", False, way) if way else None


def has_spent_button(region: Region) -> bool:
    """Whether a button says "Sold out" or "Notify me" where it would say "Add to cart"."""
    for box in region.view.boxes:
        if box.tag in ("button", "input") and region.distance(box) <= 40 and region.is_own(box):
            label = (region.view.text(box, 3) or box.attributes.get("value") or "")[:60].lower()
            is_off = _is_disabled(box) and stock_words.stock_in(label) == "OutOfStock" and not re.search(r"\d", label)
            if is_off or stock_words.AWAITED.search(label):
                return True
    return False


def order_field(region: Region) -> Box | None:
    """The cart's form, or a field for the quantity."""
    for box in region.view.boxes:
        name = (box.attributes.get("name") or box.attributes.get("action") or "").lower()
        is_field = box.tag in ("form", "input", "select") and _ORDER_FIELD.search(f"{name} {box.names}")
        if (
            (is_field or _BUY_NAMES.search(box.names))
            and region.distance(box) <= 3 * _REACH
            and not region.in_card(box)
        ):
            return box
    return None


def _way_to_order(region: Region) -> Box | None:
    """Where a script draws the button: a form or a field for it, or a promise of delivery."""
    if field := order_field(region):
        return field
    for text, box, _ in region.view.texts[region.title.start : region.title.end + _REACH]:
        says_so = len(text) <= 60 and (words.BUY.match(text.lower()) or words.DELIVERED.search(text.lower()))
        says_so = says_so or (box.tag == "button" and not _is_disabled(box) and _FIRST_STEP.fullmatch(text))
        if says_so and not region.is_hidden(box) and not region.in_card(box) and not region.title.holds(box):
            return box
    return None


def _has_choices(region: Region) -> bool:
    choices = (box for box in region.view.boxes if box.tag == "select" or _CHOICE_NAMES.search(box.names))
    return any(region.distance(box) <= 40 and region.is_own(box) for box in choices)


def _statements(region: Region, places: Collection[str]) -> tuple[list[Stock], list[Stock]]:
    """Those that a label or a class says are about stock, and the others; the nearest first."""
    view = region.view
    labelled, loose = [], []
    first = max(0, region.title.start - 10)
    for index, (text, box, _) in enumerate(view.texts[first : region.title.end + _REACH], first):
        if (
            text.isdecimal()
            and len(text) < 7
            and _COUNT_LABEL.fullmatch(view.line_before(index))
            and region.is_own(box)
        ):
            labelled.append(Stock("InStock" if int(text) else "OutOfStock", True, box))
        if len(text) > 90 or region.title.holds(box) or not (state := stock_words.stock_in(text.lower())):
            continue
        near = [outer for outer in box.up(3) if not outer.holds(region.title)]
        names = " ".join(outer.names for outer in near)
        goes_on = len(text.rpartition(" ")[2]) <= 2  # "Available in <a>2 stores</a>"
        clause = f"{text} {view.line_after(index)}" if goes_on else text
        if stock_words.NOT_ABOUT_STOCK.search(clause.lower()) or region.is_hidden(box) or not region.is_own(box):
            continue
        is_choice = any(outer.tag in ("option", "label", "select") for outer in near) or _CHOICE_NAMES.search(names)
        if is_choice or (box.link and state != "OutOfStock") or stock_words.STOCK_LABEL.fullmatch(text):
            continue
        if state == "InStock" and (answer := stock_words.ANSWER.search(f"{text} {view.text_at(index + 1)}".lower())):
            labelled.append(Stock("OutOfStock" if answer["no"] else "InStock", True, box))
            continue
        is_fragment = text.lower() == "sold" and (view.line_before(index) or view.line_after(index))  # "120 sold"
        if text.endswith(":") or is_fragment:
            continue
        has_label = stock_words.STOCK_LABEL.fullmatch(view.line_before(index)) or stock_words.STOCK_LABEL.match(text)
        is_named = _STOCK_NAMES.search(names) and not re.search("badge|label|notif|alert|popup", names)
        if not has_label and state == "OutOfStock" and stock_words.AWAITED.search(text.lower()):
            loose += [Stock(state, False, box)] if region.distance(box) <= 40 else []
        elif has_label or is_named or box.place in places:
            labelled.append(Stock(state, True, box, not has_label and bool(_ONE_STATE.search(names))))
        elif (region.distance(box) <= 40 and len(text) <= (30 if state == "InStock" else 70)) or (
            state in GONE and stock_words.THIS_PRODUCT.search(text.lower())
        ):
            loose.append(Stock(state, True, box))
    return (
        sorted(labelled, key=lambda stock: region.distance(stock.box)),
        sorted(loose, key=lambda stock: region.distance(stock.box)),
    )
