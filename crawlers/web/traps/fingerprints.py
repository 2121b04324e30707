"""Digests of a page that ignore what a server can vary for ever at no cost."""

import re
from urllib.parse import unquote

from crawlers.dates import MONTHS
from crawlers.web.page import Page
from crawlers.web.traps.notes import digest
from crawlers.web.traps.shapes import DATE, TOKEN, shape_of

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_CALENDAR_WORDS = frozenset(spelling.encode() for name in MONTHS + _DAYS for spelling in (name, name[:3]))
_ZERO = ord("0")
_PLAIN = bytes(
    byte if byte > 127 else _ZERO if chr(byte).isdigit() else ord(chr(byte).lower()) if chr(byte).isalpha() else 32
    for byte in range(256)
)
_CLOCK = re.compile(r"(?<![\d:])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|(?<![\d.])\d{1,4}\.\d{1,9} ?(?:ms|s|secs?|seconds?)\b")
_NUMBER = re.compile(r"(?<![A-Za-z0-9])[0-9]{1,7}(?![A-Za-z0-9])")
_DIGITS = re.compile(r"[0-9]+")


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_PLAIN).split()


def wording(page: Page) -> str:
    """Of the text without numbers, ids, names of months and days, and the words of the page's own URL."""
    ignored = _CALENDAR_WORDS.union(_words(unquote(page.url)))
    words = [word for word in _words(page.text) if word not in ignored and (_ZERO not in word or not word.isascii())]
    return digest(b" ".join(words).replace(b"0", b""))


def particulars(page: Page) -> str:
    """Of what sets apart real pages with the same wording: their figures, their images and where they lead."""
    family, kind, _ = shape_of(page.url)
    own = [int(number) for number in _NUMBER.findall(page.url.split("/", 3)[3])]
    echoes = {number + step for number in own for step in range(-5, 6)}  # "page 8" and its neighbours in the pager
    figures = [int(number) for number in _NUMBER.findall(_CLOCK.sub("", page.text))]
    if kind == "dated":
        figures = [number for number in figures if number > 53 and not 1000 <= number < 3000]
    targets = {link.url for link in page.links if kind == "dated" or shape_of(link.url).family != family}
    if kind == "growing":
        targets.clear()
    images = {node.attrs.get("src") or "" for node in page.tree.css("img[src]")}
    addresses = sorted({_blurred(address, kind == "dated") for address in targets} | images)
    return digest(repr(([number for number in figures if number not in echoes], addresses)).encode())


def _blurred(address: str, dated: bool) -> str:
    address = TOKEN.sub("", DATE.sub("", unquote(address)))
    path, mark, query = address.partition("?")
    # A link such as login?next=THIS_PAGE differs on every page and leads nowhere new.
    return path + mark + _DIGITS.sub("", query) if "/" in query or (dated and "&" in query) else address
