"""New HTML in a parsed page."""

from crawlers.web.parsing import parse_html
from crawlers.web.splicing import replace_with_html


def test_every_node_of_the_html_takes_the_place_of_the_old_one():
    tree = parse_html("<div>a<span><i>old</i></span>z</div>")
    below = tree.css_first("i")
    replace_with_html(tree.css_first("span"), "<b>1</b> &lt; <b>2</b>")
    assert tree.body.inner_html == "<div>a<b>1</b> &lt; <b>2</b>z</div>"
    assert below.text() == "old"
