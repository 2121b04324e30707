"""Crawling an archive in place of the web, and recording a crawl as one."""
