import random

import pytest
from scrapy.http import Headers

from crawlers.errors import Unusable
from crawlers.web.content import main_content, own_text
from crawlers.web.files import page_of
from crawlers.web.markdown import to_markdown
from crawlers.web.own_text import own_region, text_of
from crawlers.web.page import Page
from crawlers.web.responses import response_of
from crawlers.web.wishes import wishes_of
from tests.support.pdf import pdf_of

URL = "http://example.org/docs/page"
PROSE = "The gannet is a large seabird that dives for fish, and it nests on the cliffs of the north. "


def response(body, stated="text/html", url=URL, **headers):
    headers = Headers({"Content-Type": stated} | {name.replace("_", "-"): value for name, value in headers.items()})
    return response_of(url, 200, headers, body.encode() if isinstance(body, str) else body, None)


def test_own_text_leaves_out_what_surrounds_the_content():
    own = own_text(
        Page(
            URL,
            """<header><a href=/>Site</a></header><nav>menu</nav><div class="leftSidebar">side</div>
            <div class="has-sidebar"><h1><span>G</span>annets</h1><p>They
            dive <a href=x>deep</a>.</p><section id="cookies"><h2>Food</h2></section></div>
            <a rel=next href=y>Puffins</a><footer>legal</footer>""",
        )
    )
    assert (own.text, own.headings) == ("Gannets\nThey dive deep.\nFood", ["Gannets", "Food"])
    assert own.link_share == 4 / 24


@pytest.mark.parametrize(
    ("between", "shown"),
    [
        ('<!--<div class="old"-->', []),
        ("<!-- <li><a href=x-->", []),
        ("<xmp>if (a < b && c) <!-- &amp; </xmp>", ["if (a < b && c) <!-- &amp;"]),
    ],
)
def test_no_comment_or_raw_text_swallows_the_text_after_it(between, shown):
    page = Page(URL, f"<p>one</p>{between}<p>two</p><!-- end --><p>th<!-- x -->ree")
    assert own_text(page).text.split("\n") == ["one", *shown, "two", "three"]


def test_a_manual_keeps_its_headings_lists_tables_and_code():
    html = """<html lang=en-GB><nav>menu</nav><h1>Title<a href="#t">¶</a></h1><p>One
        sentence on &lt;b&gt; and <a href=x>a link</a>.</p><ul><li>a<ul><li>b</ul></ul>
        <table><tr><th>k<th>v<tr><td>x|y<td>10<sup>3</sup></table>
        <div class="highlight-python"><div><pre><span>if</span> a &lt; b:\n    go()</pre></div></div>"""
    content = main_content(Page(URL, html))
    assert content.markdown == (
        "# Title\n\nOne sentence on \\<b> and a link.\n\n- a\n  - b\n\n| k | v |\n| --- | --- |\n| x\\|y | 10^3^ |\n\n"
        "```python\nif a < b:\n    go()\n```"
    )
    assert (content.language, content.published) == ("en", None)


def test_an_article_has_its_date_and_the_language_that_it_is_written_in():
    text = "Der Basstölpel ist ein großer Meeresvogel, der auf den Klippen im Norden brütet und nach Fischen taucht. "
    html = f"""<html lang=en><meta property="article:published_time" content="2021-03-04T10:00:00Z">
        <article><h1>Basstölpel</h1><p>{text * 4}</p></article><div class=comments><p>Schön!</p></div>"""
    content = main_content(Page(URL, html))
    assert content.markdown == f"# Basstölpel\n\n{(text * 4).strip()}"
    assert (content.language, content.published) == ("de", "2021-03-04")


def test_code_says_nothing_against_the_stated_language():
    code = "template <class T> void swap(list<T>& x, list<T>& y); " * 20
    assert (
        main_content(Page(URL, f"<html lang=de><h1>Listen</h1><pre>{code.replace('<', '&lt;')}</pre>")).language == "de"
    )


def test_deeply_nested_text_is_not_lost():
    assert PROSE.strip() in main_content(Page(URL, f"<code>x</code>{'<div>' * 1500}{PROSE}")).markdown


def test_only_web_addresses_stay_in_markdown():
    html = '<p><a href="/a#b">A</a> <a href="javascript:go()">B</a> <img alt=C src="#" data-src="c.png"></p>'
    assert to_markdown(html, URL) == "[A](http://example.org/a#b) B ![C](http://example.org/docs/c.png)"
    assert to_markdown(html) == "A B"


