"""The amounts that a page shows, and which of them is the product's price."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from crawlers.catalog.currencies import SIGN
from crawlers.catalog.periods import period_after, period_before
from crawlers.catalog.prices import Mention, Price, is_unit_price
from crawlers.catalog.storefront import words
from crawlers.catalog.storefront.region import Region
from crawlers.catalog.storefront.view import Box, Text, View, are_near

SURE = 4.0
"""The score of a price that may overrule markup."""
LIKELY = 0.0

_MAX_TAGS = 600
_MAX_TEXT = 120
_WORD = re.compile(r"[^\W\d_]{4}")
_DIGIT = re.compile(r"\d")
_DECIMALS = re.compile(r"\d([.,])\d\d?(?![\d.,])")
_CENTS = re.compile(r"[.,]? ?(?:\d\d|[-–]+)(?![\d%.,])\s?(\D{0,5})")
_ALSO_A_WORD = re.compile("r|ft|FT|DIN|kn|kN|ALL|TOP|PEN|CUP|MAD|GEL|SOS|BOB|AMD|SVC|DT|SR|QR|JD|KD|DH")
BARE_NUMBER = re.compile(r"\d[\d\s.,'’]*[-–]?")
_SAID_OF_OTHERS = re.compile(r"[%!|]|(?:free|incl\w*\.?) (?:shipping|delivery|tax|vat)(?! (?:on|over|above|from|for))")
"""Where what stands before an amount has come to an end, as in "Save 20%" and "Free shipping"."""
_PRICE_NAMES = re.compile(r"pric|preis|prix|preci?o|prezz|prijs|\bpris|\bcena|fiyat|\bcost|amount|money|harga")
_NOW_NAMES = re.compile(r"\b(?:sales?|special|final|current|now|our|new|actual|offer|promo|reduced|discounted|main)")
_FORMER_NAMES = re.compile(
    r"\b(?:old|was|compare|rrp|msrp|mrp|uvp|before|original|previous|prev|former"
    r"|retail)(?:price)?\b|\blist ?price|price list\b"
    r"|non sale"
)
_USUAL_NAMES = re.compile(r"\b(?:regular|standard|normal|base)")
_OTHER_NAMES = re.compile(
    r"\b(?:sav(?:e|ed|ings?)|shipping|delivery|install?ments?|financ\w*|credit|per unit|unit price|price unit"
    r"|warranty|ecotax|tier|loyalty|points|coupon|filter|(?:ex|excl|excluding"
    r"|without) (?:vat|tax)|discount (?:amount|value))\b"
)
_MONTHLY_NAMES = re.compile(r"\bmonthly\b")


@dataclass(eq=False, slots=True)
class Tag:
    """An amount on the page."""

    price: Price
    box: Box
    index: int
    has_sign: bool
    before: str
    after: str
    score: float = 0.0
    is_former: bool = False
    period: str | None = None

    @property
    def stands_alone(self) -> bool:
        """Not a part of a sentence."""
        if _PRICE_NAMES.search(self.box.names) and self.box.in_heading:
            return True
        return len(self.before) + len(self.after) <= 40 and (
            len(self.before) <= 12 or bool(_PRICE_NAMES.search(self.box.names) or words.PRICE_LABEL.search(self.before))
        )

    @property
    def is_bid(self) -> bool:
        """An auction's highest, which has replaced the opening price."""
        return bool(words.BID.search(self.before) or words.BID.match(self.after))

    @property
    def is_named(self) -> bool:
        return any(_PRICE_NAMES.search(box.names) for box in self.box.up(3))


def written_decimal(view: View) -> str:
    """The decimal mark of the page's own prices, which is surer than the language that its template claims."""
    short = (text.words for text in view.texts if len(text.words) < 20)
    marks = Counter(match[1] for text in short if (match := _DECIMALS.search(text)) and SIGN.search(text))
    return marks.most_common(1)[0][0] if marks else ""


def find_tags(
    view: View, parse: Callable[[str], list[Mention]], declared: Collection[float], places: Collection[str]
) -> list[Tag]:
    """A number with no currency counts only if its class, its place on the site or the markup says it is a price."""
    tags: list[Tag] = []
    for index, last, text in _joined(view.texts):
        box = view.texts[index].box
        is_bare = bool(BARE_NUMBER.fullmatch(text)) and (
            any(_PRICE_NAMES.search(outer.names) for outer in box.up(2))
            or (bool(places) and box.place in places)
            or (bool(declared) and len(text) > 2 and any(one.price.amount in declared for one in parse(text)))
        )
        if not is_bare and not SIGN.search(text) and not _is_pence(text, box):
            continue
        found = [one for one in parse(text) if is_bare or not one.is_borrowed]
        if not any(_PRICE_NAMES.search(outer.names) for outer in box.up(3)):
            found = [one for one in found if not _ALSO_A_WORD.fullmatch(one.sign) or _DECIMALS.search(text)]
        for one in found:
            before = f"{view.line_before(index)} {one.before}" if one is found[0] else one.before
            after = f"{one.after} {view.line_after(last)}" if one is found[-1] else one.after
            # Words that stand beyond another amount are about that one.
            before = re.split(r"\d[.,]\d+|[$€£]\s?\d+|\d\s?[$€£]", before)[-1].strip(" $€£").lower()
            tags.append(
                Tag(one.price, box, index, bool(one.sign), before, re.split(r"\d[.,]\d", after)[0].strip().lower())
            )
        if len(tags) >= _MAX_TAGS:
            break
    return tags


