"""The life of a crawl: arguments, scheduling, commits and the closing words."""
