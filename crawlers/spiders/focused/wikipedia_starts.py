"""Finds the Wikipedia articles to start from, when the user has said only what to look for.

Articles are asked for by title, which robots.txt allows. Only if no title exists is the search API asked, one request
at a time, as Wikimedia's robot policy provides for.
"""

import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from scrapy import Request
from scrapy.http import Response

from crawlers.core.interruptions import BadStatus
from crawlers.core.response_policy import SoftNotFound
from crawlers.errors import DeadEnd, ForageError, OutOfReach, Unusable
from crawlers.focus import wikipedia

MAX_TITLES = 12
"""Of the user's words, so many are looked up."""
SEARCH_RESULTS = 5


class WikipediaStarts:
    def __init__(
        self, template: str, language: str | None, words: Sequence[str], fetch: Callable[[Request], Awaitable[Response]]
    ) -> None:
        self._template, self._words, self._fetch = template, list(words)[:MAX_TITLES], fetch
        editions = [language] if language else wikipedia.editions_for(self._words)
        self.editions = editions if "{language}" in template else editions[:1]
        self.fetched: dict[str, Response] = {}
        """The articles that were found, so that the crawl need not ask for them again."""

    def addresses(self) -> list[str]:
        """One in each edition that may be asked."""
        return [self._url(self._words[0], edition) for edition in self.editions]

    async def find(self, text: str) -> list[str]:
        """The articles of the edition that has most of the words. `text` is what to search for if none has any."""
        best, edition = list[str](), self.editions[0]
        for candidate in self.editions:
            if len(found := await self._existing(self._words, candidate)) > len(best):
                best, edition = found, candidate
            if 3 * len(best) > 2 * len(self._words):
                break
        for word in self._words:
            if self._url(word, edition) not in best:
                best += await self._existing(list(wikipedia.titles_for(word))[1:], edition, most=1)
        for candidate in () if best else self.editions:
            if best := await self._search(text, candidate):
                break
        if not best:
            raise DeadEnd(
                f"Wikipedia ({', '.join(self.editions)}) has no article for these words; "
                "name its edition with -a language=CODE, or give -a start_urls"
            )
        return list(dict.fromkeys(best))

    async def _existing(self, titles: Sequence[str], edition: str, most: int = MAX_TITLES) -> list[str]:
        found: list[str] = []
        for url in (self._url(title, edition) for title in titles):
            if len(found) < most and await self._exists(url):
                found.append(url)
        return found

    async def _exists(self, url: str) -> bool:
        try:
            response = await self._fetch(Request(url))
        except Unusable as error:
            if isinstance(error, SoftNotFound) or (isinstance(error, BadStatus) and error.status in (400, 404, 410)):
                return False
            if isinstance(error, OutOfReach) and not error.retryable:
                return False
            raise ForageError(f"nothing was fetched: {url}: {error}") from None
        if response.url == url:
            self.fetched[url] = response
        return True

    async def _search(self, text: str, edition: str) -> list[str]:
        url = wikipedia.search_url(text, self._url(text, edition), SEARCH_RESULTS)
        with suppress(Unusable, ValueError, LookupError, TypeError):  # a mirror may have no API
            response = await self._fetch(Request(url, meta={"dont_obey_robotstxt": True}))
            return [self._url(str(hit["title"]), edition) for hit in json.loads(response.body)["query"]["search"]]
        return []

    def _url(self, title: str, edition: str) -> str:
        return wikipedia.article_url(title, self._template, edition)
