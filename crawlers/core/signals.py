"""Forage's own Scrapy signals, and sending Scrapy's at no cost while nobody listens."""

from typing import Any

from pydispatch.dispatcher import Any as Anyone
from pydispatch.dispatcher import connections, getAllReceivers, liveReceivers
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats

crawl_opened = object()
"""Sent when the run folder is open, before the first request."""
crawl_ended = object()
"""Sent when the run's files are written, before the closing lines."""
side_response_received = object()
"""Sent with the `request` and `response` of a download that is no task of the frontier, such as an image."""


def has_receivers(crawler: Crawler, signal: object) -> bool:
    for sender in (crawler.signals.sender, Anyone):
        if (by_signal := connections.get(id(sender))) and (by_signal.get(signal) or by_signal.get(Anyone)):
            return True
    return False


def counted_alone(crawler: Crawler, signal: object, stat: str) -> bool:
    """If nobody but `CoreStats` listens, add one to its `stat` and say so: the signal need not be sent."""
    receivers = liveReceivers(getAllReceivers(crawler.signals.sender, signal))
    if is_alone := [type(getattr(receiver, "__self__", None)) for receiver in receivers] == [CoreStats]:
        crawler.stats.inc_value(stat)
    return is_alone


def send(crawler: Crawler, signal: object, **arguments: Any) -> list[tuple[Any, Any]]:
    """Send one of the signals that come with every request. Returns each receiver with its result."""
    if not has_receivers(crawler, signal):
        return []
    return crawler.signals.send_catch_log(signal, spider=crawler.spider, **arguments)