def _is_pence(text: str, box: Box) -> bool:
    return len(text) <= 3 and text.endswith("p") and any(_PRICE_NAMES.search(outer.names) for outer in box.up(2))


def _joined(texts: list[Text]) -> Iterator[tuple[int, int, str]]:
    """Each short text with a number, with the sign and the cents that markup has cut off it."""
    used = -1
    for index, (text, box, _) in enumerate(texts):
        if index <= used or len(text) > _MAX_TEXT or not _DIGIT.search(text):
            continue
        has_sign = bool(SIGN.search(text))
        lead = texts[index - 1] if index - 1 > used else None
        if lead and not has_sign and text[0].isdigit() and are_near(lead.box, box, 3):
            sign = SIGN.fullmatch(lead.words.rpartition(" ")[2])
            if sign:
                text, has_sign = f"{sign[0]} {text}", True
        used = index
        for more, other, _ in texts[index + 1 : index + 4]:
            if not are_near(other, box, 3) or other.is_struck != box.is_struck:
                break
            if box.in_heading and not other.in_heading and _WORD.search(text):
                break  # A title that ends in a number.
            is_whole = not _DECIMALS.search(text) and bool(re.search(r"\d ?[.,€]?$", text))
            cents = _CENTS.fullmatch(more) if is_whole else None
            if cents and (not cents[1].strip("* ") or (not has_sign and SIGN.match(cents[1]))):
                text += " " + more
            elif is_whole and more in (".", ","):
                text += more
            elif not has_sign and _is_its_sign(text, more):
                text += " " + more[:_MAX_TEXT]
            else:
                break
            used, has_sign = used + 1, bool(SIGN.search(text))
        yield index, used, text


def _is_its_sign(text: str, following: str) -> bool:
    """Not after a title such as "Desk 140 cm", where the sign begins the price below."""
    ends_in_number = bool(re.search(r"\d[\s.,*–—-]*$", text))
    is_sign = SIGN.match(following) and (not _DIGIT.search(following[:6]) or re.fullmatch(r"€\d\d", following))
    return ends_in_number and bool(is_sign)


def rank(
    tags: list[Tag], region: Region, buttons: Sequence[Box], declared: Collection[float], places: Collection[str]
) -> list[Tag]:
    """The product's own amounts, the likeliest price first. `declared` are those in its markup and its scripts."""
    own = [tag for tag in tags if not region.in_card(tag.box) and not (tag.box.link and not region.title.link)]
    own = [tag for tag in own if not is_unit_price(tag.before, tag.after)]
    recurring: dict[Tag, float] = {}
    for tag in own:
        small = [box for box in tag.box.up(4) if box is tag.box or box.end - box.start <= 5]
        alone = [box for box in small if not any(_differs_within(box, tag, other) for other in own)] or [tag.box]
        names = " ".join(box.own_names for box in alone)
        tag.is_former = is_marked_former(tag, names)
        label = _SAID_OF_OTHERS.split(tag.before[-35:])[-1]
        is_other = bool(words.OTHER_AMOUNT_BEFORE.search(label) or words.OTHER_AMOUNT_AFTER.match(tag.after))
        is_other = is_other or (tag.before.endswith(("-", "+", "−")) and len(tag.before) == 1)
        has_other_name = _OTHER_NAMES.search(names)
        rate, is_monthly = period_after(tag.after), bool(_MONTHLY_NAMES.search(names))
        tag.period = rate or period_before(tag.before) or ("month" if is_monthly else None)
        for_period = 5.0 * (not is_other and rate in ("month", "week")) + 3.5 * (not has_other_name and is_monthly)
        if for_period and not (is_other or has_other_name) and (buttons or tag.is_named):
            recurring[tag] = for_period
        is_net = words.WITHOUT_TAX.search(tag.before[-20:]) or words.WITHOUT_TAX.search(tag.after[:14])
        to_button = min((abs(button.start - tag.index) for button in buttons), default=1000)
        shared = region.shared(tag.box)
        tag.score = (
            4
            + 2.5 * tag.is_named
            + 0.7 * bool(_NOW_NAMES.search(names) or tag.box.tag == "ins")
            + 0.7 * bool(words.PRICE_LABEL.search(tag.before))
            + 0.7 * tag.box.in_heading
            + 3.0 * tag.is_bid
            + 2.0 * (tag.price.amount in declared)
            + 4.0 * (tag.box.place in places)
            + max(0.0, 1.5 - to_button / 20)
            - 0.7 * math.log2(1 + min(region.distance(tag.box), 40 if to_button <= 5 else 10_000) / 4)
            - 0.3 * math.log2(1 + (shared.end - shared.start) / 30)
            - 2.5 * (not tag.has_sign)
            - 2.5 * (not tag.stands_alone)
            - 5.0 * is_other
            - 3.5 * bool(has_other_name)
            - for_period
            - 1.5 * bool(is_net)
            - 2.5 * bool(words.PER_UNIT.match(tag.after))
            - 2.5 * region.is_hidden(tag.box)
            - 6.0 * region.is_aside(tag.box)
            - 2.0 * (tag.box.tag in ("option", "label"))
            - 6.0 * (not tag.price.amount)
        )
    _admit_recurring(recurring, own, declared)
    own.sort(key=lambda tag: (-tag.score, tag.index))
    unnamed = [tag for tag in own if not _is_in_name(tag, region)]
    if any(tag.score >= SURE - 2 and not tag.is_former for tag in unnamed):
        own = unnamed
    _mark_current(own)
    _mark_replaced(own)
    return own


