"""What a page in the browser shows and waits for, as `look` in page.js reports it."""

from collections.abc import Sequence
from typing import NamedTuple


class Look(NamedTuple):
    is_bare: bool = False
    """Whether the page has next to no text outside its menus."""
    is_short: bool = False
    is_busy: bool = False
    has_spinner: bool = False
    """Also one amid plenty of text, or a progress bar with a value, which say little."""
    has_stream: bool = False
    """A WebSocket or an event stream that the page listens to."""
    text: str = ""
    """Only of a short page that does not mark itself as busy."""
    requests: Sequence[str] = ()
    unread: Sequence[str] = ()
    """Addresses, without their queries, whose responses the page has never looked at."""
    timers: Sequence[float] = ()
    """Their lengths in seconds, with those of intervals."""
