"""Which file a picture stands for, among its `src`, `srcset`, background and the attributes of lazy loaders."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlers.catalog.text import one_line
from crawlers.web.blocks import line_of
from crawlers.web.urls import resolve

_MAX_SOURCES = 20
_MAX_OVERLAY = 300
_FULL_SIZE = re.compile(r"data-[\w-]*(?:zoom|large|full|big|hi-?_?res|orig-file|master)")
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-echo", "data-actualsrc")
_OTHER_LAZY = re.compile(
    r"(?:data-|lazy|orig|real|ng-|_|file$)(?:.*(?:src|source|url|image|img|lazy|orig|path|file|bg).*)?"
)
_NOT_THE_PICTURE = re.compile(
    r"thumb|small|medium|mobile|-low|lqip|blur|placeholder|fallback|error|hover|pin|link|share|set"
)
_ADDRESS = re.compile(r"(?:https?:)?/\S+$|\S+\.(?:jpe?g|png|gif|webp|avif)(?:\?\S*)?$", re.IGNORECASE)
_FILE = re.compile(r"[^?#]*\.(?:jpe?g|png|gif|webp|avif)(?:\?|$)", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:[\w-]*placeholder[\w-]*|blank|spacer|pixel|transparent|trans|clear|empty|1x1|(?:ajax-|pre)?load(?:ing|er)"
    r"|lazy(?:[_-]?load\w*)?|spinner)\.(?:gif|png|jpe?g|webp)(?:\?|$)",
    re.IGNORECASE,
)
_SIZED_URL = re.compile(r'"([^"]+)"\s*:\s*\[\s*(\d{1,5})')
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]*?url\(\s*['"]?([^'")]+)""")
_LAZY_BACKGROUND = ("data-bg", "data-bg-src", "data-bg-image", "data-background", "data-background-image")
_PICTURES = ", ".join(["img, amp-img, [style*='url('], [data-bgset]", *(f"[{name}]" for name in _LAZY_BACKGROUND)])
_IN_URL = re.compile(r"""^url\(\s*['"]?|['"]?\s*\)$""")
_TILED = re.compile(r"(?<![\w-])repeat(?:-[xy])?\b")
_VECTOR = re.compile(r"\.svgz?(?:\?|$)", re.IGNORECASE)
_SET_URL = re.compile(r"[\s,]*(\S+)")
_SET_DESCRIPTOR = re.compile(r"[^,]*")
_SIZE = re.compile(r"(\d{1,6}(?:\.\d+)?)([wx])\b")


@dataclass(frozen=True, slots=True)
class Picture:
    url: str
    """The largest version on offer."""
    description: str = ""
    spare: str | None = None
    """The plain `src`, to try if `url` fails."""

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.url, self.spare) if self.spare else (self.url,)


def widest(srcset: str) -> str:
    return max(_sizes(srcset), key=lambda pair: pair[0], default=(0, ""))[1]


def _sizes(srcset: str) -> Iterator[tuple[float, str]]:
    """Splits as the HTML standard does, so a comma inside a URL stays there."""
    position = 0
    while (match := _SET_URL.match(srcset, position)) and match[1].strip(","):
        url, position, descriptor = match[1], match.end(), ""
        if not url.endswith(",") and (rest := _SET_DESCRIPTOR.match(srcset, position)):
            descriptor, position = rest[0], rest.end()
        size = _SIZE.search(descriptor)
        if not url.startswith("data:"):
            yield float(size[1]) if size else 1.0, url.rstrip(",")


