"""The page for code that was written for lxml. `parsing` gives the tree that a browser builds."""

from typing import Any

from lxml import etree, html


def parse_tree(text: str) -> Any:
    root = etree.fromstring(text.encode(errors="replace"), html.HTMLParser(encoding="utf-8", huge_tree=True))
    return html.Element("html") if root is None else root
