"""Which of a page's nodes the page is about, and which of them a user asked for."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from crawlers.structured.shape import Node
from crawlers.structured.vocabulary import PARENTS, family, is_a, types_of

# Types that sites put on every page, or around the thing itself. A type's rank is that of the first line that has it.
_SUBJECT, _FURNITURE, _UNTYPED = 0, 6, 9
_RANKS = (
    (8, ("BreadcrumbList", "WebPageElement", "ListItem", "Action")),
    (7, ("WebSite",)),
    (_SUBJECT, ("Recipe", "Dataset", "Course", "Product", "Event", "JobPosting")),
    (1, ("Article",)),
    (5, ("WebPage",)),
    (4, ("LocalBusiness",)),
    (_FURNITURE, ("Organization", "Person", "ImageObject", "DataCatalog", "Blog", "Periodical", "Brand")),
    (3, ("MediaObject", "ItemList", "Review", "Comment", "Rating", "Offer", "StructuredValue", "Place")),
)
_OTHER = 2
_HOLDING = ("mainEntity", "dataset", "blogPost", "hasPart", "itemListElement", "item", "dataFeedElement")
_LIFTED_ID = "_:main-entity"


def main_first(nodes: list[Node], page_url: str) -> list[Node]:
    """The nodes with the main entity in front, and the rest in their order."""
    nodes = _with_lifted(nodes)
    if len(nodes) < 2:
        return nodes
    declared = {each for node in nodes if is_a(node, "WebPage") for each in _ids(node.get("mainEntity"))}
    serving = {each for node in nodes for key in ("publisher", "author", "provider") for each in _ids(node.get(key))}
    page = page_url.partition("#")[0].rstrip("/")

    def standing(index: int) -> tuple[bool, int, bool]:
        node = nodes[index]
        rank = min(map(_rank, types_of(node)), default=_UNTYPED)
        if node.get("@id") in serving:
            rank = max(rank, _FURNITURE)
        is_declared = node.get("@id") in declared and rank <= _FURNITURE and not is_a(node, "Question")
        is_here = "mainEntityOfPage" in node or str(node.get("url")).rstrip("/") == page
        return not is_declared, rank, not is_here

    first = min(range(len(nodes)), key=standing)
    return [nodes[first], *nodes[:first], *nodes[first + 1 :]]


def of_types(nodes: list[Node], wanted: frozenset[str]) -> list[Node]:
    """The nodes that have a wanted type or list a node that has, then those that they refer to by id."""
    kept = [index for index, node in enumerate(nodes) if not wanted.isdisjoint(types_of(node))]
    seen = set(kept)
    kept += [index for index, node in enumerate(nodes) if index not in seen and _holds(node, wanted)]
    seen = set(kept)
    places: dict[str, list[int]] = {}
    for index, node in enumerate(nodes):
        if "@id" in node and index not in seen and not is_a(node, "WebPage", "WebSite", "BreadcrumbList"):
            places.setdefault(node["@id"], []).append(index)
    for index in kept:  # grows on the way
        for text in _strings(nodes[index]) if places else ():
            kept += places.pop(text, [])
    return [nodes[index] for index in kept[: len(seen)] + sorted(kept[len(seen) :])]


def _rank(name: str) -> int:
    return _ranks().get(name, _OTHER if name in PARENTS or ":" in name else _OTHER + 1)


@cache
def _ranks() -> dict[str, int]:
    return {name: rank for rank, names in reversed(_RANKS) for name in family(names)}


def _with_lifted(nodes: list[Node]) -> list[Node]:
    """Moves an entity that is written inside its web page to the top level, and leaves a reference to it."""
    for index, node in enumerate(nodes):
        entity = node.get("mainEntity")
        if type(entity) is dict and "@type" in entity and is_a(node, "WebPage") and not is_a(entity, "Question"):
            entity = {"@id": _LIFTED_ID} | entity
            page = node | {"mainEntity": {"@id": entity["@id"]}}
            if entity.keys() <= {"@id", "@type"}:
                continue
            return [*nodes[:index], page, entity, *nodes[index + 1 :]]
    return nodes


def _ids(value: Any) -> Iterator[str]:
    for member in value if type(value) is list else [value]:
        if type(member) is str:
            yield member
        elif type(member) is dict and "@id" in member:
            yield member["@id"]


def _holds(value: Any, wanted: frozenset[str]) -> bool:
    if isinstance(value, list):
        return any(_holds(member, wanted) for member in value)
    if not isinstance(value, dict):
        return False
    if not wanted.isdisjoint(types_of(value)):
        return True
    return not is_a(value, "BreadcrumbList") and any(_holds(value[key], wanted) for key in _HOLDING if key in value)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _strings(member)
