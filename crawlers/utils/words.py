"""Numbers, times and advice, as messages put them, and the words of a name in camel case."""

import difflib
import re

CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
"""The places between the words of a name such as `postMeta`."""


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def suggestion(wrong: str, names: list[str]) -> str:
    """The nearest right name, or else all of them."""
    lowered = {name.lower(): name for name in names}
    near = difflib.get_close_matches(wrong.lower(), lowered, n=1)
    near = near or [name for name in lowered if len(wrong) > 2 and wrong.lower() in name]
    return f"did you mean {lowered[near[0]]}?" if near else f"choose from {', '.join(sorted(names))}"
