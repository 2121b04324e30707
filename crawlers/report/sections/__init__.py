"""What the report shows of each kind of crawl. Each module has `section(source) -> Section`."""
