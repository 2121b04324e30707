"""The page's title, and which parts of the page are about what the title names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, takewhile

from crawlers.catalog.storefront import words
from crawlers.catalog.storefront.view import Box, Text, View

_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]|[^\W_]+")
_TITLE_NAMES = re.compile(r"(?:product|prod|item|goods|pdp|article) ?(?:\w+ )?(?:name|title|heading)")
_ENTRY_NAMES = re.compile(r"\b(?:card|tile|item|teaser|thumb|miniature)\b")
_SIDE_NAMES = re.compile(r"\bside ?(?:bar|box|col)|\bcol(?:umn)? (?:left|right|one|two)\b|\b(?:left|right) ?col")
_CARD_TEXTS = 40
_CARD_BOXES = 150


def likeness(one: str, other: str) -> float:
    """The share of the first's words that the other has."""
    mine, theirs = (set(_WORD.findall(text[:500].casefold())) for text in (one, other))
    return len(mine & theirs) / len(mine) if mine else 0.0


def find_title(view: View, names: Sequence[str], places: Collection[str]) -> Box | None:
    """The heading that best fits the `names` that the page's head and markup give it."""
    best, best_score = None, 2.4
    for box in view.boxes:
        if not 0 < box.end - box.start <= 12:
            continue
        is_named = bool(box.names and _TITLE_NAMES.search(box.names))
        is_taught = bool(places) and box.end - box.start in (1, 2, 3) and box.place in places
        if not (box.tag in ("h1", "h2", "h3") or is_named or is_taught):
            continue
        text = view.text(box)
        fit = max((likeness(text, name) * (0.6 + 0.4 * likeness(name, text)) for name in names), default=0)
        score = 4 * fit + {"h1": 3, "h2": 0.6}.get(box.tag, 0) + is_named + 3 * is_taught
        is_link = all(text.box.link for text in view.texts[box.start : box.end])
        score -= 2.5 * is_link + 0.5 * bool(box.aside) + 0.5 * bool(box.hidden) + 3 * ("logo" in box.names)
        if score > best_score and len(text) <= 300:
            best, best_score = box, score
    return best or _plain_title(view, names)


def is_named_title(box: Box) -> bool:
    """Whether its class says that it is a product's."""
    return "prod" in box.names and bool(_TITLE_NAMES.search(box.names))


def _plain_title(view: View, names: Sequence[str]) -> Box | None:
    """Where there is no heading, the longest text that repeats the page's name."""
    plain = (text for text in view.texts if 8 <= len(text.words) <= 200 and not (text.box.link or text.box.aside))
    fitting = [text for text in plain if any(name.startswith(text.words) for name in names)]
    short = [text for text in fitting if text.box.end - text.box.start <= 3]
    return max(short, key=lambda text: (len(text.words), "crumb" not in text.box.place)).box if short else None


