"""An element's text, cut where a browser would start a new block."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "dd", "details", "div", "dl", "dt", "figcaption", "figure", "footer"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p", "pre", "section", "summary"}
    | {"table", "tr", "ul", "body", "caption", "center", "form", "fieldset", "noscript"}
)
_SPACE = re.compile(r"\s+")
_BREAK = re.compile(r"<(?:br|p|div|li|h[1-6])\b")
_LONGEST_LABEL = 5000
_UNSPACED = r"[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff1f]"
"""Chinese and Japanese have no space between words."""
_UNSPACED_BREAK = re.compile(rf"(?<={_UNSPACED})\n(?={_UNSPACED})|(?<=\w-)\n")


@dataclass(slots=True)
class Block:
    owner: LexborNode
    """The nearest block element around it."""
    nodes: list[LexborNode] = field(default_factory=list)
    """Its text nodes."""
    text: str = ""
    """With a line for each `br`, and preformatted text as it stands."""
    linked: int = 0
    """How many of its characters lie in links."""
    internal: int = 0
    """How many lie in links to the page's own host."""


def line_of(node: LexborNode) -> str:
    """The words of a heading, caption or label. A break between two of them is a space, where `text` has nothing."""
    if not _BREAK.search(html := node.html or "", 1):
        return " ".join(node.text().split())
    if len(html) > _LONGEST_LABEL:  # It may be unclosed, and hold the rest of the page.
        return " ".join(node.text(separator=" ").split())
    return " ".join(_UNSPACED_BREAK.sub("", "\n".join(block.text for block in blocks_of(node))).split())


def _is_plain(box: LexborNode) -> bool:
    return box.prev is None and box.css_first("a[href], img") is None


def blocks_of(root: LexborNode, host: str = "") -> list[Block]:
    found: list[Block] = []
    block, parts = Block(root), list[str]()

    def start(owner: LexborNode) -> None:
        nonlocal block
        raw = "".join(parts)
        lines = (" ".join(line.split()) for line in raw.split("\n"))
        block.text = raw.strip("\n").rstrip() if block.owner.tag == "pre" else "\n".join(filter(None, lines))
        if block.text:
            found.append(block)
        block = Block(owner)
        parts.clear()

    # Each entry has a node, or None for the end of a block; the block element around it; and the link around it.
    waiting: list[tuple[LexborNode | None, LexborNode, str]] = [(root, root, "")]
    while waiting:
        node, owner, link = waiting.pop()
        is_code = owner.tag == "pre"
        if node is None:
            if not is_code:
                start(owner)
            elif parts and not parts[-1].endswith("\n"):
                parts.append("\n")
        elif node.is_text_node:
            text = node.text_content or ""
            parts.append(text if is_code else _SPACE.sub(" ", text))
            block.nodes.append(node)
            if link:
                block.linked += (size := len(parts[-1].strip()))
                block.internal += size if "//" not in link or f"//{host}/" in link else 0
        elif (tag := node.tag) == "br":
            parts.append("\n")
        elif node.is_element_node:
            if tag in BLOCKS:
                waiting.append((None, owner, link))
                if not is_code:
                    # The paragraph of a list item is the item, also where it has a box of its own.
                    start(owner := owner if tag == "div" and owner.tag == "li" and _is_plain(node) else node)
            elif tag in ("td", "th"):
                parts.append(" ")
            elif tag == "a" and not (target := node.attrs.get("href") or "#").startswith("#"):
                link = target
            waiting += [(child, owner, link) for child in reversed(list(node.iter(include_text=True)))]
    start(root)
    return found
