"""MathML as TeX, for the formulas that come without their source."""

import re

from selectolax.lexbor import LexborNode

_FORMS = {
    "msub": "{0}_{1}",
    "munder": "{0}_{1}",
    "msup": "{0}^{1}",
    "mover": "{0}^{1}",
    "msubsup": "{0}_{1}^{2}",
    "munderover": "{0}_{1}^{2}",
}
_ACCENTS = {
    "^": "hat",
    "\u02c6": "hat",
    "~": "tilde",
    "\u02dc": "tilde",
    "¯": "bar",
    "―": "bar",
    "→": "vec",
    "˙": "dot",
}
_UNSHOWN = {"annotation", "annotation-xml", "mphantom"}
_SPECIAL = re.compile(r"[{}$%#&_]")
_INVISIBLE = re.compile("[\u2061-\u2064\u200b]")
_MAX_DEPTH = 50


def tex_of(node: LexborNode, depth: int = 0) -> str:
    """Symbols stay the characters that they are."""
    tag, children = node.tag, [child for child in node.iter() if child.is_element_node]
    if tag in _UNSHOWN:
        return ""
    if not children or depth > _MAX_DEPTH:
        return _token(node)
    parts = [tex_of(child, depth + 1) for child in children]
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if (form := _FORMS.get(tag or "")) and form.count("{") == len(parts):
        return form.format(*(part if len(part) == 1 else f"{{{part}}}" for part in parts))
    if tag == "mfrac" and len(parts) == 2:
        is_ruled = not re.fullmatch(r"0[a-z]*", node.attrs.get("linethickness") or "")
        return f"\\frac{{{parts[0]}}}{{{parts[1]}}}" if is_ruled else f"{{{parts[0]} \\atop {parts[1]}}}"
    if tag == "mroot" and len(parts) == 2:
        return f"\\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "mtable":
        return "\\begin{matrix} " + " \\\\ ".join(parts) + " \\end{matrix}"
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    if tag == "mfenced":
        return f"{node.attrs.get('open', '(') or ''}{', '.join(parts)}{node.attrs.get('close', ')') or ''}"
    row = " ".join(filter(None, parts))
    return f"\\sqrt{{{row}}}" if tag == "msqrt" else row


def _token(node: LexborNode) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", _INVISIBLE.sub("", node.text()).strip().replace("\\", "\\backslash "))
    if text and node.tag == "mtext":
        return f"\\text{{{text}}}"
    return f"\\mathrm{{{text}}}" if node.tag == "mi" and len(text) > 1 and text.isalpha() else text
