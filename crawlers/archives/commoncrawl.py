"""Common Crawl: its index says where a page's record is, and the record is fetched by byte range."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import orjson

from crawlers.archives.captures import Capture, Captures, best, key_of, respelling
from crawlers.archives.records import UNLIMITED, ArchivedResponse, read_answer
from crawlers.errors import DeadEnd, ForageError, InputError, TooLarge, Unusable
from crawlers.web.urls import origin_of, resolve

INDEX_URL = "https://index.commoncrawl.org"
DATA_URL = "https://data.commoncrawl.org"
MAX_BULK_PAGES = 8
"""A host or folder that fills more pages of the index (15,000 captures each) is not read whole."""
MAX_FOLDER_DEPTH = 2
OLDER_CRAWLS = 3
"""How far back the body of a revisited page is looked for."""

_CRAWL = re.compile(r"CC-MAIN-\d{4}(?:-\d+)?", re.IGNORECASE)
_ENDPOINT = re.compile(rf"/(?:collinfo\.json|({_CRAWL.pattern})-index)$", re.IGNORECASE)


@dataclass(frozen=True)
class Service:
    index_url: str = INDEX_URL
    data_url: str = DATA_URL
    crawl: str | None = None
    """None for the newest."""

    @classmethod
    def named(cls, value: str | None) -> "Service":
        """From `source_url`: a crawl's name, an index server and a data server, each of which may be left out."""
        crawl, addresses = None, []
        for word in (value or "").replace(",", " ").split():
            if _CRAWL.fullmatch(word):
                crawl = word.upper()
            elif url := resolve(word):
                url = url.rstrip("/")
                if endpoint := _ENDPOINT.search(url):
                    url, crawl = url[: endpoint.start()], endpoint[1].upper() if endpoint[1] else crawl
                addresses.append(url)
            else:
                raise InputError(f"source_url: {word!r} is neither a crawl, such as CC-MAIN-2024-22, nor an address")
        if len(addresses) > 2:
            raise InputError("source_url takes two addresses at most: the index server's, then the data server's")
        if addresses in ([], [INDEX_URL]):
            return cls(crawl=crawl)
        return cls(addresses[0], addresses[-1], crawl)


class Reply(NamedTuple):
    status: int
    body: bytes


class Lookup(NamedTuple):
    capture: Capture | None
    asked: bool
    """Whether this look-up sent a request to the index."""


Get = Callable[[str, range | None], Awaitable[Reply]]
"""Fetches an address, or those bytes of it, with pacing and retries."""


