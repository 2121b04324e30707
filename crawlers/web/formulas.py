"""A page's formulas as TeX between dollar signs, whichever way the page sets them."""

import re
from html import escape
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.clutter import ancestry, classes_of
from crawlers.web.mathml import tex_of
from crawlers.web.splicing import replace_with_html

FORMULA = "data-forage-formula"
"""The attribute of an element that `write_formulas` made."""
SOURCES = "math, script[type^='math/tex'], .math, .arithmatex, img.latex"

_RENDERED = frozenset({"katex", "katex-display", "mwe-math-element"})
"""These hold a formula twice: as MathML, and as a picture or as styled letters."""
_DELIMITED = re.compile(r"\s*(?:\\\((.+)\\\)|\\\[(.+)\\\]|(\\begin\{.+\}))\s*", re.DOTALL)
_TYPESETTER = "script:is([src*=mathjax i], [src*=katex i], [type*=mathjax i], [id*=mathjax i])"
_NOT_TYPESET = f":is(pre, code, kbd, samp, tt, script, style, textarea, math, [{FORMULA}])"
_BARE = re.compile(r"\\\(((?>[^\\]|\\[^()])++)\\\)|\\\[((?>[^\\]|\\[^\[\]])++)\\\]")
"""A formula ends before the next one opens, so that delimiters with no partner take linear time."""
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


def has_typesetter(tree: LexborHTMLParser) -> bool:
    """Whether the page loads MathJax or KaTeX, which look for formulas all through its text."""
    return tree.css_first(_TYPESETTER) is not None


def write_bare_formulas(root: LexborNode) -> None:
    """Those that only their delimiters mark. On a page without a typesetter, these are just characters."""
    texts = [node for node in root.traverse(include_text=True) if node.is_text_node and _BARE.search(node.text())]
    skipped = {node.mem_id for node in root.css(_NOT_TYPESET)} if texts else set()
    for text in texts:
        if any(node.mem_id in skipped for node in ancestry(text.parent)):
            continue
        words, end, html = text.text(), 0, ""
        for found in _BARE.finditer(words):
            html += escape(words[end : found.start()]) + _formula(found[1] or found[2], "span", is_block=not found[1])
            end = found.end()
        replace_with_html(text, f"<span>{html}{escape(words[end:])}</span>")


def _from_mathml(math: LexborNode) -> None:
    source = math.css_first("annotation[encoding*=tex i]:not([encoding^=text i])")
    tex = (source.text() if source else math.attrs.get("alttext")) or tex_of(math)
    whole = math
    for node in islice(ancestry(math), 4):
        is_rendered = node.tag == "mjx-container" or not _RENDERED.isdisjoint(classes_of(node))
        if is_rendered and node.parent is not None:
            whole = node
    _write_tex(whole, tex, is_block=math.attrs.get("display") == "block")


def _write_tex(old: LexborNode, tex: str, *, is_block: bool) -> None:
    if (parent := old.parent) is not None:
        tag = "p" if is_block and parent.tag in _HOLDS_BLOCKS else "span"
        if html := _formula(tex, tag, is_block=is_block):
            replace_with_html(old, html)


def _formula(tex: str, tag: str, *, is_block: bool) -> str:
    """A space after `<` means nothing in TeX, and keeps what follows from being a tag in Markdown."""
    tex = _COMMENT.sub(lambda found: "" if found[0].endswith("\n") else found[0], tex)
    tex = re.sub(r"<(?=\S)", "< ", " ".join(tex.split()))
    tex = styled[1].strip() if (styled := _STYLED.fullmatch(tex)) else tex
    text = escape(f"$${tex}$$" if is_block else f"${tex}$")
    return f"<{tag} {FORMULA}>{text}</{tag}>" if tex else ""
