"""A number and a currency from a price, however it is spelt."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from crawlers.catalog.currencies import NO_DECIMALS, SIGN, THREE_DECIMALS, code_for

MAX_PRICE_TEXT = 500

_MARKS = str.maketrans(
    {"٫": ".", "٬": ",", "’": "'", "ʼ": "'", "–": "-", "—": "-"} | dict.fromkeys("\u200b\u200e\u200f\u061c\u2060")
)
_RAISED_CENTS = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹]{2})")
_SPLIT_DECIMALS = re.compile(r"(?<=\d) ?([.,]) ?(?=\d\d(?![\d.,%]))")
_NUMBER = re.compile(
    r"(?<!\d)(?<!\d[.,])(?P<whole>\d{1,3}(?:[ ']\d{3}(?!\d))+|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)"
    r"|[1-9]\d{0,2}(?P<group>[.,])\d{3}(?!\d)(?:(?P=group)\d{3}(?!\d))*|\d+)"
    r"(?:[.,](?P<fraction>\d+)|(?: |:| ?€ ?(?!\d\d ?€))(?P<cents>\d\d)(?![\d%]|[.,]\d| %)|[.,]-+)?"
    r"|(?<![\w.,])\.(?P<only>\d\d)(?!\d)"
)
_NOT_THE_PRICE = re.compile(
    r"\b(?:was|before|rrp|msrp|list price|regular price|original price(?: was)?|compare at|save|statt|uvp|vorher"
    r"|avant|antes|prima)\W*$",
    re.IGNORECASE,
)
_FREE = re.compile(r"\W*(?:free|gratis|grátis|gratuite?|gratuito|kostenlos|бесплатно|無料|免费)\W*", re.IGNORECASE)
_UP_TO = re.compile(r" ?- ?\d[\d., ]*")
_COUNT = re.compile(r"\d+ [^\W\d_]")
_MACHINE_NUMBER = re.compile(r"\d{1,15}(?:\.(\d+))?")


class Price(NamedTuple):
    amount: float
    currency: str | None


def parse_price(text: str, stated: str | None = None, local: Sequence[str] = ()) -> Price | None:
    """The price that a shopper would read in `text`: the first amount beside a currency, former prices aside.

    `stated` is the currency that the seed or the page's markup names. It is used when the text has none, and
    before the `local` ones to settle a sign such as `$`.
    """
    text = unicodedata.normalize("NFKC", _RAISED_CENTS.sub(" ", " ".join(text.split())[:MAX_PRICE_TEXT]))
    text = _SPLIT_DECIMALS.sub(r"\1", text.translate(_MARKS))
    signs = list(SIGN.finditer(text))
    ranked = []
    for number in _NUMBER.finditer(text):
        if text[number.end() :].lstrip().startswith("%") or len(number[0]) > 24:
            continue
        beside = [sign for sign in signs if _touches(text, sign, number)]
        lead = text[: min([number.start(), *(sign.start() for sign in beside)])]
        # In "2 $15.00" the sign is the next number's.
        borrowed = all(sign.start() >= number.end() and text[sign.end() :][:1].isdigit() for sign in beside)
        ranked.append(((not beside, bool(_NOT_THE_PRICE.search(lead)), borrowed), number, beside))
    if not ranked:
        return Price(0.0, stated) if _FREE.fullmatch(text) else None
    _, number, beside = min(ranked, key=lambda entry: entry[0])
    # A code outranks a sign: "$20 CAD".
    names = sorted((sign[0] for sign in beside or signs[:1]), key=lambda name: not re.match("[A-Z]{3}", name))
    currency = code_for(names[0], [stated, *local]) if names else stated
    return Price(_amount(number, currency), currency)


def join_pieces(pieces: Iterable[str]) -> str:
    """The text of a price that markup has cut up. Small cents stay with it, and a "10 left" beside it does not."""
    tidy = filter(None, (" ".join(piece.split()) for piece in pieces))
    return " ".join(
        f"| {piece}" if _COUNT.match(piece) and not SIGN.search(piece) else piece
        for piece in islice(tidy, MAX_PRICE_TEXT)
    )


def _touches(text: str, sign: re.Match[str], number: re.Match[str]) -> bool:
    """The sign after a range is that of both its ends."""
    between = text[min(sign.end(), number.end()) : max(sign.start(), number.start())]
    return not between.strip() or (sign.start() > number.start() and bool(_UP_TO.fullmatch(between)))


def _amount(number: re.Match[str], currency: str | None) -> float:
    whole = number["whole"] or "0"
    fraction = number["fraction"] or number["cents"] or number["only"] or ""
    if (
        currency in THREE_DECIMALS
        and number["group"]
        and not fraction
        and (number["group"] == "." or currency == "TND")
    ):
        whole, _, fraction = whole.rpartition(number["group"])
    return float(re.sub(r"\D", "", whole) + "." + (fraction or "0"))


def declared_price(value: object, currency: str | None, local: Sequence[str] = ()) -> Price | None:
    """A price from markup, where a point is the decimal mark. Many shops put the shopper's spelling there anyway."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Price(float(value), currency) if 0 <= value < 1e15 and math.isfinite(value) else None
    if not isinstance(value, str) or value.lstrip().startswith("-"):
        return None
    plain = _MACHINE_NUMBER.fullmatch(value.strip())
    if plain and not (currency in NO_DECIMALS and len(plain[1] or "") == 3):
        return Price(float(plain[0]), currency)
    price = parse_price(value, currency, local)
    return price and Price(price.amount, currency or price.currency)
