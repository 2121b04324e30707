"""A page's formulas as TeX between dollar signs, whichever way the page sets them."""

import re
from html import escape
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlers.web.clutter import ancestry
from crawlers.web.mathml import tex_of
from crawlers.web.splicing import replace_with_html

FORMULA = "data-forage-formula"
"""The attribute of an element that `write_formulas` made."""
SOURCES = "math, script[type^='math/tex'], .math, .arithmatex, img.latex"

_RENDERED = frozenset({"katex", "katex-display", "mwe-math-element"})
"""These hold a formula twice: as MathML, and as a picture or as styled letters."""
_DELIMITED = re.compile(r"\s*(?:\\\((.+)\\\)|\\\[(.+)\\\]|(\\begin\{.+\}))\s*", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*\n?")
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_HOLDS_BLOCKS = frozenset({"div", "section", "article", "main", "body", "blockquote"})


def write_formulas(sources: list[LexborNode]) -> None:
    """`sources` are the elements that match `SOURCES`, in the page's order."""
    for node in reversed(sources):
        if node.tag == "math":
            _from_mathml(node)
        elif node.tag == "script":
            _write_tex(node, node.text(), is_block="display" in (node.attrs.get("type") or ""))
        elif image := node.css_first("img[alt]"):
            _write_tex(image, image.attrs.get("alt") or "", is_block=node.tag == "div")
        else:
            for part in list(node.iter(include_text=True)):
                if part.is_text_node and (found := _DELIMITED.fullmatch(part.text_content or "")):
                    _write_tex(part, found[1] or found[2] or found[3], is_block=not found[1])


def _from_mathml(math: LexborNode) -> None:
    source = math.css_first("annotation[encoding*=tex i]:not([encoding^=text i])")
    tex = (source.text() if source else math.attrs.get("alttext")) or tex_of(math)
    whole = math
    for node in islice(ancestry(math), 4):
        is_rendered = node.tag == "mjx-container" or not _RENDERED.isdisjoint((node.attrs.get("class") or "").split())
        if is_rendered and node.parent is not None:
            whole = node
    _write_tex(whole, tex, is_block=math.attrs.get("display") == "block")


def _write_tex(old: LexborNode, tex: str, *, is_block: bool) -> None:
    """A space after `<` means nothing in TeX, and keeps what follows from being a tag in Markdown."""
    tex = _COMMENT.sub(lambda found: "" if found[0].endswith("\n") else found[0], tex)
    tex = re.sub(r"<(?=\S)", "< ", " ".join(tex.split()))
    tex = styled[1].strip() if (styled := _STYLED.fullmatch(tex)) else tex
    if not tex or (parent := old.parent) is None:
        return
    tag = "p" if is_block and parent.tag in _HOLDS_BLOCKS else "span"
    text = escape(f"$${tex}$$" if is_block else f"${tex}$")
    replace_with_html(old, f"<{tag} {FORMULA}>{text}</{tag}>")
