"""One parse of a page, and the rules for URLs, scope and traps."""
