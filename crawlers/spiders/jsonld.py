"""JsonldSpider: the structured data of every page in a site's sitemaps."""

import re
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from crawlers.bases.jsonld_arguments import JsonldArguments
from crawlers.core.arguments import Arguments
from crawlers.core.ending import plural
from crawlers.core.spider import ForageSpider
from crawlers.outputs import Count, Missed, Output, Task
from crawlers.structured import types_of
from crawlers.structured.discovery import discover
from crawlers.structured.lastmod import read_cut_off, read_lastmod
from crawlers.structured.limits import MAX_CONTEXT_BYTES
from crawlers.structured.listing import SITEMAPS, TOO_OLD, Listing
from crawlers.structured.markup import Markup, read_markup
from crawlers.structured.records import Finding, record_of
from crawlers.structured.remote import RemoteContexts, alternate_context
from crawlers.structured.sitemaps import Sitemap, sitemap_in
from crawlers.structured.vocabulary import family
from crawlers.web.urls import origin_of

REPAIRED = "records repaired"
WITH_UNREADABLE = "with unreadable blocks"
OF_TYPE = "records of type "

_FILE_NAME = re.compile(r"\.(?:xml|gz|txt|rss|atom)(?:\?|$)", re.IGNORECASE)
_NO_HOME_PAGE = (401, 403, 404, 410)
_MAX_COUNTERS = 500  # pages can invent any number of types
_CONTEXT_MAX_AGE = 7 * 24 * 3600


