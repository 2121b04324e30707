"""What a site's template puts above every page of Doxygen's."""

from crawlers.web.content import main_content
from crawlers.web.own_text import own_text
from crawlers.web.page import Page

HTML = """<meta name=generator content="Doxygen 1.9.4"><body>
<div style="background:#fdd">Please answer <a href="https://b.test/">our survey</a></div>
<div id=top><!-- closed by Doxygen --><div id=titlearea><div id=projectname>Cliffs 3.4</div></div></div>
<div class=header><div class=headertitle><div class=title>The Nest class</div></div></div>
<div class=contents><p>A nest holds one egg, and is built again in the same place every year.</p></div>"""
SAID = "A nest holds one egg, and is built again in the same place every year."


def test_the_markdown_has_no_banner():
    assert main_content(Page("http://a.test/nest.html", HTML)).markdown == f"# The Nest class\n\n{SAID}"


def test_the_text_has_no_banner():
    assert main_content(Page("http://a.test/nest.html", HTML)).text == f"The Nest class\n{SAID}"


def test_an_article_above_the_title_area_is_no_banner():
    html = f"<code>x</code>{f'<p>{SAID}</p>' * 8}<div id=top><div id=titlearea>Cliffs</div></div><p>The end</p>"
    content = main_content(Page("http://a.test/nest.html", html))
    assert (content.text.count(SAID), content.markdown.count(SAID)) == (8, 8)


def test_a_title_area_with_the_headline_is_no_banner():
    html = f"<div id=top><div id=titlearea><h1>Nests</h1></div></div><p>{SAID}</p>"
    assert own_text(Page("http://a.test/nest.html", html)).text == f"Nests\n{SAID}"
