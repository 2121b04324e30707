"""A run's items, written as a file or loaded into a store, with no new crawl."""
