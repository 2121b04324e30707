"""A page's text is still that text when its Markdown is shown."""

import random
from html import escape

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from crawlers.web.markdown import to_markdown

PIECES = ["*", "**", "_", "__", "`", " ", " ", "a", "2", "é", "[x]", "(y)", "!", "\\", "&amp;", "<b>", ":", "."]
PLACES = [
    "<p>a {} z",
    "<p>{}",
    "<h2>a {} z</h2>",
    "<ul><li>a {} z</ul>",
    "<p><a href=/x>a {} z</a>",
    "<p><b>a {} z</b>",
]


def shown(html):
    return LexborHTMLParser(MarkdownIt().render(to_markdown(html, "http://a.test/"))).body.text().split()


@pytest.mark.parametrize("place", PLACES)
def test_random_signs(place):
    rng = random.Random(1)
    for _ in range(400):
        html = place.format(escape("".join(rng.choices(PIECES, k=rng.randint(1, 8)))))
        assert shown(html) == LexborHTMLParser(html).body.text().split(), html


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("2*3*4 and __init__", r"2\*3\*4 and \_\_init\_\_"),
        ("5 * 3 is max_pages [1] (so far) & more", "5 * 3 is max_pages [1] (so far) & more"),
        ("char *<i>name</i>", r"char \**name*"),
        ("![a](http://b.test/c.png)", r"![a]\(http://b.test/c.png)"),
        ("\\&lt;b&gt; \ufdd1&lt;b&gt;", r"\\\<b> \\\<b>"),
        ("<span data-forage-formula>$a_{i}*&lt;b&gt;$</span>", "$a_{i}*< b>$"),
        ("[1]: http://b.test/", r"[1]\: http://b.test/"),
        ("<code>*a* __b__</code> <a href=/_c_/*>d</a>", "`*a* __b__` [d](http://a.test/_c_/*)"),
    ],
)
def test_only_what_could_be_markup_is_escaped(html, markdown):
    assert to_markdown(f"<p>{html}", "http://a.test/") == markdown