class JsonldSpider(ForageSpider[JsonldArguments]):
    """Every JSON-LD record that a site's sitemaps lead to, in one shape."""

    name = "JsonldSpider"
    arguments: ClassVar[type[Arguments]] = JsonldArguments
    example = "scrapy crawl JsonldSpider -a sitemap_urls=https://example.org/sitemap.xml -a types=Dataset"
    table = "socontent"

    def restore(self) -> None:
        cut_off = read_cut_off(self.args.lastmod) if self.args.lastmod else None
        # A budget is for pages: reading all of a large index first could use it up.
        self._listing = Listing(self.db, cut_off, pages_first=self.args.max_pages is not None)
        self._types = family(self.args.types)
        seconds = self.settings.getfloat("JSONLD_CONTEXT_TIMEOUT")
        self._contexts = RemoteContexts(self._download_context, self.memo, seconds)

    def seeds(self) -> Iterator[Output]:
        for url in self.args.sitemap_urls:
            yield self.seed(url, kind="sitemap")

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if task.kind == "page" and (lastmod := self._listing.lastmod(task)):
            request.meta.update(cache_tag=lastmod.start.isoformat(), cache_fresh_after=lastmod.settled_at)
        elif task.kind == "sitemap" and task.parent is None and _is_root(_named(task)):
            request.meta["handle_httpstatus_list"] = _NO_HOME_PAGE
        return request

    async def parse_sitemap(self, response: Response, task: Task) -> AsyncIterator[Output]:
        sitemap = Sitemap(response.body, response.url)
        named = _named(task)
        # A web page where the user named a file is an error page, and is reported.
        is_home = not sitemap.is_evident if _is_root(named) else sitemap.form == "HTML" and not _FILE_NAME.search(named)
        if task.parent is None and (is_home or named.endswith("/robots.txt")):
            outputs = await self._discover(response, task)
        else:
            outputs = await self._queue(sitemap, task)
        for output in outputs:
            yield output

    async def parse_page(self, response: Response, task: Task) -> AsyncIterator[Output]:
        markup, failures = await self.markup_of(response)
        sitemap = None if markup.blocks else sitemap_in(response.body, response.url)
        if sitemap and sitemap.form in ("XML", "index"):  # some sites list their sitemaps as if they were pages
            for output in await self._queue(sitemap, task):
                yield output
            return
        finding, record = record_of(markup, response.body, self._types)
        yield Count(finding.value)
        for url, reason in failures.items():
            yield Missed(url, f"context unavailable: {reason}")
        if errors := [block.error for block in markup.blocks if block.error]:
            yield Count(WITH_UNREADABLE)
            yield Missed(task.url, f"unreadable block: {errors[0]}")
        if record:
            if record["repairs"]:
                yield Count(REPAIRED)
            counter = OF_TYPE + next(iter(types_of(record["jsonld"]["@graph"][0])), "untyped")[:80]
            yield Count(counter if counter in self.counts or len(self.counts) < _MAX_COUNTERS else f"{OF_TYPE}other")
            yield self._provenance(response, task) | record

    async def markup_of(self, response: Response) -> tuple[Markup, dict[str, str]]:
        return await self._contexts.read(
            lambda lookup: read_markup(
                response.body,
                response.url,
                encoding=getattr(response, "encoding", "utf-8"),
                content_type=_header(response, "Content-Type"),
                syntaxes=self.args.syntaxes,
                contexts=lookup,
            )
        )

    def fetched_anything(self) -> bool:
        return any(self.counts[finding] for finding in Finding) or bool(self.counts[TOO_OLD])

    def progress(self) -> dict[str, object]:
        counts = self.counts
        types = [f"{n:,} {name.removeprefix(OF_TYPE)}" for name, n in counts.most_common() if name.startswith(OF_TYPE)]
        return {"records": counts[Finding.RECORD], "by type": types[:5], "sitemaps": counts[SITEMAPS]}

    def summary(self) -> list[str]:
        counts = self.counts
        hint = " (add -a syntaxes=microdata,rdfa to read it)" if counts[Finding.OTHER_MARKUP] else ""
        parts = [
            f"{counts[Finding.RECORD]:,} {Finding.RECORD} ({counts[REPAIRED]:,} repaired)",
            f"{counts[Finding.NO_MARKUP]:,} {Finding.NO_MARKUP}",
            f"{counts[Finding.OTHER_MARKUP]:,} {Finding.OTHER_MARKUP}{hint}",
            f"{counts[WITH_UNREADABLE]:,} {WITH_UNREADABLE}",
        ]
        if self.args.types:
            parts.append(f"{counts[Finding.OTHER_TYPES]:,} {Finding.OTHER_TYPES}")
        if self.args.lastmod:
            parts.append(f"{counts[TOO_OLD]:,} passed over as older than {self.args.lastmod}")
        return [f"Pages from {plural(counts[SITEMAPS], 'sitemap')}: {', '.join(parts)}."]

    def _provenance(self, response: Response, task: Task) -> dict[str, Any]:
        modified = read_lastmod(_header(response, "Last-Modified"))
        confirmed = response.meta.get("cache_confirmed")
        return {
            "url": task.url,
            "http_status": response.status,
            "time_loc": _written(self._listing.time_loc(task)),
            "time_modified": _written(modified.start if modified else None),
            "time_retrieved": _written(datetime.fromtimestamp(confirmed, UTC) if confirmed else datetime.now(UTC)),
        }

    async def _queue(self, sitemap: Sitemap, task: Task) -> list[Output]:
        """Commits the entries as they are read, so that a large sitemap is never held whole as tasks."""
        notes: list[Output] = []
        for batch in self._listing.batches(sitemap, task, notes):
            await self.commit(batch)
        return notes

    async def _discover(self, response: Response, task: Task) -> list[Output]:
        async def probe(url: str) -> list[Output] | None:
            if url != response.url and self.frontier.knows(Task(url, "sitemap").key):
                return []
            answer = response if url == response.url else await self.fetch(Request(url))
            sitemap = Sitemap(answer.body, answer.url)
            notes = await self._queue(sitemap, task)
            return notes if sitemap.listed else None

        return await discover(response.url, getattr(response, "text", ""), probe)

    async def _download_context(self, url: str) -> tuple[str, str]:
        meta = {
            "cache_max_age": _CONTEXT_MAX_AGE,
            "download_maxsize": MAX_CONTEXT_BYTES,
            "download_timeout": self._contexts.seconds,
        }
        headers = {"Accept": "application/ld+json, application/json;q=0.9, */*;q=0.1"}
        response = await self.fetch(Request(url, headers=headers, meta=meta))
        if alternate := alternate_context(_header(response, "Link"), _header(response, "Content-Type"), response.url):
            response = await self.fetch(Request(alternate, headers=headers, meta=meta))
        return response.body.decode("utf-8-sig", "replace"), response.url


def _named(task: Task) -> str:
    """The URL before any redirect."""
    return (*task.via, task.url)[0]


def _is_root(url: str) -> bool:
    return url == f"{origin_of(url)}/"


def _header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")


def _written(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat() if moment else None
