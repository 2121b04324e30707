"""Reading a page whose blocks name remote contexts, with the downloads left to the caller."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Protocol, TypeAlias, TypeVar

from crawlers.errors import Unusable
from crawlers.structured.contexts import read_context
from crawlers.structured.limits import MAX_CONTEXTS, Unreadable
from crawlers.structured.scripts import DESCRIBING, is_jsonld_type
from crawlers.web.urls import origin_of, resolve

Download: TypeAlias = Callable[[str], Awaitable[tuple[str, str]]]
"""Gives the text at a URL and the URL that it came from in the end. Raises Unusable."""
Memo: TypeAlias = Callable[[str, Callable[[], Awaitable[Any]]], Awaitable[Any]]
Held: TypeAlias = dict[str, dict[str, Any] | None]
"""Contexts by their URLs; None for one that cannot be had."""

_HELD = 32
_QUOTED = r'"(?>[^"\\]|\\.)*+"'
_LINK = re.compile(rf'<([^<>]*+)>((?>[^<"]|{_QUOTED})*+)')
_PARAMETER = re.compile(rf";\s*+([^\s;,=]++)\s*+=\s*+({_QUOTED}|[^\s;,]*+)")
_CONTEXT_RELATION = "http://www.w3.org/ns/json-ld#context"


class _Result(Protocol):
    @property
    def missing_contexts(self) -> list[str]: ...


R = TypeVar("R", bound=_Result)


def alternate_context(link_header: str, content_type: str, url: str) -> str | None:
    """Where a context's address that answers with a web page says that its JSON is, as JSON-LD 1.1 has it."""
    return None if "json" in content_type.lower() else _linked(link_header, url, "alternate", "application/ld+json")


def linked_context(link_header: str, content_type: str, url: str) -> str | None:
    """The context by which plain JSON is to be read as JSON-LD. JSON-LD 1.1 allows it no other media type."""
    is_plain_json = "json" in content_type.lower() and not is_jsonld_type(content_type)
    return _linked(link_header, url, _CONTEXT_RELATION) if is_plain_json else None


def _linked(link_header: str, url: str, relation: str, media_type: str = "") -> str | None:
    return next(_all_linked(link_header, url, relation, media_type), None)


def linked_documents(link_header: str, url: str) -> list[str]:
    """The JSON-LD documents about a page that its `Link` header names."""
    return [each for name in sorted(DESCRIBING) for each in _all_linked(link_header, url, name, "application/ld+json")]


def _all_linked(link_header: str, url: str, relation: str, media_type: str) -> Iterator[str]:
    for target, text in _LINK.findall(link_header):
        # Of two parameters with one name, the first counts.
        parameters = {name: value.strip('"') for name, value in reversed(_PARAMETER.findall(text.lower()))}
        if relation in parameters.get("rel", "").split() and parameters.get("type", "").startswith(media_type):
            yield from filter(None, [resolve(target, url)])


class RemoteContexts:
    """Each context is asked for once in a crawl, and so is one that cannot be had."""

    def __init__(self, download: Download, memo: Memo, seconds: float) -> None:
        self._download = download
        self._memo = memo
        self.seconds = seconds
        self._held: Held = {}
        self._silent: set[str] = set()

    async def read(self, read: Callable[[Held], Awaitable[R]]) -> tuple[R, dict[str, str]]:
        """What `read` gives with the contexts that it needs, and why any that this page first asked for is missing."""
        own: Held = {}
        failures: dict[str, str] = {}
        while True:
            result = await read(at_hand := self._held | own)
            wanted = [url for url in result.missing_contexts if url not in at_hand]
            wanted = wanted[: MAX_CONTEXTS - len(own)]
            if not wanted:
                return result, failures
            for url in wanted:
                own[url] = self._held[url] = await self._get(url, failures)
                if len(self._held) > _HELD:
                    del self._held[next(iter(self._held))]

    async def _get(self, url: str, failures: dict[str, str]) -> dict[str, Any] | None:
        async def make() -> dict[str, Any]:
            try:
                return await self._fetch(url)
            except (Unusable, Unreadable) as error:
                failures[url] = str(error)
                return {}

        return await self._memo(f"context {url}", make) or None

    async def _fetch(self, url: str) -> dict[str, Any]:
        if origin_of(url) in self._silent:
            raise Unusable("its host gave no response before")
        try:
            async with asyncio.timeout(self.seconds):
                return read_context(*await self._download(url))
        except TimeoutError:
            self._silent.add(origin_of(url))
            raise Unusable(f"no response in {self.seconds:g} s") from None
