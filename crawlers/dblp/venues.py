"""Which volumes the `journal` argument stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawlers.dblp.ranks import Ranks, in_series, is_side_volume, own_series
from crawlers.dblp.records import VENUE, Record, Volume, venue_of
from crawlers.errors import InputError

_NUMBERED = re.compile(r".*\d(?:-\d+)*")


@dataclass
class Venue:
    key: str
    """Where its index is."""
    series: set[str] = field(default_factory=set)
    whole: bool = False
    """The user named the venue, not only a series in it, so volumes under a name that we don't know may be its own."""

    @property
    def folders(self) -> list[str]:
        return sorted({self.key, *map(venue_of, self.series)})


class Venues:
    def __init__(self, names: Iterable[str], ranks: Ranks, year: int | None = None, workshops: bool = False) -> None:
        self._year = year
        self._workshops = workshops
        self._ranked = ranks.entries
        self.by_key: dict[str, Venue] = {}
        self.volumes: list[str] = []
        """Those that the user named one by one."""
        for name in names:
            self._add(name)

    def _add(self, name: str) -> None:
        if name.startswith("CCF_"):
            entries = [entry for entry in self._ranked if entry.rank == name.removeprefix("CCF_")]
            if not entries:
                known = ", ".join(sorted({f"CCF_{entry.rank}" for entry in self._ranked}))
                raise InputError(f"journal: no venue has the rank {name}; the list has {known}")
            for entry in entries:
                self._venue(entry.venue).series.add(entry.series)
        elif VENUE.fullmatch(name):
            venue = self._venue(name)
            venue.whole = True
            venue.series |= {own_series(name), *(entry.series for entry in self._ranked if entry.venue == name)}
        elif re.search(r"\d\d|\d$", name.rpartition("/")[2]):
            self.volumes.append(name)
        else:
            self._venue(venue_of(name)).series.add(name)

    def _venue(self, key: str) -> Venue:
        return self.by_key.setdefault(key, Venue(key))

    def choose(self, key: str, listed: Iterable[Volume]) -> list[Volume]:
        """The volumes to read, of those that a source lists for the venue."""
        venue = self.by_key[key]
        folders = venue.folders
        recent = [
            volume
            for volume in listed
            if venue_of(volume.key) in folders and (volume.year is None or volume.year >= (self._year or 0))
        ]
        if self._workshops:
            return recent
        main = [volume for volume in recent if any(in_series(volume.key, series) for series in venue.series)]
        if not venue.whole:
            return main
        # In a year with no volume under a known name, the venue went by another.
        years = {volume.year for volume in main}
        return main + [
            volume
            for volume in recent
            if volume.year not in years and venue_of(volume.key) == key and _NUMBERED.fullmatch(volume.key)
        ]

    def counts(self, record: Record) -> bool:
        """Whether a paper in a chosen volume is one of the venue's own."""
        if self._workshops or record.volume in self.volumes:
            return True
        series = (series for venue in self.by_key.values() for series in venue.series)
        guest = "@" in (record.journal or "") and not any(in_series(record.volume or "", each) for each in series)
        return not (guest or is_side_volume(record.volume or "", record.journal))
