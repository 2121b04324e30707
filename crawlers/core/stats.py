"""Scrapy's stats, of which every request raises about ten."""

from scrapy.statscollectors import MemoryStatsCollector


class Stats(MemoryStatsCollector):
    # Scrapy's own raises and catches an error at each access, in order to warn of the deprecated `spider` argument.
    __getattribute__ = object.__getattribute__
