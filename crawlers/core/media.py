"""Scrapy's media pipelines take any error for a failed file, and would give an item without it when a crawl ends."""

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.pipelines.media import MediaPipeline, _MediaRequestFiltered
from twisted.python.failure import Failure

from crawlers.core.interruptions import Postponed
from crawlers.errors import is_fatal


class _NotTried(_MediaRequestFiltered):
    """Its cause is about the crawl, and not about the file. Scrapy logs no error for this kind."""


def media_pipelines(crawler: Crawler) -> list[MediaPipeline]:
    return [each for each in crawler.engine.scraper.itemproc.middlewares if isinstance(each, MediaPipeline)]


def hold_back_unfinished_items(pipeline: MediaPipeline) -> None:
    """Make it raise what kept it from a file, if that was no fault of the file's. The page is then put off."""
    media_failed, item_completed = pipeline.media_failed, pipeline.item_completed

    def failed(failure: Failure, request: Request, info: MediaPipeline.SpiderInfo) -> Failure:
        if isinstance(error := failure.value, Exception) and (isinstance(error, Postponed) or is_fatal(error)):
            raise _NotTried from error
        return media_failed(failure, request, info)

    def completed(results: list[Any], item: Any, info: MediaPipeline.SpiderInfo) -> Any:
        for is_stored, result in results:
            if not is_stored and isinstance(result.value, _NotTried) and (cause := result.value.__cause__):
                raise cause
        return item_completed(results, item, info)

    vars(pipeline).update(media_failed=failed, item_completed=completed)
