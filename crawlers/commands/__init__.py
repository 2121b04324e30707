"""Commands for `scrapy` and `forage`."""
