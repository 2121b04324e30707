"""Puts new HTML into a parsed page."""

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import parse_html


def insert_html_before(node: LexborNode, html: str) -> None:
    """The HTML is parsed as the content of a `body`, so a row or a cell needs its table."""
    if (body := parse_html(html).body) is not None:
        for new in list(body.iter(include_text=True)):
            node.insert_before(new)


def replace_with_html(node: LexborNode, html: str) -> None:
    """The old node is detached and not freed, so a caller may still hold nodes that lie below it."""
    insert_html_before(node, html)
    node.decompose(recursive=False)


def rename(node: LexborNode, tag: str) -> None:
    """Its content is moved and not copied, so the time does not grow with the depth. Its attributes go."""
    insert_html_before(node, f"<{tag}></{tag}>")
    if (new := node.prev) is not None:
        for child in list(node.iter(include_text=True)):
            new.insert_child(child, move=True)
    node.decompose(recursive=False)
