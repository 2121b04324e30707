"""Chromium without a network of its own: the crawl fetches whatever a page asks for."""