@pytest.mark.parametrize("stated", ["text/plain", "application/octet-stream", "text/html"])
def test_markdown_and_rst_are_read_whatever_their_stated_type(stated):
    source = "# Tölpel\n\nSee [more](b.md)."
    page = page_of(response(f"---\ndate: 2020-01-02\n---\n{source}", stated), f"{URL}.md")
    assert (page.title, [link.url for link in page.links]) == ("Tölpel", ["http://example.org/docs/b.md"])
    assert (main_content(page).markdown, main_content(page).published) == (source, "2020-01-02")

    source = (
        "Birds\n=====\n\nCall :func:`~dive`.\n\n.. function:: dive(depth)\n   :async:\n\n   Goes down.\n\n"
        ".. code-block:: python\n   :linenos:\n\n   dive(3)\n\n.. include:: setup.txt\n\n.. toctree::\n\n   nests\n"
    )
    page = page_of(response(source, stated), f"{URL}.rst")
    assert (page.title, [link.url for link in page.links]) == ("Birds", ["http://example.org/docs/nests.rst"])
    expected = "# Birds\n\nCall `dive`.\n\ndive(depth)\n\nGoes down.\n\n```python\ndive(3)\n```\n\n- nests"
    assert main_content(page).markdown == expected


def test_a_pdf_gives_paragraphs_without_its_running_heads():
    pages = [["Seabirds", PROSE, PROSE, "The end.", f"Page {number}"] for number in range(3)]
    page = page_of(response(pdf_of(pages, "Gannets", "http://example.org/x"), "application/octet-stream"), URL)
    content = main_content(page)
    assert content.markdown == "\n\n".join([f"{PROSE * 2}The end."] * 3)
    assert (page.title, content.published, page.links[0].url) == ("Gannets", "2020-03-04", "http://example.org/x")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (pdf_of([[PROSE]])[:60], "broken PDF"),
        (pdf_of([[PROSE]], locked=True), "locked PDF"),
        (pdf_of([[], []]), "scanned PDF"),
        (pdf_of([[]] * 3001), "PDF too large"),
    ],
    ids=["broken", "locked", "scanned", "oversized"],
)
def test_a_pdf_that_cannot_be_read_says_why(body, reason):
    with pytest.raises(Unusable, match=reason):
        page_of(response(body, "application/pdf"), URL)


@pytest.mark.parametrize(
    ("html", "header", "wishes"),
    [
        ("<META content='NoIndex,NoFollow' NAME=Robots>", "", {"noindex", "nofollow"}),
        ("<meta name=forage content=none><meta name=otherbot content=noai>", "", {"noindex", "nofollow"}),
        ("<!-- <meta name=robots content=nofollow> --><meta name=description content=nofollow>", "", set()),
        ("<meta name=robots content='max-image-preview: none, noimageai, noai'>", "", {"noai"}),
        ("", "otherbot: noindex, nofollow, Forage: noai", {"noai"}),
        ("", "unavailable_after: 25 Jun 2040 15:00:00 PST, max-image-preview:none, nofollow", {"nofollow"}),
    ],
)
def test_wishes(html, header, wishes):
    assert wishes_of(response(html, X_Robots_Tag=header), "Forage/1.0") == wishes


def test_a_cell_that_spans_more_columns_than_there_are_adds_none():
    rows = "<tr><th>Name<th>Height<tr><td colspan=999>Italy<tr><td>Etna<td colspan='100%'>3,357 m"
    page = Page("http://a.test/", f"<article><p>{'The lava flows down the hill. ' * 20}<table>{rows}</table></article>")
    table = "| Name | Height |\n| --- | --- |\n| Italy | |\n| Etna | 3,357 m |"
    assert main_content(page).markdown.replace("|  |", "| |").endswith(table)


def test_a_long_text_file_is_judged_by_its_start_and_kept_whole(monkeypatch):
    monkeypatch.setattr("crawlers.web.files.JUDGED_TEXT_LENGTH", len(PROSE))
    one, other = (page_of(response(PROSE + end, "text/plain"), URL) for end in ("Terns.", "Auks."))
    assert "Terns" not in one.text and one.text != other.text
    assert main_content(one).markdown == f"{PROSE}Terns."


def test_the_own_text_is_that_of_the_own_region_whatever_the_nesting():
    tags = ["div", "p", "main", "nav", "svg", "button", "select", "footer", "table", "td", "h1", "b", "template"]
    marked = ["nav role=main", "div class=menu", "a href=/a rel=next accesskey=n", "a href=/b", "div id=top"]
    pieces = [*(f"<{tag}>" for tag in tags + marked), *(f"</{tag}>" for tag in [*tags, "a"]), *["tern ", "auk"] * 6]
    rng = random.Random(1)
    for _ in range(500):
        page = Page(URL, "".join(rng.choices(pieces, k=40)))
        before = page._shown.html
        assert own_text(page).text == text_of(own_region(page._shown).html), page.html
        assert page._shown.html == before, page.html


def test_reading_the_own_text_leaves_the_page_as_it_was():
    menus = '<nav><a href="/a">A</a></nav><div class="links-nextprev"><a href="/b">B</a></div>'
    menus += '<button>Go<svg><text>on</text></svg></button><a rel="next" accesskey="n" href="/c">C</a>'
    page = Page("http://example.org/", f"<body>{menus}<p>1 &lt; 2 &amp;lt; 3&nbsp;</p><div>{menus}</div>{menus}")
    before = page._shown.html
    assert own_text(page).text == "1 < 2 &lt; 3"
    assert page._shown.html == before
