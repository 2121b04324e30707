"""`items.jl.gz`, the store that every crawl has."""

from functools import partial
from typing import Self

from scrapy.crawler import Crawler

from crawlers.core.commits import Batch
from crawlers.core.crawl import Crawl, crawl_of
from pipelines.base import BatchedStore


class JsonlPipeline(BatchedStore):
    """Appends to the run's journal, from which other stores are given what they missed."""

    name = "items.jl.gz"
    _crawl: Crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawl = crawl_of(crawler)
        store = cls(crawler.settings, type(crawl.spider))
        store._crawl = crawl
        crawl.committer.journal_store = store
        return store

    async def deliver(self, batch: Batch) -> None:
        await self._in_thread(partial(self._crawl.journal.append, batch.lines))