def is_marked_former(tag: Tag, names: str) -> bool:
    """By a stroke, by its label, or by the `names` of the boxes around it."""
    return tag.box.is_struck or bool(_FORMER_NAMES.search(names) or words.FORMER.search(tag.before))


def _admit_recurring(penalties: dict[Tag, float], tags: list[Tag], declared: Collection[float]) -> None:
    """An amount per month is an instalment beside another price. With no other, it is what a subscription costs."""
    if any(tag not in penalties and tag.score >= SURE - 2 for tag in tags):
        return
    for tag, penalty in penalties.items():
        is_instalment = words.INSTALMENT.search(tag.before) or words.INSTALMENT.search(tag.after)
        if not is_instalment and (not declared or tag.price.amount in declared):
            tag.score += penalty


def _is_in_name(tag: Tag, region: Region) -> bool:
    """As in "Gift card $50", whether in the title or where the page repeats it."""
    text = region.view.text_at(tag.index)
    is_title = region.title.holds(tag.box) or text == region.view.text(region.title)
    return is_title and bool(_WORD.search(SIGN.sub("", text))) and not _PRICE_NAMES.search(tag.box.names)


def _mark_current(ranked: list[Tag]) -> None:
    """Where a sale's state, such as `is-compare`, names both prices as former ones, the lower is the current one."""
    likely = [tag for tag in ranked if tag.score >= SURE - 2]
    if len(likely) < 2 or not all(tag.is_former for tag in likely):
        return
    low, high = sorted(likely[:2], key=lambda tag: tag.price.amount)
    is_state = any(re.search(r"\bis\b", box.names) for box in low.box.up(2))
    if is_state and low.price.amount < high.price.amount and not (low.box.is_struck or words.FORMER.search(low.before)):
        low.is_former = False


def _differs_within(box: Box, tag: Tag, other: Tag) -> bool:
    return box.start <= other.index < box.end and other.price.amount != tag.price.amount


def _mark_replaced(ranked: list[Tag]) -> None:
    """A price with a lower one right beside it is a former one, even if only a style sheet strikes it through."""
    for tag in ranked[:6]:
        is_usual = words.USUAL.search(tag.before) or _USUAL_NAMES.search(tag.box.names)
        for other in ranked[:6]:
            is_beside = abs(other.index - tag.index) <= (6 if is_usual else 3) and are_near(tag.box, other.box, 4)
            is_lower = 0.1 * tag.price.amount < other.price.amount < tag.price.amount
            is_range = bool(re.fullmatch(r"\W*[-–~]\W*|to|bis|à", tag.before))
            is_net = words.WITHOUT_TAX.search(f"{other.before} {other.after}")
            is_peer = other.score > tag.score - 1.4 and other.price.currency == tag.price.currency
            is_peer = is_peer and (len(other.before) <= 3 or bool(words.PRICE_LABEL.search(other.before)))
            is_peer = is_peer and (
                other.box.place != tag.box.place or other.box.parent is tag.box.parent or bool(is_usual)
            )
            if is_beside and is_lower and is_peer and not (other.is_former or is_range or is_net or tag.is_bid):
                tag.is_former = True


def choose(ranked: list[Tag]) -> tuple[Tag | None, Tag | None]:
    """The price, and the former price beside it."""
    now = next((tag for tag in ranked if not tag.is_former and tag.score >= LIKELY), None)
    if now is None:
        return None, None
    return now, former_of(now, ranked)


def former_of(now: Tag, ranked: list[Tag]) -> Tag | None:
    beside = (tag for tag in ranked if tag.is_former and abs(tag.index - now.index) <= 8)
    return next((tag for tag in beside if tag.price.amount > now.price.amount and tag.score >= LIKELY), None)
