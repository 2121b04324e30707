"""The rules of the one shape, which the fast path and the PyLD path share."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import urljoin, urlsplit

from crawlers.structured.vocabulary import PREFIXES, SCHEMA, URL_ONLY, URL_PROPERTIES, short_name

Node: TypeAlias = dict[str, Any]

ALWAYS_ARRAYS = frozenset(
    {
        "about",
        "additionalProperty",
        "alternateName",
        "author",
        "citation",
        "contributor",
        "creator",
        "distribution",
        "editor",
        "funder",
        "funding",
        "hasPart",
        "hasVariant",
        "identifier",
        "image",
        "itemListElement",
        "keywords",
        "measurementTechnique",
        "offers",
        "recipeIngredient",
        "recipeInstructions",
        "review",
        "sameAs",
        "spatialCoverage",
        "variableMeasured",
    }
)
RESOLVED = URL_PROPERTIES | {"item", "urlTemplate"}
"""Properties whose strings are resolved against the page."""

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|_:")
_PATH_OR_FILE = re.compile(r"/|\.[A-Za-z][A-Za-z0-9]{1,5}(?:[?#]|\Z)")
# A space, a handle, a DOI or a host with no scheme: joined to the page, each would make an address that is not there.
_NOT_A_PATH = re.compile(r"\s|\A(?:@|www\.|10\.\d{4,}/|(?:[\w-]+\.)+(?:com|org|net|edu|gov)(?:/|\Z))")
_ENUMERATION = re.compile(r"https?://(?:www\.)?schema\.org/(\w+)")
_PLAIN_DATATYPES = (PREFIXES["xsd"], PREFIXES["rdf"])


class Base:
    """Resolves references against a page. Its <base> is looked for only once a relative reference turns up."""

    def __init__(self, page_url: str, find_href: Callable[[], str | None] = lambda: None) -> None:
        self._page_url = page_url.partition("#")[0]
        self._find_href = find_href

    @cached_property
    def url(self) -> str:
        href = self._find_href()
        return self._page_url if href is None else _join(self._page_url, href.strip()).partition("#")[0]

    def iri(self, reference: str) -> str:
        return one_spelling(reference if _SCHEME.match(reference) else _join(self.url, reference))

    def text(self, name: str, value: str) -> str:
        """The string of a property, resolved if it is a relative URL and not a word or a title."""
        if name not in RESOLVED or _SCHEME.match(value):
            return one_spelling(value)
        reference = value.strip()
        if reference.startswith(("/", "./", "../", "#", "?", "http://", "https://")):
            return self.iri(reference)
        if reference and not _NOT_A_PATH.search(reference) and (name in URL_ONLY or _PATH_OR_FILE.search(reference)):
            return self.iri(reference)
        return value


def one_spelling(value: str) -> str:
    """Members of schema.org's enumerations, such as InStock, are always spelt with https."""
    if "schema.org/" in value and (member := _ENUMERATION.fullmatch(value)):
        return SCHEMA + member[1]
    return value


def is_plain_datatype(iri: str) -> bool:
    return iri.startswith(_PLAIN_DATATYPES) or short_name(iri) != iri


def settle(name: str, values: list[Any]) -> Any:
    """A property's final value."""
    if name in URL_PROPERTIES:
        values = [v["@id"] if type(v) is dict and len(v) == 1 and "@id" in v else v for v in values]
    return values[0] if len(values) == 1 and name not in ALWAYS_ARRAYS else values


def says_something(node: Node) -> bool:
    return len(node) > ("@id" in node)


def envelope(nodes: list[Node]) -> dict[str, Any]:
    return {"@context": {"@vocab": SCHEMA}, "@graph": nodes}


def _join(base: str, reference: str) -> str:
    if reference.startswith("#"):
        return base + reference
    address, mark, fragment = reference.partition("#")
    try:
        if "//" in address or base.count("//") > 1:
            address = _rooted(base, address)
        return urljoin(base, address) + mark + fragment
    except ValueError:
        return reference


def _rooted(base: str, reference: str) -> str:
    """A relative path as one from the root. Given the relative one, `urljoin` would drop its empty segments."""
    parts = urlsplit(reference)
    if parts.scheme or parts.netloc or parts.path[:1] in ("", "/") or not base.startswith(("http://", "https://")):
        return reference
    return f"/.{urlsplit(base).path.rpartition('/')[0]}/{reference.lstrip()}"
