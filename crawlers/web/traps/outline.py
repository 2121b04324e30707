"""What is read of every page whose links are followed: all that the gate and the trap detector know of it."""

import hashlib
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawlers.utils.dates import MONTHS
from crawlers.web.alternates import Alternates, alternates_of
from crawlers.web.links import ReadAhead
from crawlers.web.page import Page
from crawlers.web.traps.shapes import shape_of

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
CALENDAR_WORDS = frozenset(spelling for name in MONTHS + _DAYS for spelling in (name, name[:3]))
_CALENDAR_BYTES = frozenset(word.encode() for word in CALENDAR_WORDS)
_ZERO = ord("0")
_PLAIN = bytes(
    byte if byte > 127 else _ZERO if chr(byte).isdigit() else ord(chr(byte).lower()) if chr(byte).isalpha() else 32
    for byte in range(256)
)
_MEDIA = "img, source, video, audio, embed, object, image, link[rel=image_src], [style*='url(']"
_MEDIA_ATTRIBUTE = re.compile(r"src|srcset|poster|style|(?:xlink:)?href|data(?:-.*)?")
_ABOUT_THE_REQUEST = re.compile(r"csrf|token|nonce|request|trace|baggage|url$", re.IGNORECASE)
_URL = re.compile(r"""https?://[^\s'"]*""")
_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_SITE_TYPE = re.compile(
    r"Web(?:Page|Site)|CollectionPage|BreadcrumbList|ListItem|Organization|Person|ImageObject|\w+Action|EntryPoint"
    r"|PropertyValueSpecification"
)
"""The schema.org types with which engines describe any page, an empty one too."""


class Markup(NamedTuple):
    """What a page holds besides its visible text."""

    objects: list[str]
    """Images, other media and JSON-LD entities. One that repeats the id in the page's URL is still another object."""
    labels: list[str]
    """Meta tags and other data, which may only repeat the URL."""


class Outline:
    """Most pages need only some of these values. So each is worked out when it is asked for.

    It is pickled with those that every page needs, and with its page, from which the others can still be read.
    """

    def __init__(self, page: Page, extracted: object = None) -> None:
        """Raises `Unusable` if the page is past a limit.

        `extracted` is what the spider read from the page, as plain values. It may lie in scripts or attributes, and be
        all that sets the page apart from the last.
        """
        self._page, self._extracted = page, extracted
        self.url, self.title = page.url, page.title
        self.links, self.other_links = page.links, page.other_links
        self.read_ahead = ReadAhead()

    def __getstate__(self) -> dict[str, Any]:
        usual = {name: getattr(self, name) for name in ("text_digest", "wording", "alternates")}
        return vars(self) | usual | {"links": ([link.url for link in self.links], [link.place for link in self.links])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        urls, places = state["links"]
        self.links = self._page.links_at(urls, places, self.read_ahead)

    @cached_property
    def text(self) -> str:
        return self._page.text

    @cached_property
    def text_digest(self) -> str:
        """The same for pages with just the same title, text and extracted values."""
        return digest(f"{self.title}\n{self.text}{record_digest(self._extracted)}".encode(errors="replace"))

    @cached_property
    def wording(self) -> str:
        return digest(b" ".join(_own_words(self.url, self.text)).replace(b"0", b""))

    def phrases(self) -> Iterator[str]:
        """Each two neighbouring words of the wording."""
        return (b" ".join(pair).replace(b"0", b"").hex() for pair in pairwise(_own_words(self.url, self.text)))

    @cached_property
    def markup(self) -> Markup:
        objects, labels = _markup(self._page)
        return Markup(objects, [*labels, str(self._extracted).replace(self.url, "")] if self._extracted else labels)

    @cached_property
    def alternates(self) -> Alternates:
        return alternates_of(self._page)


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:20]


def record_digest(extracted: object) -> str:
    """Without URLs, which may be those of the page's several addresses. Empty if nothing was extracted."""
    return digest(_URL.sub("", ascii(extracted)).encode()) if extracted else ""


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_PLAIN).split()


def _own_words(url: str, text: str) -> list[bytes]:
    """The text without numbers, ids, names of months and days, and the words of the page's own URL."""
    ignored = _CALENDAR_BYTES.union(_words(unquote(url)))
    words = [word for word in _words(text) if word not in ignored and (word.isalpha() or not word.isascii())]
    if shape_of(url).kind == "dated":  # A calendar repeats a label for each day, and months differ in length.
        words = [word for word, _ in groupby(words)]
    return words


def _markup(page: Page) -> Markup:
    objects, labels = [], []
    for node in page.tree.css(_MEDIA):
        objects += [value for name, value in node.attributes.items() if value and _MEDIA_ATTRIBUTE.fullmatch(name)]
        labels.append(node.attrs.get("alt") or "")
    for node in page.tree.css("meta[content]:not([http-equiv]), [itemprop][content]"):
        name = node.attrs.get("name") or node.attrs.get("property") or node.attrs.get("itemprop") or ""
        if re.search(r"image|video|audio|sku|product", name):
            objects.append(node.attrs.get("content") or "")
        elif not _ABOUT_THE_REQUEST.search(name):
            labels.append(node.attrs.get("content") or "")
    for node in page.tree.css("script[type*=json]"):
        text = node.text()
        is_entity = not all(map(_SITE_TYPE.fullmatch, _TYPE.findall(text)))
        (objects if is_entity else labels).append(text)
    return Markup([value.replace(page.url, "") for value in objects], labels)
