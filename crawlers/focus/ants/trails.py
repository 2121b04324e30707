"""The trails that ants lay on links: tau(t + 1) = rho * tau(t) + the mean scores of the walks that used the link."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

UNTRIED = -1
"""In place of a target: the one trail that all of a page's untried links share."""
FAINTEST = 0.001


class Trail(NamedTuple):
    source: int
    target: int
    laid: float
    """What it has above the initial trail, below which no trail falls."""
    fresh: float
    """The part of that which this cycle laid. It does not evaporate until the end of the next."""


class Trails:
    def __init__(self, saved: Iterable[Trail] = ()) -> None:
        self._laid: dict[int, dict[int, float]] = {}
        self._fresh: dict[tuple[int, int], float] = {}
        self._changed: set[tuple[int, int]] = set()
        for source, target, laid, fresh in saved:
            self._laid.setdefault(source, {})[target] = laid
            self._fresh[source, target] = fresh

    def leaving(self, source: int) -> Mapping[int, float]:
        return self._laid.get(source, {})

    def untried(self) -> Iterator[tuple[int, float]]:
        """Each page that has a trail on its untried links, with what is laid there."""
        return ((source, trails[UNTRIED]) for source, trails in self._laid.items() if UNTRIED in trails)

    def lay(self, source: int, target: int, amount: float) -> None:
        if amount >= FAINTEST:
            trails, link = self._laid.setdefault(source, {}), (source, target)
            trails[target] = trails.get(target, 0.0) + amount
            self._fresh[link] = self._fresh.get(link, 0.0) + amount
            self._changed.add(link)

    def evaporate(self, kept: float) -> None:
        before, fresh = self._laid, self._fresh
        self._laid, self._fresh = {}, {}
        for source, trails in before.items():
            for target, laid in trails.items():
                new = fresh.get((source, target), 0.0)
                if (left := kept * (laid - new) + new) >= FAINTEST:
                    self._laid.setdefault(source, {})[target] = left
                self._changed.add((source, target))

    def changes(self) -> Iterator[Trail]:
        """The trails that have changed since the last call. One that is gone has nothing laid."""
        changed, self._changed = self._changed, set()
        for source, target in changed:
            yield Trail(source, target, self.leaving(source).get(target, 0.0), self._fresh.get((source, target), 0.0))
