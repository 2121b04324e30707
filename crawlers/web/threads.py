"""A forum's thread or a question with its answers, of which an extractor of articles would keep only some posts."""

import re
from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlers.web.clutter import BODIES, ancestry
from crawlers.web.own_text import own_text
from crawlers.web.page import Page

_KINDS = ("post", "message", "answer", "comment", "reply")
_CANDIDATES = f":is(div, article, section, li, td, table, span):is({', '.join(f'[class*={k} i]' for k in _KINDS)})"
_NAME = re.compile(rf"(?:.*[_-])?({'|'.join(_KINDS)})(?:[_-]*(?:body|content|text|row))?", re.IGNORECASE)
_STATED = "[itemtype$=DiscussionForumPosting], [itemtype$=QAPage]"
_OF_AN_ARTICLE = "meta[property^='article:'], [itemprop~=articleBody], .entry-content"
_TEASER = ":is(h1, h2, h3, h4) a[href]:not([href*='#']), a[href]:not([href*='#']) :is(h1, h2, h3, h4)"
_MOST_CANDIDATES = 5000
_SHORTEST_PARAGRAPH = 80
_MOST_AROUND = 4
"""With names, dates and buttons, a thread's text is at most so many times what its posts say."""


def thread_of(page: Page) -> LexborHTMLParser | None:
    """A copy of the page in which no post passes for clutter. None unless the page is a thread."""
    if page.tree.css_first(_OF_AN_ARTICLE) is not None and page.tree.css_first(_STATED) is None:
        return None
    name = next((name for name, posts in _groups(page.tree).items() if _is_thread(page, name, posts)), None)
    if name is None:
        return None
    tree = page.tree.clone()
    for node in (node for post in _groups(tree)[name] for node in ancestry(post)):
        for attribute in {"class", "id"}.intersection(node.attrs):
            del node.attrs[attribute]
    return tree


def _groups(tree: LexborHTMLParser) -> dict[str, list[LexborNode]]:
    """The elements with text that share a name for a post."""
    groups: dict[str, dict[int, LexborNode]] = defaultdict(dict)
    for node in tree.css(_CANDIDATES)[:_MOST_CANDIDATES]:
        for name in (node.attrs.get("class") or "")[:300].split():
            if _NAME.fullmatch(name) and not any(above.mem_id in groups[name] for above in ancestry(node)):
                groups[name][node.mem_id] = node
    return {name: [node for node in nodes.values() if node.text().strip()] for name, nodes in groups.items()}


def _is_thread(page: Page, name: str, posts: list[LexborNode]) -> bool:
    """The posts are the most of what the page says. If they are called comments, they must be all of it."""
    if len(posts) < (1 if name.lower() == "answer" else 2) or any(post.css_first(_TEASER) for post in posts):
        return False
    said = "".join("".join(post.text().split()) for post in posts)
    own = own_text(page).text
    lines = ["".join(line.split()) for line in own.split("\n")[:1000] if len(line) >= _SHORTEST_PARAGRAPH]
    rest = sum(len(line) for line in lines if line[:_SHORTEST_PARAGRAPH] not in said)
    if "comment" in name.lower():
        is_most = len(said) * _MOST_AROUND > len(own)  # A reference has short lines, and may call its notes comments.
        return is_most and not rest and page.tree.css_first(f"{BODIES}, article.post") is None
    return "answer" in name.lower() or rest * 2 < len(said)
