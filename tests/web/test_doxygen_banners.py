"""What a site's template puts above every page of Doxygen's."""

from crawlers.web.content import main_content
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
