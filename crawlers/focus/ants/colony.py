"""The colony: ants fetch at the same time, and it takes in their answers in the order in which they set out.

That order is what makes a crawl repeatable, however fast each answer comes.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from crawlers.focus.ants.ground import CLAIMED, KNOWN, NOWHERE, SPURNED, UNSEEN, Ground, Sight
from crawlers.focus.ants.walks import Ant, Walks
from crawlers.web.urls import host_of

PATIENCE = 15.0
"""Seconds of silence from a host after which the colony goes on without its answer, and takes it in when it comes."""
DOUBT_COST = 4.0
"""More than any promise."""

Doubt = Callable[[str, str], float | None]
"""Of a URL and the page that links to it: from 0 to 1, how far to put it off; None not to fetch it."""


@dataclass
class Errand:
    place: int
    ant: Ant | None
    """None for a seed."""
    source: int
    since: float
    via: tuple[str, ...] = ()
    sight: Sight | None = None


class Colony:
    def __init__(
        self, ground: Ground, walks: Walks, ants: int, doubt: Doubt, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._ground, self._walks, self._doubt, self._clock = ground, walks, doubt, clock
        self._resting = [Ant() for _ in range(ants)]
        self._out: dict[int, Errand] = {}
        self._unsent: dict[int, Errand] = {}
        self._shelved: dict[str, list[int]] = {}
        """Places set aside because their host keeps an errand waiting."""
        self._last_heard: dict[str, float] = {}
        self._urls_compared = 0
        self._many_hosts = False

    def start(self, nests: Iterable[int]) -> None:
        self._walks.nests = list(nests)
        for place in map(self._ground.final, self._walks.nests):
            if self._ground.state[place] == UNSEEN:
                self._send(place, None, NOWHERE)
        self._dispatch()

    def has_errands(self) -> bool:
        """Whether anything is to come besides the answers to errands that were handed out."""
        return bool(self._unsent) or any(errand.sight for errand in self._out.values())

    def next_errand(self, ready: Callable[[str], bool]) -> Errand | None:
        self._advance()
        for place in self._unsent:
            if ready(host_of(self._ground.urls[place])):
                return self._unsent.pop(place)
        return None

    def report(self, sight: Sight) -> None:
        self._unsent.pop(sight.place, None)
        host = host_of(self._ground.urls[sight.place])
        self._last_heard[host] = self._clock()
        for place in self._shelved.pop(host, ()):
            if self._ground.state[place] == CLAIMED and place not in self._out:
                self._ground.mark(place, UNSEEN)
        if errand := self._out.get(sight.place):
            errand.sight = sight
        else:
            self._take_in(Errand(sight.place, None, NOWHERE, 0.0), sight)
        self._advance()

    def wind_up(self) -> None:
        """Take in the answers that still wait for their turn, and let every ant lay its trail."""
        errands, self._out = self._out, {}
        for errand in errands.values():
            if errand.sight:
                self._ground.learn(errand.sight)
        for errand in errands.values():
            if ant := errand.ant:
                if not errand.sight:
                    ant.path.pop()
                self._walks.end_walk(ant)
        self._resting = []

    def _advance(self) -> None:
        while errand := next(iter(self._out.values()), None):
            if not errand.sight and not self._holds_others_up(errand):
                return
            del self._out[errand.place]
            if errand.sight:
                self._take_in(errand, errand.sight)
            else:
                self._go_on_without(errand)

    def _holds_others_up(self, errand: Errand) -> bool:
        urls = self._ground.urls
        if self._clock() - max(errand.since, self._last_heard.get(host_of(urls[errand.place]), 0.0)) < PATIENCE:
            return False
        if not self._many_hosts:
            self._many_hosts = any(host_of(url) != host_of(urls[0]) for url in urls[self._urls_compared :])
            self._urls_compared = len(urls)
        return self._many_hosts or any(other.sight for other in self._out.values())

    def _go_on_without(self, errand: Errand) -> None:
        if self._many_hosts and errand.place in self._unsent:
            self._shelved.setdefault(host_of(self._ground.urls[errand.place]), [])
        if ant := errand.ant:
            ant.path.pop()
            self._walks.end_walk(ant)
            self._resting.append(ant)
        self._dispatch()

    def _take_in(self, errand: Errand, sight: Sight) -> None:
        ground, ant = self._ground, errand.ant
        ground.learn(sight)
        if (target := ground.final(sight.place)) != sight.place:
            follows = ground.state[target] == UNSEEN
            if ant and (follows or (ground.state[target] == KNOWN and target not in ant.path)):
                ant.path[-1] = target
                ant.finds |= {target} if follows else set()
            if follows:
                self._send(target, ant, errand.source, sight.via)
                return
        if ant:
            self._resting.append(ant)
        self._dispatch()

    def _dispatch(self) -> None:
        walks = self._walks
        if any(errand.ant is None for errand in self._out.values()):
            return  # the seeds come first
        while self._resting:
            ant = self._resting[-1]
            if (place := walks.walk(ant, self._accepts)) is not None:
                self._send(place, self._resting.pop(), ant.path[-2] if len(ant.path) > 1 else NOWHERE)
            elif self._out or walks.over or not walks.links_left():
                return
            else:
                walks.next_cycle()

    def _accepts(self, source: int, place: int) -> bool:
        ground = self._ground
        url = ground.urls[place]
        if (shelf := self._shelved.get(host_of(url))) is not None:
            shelf.append(place)
            ground.mark(place, CLAIMED)
            return False
        doubt = self._doubt(url, ground.urls[source])
        if doubt is None:
            ground.mark(place, SPURNED)
            return False
        return not ground.put_off(place, DOUBT_COST * doubt)

    def _send(self, place: int, ant: Ant | None, source: int, via: tuple[str, ...] = ()) -> None:
        self._ground.mark(place, CLAIMED)
        self._out[place] = self._unsent[place] = Errand(place, ant, source, self._clock(), via)
