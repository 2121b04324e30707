"""Finds a block in another copy of a text by its letters, since spaces and punctuation differ between copies."""

import re

from crawlers.web.blocks import Block

KEY = 60
"""How many letters of a block are looked up."""
MIN_KEY = 25

_NO_LETTERS = re.compile(r"\W+")


def letters_of(text: str) -> str:
    return _NO_LETTERS.sub("", text)


class FoundText:
    """trafilatura's text. Blocks are looked up in the page's order, so that a long page takes linear time."""

    def __init__(self, letters: str) -> None:
        self._letters, self._at = letters, 0

    def holds(self, block: Block) -> bool:
        letters = letters_of(block.text)
        for key in (letters[:KEY], letters[-KEY:]):
            if key and (at := self._letters.find(key, max(0, self._at - 50_000), self._at + 50_000)) >= 0:
                self._at = at if len(key) >= MIN_KEY else self._at
                return True
        return False
