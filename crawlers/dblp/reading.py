"""Asks a source for what the graph wants next."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from crawlers.dblp.sources import RecordSource
from crawlers.dblp.state import STEP, GraphBuilder
from crawlers.dblp.storage import url_of
from crawlers.errors import Unusable
from crawlers.outputs import Count, Missed, Output, Seen

T = TypeVar("T")


async def read_next(builder: GraphBuilder, source: RecordSource) -> list[Output]:
    """What follows from one answer of the source. It is empty when nothing is wanted."""
    if indexes := builder.wanted_venues("index", STEP):
        venues = [builder.venues.by_key[index.key] for index in indexes]
        return _taken(builder, "index", await source.indexes(venues), builder.add_index)
    if volumes := builder.wanted_venues("volume", STEP):
        return _taken(builder, "volume", await source.volumes(volumes), builder.add_volume)
    if pids := builder.wanted_people(STEP):
        return _taken(builder, "person", await source.people(pids), builder.add_person)
    return []


def _taken(
    builder: GraphBuilder, kind: str, answers: Mapping[str, T | Unusable], add: Callable[[str, T], Iterable[Output]]
) -> list[Output]:
    outputs: list[Output] = []
    for key, answer in answers.items():
        url = url_of(kind, key)
        outputs.append(Seen(url, "waiting", builder.page_naming(key) if kind == "person" else None))
        if not isinstance(answer, Unusable):
            added = list(add(key, answer))
            outputs += [*added, *_settled(url, added), Count("pages")]
    for key, answer in answers.items():  # last, since the page of a merged pid may have stood in for one of these
        if isinstance(answer, Unusable) and not (kind == "person" and builder.has_read(key)):
            outputs += builder.miss(kind, key, str(answer))
    return outputs


def _settled(url: str, outputs: list[Output]) -> Iterator[Seen]:
    """No task stands for these addresses, so the core cannot account for them."""
    yield from (Seen(each["url"], "stored", url) for each in outputs if isinstance(each, dict))
    if not any(isinstance(each, Missed) and each.url == url for each in outputs):
        yield Seen(url, "read")
