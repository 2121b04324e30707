"""Which waiting link goes next: a host by lot, weighted by its best link and its record, and then that link."""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np

from crawlers.focus.embeddings import Floats
from crawlers.focus.learning.table import Rows
from crawlers.web.scope import site_of
from crawlers.web.urls import host_of

PATIENCE = 1.0
"""Seconds for which a host may be busy and still be waited for."""
_KNOWN_SHARE = 0.1
"""Most of a budget goes to links that are not known yet, so the known ones need fill only this share of it."""
_IN_THE_DRAW = 64
"""Only the best hosts draw lots, or thousands of poor ones would together outweigh a good one."""

_DRY_COST, _DRY_PAGES = 0.3, 3
"""A site's lot falls by cost * ln(1 + its pages that did not pay / pages). Each page that pays halves that count."""
_PAYS, _LEAST_BEST = 0.4, 0.1
"""A page pays if it gains this share of the best gain so far."""
_MAX_RECORDS = 10_000


class _Pace:
    """Which hosts become ready again soon enough to be waited for."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._busy_since: dict[str, float] = {}
        self._slow: set[str] = set()

    def note(self, host: str, *, is_ready: bool) -> bool:
        """Whether the host counts as quick."""
        now = self._clock()
        since = self._busy_since.pop(host, None) if is_ready else self._busy_since.setdefault(host, now)
        if since is not None and now - since >= PATIENCE:
            self._slow.add(host)
        elif since is not None and is_ready:
            self._slow.discard(host)
        return host not in self._slow


class HostQueue:
    """Priorities for the rows of a table. A row that does not wait has minus infinity."""

    def __init__(
        self, temperature: float, random: np.random.Generator, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._temperature, self._random, self._clock = temperature, random, clock
        self.dry: dict[str, float] = {}
        """For each site, its pages that did not pay."""
        self.best_gain = _LEAST_BEST
        self.holds_back = False
        """Whether the last `pick` passed over a ready host's link for the sake of a busy host's."""
        self.clear()

    def clear(self) -> None:
        self.priority = np.zeros(0, np.float32)
        self._host = np.zeros(0, np.intp)
        self._pace = _Pace(self._clock)
        self._numbers: dict[str, int] = {}
        self._names: list[str] = []
        self._sites: list[str] = []
        self._ceiling = np.zeros(0, np.float32)
        """For each host, its best priority or more. It is made exact when the host comes up."""

    def extend(self, urls: list[str]) -> None:
        """Make room for the table's rows, of which these are all the URLs."""
        hosts = []
        for url in urls[len(self._host) :]:
            name = host_of(url)
            if name not in self._numbers:
                self._numbers[name] = len(self._names)
                self._names.append(name)
                self._sites.append(site_of(url))
            hosts.append(self._numbers[name])
        if hosts:
            self._host = np.append(self._host, hosts)
            self.priority = _padded(self.priority, len(self._host))
            self._ceiling = _padded(self._ceiling, len(self._names))

    def note_gain(self, row: int, gain: float) -> None:
        """The links of a big index look good however little they bring, so a site is also judged by its record."""
        self.best_gain, site = max(self.best_gain, gain), self._sites[self._host[row]]
        dry = self.dry.pop(site, 0.0)
        self.dry[site] = dry / 2 if gain >= _PAYS * self.best_gain else dry + 1
        if len(self.dry) > _MAX_RECORDS:
            del self.dry[next(iter(self.dry))]

    def set(self, rows: Rows, priorities: Floats) -> None:
        self.priority[rows] = priorities
        np.maximum.at(self._ceiling, self._host[rows], priorities)

    @property
    def scored(self) -> int:
        """How many of the waiting rows have a priority yet."""
        return int(np.count_nonzero(self.priority > -np.inf))

    def best(self, count: int) -> Rows:
        """That many of the best waiting rows, in no order."""
        rows = np.argpartition(-self.priority, min(count, len(self.priority) - 1))[:count]
        return rows[self.priority[rows] > -np.inf]

    def rows_of(self, site: str) -> Rows:
        return np.flatnonzero(np.isin(self._host, [host for host, name in enumerate(self._sites) if name == site]))

    def pick(self, ready: Callable[[str], bool], budget: float = math.inf, *, at_random: bool = False) -> int | None:
        """None if no host is ready, or if the `budget` of requests is better kept for hosts that soon will be."""
        self.holds_back = False
        busy = []
        for host in self._hosts_in_order(at_random):
            is_ready = ready(self._names[host])
            is_quick = self._pace.note(self._names[host], is_ready=is_ready)
            if not is_ready:
                busy += [host] if is_quick else []
                continue
            own = self.priority if len(self._names) == 1 else np.where(self._host == host, self.priority, -np.inf)
            row = int(own.argmax())
            self._ceiling[host] = own[row]
            if own[row] == -np.inf:
                continue
            if at_random:
                return int(self._random.choice(np.flatnonzero(own > -np.inf)))
            self.holds_back = self._is_outdone(own[row], busy, budget)
            return None if self.holds_back else row
        return None

    def take(self, row: int) -> None:
        self.priority[row] = -np.inf
        if len(self._names) > 1:
            self._ceiling[self._host[row]] = self.priority[self._host == self._host[row]].max()

    def reset_ceilings(self) -> None:
        self._ceiling[:] = -np.inf
        np.maximum.at(self._ceiling, self._host, self.priority)

    def _is_outdone(self, priority: float, hosts: list[int], budget: float) -> bool:
        """Whether the hosts have so many clearly better links that the budget would never reach this one."""
        if not hosts or self.scored <= budget:
            return False
        better = self._host[self.priority > priority + self._temperature]
        return bool(np.isin(better, hosts).sum() >= max(1, budget * _KNOWN_SHARE))

    def _hosts_in_order(self, at_random: bool) -> Iterator[int]:
        if len(self._names) == 1:
            yield from [0] if self._ceiling.item() > -math.inf else []
            return
        hosts = np.flatnonzero(self._ceiling > -np.inf)
        if len(hosts) < 2 or at_random:
            yield from (self._random.permutation(hosts) if at_random else hosts).tolist()
            return
        if len(hosts) > _IN_THE_DRAW:
            hosts = hosts[np.argpartition(-self._ceiling[hosts], _IN_THE_DRAW)]
        drawn, rest = hosts[:_IN_THE_DRAW], hosts[_IN_THE_DRAW:]
        # The highest sum with Gumbel noise is a draw from the softmax. A site's hosts share one lot.
        sites = [self._sites[host] for host in drawn.tolist()]
        lots = dict(zip(sites, self._random.gumbel(size=len(drawn)).tolist(), strict=True))
        luck = self._temperature * np.array([lots[site] for site in sites])
        luck -= _DRY_COST * np.log1p(np.array([self.dry.get(site, 0.0) for site in sites]) / _DRY_PAGES)
        yield from drawn[np.argsort(-(self._ceiling[drawn] + luck), kind="stable")]
        yield from rest[np.argsort(-self._ceiling[rest], kind="stable")]


def _padded(priorities: Floats, length: int) -> Floats:
    return np.append(priorities, np.full(length - len(priorities), -np.inf, np.float32))