class CommonCrawl:
    def __init__(self, service: Service, captures: Captures, get: Get, max_bytes: int) -> None:
        self._service = service
        self._captures = captures
        self._get = get
        self._max_bytes = max_bytes or UNLIMITED
        self._turn = asyncio.Lock()  # one question at a time: the answer to one often serves all that wait

    async def crawls(self) -> list[str]:
        """The crawl in use, then the older ones. A run keeps its first choice when a newer crawl appears."""
        async with self._turn:
            if (noted := self._captures.noted("crawls")) is None:
                noted = " ".join(await self._list_crawls())
                self._captures.note("crawls", noted)
        return noted.split()

    async def find(self, url: str) -> Lookup:
        asked, revisited = False, False
        for crawl in await self.crawls():
            asked |= await self._cover(crawl, url)
            captures = self._captures.of(crawl, url)
            capture = best(url, [each for each in captures if each.status == 200] if revisited else captures)
            if capture is not None and capture.status == 304:
                revisited = True
                capture = best(url, [each for each in captures if each.status == 200])
            if capture is not None or not revisited:
                return Lookup(capture, asked)
        return Lookup(None, asked)

    async def answer(self, url: str, capture: Capture) -> ArchivedResponse:
        if redirect := respelling(url, capture):
            return redirect
        if capture.length > self._max_bytes:
            raise TooLarge(f"too large: the record is over the limit of {self._max_bytes} bytes")
        address = f"{self._service.data_url}/{quote(capture.file)}"
        reply = await self._get(address, range(capture.offset, capture.offset + capture.length))
        if reply.status == 200:
            raise DeadEnd(f"{self._service.data_url} ignores byte ranges and sends whole archive files")
        if reply.status in (404, 410, 416):
            raise Unusable(
                f"record missing: the data server responded with {reply.status} for {capture.file}", retryable=True
            )
        if reply.status != 206:
            raise _refusal(self._service.data_url, reply)
        answer = read_answer(reply.body, self._max_bytes)
        if resolve(answer.url) != capture.url:
            raise Unusable(f"damaged record: the index points at a record of {answer.url}")
        return answer

    async def _list_crawls(self) -> list[str]:
        address = f"{self._service.index_url}/collinfo.json"
        reply = await self._get(address, None)
        if reply.status not in (200, 404):
            raise _refusal(self._service.index_url, reply)
        listed = _json(reply.body)
        entries = listed if isinstance(listed, list) else []
        crawls = [str(entry["id"]) for entry in entries if isinstance(entry, dict) and "id" in entry]
        if not crawls:
            raise InputError(f"{address} is not a list of crawls; source_url must name a Common Crawl index server")
        wanted = self._service.crawl or crawls[0]
        if wanted not in crawls:
            raise InputError(f"there is no crawl {wanted}; the newest are {', '.join(crawls[:3])}")
        return crawls[crawls.index(wanted) :][: 1 + OLDER_CRAWLS]

    async def _cover(self, crawl: str, url: str) -> bool:
        """Have the URL's captures in the table, with as many of its neighbours' as is reasonable. True if it asked."""
        asked = False
        for pattern, match in _widest_first(url):
            name = f"{crawl} {match} {key_of(pattern)}"  # the index, too, ignores the scheme and www.
            if self._captures.noted(name) is None:
                async with self._turn:
                    if self._captures.noted(name) is None:
                        asked = True
                        self._captures.note(name, await self._read(crawl, {"url": pattern, "matchType": match}))
            if self._captures.noted(name) == "read":
                break
        return asked

    async def _read(self, crawl: str, query: dict[str, str]) -> str:
        pages = 1 if query["matchType"] == "exact" else await self._count_pages(crawl, query)
        if pages > MAX_BULK_PAGES:
            return "too many"
        for page in range(pages):
            lines = (await self._ask(crawl, query | {"page": str(page)})).splitlines()
            self._captures.add(crawl, filter(None, (self._capture(line) for line in lines if line.strip())))
        return "read"

    async def _count_pages(self, crawl: str, query: dict[str, str]) -> int:
        count = _json(await self._ask(crawl, query | {"showNumPages": "true"}) or b'{"pages": 0}')
        if not isinstance(count, dict) or not isinstance(pages := count.get("pages"), int):
            raise ForageError(f"{self._service.index_url} did not respond with a count of pages")
        return pages

    async def _ask(self, crawl: str, query: dict[str, str]) -> bytes:
        endpoint = f"{self._service.index_url}/{quote(crawl)}-index"
        reply = await self._get(f"{endpoint}?{urlencode(query | {'output': 'json'})}", None)
        if reply.status == 200:
            return reply.body
        if reply.status not in (400, 404):
            raise _refusal(self._service.index_url, reply)
        said = _json(reply.body)
        message = said.get("message", said.get("error")) if isinstance(said, dict) else None
        if reply.status == 404 and message is None:
            raise DeadEnd(f"{endpoint} is not an index: its 404 does not say that there are no captures")
        if reply.status == 400 and not str(message).startswith(f"Page {query.get('page')} invalid"):
            raise Unusable("index refused the query: HTTP 400", retryable=True)
        return b""  # no captures, or a page past the last

    def _capture(self, line: bytes) -> Capture | None:
        """A line cut short stops the crawl: the captures after it would pass for pages that were never archived."""
        entry = _json(line)
        if not isinstance(entry, dict):
            raise ForageError(f"the response from {self._service.index_url} is cut short or not JSON; try again later")
        try:
            url, offset, length = resolve(entry["url"]), int(entry["offset"]), int(entry["length"])
            status = 304 if entry.get("mime") == "warc/revisit" else int(entry["status"])
            if url is None or not (0 <= offset < 2**62 and 0 < length < 2**62 and 100 <= status < 1000):
                return None
            return Capture(url, str(entry["timestamp"]), status, str(entry["filename"]), offset, length)
        except (KeyError, ValueError, TypeError, AttributeError):
            return None


def _widest_first(url: str) -> Iterator[tuple[str, str]]:
    origin = origin_of(url)
    yield f"{origin}/", "host"
    folders = url.removeprefix(origin).partition("?")[0].split("/")[1:-1]
    # The index drops a closing slash, so a folder's own page sorts before the folder's prefix.
    if url.partition("?")[0].endswith("/"):
        folders = folders[:-1]
    for depth in range(1, min(len(folders), MAX_FOLDER_DEPTH) + 1):
        yield f"{origin}/{'/'.join(folders[:depth])}/", "prefix"
    yield url, "exact"


def _json(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _refusal(server: str, reply: Reply) -> ForageError:
    return ForageError(f"{server} keeps responding with {reply.status}; wait, then run the same command to go on")
