"""Making a document's contexts self-contained, so that PyLD has nothing to download."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import orjson

from crawlers.structured.limits import MAX_CONTEXT_CHANGES, MAX_CONTEXTS, Unreadable
from crawlers.structured.repair import read_json
from crawlers.structured.shape import Base
from crawlers.structured.vocabulary import PREFIXES, SCHEMA, TERMS, is_schema_address, namespace
from crawlers.web.urls import resolve

Lookup: TypeAlias = Callable[[str], dict[str, Any] | None]
"""Gives the context document at a URL, as `read_context` made it, or None if it is not at hand."""


def read_context(text: str, url: str) -> dict[str, Any]:
    """A downloaded context document, which came from `url` in the end. Raises Unreadable."""
    document, _ = read_json(text, may_guess=False)
    if not isinstance(document, dict) or "@context" not in document:
        raise Unreadable("not a JSON-LD context")
    return {"@context": document["@context"], "url": url}


def is_obo_prefix(term: str, iri: str) -> bool:
    """OBO's prefixes end in an underscore. JSON-LD 1.0 allowed that, and 1.1 would leave them unexpanded."""
    return iri.endswith("_") and term.isalnum()


@cache
def schema_context() -> dict[str, Any]:
    """schema.org's context, less its datatypes, since the shape has URLs and dates as plain strings."""
    terms = {term: SCHEMA + term for term in TERMS}
    return terms | PREFIXES | {"@vocab": SCHEMA, "id": "@id", "type": "@type", "HTML": PREFIXES["rdf"] + "HTML"}


class _Stated(NamedTuple):
    """What the parts of a context have set so far."""

    base: str | None = None
    vocab: str | None = None
    nested: bool = False
    """Whether the context lies within another, whose vocabulary is not known here."""


class Contexts:
    """The contexts of one block."""

    def __init__(self, lookup: Lookup, base_url: str, changes: dict[int, int] | None = None) -> None:
        """The blocks of a page share `changes`, which counts against its limit."""
        self._changes = {} if changes is None else changes
        self.missing: list[str] = []
        """Remote contexts that were not at hand. Their terms are read as schema.org's."""
        self.sets_base = False
        self.json_terms: set[str] = set()
        """Terms whose values are JSON literals, in which no key is a keyword."""
        self._lookup = lookup
        self._base_url = base_url
        self._localised: dict[tuple[bytes, bool], list[Any]] = {}
        self._drawn_in = 0
        self._stated = _Stated()
        self._documents: dict[str, Any] = {}

    def load(self, url: str, options: object = None) -> dict[str, Any]:
        """PyLD's document loader. The tag lets it keep the processed context, which is safe for these addresses."""
        context = schema_context() if url == SCHEMA else self._documents[url]
        return {"contextUrl": None, "documentUrl": url, "document": {"@context": context}, "tag": "static"}

    def localise(self, context: Any, outer: int) -> tuple[list[Any], int]:
        """A page's `@context`, with each remote one under an address made from its content.

        The number stands for all contexts now in force, as `outer` does for those around this one.
        """
        spelt = orjson.dumps(context)
        if (key := (spelt, bool(outer))) not in self._localised:
            self._stated = _Stated(nested=bool(outer))
            self._localised[key] = self._localise(context)
        parts, in_force = self._localised[key], hash((outer, spelt))
        if in_force not in self._changes:
            if sum(self._changes.values()) + len(parts) > MAX_CONTEXT_CHANGES:
                raise Unreadable(f"more than {MAX_CONTEXT_CHANGES} different contexts")
            self._changes[in_force] = len(parts) or 1
        return parts, in_force

    def _localise(self, context: Any) -> list[Any]:
        parts: list[Any] = []
        for part in context if isinstance(context, list) else [context]:
            inlined = self._inline(part, self._base_url, ())
            if isinstance(part, str) and inlined not in ([], [SCHEMA]):
                address = f"https://context.invalid/{hashlib.sha256(orjson.dumps(inlined)).hexdigest()}"
                self._documents[address] = inlined
                inlined = [address]
            parts += inlined
        return parts

    def _inline(self, context: Any, base: str, within: tuple[str, ...]) -> list[Any]:
        if isinstance(context, list):
            return [each for part in context for each in self._inline(part, base, within)]
        if isinstance(context, str):
            return self._schema() if is_schema_address(context) else self._remote(context, base, within)
        if context is None:
            self._stated = _Stated()
            return [None, {"@vocab": SCHEMA}]
        if not isinstance(context, dict):
            return [context]
        if "@context" in context:
            return self._inline(context["@context"], base, within)
        imported = self._inline(context["@import"], base, within) if isinstance(context.get("@import"), str) else []
        if isinstance(context.get("@base"), str) and not within:
            self._stated = self._stated._replace(base=Base(self._stated.base or self._base_url).iri(context["@base"]))
        if isinstance(context.get("@vocab"), str):
            context = context | {"@vocab": self._vocabulary(context["@vocab"])}
            self._stated = self._stated._replace(vocab=context["@vocab"])
        own = {term: self._definition(term, value, base, within) for term, value in context.items()}
        own.pop("@import", None)
        if within:
            own.pop("@base", None)  # the standard ignores it in a remote context
        self.sets_base |= "@base" in own
        if len(imported) == 1 and isinstance(imported[0], dict):
            return [imported[0] | own]
        return [*imported, own]

    def _definition(self, term: str, value: Any, base: str, within: tuple[str, ...]) -> Any:
        if isinstance(value, dict) and value.get("@type") == "@json":
            self.json_terms.add(term)
        if isinstance(value, dict) and "@context" in value:
            outside = self._stated
            scoped = self._inline(value["@context"], base, within)
            self._stated = outside
            return value | {"@context": scoped}
        if not isinstance(value, str) or (term.startswith("@") and term != "@vocab"):
            return value
        if is_obo_prefix(term, value):
            return {"@id": value, "@prefix": True}
        return namespace(value)

    def _vocabulary(self, value: str) -> str:
        """A relative one extends the vocabulary before it, or else the base. PyLD would extend our default."""
        if value[:1] not in ("", "#", "/", ".") or namespace(value) != value:
            return value
        if self._stated.vocab and not value.startswith("//"):
            return self._stated.vocab + value
        if value or (self._stated.base and not self._stated.nested):
            return Base(self._stated.base or self._base_url).iri(value)
        return value

    def _schema(self) -> list[Any]:
        self._stated = self._stated._replace(vocab=SCHEMA)
        return [SCHEMA]

    def _remote(self, reference: str, base: str, within: tuple[str, ...]) -> list[Any]:
        url = resolve(reference, base) if reference.strip() else None
        if url is None or url in within:
            return []
        if is_schema_address(url):
            return self._schema()
        self._drawn_in += 1
        if self._drawn_in > MAX_CONTEXTS:
            raise Unreadable(f"more than {MAX_CONTEXTS} remote contexts")
        document = self._lookup(url)
        if document is None:
            self.missing.append(url)
            return []
        return self._inline(document["@context"], document["url"], (*within, url))
