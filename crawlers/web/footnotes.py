"""The footnotes that an article refers to, which often stand apart from its body."""

import re
from html import escape
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.clutter import ancestry
from crawlers.web.parsing import parse_html

_REFERENCES = "sup > a[href^='#'], a[href^='#'][role=doc-noteref]"
_NO_LETTERS = re.compile(r"[\W\d_]+")
_MOST_NOTES, _LONGEST_NOTE = 500, 5000


def missing_footnotes(tree: LexborHTMLParser, html: str, text: str) -> str:
    """As HTML. `html` and `text` are those of the article that was found in `tree`."""
    if 'href="#' not in html or not (references := parse_html(html).css(_REFERENCES)[:_MOST_NOTES]):
        return ""
    labels = {unquote((link.attrs.get("href") or "")[1:]): link.text().strip() for link in references}
    targets = {node.id: node for node in tree.css("[id]") if node.id in labels}
    known, notes = _NO_LETTERS.sub("", text), []
    for name, label in labels.items():
        if name in targets and len(label) < 10 and (note := _note_at(targets[name], label)):
            parts = (_NO_LETTERS.sub("", part.text()) for part in note.traverse(include_text=True) if part.is_text_node)
            if max(parts, key=len, default="") not in known:
                notes.append(_written(note, label))
    return "".join(notes)


def _note_at(target: LexborNode, label: str) -> LexborNode | None:
    """A reference leads to the note, or to the number at its start."""
    for node in islice(ancestry(target), 3):
        if len(words := node.text().strip()) > len(label) + 2:
            is_note = node.mem_id == target.mem_id or words.startswith(target.text().strip() or label)
            return node if is_note and len(words) < _LONGEST_NOTE and node.css_first("h1, h2, h3") is None else None
    return None


def _written(note: LexborNode, label: str) -> str:
    number = "" if note.text().strip().startswith(label) else f"<sup>{escape(label)}</sup> "
    return f"<div>{number}{note.inner_html}</div>"
