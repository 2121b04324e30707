"""Code in a line of text, such that Markdown's backticks can hold it. The HTML is as the parser writes it."""

import re

from crawlers.web.code_blocks import BREAK_HINT

_CODE = re.compile(r"(<pre\b.*?</pre>|<(?:code|kbd|samp|tt)\b.*?</(?:code|kbd|samp|tt)>)", re.DOTALL)
_TAG = re.compile(r"<[^>]*+>")
_WRAPPED = re.compile(r"(?<![ \t\r\n\xa0])[ \t\r\xa0]*+\n[ \t\r\n\xa0]*+")
_TWO_WORDS = re.compile(r"\w\w")


def split_at_code(html: str) -> list[str]:
    """Text and code by turns. Pieces of code that touch become one, since their backticks would run together."""
    parts = _CODE.split(html)
    for at in range(1, len(parts), 2):
        if "<pre" in parts[at]:
            continue
        parts[at] = BREAK_HINT.sub("", _WRAPPED.sub(" ", parts[at]))
        if at > 1 and not parts[at - 1] and "<pre" not in parts[at - 2]:
            parts[at - 2 : at + 1] = _joined(parts[at - 2], parts[at])
    return parts


def _joined(left: str, right: str) -> tuple[str, str, str]:
    """Two words stay apart."""
    start, _, end = left.rpartition("</")
    opening, _, rest = right.partition(">")
    seam = _TAG.sub("", left)[-1:] + _TAG.sub("", right)[:1]
    if _TWO_WORDS.fullmatch(seam) or opening[1:].split()[0] != end[:-1]:
        return left, " ", right
    return start, "", rest
