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
