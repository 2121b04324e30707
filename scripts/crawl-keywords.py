#!/usr/bin/env python3
"""Crawl the web for pages with the keywords in a file."""

from deep_deep import crawl

crawl(__doc__, "keywords", scope="web", max_pages=1_000_000)
