import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse, Response, TextResponse

from crawlers.errors import Unusable
from crawlers.web.page import Page, is_html
from crawlers.web.urls import resolve

HERE = "http://site.test/a/b.html?x=1"


def urls(html, url=HERE):
    return [link.url for link in Page(url, html).links]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="c.html#top">', "http://site.test/a/c.html"),
        ('<a href=" ../c\n.html ">', "http://site.test/c.html"),
        ('<a href="?y=2&amp;z=3">', "http://site.test/a/b.html?y=2&z=3"),
        ('<a href="\\\\other.test\\c">', "http://other.test/c"),
        ('<a href="//BÜCHER.test/é">', "http://xn--bcher-kva.test/%C3%A9"),
        ('<base href="/base/"><a href="c">', "http://site.test/base/c"),
        ('<base href="/base/"><a href="">', "http://site.test/base/"),
        ('<base href="http://["><a href="c">', "http://site.test/a/c"),
        ('<base target="_top"><BASE HREF="/base/"><base href="/other/"><a href="c">', "http://site.test/base/c"),
        ('<a href="http://["></a><a href="c">', "http://site.test/a/c"),
        ("<meta http-equiv=Refresh content=\"0; URL='/new'\">", "http://site.test/new"),
        ('<frameset><frame src="left.html"></frameset>', "http://site.test/a/left.html"),
        ('<map><area href="/north"></map>', "http://site.test/north"),
        ("<a href=\"javascript:location.href='/go'\">", "http://site.test/go"),
        ('<a href="view?file=a.pdf">', "http://site.test/a/view?file=a.pdf"),
        ('<?xml version="1.0" encoding="UTF-8"?><html><a href="c">', "http://site.test/a/c"),
    ],
)
def test_links_are_read_as_a_browser_reads_them(html, expected):
    assert urls(html) == [expected]


@pytest.mark.parametrize(
    "href", ["#top", "", "mailto:a@site.test", "javascript:void(0)", "file:///etc/passwd", "a.PDF?v=2", "x" * 3000]
)
def test_what_is_no_other_web_page_is_left_out(href):
    assert urls(f'<a href="{href}">x</a><a href>y</a>') == []


PIECES = ["a", "B-_1", "/", "..", ".", "?", "#", "http:", "https:", "\\", " ", "\t", "q=1", "//", "http://site.test"]


@given(st.lists(st.sampled_from(PIECES), max_size=8) | st.lists(st.sampled_from([*PIECES[:5], PIECES[-1]]), max_size=6))
@example(["../", "a"])
@example(["../../../", "a/", "#b"])
@example(["..//", "a"])
@example(["../", "a/../b"])
def test_sharing_resolved_links_between_pages_changes_nothing(parts):
    href = "".join(parts)
    for url in (HERE, "http://site.test/a/other?to=/x/y", "http://site.test/a//b/c"):
        expected = resolve(href, url)
        assert urls(f'<a href="{href}">', url) == ([expected] if expected not in (None, url) else [])


@given(
    st.lists(st.sampled_from(["<a href=x>", "</a>", "<b>", "<table>", "<h2>", "<svg>", "<!--", "\0", "\ud800", "é"]))
)
def test_any_markup_can_be_read(parts):
    page = Page(HERE, "".join(parts))
    assert page.text == " ".join(page.text.split())
    for link in page.links:
        assert link.url == "http://site.test/a/x"
        assert max(map(len, (link.text, link.context, link.tag_path))) <= 200


def test_text_is_what_a_reader_sees():
    page = Page(
        HERE,
        """<title> The  title </title><meta name=Description content="About  it"><style>p {}</style>
        <h1>One</h1><p><b>F</b>orage</p><p>next</p><script>hidden()</script><template>no</template><h2>Two</h2>""",
    )
    assert page.tree.css_first("script").text() == "hidden()"
    assert (page.title, page.description, page.headings) == ("The title", "About it", ["One", "Two"])
    assert page.text == "One Forage next Two"
    assert page.tree.css_first("script")


def test_a_link_knows_its_surroundings():
    html = """<table class="list2 wide"><tr><td><a href=a><img alt=Basalt></a><td>Dark and fine
        <tr><td><a href=b>Chalk</a><td>White"""
    link = Page(HERE, html).links[0]
    assert (link.text, link.context) == ("Basalt", "Dark and fine")
    assert link.tag_path == "table.list tbody tr td a"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        pytest.param("<div>" * 500_000, "nested too deeply", id="open"),
        pytest.param("<table>" + "<div>" * 300_000, "nested too deeply", id="moved out of a table"),
        pytest.param("<template>" + "<div>" * 300_000, "nested too deeply", id="in a template"),
        pytest.param("<a href=x></a>" * 1_000_000, "too many tags", id="tags"),
        pytest.param("<span><div>x</span>" * 50_000, "nested too deeply", id="misnested"),
        pytest.param("<p>" + "".join(f"<b x={n}>" for n in range(500)) + "<p>x" * 50_000, "nested too", id="copied"),
        pytest.param("<p>" + "".join(f"<b x={n}>" for n in range(1400)) + "<p>x" * 1400, "copied", id="small"),
        pytest.param(f'<p><a href="{"x" * 500_000}">' + "<p>x" * 2000, "copied", id="a long attribute"),
        pytest.param(f'<!-- <b x=" --><p><b y=">" z="{"x" * 500_000}">' + "<p>x" * 2000, "copied", id="hidden"),
        pytest.param("<a " + " ".join(f"a{n}=1" for n in range(50_000)) + ">", "too many attributes", id="attributes"),
        pytest.param("<a href=x></a>" * 100_001, "too many links", id="links"),
    ],
)
def test_a_page_past_a_limit_is_refused(html, cause):
    with pytest.raises(Unusable, match=cause):
        urls(html)


def test_tags_that_close_by_themselves_are_not_nesting():
    assert len(urls("<table>" + "<tr><td><font><p><a href=x>x" * 5000)) == 5000


def test_formatting_tags_that_are_closed_are_not_copied():
    assert len(urls("".join(f"<p><b id={n}><a href=x>x</a></b>" for n in range(5000)))) == 5000


def test_pages_come_from_responses():
    response = HtmlResponse(HERE, body="<title>é".encode("cp1252"), encoding="cp1252")
    assert is_html(response)
    assert Page.from_response(response).title == "é"
    assert not is_html(TextResponse(HERE, headers={"Content-Type": "text/css"}))
    with pytest.raises(Unusable, match="not a web page"):
        Page.from_response(Response(HERE))
