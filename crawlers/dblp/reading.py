"""Asks a source for what the graph wants next."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from crawlers.dblp.sources import Source
from crawlers.dblp.state import STEP, Growth
from crawlers.errors import Unusable
from crawlers.outputs import Count, Output

T = TypeVar("T")


async def read_next(growth: Growth, source: Source) -> list[Output]:
    """What follows from one answer of the source. It is empty when nothing is wanted."""
    if indexes := growth.wanted_venues("index", STEP):
        venues = [growth.venues.by_key[index.key] for index in indexes]
        return _taken(growth, "index", await source.indexes(venues), growth.add_index)
    if volumes := growth.wanted_venues("volume", STEP):
        return _taken(growth, "volume", await source.volumes(volumes), growth.add_volume)
    if pids := growth.wanted_people(STEP):
        return _taken(growth, "person", await source.people(pids), growth.add_person)
    return []


def _taken(
    growth: Growth, kind: str, answers: Mapping[str, T | Unusable], add: Callable[[str, T], Iterable[Output]]
) -> list[Output]:
    outputs: list[Output] = []
    for key, answer in answers.items():
        if not isinstance(answer, Unusable):
            outputs += [*add(key, answer), Count("pages")]
    for key, answer in answers.items():  # last, since the page of a merged pid may have stood in for one of these
        if isinstance(answer, Unusable) and not (kind == "person" and growth.has_read(key)):
            outputs += growth.miss(kind, key, str(answer))
    return outputs
