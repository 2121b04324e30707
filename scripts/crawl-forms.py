#!/usr/bin/env python3
"""Find the password recovery form of each site."""

from deep_deep import crawl

crawl(__doc__, None, forms="password", max_pages=10_000)
