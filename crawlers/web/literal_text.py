"""Text that Markdown would take for markup, such as `2*3*4`, `__init__` or `<b>`. It gets backslashes."""

import re

from crawlers.web.formulas import FORMULA

BACKSLASH = "\ufdd1"
"""A noncharacter that stands for one. The converter passes it on, where it would escape a backslash."""

_MAY_BE_MARKUP = re.compile(r"[*_`]|\][(:]|&(?:lt|amp);")
_MARKUP = re.compile(
    rf'<\w++ {FORMULA}="">[^<]*+|<[^<>]*+>'  # A formula's TeX and a tag are passed over.
    r"|(?<=[^\W_])_++(?=[^\W_])|(?<= )(?:\*++|_++)(?= )"  # These mark nothing.
    rf"|(?<![\\{BACKSLASH}])(?P<signs>[\\{BACKSLASH}]*+(?:[*_`]++|&lt;(?=[a-zA-Z/!?])|&amp;(?=#?\w{{1,30}};)))"
    r"|(?P<label>\](?=\()|(?<=>)\[[^\[\]<&]{1,200}\](?=:))"
)
_SIGN = re.compile(rf"[\\{BACKSLASH}*_`&]")


def with_escapes(html: str) -> str:
    """For HTML that the parser wrote, and that has no code."""
    return _MARKUP.sub(_escaped, html) if _MAY_BE_MARKUP.search(html) else html


def _escaped(found: re.Match[str]) -> str:
    if found["signs"]:
        return _SIGN.sub(lambda sign: BACKSLASH + sign[0].replace("\\", BACKSLASH), found[0])
    return found[0] + BACKSLASH if found["label"] else found[0]
