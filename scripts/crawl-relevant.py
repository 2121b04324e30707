#!/usr/bin/env python3
"""Crawl the web for pages that a scikit-learn classifier wants."""

from deep_deep import crawl

crawl(__doc__, "classifier", scope="web", max_pages=1_000_000)
