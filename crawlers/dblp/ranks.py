"""Venue ranks, matched by volume so that a workshop does not inherit the rank of its host."""

import re
from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple, Self

from crawlers.dblp.journal_issues import conference_of
from crawlers.dblp.names import venue_in
from crawlers.dblp.records import VENUE, Record, venue_of
from crawlers.errors import InputError
from crawlers.inputs.lists import reading
from crawlers.inputs.rows import Row, plain_spaces, split_rows
from crawlers.utils.files import read_text

UNRANKED = "N"

_NUMBER = re.compile(r"-?\d+(?:-\d+)*")  # 2020, or 2020-3 for a part; 2020w and its like are side volumes
_JOURNAL_NUMBER = re.compile(r"-?\d.*")
_SIDE_TITLE = re.compile(r"\b(?:workshops|companion|adjunct|posters|demos|extended abstracts)\b", re.IGNORECASE)
_LIKE_A_VENUE = re.compile(r"^\S*\bdb[/\\]")
_RANK = re.compile(r"(?:ccf[ _-]?)?([A-Z][*+\d]{0,2})", re.IGNORECASE)


class RankedVenue(NamedTuple):
    rank: str
    venue: str
    series: str
    """What the keys of its volumes start with, such as `db/conf/nips/neurips`."""


def own_series(venue: str) -> str:
    """Most venues name their volumes after themselves."""
    return f"{venue}/{venue.rpartition('/')[2]}"


def in_series(volume: str, series: str) -> bool:
    number = _NUMBER if volume.startswith("db/conf/") else _JOURNAL_NUMBER
    return volume.startswith(series) and number.fullmatch(volume, len(series)) is not None


def is_side_volume(volume: str, journal: str | None) -> bool:
    """Whether the proceedings' name gives it away as a workshop or the like, where the volume's key does not."""
    return volume.startswith("db/conf/") and _SIDE_TITLE.search(journal or "") is not None


class Ranks:
    def __init__(self, entries: list[RankedVenue]) -> None:
        # A venue that was renamed keeps its older volumes under its own name, unless the list gives those to another.
        claimed = {entry.series for entry in entries}
        older = [entry._replace(series=own_series(entry.venue)) for entry in entries]
        self.entries = sorted({*entries, *(entry for entry in older if entry.series not in claimed)})
        self._by_folder: dict[str, list[RankedVenue]] = {}
        for entry in self.entries:
            self._by_folder.setdefault(venue_of(entry.series), []).append(entry)
        self._venues = {
            venue: min(entries, key=lambda entry: (entry.series != own_series(venue), entry.rank)).rank
            for venue, entries in self._by_folder.items()
        }
        self._of_volume = lru_cache(maxsize=20_000)(self._look_up)

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """A user's list, or else that of the China Computer Federation."""
        text = read_text(path) if path else files(__package__).joinpath("ccf.tsv").read_text(encoding="utf-8")
        if entries := list(_entries(text, str(path))):
            return cls(entries)
        raise InputError(f"{path} ranks no venue; each line needs a rank and a dblp venue, such as: A,db/conf/mm")

    def of(self, record: Record) -> str:
        if (conference := conference_of(record)) in self._venues:
            return self._venues[conference]
        return self._of_volume(record.volume or "", record.journal)

    def of_venue(self, venue: str) -> str:
        return self._venues.get(venue, UNRANKED)

    def _look_up(self, volume: str, journal: str | None) -> str:
        entries = self._by_folder.get(venue_of(volume), ())
        rank = next((entry.rank for entry in entries if in_series(volume, entry.series)), UNRANKED)
        return UNRANKED if is_side_volume(volume, journal) else rank


def _entries(text: str, name: str) -> Iterator[RankedVenue]:
    """Cells are known by what they hold, so the order of columns, a title and a header are all free."""
    rank_column = None
    for number, cells in _rows(text, name):
        headings = [cell.lower() for cell in cells]
        keys = [key for cell in cells if (key := venue_in(cell) or venue_in(cell.lower()))]
        if not keys:
            if any(map(_RANK.fullmatch, cells)) and (mistyped := next(filter(_LIKE_A_VENUE.search, headings), None)):
                raise InputError(f"{name}, line {number}: {mistyped!r} is not a dblp venue, such as db/conf/mm")
            rank_column = next((headings.index(word) for word in ("rank", "ccf") if word in headings), rank_column)
            continue
        candidates = cells if rank_column is None else cells[rank_column : rank_column + 1]
        ranks = {found[1].upper() for cell in candidates if (found := _RANK.fullmatch(cell))}
        if len(ranks) != 1:
            raise InputError(
                f"{name}, line {number}: cannot tell the rank of {keys[0]}; "
                "give it as A, B, A* or the like, in a column headed 'rank'"
            )
        venue = venue_of(min(keys, key=lambda key: key.count("/")))
        series = [key for key in keys if not VENUE.fullmatch(key)] or [own_series(venue)]
        yield from (RankedVenue(min(ranks), venue, each) for each in series)


def _rows(text: str, name: str) -> Iterator[Row]:
    lines = ["" if line.startswith("#") else line for line in plain_spaces(text).split("\n")]
    with_venues = [line for line in lines if "/" in line]
    separator = max("\t;,|", key=lambda mark: sum(mark in line for line in with_venues))
    if not any(separator in line for line in with_venues):
        separator = " "
    with reading(name):
        yield from (row for row in split_rows(name, lines, separator) if row[1] and not row[1][0].startswith("#"))
