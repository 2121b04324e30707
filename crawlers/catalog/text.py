"""Tidy text from markup."""

import html
import re

BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "dd", "details", "div", "dl", "dt", "figcaption", "figure"}
    | {"footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p", "pre", "section"}
    | {"summary", "table", "tr", "ul"}
)

_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*)(?:\s[^<>]*)?/?>")
_UNSEEN = re.compile(r"<!--(?>[^<-]++|<(?!!--)|-(?!->))*+-->|<(?i:style)\b[^<>]*+>[^<]*+</(?i:style)>")
"""Editors and word processors leave these in what is pasted from them."""
_INLINE = frozenset({"a", "b", "em", "font", "i", "img", "small", "span", "strong", "sub", "sup", "td", "tbody", "u"})
_ENTITY = re.compile(r"&#?\w+;")


def one_line(text: str) -> str:
    return " ".join(text.split())


def paragraphs(text: str) -> str:
    """A line for each line that holds something."""
    return "\n".join(filter(None, map(one_line, text.split("\n"))))


def without_markup(text: str) -> str:
    """Shops paste HTML, escaped or not, into values that are meant to be plain text."""

    def replace(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        return "\n" if name in BLOCKS else "" if name in _INLINE else tag[0]

    for _ in range(2):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if "</" in text:  # Without other markup, it may be a text about comments.
            text = _UNSEEN.sub("", text)
        text = _TAG.sub(replace, text)
    return paragraphs(text)