def picture_of(
    attributes: Mapping[str, str | None], base: str, sources: Iterable[str] = (), link: str | None = None
) -> Picture | None:
    """None for a counting pixel, a placeholder or a drawing.

    `sources` are the sets of the `<source>` elements beside it, and `link` is where the link around it leads.
    """
    given = {name: value.strip() for name, value in attributes.items() if value and value.strip()}
    if widths := re.findall(r"\d{2,5}", given.get("data-widths", "")):
        given = {name: value.replace("{width}", max(widths, key=int)) for name, value in given.items()}

    def first(references: Iterable[str | None]) -> str | None:
        # A brace marks a template that a script would fill in.
        urls = (resolve(text, base) for text in references if text and "{" not in text and text[0] not in "#?")
        return next(
            (url for url in urls if url and url != base and not _VECTOR.search(url)),
            None,
        )

    source = None if _PLACEHOLDER.search(given.get("src", "")[-200:]) else first([given.get("src")])
    addresses = {
        name: value for name, value in given.items() if _ADDRESS.match(value) and not _NOT_THE_PICTURE.search(name)
    }
    others = (
        value
        for name, value in addresses.items()
        if _OTHER_LAZY.fullmatch(name) and (not source or "src" in name or _FILE.match(value))
    )
    lazy = first([*map(given.get, _LAZY), *others]) or (
        None if source else first(_BACKGROUND.findall(given.get("style", "")))
    )
    sets = [value for name, value in given.items() if name.endswith(("srcset", "-set"))]
    sets += [f"{url} {width}w" for url, width in _SIZED_URL.findall(given.get("data-a-dynamic-image", ""))]
    offered = sorted(_sizes(" , ".join([*sets, *sources])), key=lambda pair: -pair[0])
    full = (value for name, value in addresses.items() if _FULL_SIZE.match(name))
    large = first(
        [
            *full,
            link if link and _FILE.match(link) and ":" not in link.rpartition("/")[2] else None,
            *(url for _, url in offered),
        ]
    )
    is_pixel = not lazy and not large and {attributes.get("width"), attributes.get("height")} <= {"0", "1"}
    plain = lazy or source
    if is_pixel or not (url := large or plain):
        return None
    description = one_line(given.get("alt", "")) or one_line(given.get("title", ""))
    return Picture(url, description, plain if plain != url else None)


def picture_in_page(image: LexborNode, base: str) -> Picture | None:
    """An image with what the elements around it offer: other sources, and a link to its full size."""
    parent = image.parent
    around = parent.parent if parent is not None and parent.tag == "picture" else parent
    link = around.attrs.get("href") if around is not None and around.tag == "a" else None
    return picture_of(image.attributes, base, _sources(image), link)


def pictures_in(region: LexborNode, base: str) -> list[Picture]:
    """A picture with no `alt` is described by its caption."""
    found = []
    captions: dict[int, str] = {}
    for image in region.css(_PICTURES):
        if picture := picture_in_page(image, base) if image.tag in ("img", "amp-img") else background_of(image, base):
            if not picture.description and (figure := _figure(image)):
                if figure.mem_id not in captions:
                    caption = figure.css_first("figcaption, .wp-caption-text, .tr-caption")
                    captions[figure.mem_id] = line_of(caption) if caption else ""
                picture = replace(picture, description=captions[figure.mem_id])
            found.append(picture)
    return distinct(found)


def background_of(node: LexborNode, base: str) -> Picture | None:
    """One that is tiled, or lies behind the page, a line of text or a whole article, is a decoration."""
    given = {name: value or "" for name, value in node.attributes.items()}
    style, text = given.get("style", ""), one_line(node.text())
    is_behind_text = len(text) > _MAX_OVERLAY or (bool(text) and node.tag not in ("div", "figure", "header", "section"))
    if node.tag in ("body", "html") or is_behind_text or _TILED.search(style):
        return None
    lazy = (_IN_URL.sub("", given.get(name, "").strip()) for name in _LAZY_BACKGROUND)
    as_image = {
        "src": next(iter(_BACKGROUND.findall(style)), None),
        "data-src": next(filter(_ADDRESS.match, lazy), None),
        "srcset": given.get("data-bgset"),
        "alt": given.get("aria-label") or given.get("title"),
    }
    link = node.parent.attrs.get("href") if node.parent is not None and node.parent.tag == "a" else None
    return picture_of(as_image, base, link=link)


def _sources(image: LexborNode) -> list[str]:
    parent = image.parent
    beside = islice(parent.iter(), _MAX_SOURCES) if parent is not None and parent.tag == "picture" else ()
    return [node.attrs.get("data-srcset") or node.attrs.get("srcset") or "" for node in beside if node.tag == "source"]


def _figure(image: LexborNode) -> LexborNode | None:
    node = image.parent
    for _ in range(5):
        if node is None or not node.is_element_node:
            break
        if node.tag == "figure" or "caption" in (node.attrs.get("class") or ""):
            return node
        node = node.parent
    return None


def distinct(pictures: Iterable[Picture]) -> list[Picture]:
    """Each picture once, with the first description given for it. Lazy loaders repeat theirs in `<noscript>`."""
    kept: list[Picture] = []
    places: dict[str, int] = {}
    for picture in pictures:
        # Two that share only a spare are different pictures behind the same placeholder.
        place = places.get(picture.url)
        if place is None and picture.spare in places and kept[places[picture.spare]].url == picture.spare:
            place = places[picture.spare]
        if place is None:
            places.update(dict.fromkeys(picture.spellings, len(kept)))
            kept.append(picture)
        elif not kept[place].description:
            kept[place] = replace(kept[place], description=picture.description)
    return kept
