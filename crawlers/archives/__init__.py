"""Web archives: WARC files and Common Crawl's index."""
