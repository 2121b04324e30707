"""Words that a page gives only to a screen reader."""

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import select_below

_SPOKEN = ":is(.sr-only, .screen-reader-only, .visually-hidden)"
_DESCRIPTIONS = f":is(a[href^='#'], figure:has(> pre) > figcaption) > {_SPOKEN}"
"""They describe a heading's anchor, or the frame around some code."""


def tidy_spoken_words(region: LexborNode) -> None:
    """Those that stay get a space after them, which they do not need on the screen."""
    for words in reversed(region.css(_DESCRIPTIONS)):
        words.decompose(recursive=False)
    for words in select_below(region, f"{_SPOKEN}:not(pre *, code *)"):
        words.insert_after(" ")
