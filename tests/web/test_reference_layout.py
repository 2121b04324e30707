"""Lists, code and controls as the generators of references lay them out."""

import pytest

from crawlers.web.content import main_content
from crawlers.web.markdown import to_markdown
from crawlers.web.page import Page

TEXT = "The gannet is a large seabird that dives for fish, and it nests on the cliffs of the north."


def markdown(html):
    return main_content(Page("http://example.org/docs/page", html)).markdown


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<ul><li><section><ul><li><a id=m></a><h3>Methods</h3><ul><li><h4>dive</h4><pre>dive()</pre>Dives.</ul>"
            "<ul><li><h4>fly</h4>Flies.<ul><li>high<li>low</ul></ul></ul></section></ul>",
            "### Methods\n\n#### dive\n\n```\ndive()\n```\n\nDives.\n\n#### fly\n\nFlies.\n\n- high\n- low",
        ),
        ("<ul><li><p>Since 2</p><hr><pre>class Bird</pre></ul>", "Since 2\n\n---\n\n```\nclass Bird\n```"),
        ("<ul><li>Bird<li><ul><li>Sulid<li> <ul><li>Gannet</ul></ul></ul>", "- Bird\n  - Sulid\n    - Gannet"),
        ("<ul><li> <li>Gannet<li><!-- none --><li>Puffin</ul>", "- Gannet\n- Puffin"),
        ("<ul><li>Gannet<li><h3>Auks</h3></ul>", "- Gannet\n- ### Auks"),
        ("<ol><li><h3>Gannet</h3><li><h3>Puffin</h3></ol>", "1. ### Gannet\n2. ### Puffin"),
    ],
    ids=["sections", "one item", "tree", "empty items", "some headings", "numbered"],
)
def test_a_list_that_only_arranges_the_page_gives_no_bullets(html, expected):
    assert to_markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<tt>List&lt;Egg&gt;</tt> of <tt>2<sup>31</sup></tt>", "`List<Egg>` of `2³¹`"),
        ("<tt class=a>bird:</tt><tt class=b>dive</tt><tt>()</tt>", "`bird:dive()`"),
        ("<code>gannet</code><code><b>puffin</b></code>", "`gannet` `puffin`"),
        ("<code>bird:</code><tt>dive</tt>", "`bird:` `dive`"),
        ("<code>dive&#8203;(int depth,\n      int time)</code>", "`dive(int depth, int time)`"),
        ("<code>'a  b'</code>", "`'a  b'`"),
        ("<pre>dive&#8203;(3)\n  fly()\n   \n </pre>", "```\ndive(3)\n  fly()\n```"),
        ("<code>sig<br>\n&nbsp;&nbsp;val <b>egg</b><br>\nend</code>", "```\nsig\n  val egg\nend\n```"),
    ],
)
def test_code_comes_as_it_is_shown(html, expected):
    assert to_markdown(html) == expected


@pytest.mark.parametrize("around", ["<p>Type {} and wait.</p>", "<table><tr><td><p>{}<td>b<tr><td>c<td>d</table>"])
def test_lines_of_code_in_a_sentence_or_a_cell_are_no_block(around):
    assert "```" not in to_markdown(around.format("<code>a<br>b<br>c</code>"))


@pytest.mark.parametrize(
    ("head", "numbers", "is_kept"),
    [
        ("", "\n\n41\n42\n43", False),
        ("", "41\n43\n47", True),
        ("", "41 42 43", True),
        ("<tr><th>Input<th>Output", "41\n42\n43", True),
        ("<thead><tr><th>Input<th>Output<tbody>", "41\n42\n43", True),
    ],
)
def test_a_cell_that_counts_the_lines_beside_it_goes(head, numbers, is_kept):
    text = to_markdown(f"<table>{head}<tr><td><pre>{numbers}</pre><td><pre>def dive\n  plunge\nend</pre></table>")
    assert ("41" in text, "def dive\n  plunge\nend" in text) == (is_kept, True)


@pytest.mark.parametrize("code", ["", "<code></code>"], ids=["article", "manual"])
@pytest.mark.parametrize("labels", [("Next", "Up"), ("Nächstes", "Nach oben")])
def test_the_line_of_links_between_sections_goes_with_its_labels(labels, code):
    panel = (
        '<div class=header><p>\n{}: <a href="#e" rel=next>Eggs</a>, {}: <a href="#t" rel=up>Birds</a> &nbsp; '
        '[<a href="#c" rel=contents>Contents</a>][<a href="#i" rel=index>Index</a>]</p></div>'
    ).format(*labels)
    html = f"{panel}<h1>Gannets</h1><p>{TEXT}</p>{panel}<h2>Nests</h2><p>{TEXT}</p>{code}"
    assert markdown(html) == f"# Gannets\n\n{TEXT}\n\n## Nests\n\n{TEXT}"


def test_a_sentence_keeps_its_link_to_the_index():
    assert markdown("<p>See the <a href=i rel=index>index</a>.</p><code></code>") == "See the index."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<div id=package-header>birds-1.0</div><div id=content><div id=module-header><p class=caption>Data.Bird</p>"
            "</div><div id=synopsis><details id=syn><summary>Synopsis</summary>dive :: a</details></div>"
            "<div id=interface><div class=top><p class=src><a class=def>dive</a> :: [a] -&gt; a "
            "<a href=s class=link>Source</a> <a href=#d class=selflink>#</a></p></div></div></div>",
            "# Data.Bird\n\n`dive :: [a] -> a`",
        ),
        (
            "<div class=method-detail><div class=method-heading><span>dive</span><span>(*fish)</span> "
            "<span class=method-click-advice>click to toggle source</span></div></div>",
            "`dive(*fish)`",
        ),
        (
            "<p>Bird</p><a href=# class=inheritanceTree>show all</a>"
            "<h2>Methods <small><a href=# class=summary_toggle>collapse</a></small></h2>",
            "Bird\n\n## Methods",
        ),
        (
            "<h1><a href=b>Bird</a><span class=sep></span>dive</h1><h4>Usage <a class=srclink href=s>[src]</a></h4>",
            "# Bird dive\n\n#### Usage",
        ),
        (
            "<table><caption><span class=activeTableTab>All</span><span class=tableTab>Static</span></caption>"
            "<tr><th>Type<th>Method<tr><td>int<td>dive</table>",
            "| Type | Method |\n| --- | --- |\n| int | dive |",
        ),
        ("<p class=src>From <a class=link href=a>the atlas</a></p>", "From the atlas"),
    ],
    ids=["haddock", "rdoc", "yard", "gi-docgen", "javadoc", "no generator"],
)
def test_a_reference_gives_its_title_and_signatures_without_its_controls(html, expected):
    assert markdown(f"{html}<p>{TEXT}</p><code></code>") == f"{expected}\n\n{TEXT}"
