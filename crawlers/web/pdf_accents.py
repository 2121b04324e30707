"""TeX's older fonts set an accent as a sign of its own, before its letter."""

import re
import unicodedata

_COMBINING = {
    "\xb4": "\u0301",
    "`": "\u0300",
    "\xa8": "\u0308",
    "\u02c6": "\u0302",
    "\u02dc": "\u0303",
    "\xb8": "\u0327",
}
_APART = re.compile(
    r"[\xb4\xa8][aeiouAEIOU\u0131]|\xb8[cC]|(?<=[a-zA-Z])(?:\u02c6[aeiou\u0131](?=[a-z])|\u02dc[ano]|`[aeou](?!\w*`))"
)


def with_whole_letters(text: str) -> str:
    """A text that has the accented letter elsewhere means something else by the sign, such as an apostrophe."""
    pairs = set(_APART.findall(text))
    letters = {
        pair: unicodedata.normalize("NFC", pair[1].replace("\u0131", "i") + _COMBINING[pair[0]]) for pair in pairs
    }
    has_accents = any(pair[0] in "\xb4\xa8" for pair in pairs)  # The other signs are common in code.
    wanted = {pair: letter for pair, letter in letters.items() if has_accents and letter not in text}
    return _APART.sub(lambda found: wanted.get(found[0], found[0]), text) if wanted else text
