"""What a crawl counts about its pages' markup, and how it tells of that."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crawlers.outputs import Count
from crawlers.structured.records import Finding
from crawlers.structured.vocabulary import types_of

REPAIRED = "records repaired"
WITH_UNREADABLE = "with unreadable blocks"
OF_TYPE = "records of type "

_MAX_COUNTERS = 500  # pages can invent any number of types


def count_record(record: dict[str, Any], counts: Counter[str]) -> Iterator[Count]:
    if record["repairs"]:
        yield Count(REPAIRED)
    counter = OF_TYPE + next(iter(types_of(record["jsonld"]["@graph"][0])), "untyped")[:80]
    yield Count(counter if counter in counts or len(counts) < _MAX_COUNTERS else f"{OF_TYPE}other")


def commonest_types(counts: Counter[str]) -> list[str]:
    return [f"{n:,} {name.removeprefix(OF_TYPE)}" for name, n in counts.most_common() if name.startswith(OF_TYPE)][:5]


def findings(counts: Counter[str]) -> list[str]:
    hint = " (add -a syntaxes=microdata,rdfa to read it)" if counts[Finding.OTHER_MARKUP] else ""
    return [
        f"{counts[Finding.RECORD]:,} {Finding.RECORD} ({counts[REPAIRED]:,} repaired)",
        f"{counts[Finding.NO_MARKUP]:,} {Finding.NO_MARKUP}",
        f"{counts[Finding.OTHER_MARKUP]:,} {Finding.OTHER_MARKUP}{hint}",
        f"{counts[WITH_UNREADABLE]:,} {WITH_UNREADABLE}",
    ]
