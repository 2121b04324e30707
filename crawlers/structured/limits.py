"""How much structured data is read from one page."""

MAX_DEPTH = 100
"""Levels of JSON in a block."""
MAX_BLOCK_CHARACTERS = 16 * 1024**2
MAX_BLOCKS = 2000
MAX_MENDED_CHARACTERS = 2 * 1024**2
"""A larger block must be valid JSON."""
MAX_GUESSED_CHARACTERS = 32 * 1024
"""The most of one page that json-repair is given, since its time grows faster than its input."""
MAX_CONTEXTS = 20
"""Remote contexts that one block may draw in, those that they name included."""
MAX_CONTEXT_CHANGES = 100
"""Different contexts that PyLD works out for one page, each of which may take tens of milliseconds."""
MAX_CONTEXT_BYTES = 4 * 1024**2


class Unreadable(Exception):
    """One block gives nothing. The message says why."""


class TooDeep(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"nested more than {MAX_DEPTH} levels deep")