class Region:
    """Tells the product's own parts from the site's frame and from the cards of other products."""

    def __init__(self, view: View, title: Box, priced: Iterable[Box]) -> None:
        self.view, self.title = view, title
        self._around_title = set(title.up())
        self._priced: dict[Box, str] = {}
        """The boxes around amounts, each with the place of its first."""
        for box in priced:
            place = box.place
            for outer in box.up(12):
                self._priced.setdefault(outer, place)
        self._cards: dict[Box, bool] = {}
        self._kinds: dict[Box, Counter[tuple[str, str]]] = {}
        self._suggestions = [span for box in view.boxes if box.in_heading and (span := self._suggested(box))][:50]

    def _suggested(self, box: Box) -> range | None:
        """What follows a heading such as "Related products", in the box around it."""
        if box.start <= self.title.start or box.end - box.start != 1:
            return None
        if not words.SUGGESTIONS.match(self.view.text(box).lower()):
            return None
        return next((range(box.start, outer.end) for outer in box.up(4) if outer.end > box.end), None)

    def is_hidden(self, box: Box) -> bool:
        return box.hidden is not None and box.hidden not in self._around_title

    def is_aside(self, box: Box) -> bool:
        if box.aside is not None and box.aside not in self._around_title:
            return True
        return bool(self._suggestions) and any(box.start in span for span in self._suggestions)

    def is_own(self, box: Box) -> bool:
        return not self.is_aside(box) and not self.in_card(box)

    def distance(self, box: Box) -> int:
        """In texts. What stands above the title counts as further off."""
        return max(box.start - self.title.end, 3 * (self.title.start - box.end), 0)

    def nearby(self) -> Iterator[tuple[int, Text]]:
        """The texts from just above the title on, and then those further up: a column of details may come first."""
        texts, first = self.view.texts, max(0, self.title.start - 15)
        after, before = range(first, min(len(texts), self.title.end + 600)), range(first - 1, max(-1, first - 200), -1)
        return ((index, texts[index]) for index in chain(after, before))

    def shared(self, box: Box) -> Box:
        """The smallest box around this one and the title."""
        return next((outer for outer in box.up() if outer in self._around_title), self.view.boxes[0])

    def in_card(self, box: Box) -> bool:
        for outer in box.up(12):
            if outer in self._around_title or outer.end - outer.start > _CARD_TEXTS:
                break
            if outer not in self._cards:
                self._cards[outer] = outer in self._priced and self._is_card(outer)
            if self._cards[outer]:
                return True
        return False

    def in_entry(self, box: Box) -> bool:
        """Like `in_card`, for an entry of a list that has no price."""
        around = takewhile(lambda outer: outer not in self._around_title, box.up(12))
        return any(self._is_card(outer) or self._is_headed_twin(outer) for outer in around)

    def _is_headed_twin(self, box: Box) -> bool:
        alike = (one for one in (box.parent.children if box.parent else ()) if one.kind == box.kind)
        firsts = {one: self.view.texts[one.start].box for one in alike if one.start < one.end}
        firsts = {one: first for one, first in firsts.items() if one not in self._around_title}
        headed = [one for one, first in firsts.items() if first.in_heading or first.link]
        return box in headed and len(headed) > 1

    def is_repeated(self, box: Box) -> bool:
        """Whether it is in one of several like boxes with a price each, such as the rows of a price list."""
        return any(self._twins(outer) > 2 for outer in box.up(4) if outer not in self._around_title)

    def _twins(self, box: Box) -> int:
        """How many boxes beside it, itself included, come from the same template. A sale changes a price's place."""
        if box.parent is None or box not in self._priced:
            return 1
        if box.parent not in self._kinds:
            beside = (one for one in box.parent.children if one in self._priced and one not in self._around_title)
            self._kinds[box.parent] = Counter((one.kind, self._priced[one]) for one in beside)
        counts = self._kinds[box.parent]
        alike = sum(count for (kind, _), count in counts.most_common(20) if kind == box.kind)
        return alike if alike > 3 else counts[box.kind, self._priced[box]]

    def _is_card(self, box: Box) -> bool:
        if any(box.start < span.start < box.end for span in self._suggestions):
            return False  # The product's own column, which ends in the cards of others.
        pictured = {one.link for one in box.inside(_CARD_BOXES) if one.tag == "img" and one.link}
        texts = self.view.texts[box.start : box.end]
        named = [text.box for text in texts if text.box.link and len(text.words) > 2 and not _is_buy(text.words)]
        leads = bool(texts) and texts[0].box in named
        is_entry = box.tag in ("li", "tr", "article") or bool(_ENTRY_NAMES.search(box.names))
        if any(one.in_heading and one not in self._priced for one in named[:2]) or (leads and is_entry):
            return True
        if any(one.link in pictured for one in named) and (is_entry or len(texts) <= 6):
            return True
        between = self.view.texts[self.title.end : box.start][-3:]
        if leads and len(texts) <= 4 and any(text.box.in_heading for text in between):
            return True  # One product that a page features under a heading of its own.
        if leads and len(texts) <= 6 and self._in_side_column(box):
            return True
        if self._twins(box) < 2:
            return False
        has_name = any(text.box.in_heading and text.box not in self._priced for text in texts)
        return leads or bool(pictured) or has_name or (self._twins(box) > 2 and bool(named))

    def _in_side_column(self, box: Box) -> bool:
        """Some themes have the product's own price in such a column, and then its button too."""
        around = takewhile(lambda outer: outer not in self._around_title, box.up(8))
        sides = [outer for outer in around if outer.tag == "aside" or _SIDE_NAMES.search(outer.own_names)]
        texts = self.view.texts[sides[-1].start : sides[-1].end][:200] if sides else []
        has_form = bool(sides) and any(one.tag == "form" and one.holds(box) for one in sides[-1].inside(_CARD_BOXES))
        return bool(sides) and not has_form and not any(_is_buy(one.words) and not one.box.link for one in texts)


def _is_buy(text: str) -> bool:
    return len(text) < 40 and bool(words.BUY.match(text.lower()))
