"""Superscripts and subscripts in plain text and code, where 10<sup>6</sup> must not become 106."""

import re

from selectolax.lexbor import LexborNode

_PLAIN = "0123456789+-\u2212=()"
FORMS = {"sup": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"), "sub": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")}
_SIGNS = {"sup": "^", "sub": "_"}
_READS_AS_IT_STANDS = re.compile(r"st|nd|rd|th|e|er|re|ème|o|a|TM|\W*|\[.*\]")
"""The end of an ordinal number, a sign, or the mark of a note."""
_BRACKETED = re.compile(r"\w+|\([^()]*\)")


def write_raised_text(nodes: list[LexborNode]) -> None:
    """`nodes` are `sup` and `sub` elements, in the page's order. They become `10⁶`, `x_i` and `2^(n+1)`."""
    for node in reversed(nodes):
        tag, whole = str(node.tag), node.text()
        if not (text := whole.strip()):
            continue
        if not text.strip(_PLAIN):
            written = text.translate(FORMS[tag])
        elif _needs_no_sign(node, text):
            continue
        else:
            written = _SIGNS[tag] + (text if _BRACKETED.fullmatch(text) else f"({text})")
        node.replace_with(whole.replace(text, written))


def _needs_no_sign(node: LexborNode, text: str) -> bool:
    """Small print is often set as a superscript of nothing."""
    before = node.prev.text()[-1:] if node.prev is not None else ""
    if not before.strip():
        return True
    is_exponent = text in ("e", "o", "a") and not before.isdigit()
    return node.tag == "sup" and not is_exponent and _READS_AS_IT_STANDS.fullmatch(text) is not None
