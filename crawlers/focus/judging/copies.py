"""Which pages are copies of others: exact ones, near ones, and those that state one canonical address."""

import re
from array import array
from typing import NamedTuple

from crawlers.focus.goals.phrases import WORD, fold
from crawlers.focus.judging.evidence import SKETCH, Evidence
from crawlers.web.urls import canonical, without_ids

NEAR = 0.95
"""The share of their shingles that two pages have in common, from which they are one whatever their titles."""
NEAR_WITH_TITLE = 0.75
"""The same, if one's title holds the other's. Reference pages made from one template have titles of their own."""
_SAME_ADDRESS = "it has the same canonical address"
_PARAMETER = re.compile(r"[^&;]+")
_KEYS = 4
_MOST_ALIKE = 8
"""Pages kept under one key, so that the work for each page is bounded."""


class Copy(NamedTuple):
    of: str
    how: str


class Copies:
    """The first of a group is its original, until the page comes that the group names as canonical.

    A page that says `noindex` gives way to one that does not, or a corpus would have neither. A page also gives way
    to its own address with fewer parameters, as `/thread?post=11` does to `/thread`.
    """

    def __init__(self) -> None:
        self._copies: dict[str, Copy] = {}
        self._about: dict[str, float] = {}
        self._unindexed: set[str] = set()
        self._withheld: set[str] = set()
        self._by_address: dict[tuple[str, str], str] = {}
        self._by_key: dict[int, list[tuple[str, str, bytes]]] = {}

    def original(self, url: str) -> Copy | None:
        if (copy := self._copies.get(url)) is None:
            return None
        while earlier := self._copies.get(copy.of):
            copy = Copy(earlier.of, copy.how)
        return copy

    def add(self, url: str, title: str, evidence: Evidence, same_as: str | None) -> None:
        """`same_as` is an earlier page with just the same title and text."""
        self._about[url] = evidence.about
        if evidence.left_out == "noindex":
            self._unindexed.add(url)
        elif evidence.left_out:
            self._withheld.add(url)
        holder = self._by_address.setdefault(address := (evidence.address, evidence.record), url)
        if holder != url:
            is_named = evidence.address == canonical(url) and not self._is_far_better(holder, url)
            is_plainer = evidence.address != canonical(holder) and self._is_plainer(url, holder)
            if (is_named or is_plainer or self._is_far_better(url, holder)) and holder not in self._copies:
                self._by_address[address] = url
                self._link(holder, Copy(url, _SAME_ADDRESS))
            else:
                self._link(url, Copy(holder, _SAME_ADDRESS))
        elif same_as and not self._is_far_better(url, same_as):
            self._link_by_text(url, Copy(same_as, "it has the same text"))
        elif (copy := self._nearest(title, evidence.sketch)) and not self._is_far_better(url, copy.of):
            self._link_by_text(url, copy)
        if url not in self._copies:
            self._index(url, title, evidence.sketch)

    def _is_far_better(self, url: str, other: str) -> bool:
        """Then it holds something that the goal wants and the other lacks, which must not be lost."""
        return other in self._about and self._about[url] > 1.5 * self._about[other] + 0.1

    def _is_plainer(self, url: str, other: str) -> bool:
        """Whether it is the other's address with fewer parameters, and can take its place with no loss."""
        (path, _, query), (other_path, _, other_query) = canonical(url).partition("?"), canonical(other).partition("?")
        if path != other_path or not set(_PARAMETER.findall(query)) < set(_PARAMETER.findall(other_query)):
            return False
        is_barred = url in self._unindexed or url in self._withheld or other in self._withheld
        return not is_barred and not self._is_far_better(other, url)

    def _link_by_text(self, url: str, copy: Copy) -> None:
        first = (self.original(copy.of) or copy).of
        if self._is_plainer(url, first):
            self._link(first, Copy(url, copy.how))
        else:
            self._link(url, copy)

    def _link(self, url: str, copy: Copy) -> None:
        """One page under two session ids is no copy of itself, and no group may form a ring."""
        first = (self.original(copy.of) or copy).of
        if without_ids(url) in (without_ids(copy.of), without_ids(first)):
            return
        if first not in self._unindexed or url in self._unindexed:
            self._copies[url] = copy
        elif not self._is_far_better(first, url):
            self._copies[first] = Copy(url, copy.how)

    def _index(self, url: str, title: str, sketch: bytes) -> None:
        for key in array("I", sketch[: 4 * _KEYS]):
            alike = self._by_key.setdefault(key, [])
            alike.append((url, title, sketch))
            del alike[:-_MOST_ALIKE]

    def _nearest(self, title: str, sketch: bytes) -> Copy | None:
        own = set(array("I", sketch))
        candidates = (page for key in array("I", sketch[: 4 * _KEYS]) for page in self._by_key.get(key, ()))
        for url, other_title, other in dict.fromkeys(candidates):
            theirs = array("I", other)
            if len(both := own.intersection(theirs)) < NEAR_WITH_TITLE * len(own):
                continue
            smallest = sorted(own.union(theirs))[:SKETCH]
            shared = len(both.intersection(smallest)) / len(smallest)
            if shared >= NEAR or (shared >= NEAR_WITH_TITLE and _one_holds_the_other(title, other_title)):
                return Copy(url, "it has the same text" if shared == 1 else "it has nearly the same text")
        return None


def _one_holds_the_other(title: str, other: str) -> bool:
    shorter, longer = sorted((f" {' '.join(WORD.findall(fold(each))) or each} " for each in (title, other)), key=len)
    return shorter in longer
