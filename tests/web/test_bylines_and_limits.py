"""What is a page's text and what only stands beside it, and markup that must not swell."""

import pytest
from scrapy.http import HtmlResponse

from crawlers.focus.goals.topic import TopicGoal
from crawlers.focus.judging.copies import Copies
from crawlers.focus.judging.evidence import LIST_SHARE, Evidence, evidence_of
from crawlers.web.content import main_content, own_text
from crawlers.web.main_text import main_text
from crawlers.web.markdown import to_markdown
from crawlers.web.page import Page
from crawlers.web.shells import is_script_shell
from crawlers.web.threads import thread_of

PROSE = "The gannets on our cliff have left their nests early this year, and nobody here can say why that is."
SUBJECTS = ["Volcano trips", "Volcano data", "Which volcano?", "A new volcano"]


def page(html, title="A walk"):
    return Page("http://example.org/walk", f"<title>{title}</title>{html}")


@pytest.mark.parametrize(
    "name", ["anchor anchorWithStickyNavbar_LWe7", "anchorTargetStickyNavbar_Vzrq", "part_with_sidebar", "boxHasMenu"]
)
def test_what_an_element_comes_with_does_not_make_it_clutter(name):
    html = f"<article><h1>A walk</h1><p>{PROSE}</p><h2 class='{name}'>Nests</h2><p class='{name}'>Few are left.</p>"
    post = page(f"{html}<p>{PROSE} Again.</p><div class=sidebarWithLogo>Menu</div></article>")
    lines = [PROSE, "Nests", "Few are left.", f"{PROSE} Again."]
    assert main_text(post).split("\n") == lines
    assert own_text(post).text.split("\n") == ["A walk", *lines]


@pytest.mark.parametrize("words", ["A few pictures.", "Moved to May 14, 2024", "By noon it was over", ""])
@pytest.mark.parametrize(
    "around",
    [
        "<div><time>May 14, 2024</time> · One min read</div><div>{}</div>",
        "<ul><li><a href=/author/ann/>ann</a><li>May 14, 2024<li><a href=/tag/sea/>sea</a></ul>{}",
        "<p>Posted on Tuesday, 14 May 2024 by Ann Lee</p>{}<div>Tags:</div><ul><li><a href=/tags/sea/>Sea</a></ul>",
    ],
)
def test_a_very_short_post_has_no_byline_in_its_text(around, words):
    body = around.format(f"<p>{words}</p><img src=a.jpg>")
    assert main_text(page(f"<article><h1>A walk</h1>{body}</article>")) == words


def test_a_short_list_of_dates_is_text():
    days = [f"May {day}, 2024" for day in (1, 8, 15)]
    assert main_text(page(f"<article><h1>A walk</h1><ul><li>{'<li>'.join(days)}</ul></article>")).split("\n") == days


@pytest.mark.parametrize(
    ("entry", "is_list"),
    [
        ("<tr><td>{link}<div>By: <a href=/u/1>ann</a> on Jan. 2, 2024, 9:05 a.m.</div><td>3<td>41", True),
        ("<tr><td>{link}<ul><li><em>From</em>: Ann Lee &lt;ann@example.org&gt;</ul>", True),
        ("<tr><td>{link} <i>Annabel Lee-Marshall</i>", True),
        ("<tr><td>{link}<div>by ann » 2 Jan 2024</div><p>We went up the volcano, and it was worth it.</p>", False),
        ("<tr><td>{link}<td>Italy<td>3,357<td>14 May 2024", False),
    ],
)
def test_bylines_do_not_hide_a_list_of_topics(entry, is_list):
    rows = "".join(entry.format(link=f"<a href=/t/{at}>{words}</a>") for at, words in enumerate(SUBJECTS))
    listing, goal = page(f"<h1>Volcano</h1><table>{rows}</table>", "Volcano"), TopicGoal(keywords=["volcano"])
    assert own_text(listing).link_share < LIST_SHARE
    assert (evidence_of(listing, goal, goal.assess(listing)).link_share >= LIST_SHARE) == is_list


@pytest.mark.parametrize(
    ("pages", "original"),
    [
        ([("/t?post=11", None, ""), ("/t?post=9", None, ""), ("/t", None, ""), ("/t?post=8", None, "")], "/t"),
        ([("/v?p=2&t=1", None, ""), ("/v?t=1", None, "")], "/v?t=1"),
        ([("/t?post=11", "/other", ""), ("/t", "/other", "")], "/t"),
        ([("/t?id=1", "/t?id=1", ""), ("/t", "/t?id=1", "")], "/t?id=1"),
        ([("/t?post=11", None, ""), ("/t", None, "noindex")], "/t?post=11"),
        ([("/t?post=11", None, "noai"), ("/t", None, "")], "/t?post=11"),
        ([("/t?post=11", None, ""), ("/u", None, "")], "/t?post=11"),
    ],
)
def test_the_plain_address_is_the_original(pages, original):
    copies, first = Copies(), pages[0][0]
    for url, stated, wish in pages:
        evidence = Evidence(1.0, 1.0, "", None, 0.0, 0.0, stated or url, b"", left_out=wish)
        copies.add(url, "A thread", evidence, None if url == first else first)
    assert {copy.of if (copy := copies.original(url)) else url for url, _, _ in pages} == {original}


@pytest.mark.parametrize(
    ("content", "is_shell"),
    [
        ("<div role=main><nav>listings</nav><footer>Ann</footer></div>", False),
        ("<main><h1>Tags</h1></main>", False),
        ("<main><h1>Shop</h1><div id=app></div></main>", True),
        ("<main><p>Loading</p></main>", True),
        ("<shop-root></shop-root>", True),
    ],
)
def test_an_empty_page_with_no_place_to_fill_is_no_shell(content, is_shell):
    html = f"<a href=#main>Skip</a><nav><a href=/>Home</a></nav>{content}<script src=menu.js></script>"
    assert is_script_shell(HtmlResponse("http://a.test/", body=html.encode())) == is_shell


@pytest.mark.parametrize(
    "rows",
    [
        "<tr>" + "<td>a" * 500 + "<tr><td colspan=999999 rowspan=999999>b" * 500,
        "<tr>" + "<td>a" * 500 + "<tr><td>b" * 500,
        f"<tr><td rowspan=0>{PROSE * 20}<td>a" + "<tr><td>b" * 400,
    ],
    ids=["spans", "one wide row", "a long cell"],
)
def test_a_table_grows_only_in_step_with_its_size(rows):
    markdown = to_markdown(f"<table>{rows}</table>")
    assert len(markdown) < 40 * len(rows) and markdown.count("b") >= rows.count(">b")


def test_strips_of_tabs_that_share_a_parent_keep_their_own_panels():
    strip = "<div role=tablist><button role=tab>{0}1</button><button role=tab>{0}2</button></div>"
    panels = "<div role=tabpanel>{0} one</div><div role=tabpanel hidden>{0} two</div>"
    manual = page(f"<main><code>x</code>{''.join(map((strip + panels).format, 'AB'))}</main>")
    wanted = ["**A1**", "A one", "**A2**", "A two", "**B1**", "B one", "**B2**", "B two"]
    assert main_content(manual).markdown.split("\n\n")[1:] == wanted


def test_a_reference_whose_notes_are_called_comments_is_no_thread():
    members = "".join(f"<h3>method{n}</h3><p>Returns part {n} of the key.</p>" for n in range(20))
    assert thread_of(page(members + "<div class=deprecation-comment>Use another.</div>" * 2)) is None


@pytest.mark.parametrize(
    ("script", "is_shell"),
    [
        ("var pictures = []; draw(pictures, 180); onresize = function () { draw(pictures, 180) };", False),
        ("var pictures = [{url: 'a.jpg'}]; draw(pictures, 180);", True),
        ("var pictures = []; fetch('/all').then(() => draw(pictures));", True),
        ("var queue = []; queue.push('start'); run(queue);", True),
        ("var queue = [];", True),
        ("var filters = []; start(filters, {url: '/api/pictures'});", True),
        ("var chosen = []; var pictures = [{name: 'a'}]; draw(chosen, pictures);", True),
    ],
)
def test_a_gallery_that_brings_an_empty_list_is_no_shell(script, is_shell):
    content = "<div role=main><h1>Galleries</h1><div id=gallery_container></div></div>"
    html = f"<nav><a href=/>Home</a></nav>{content}<script src=gallery.js></script><script>{script}</script>"
    assert is_script_shell(HtmlResponse("http://a.test/", body=html.encode())) == is_shell


@pytest.mark.parametrize("places", ["<div id=app></div>", "<div id=gallery></div><div id=app></div>"])
def test_an_empty_list_fills_no_place_but_a_gallery(places):
    html = f"<nav><a href=/>Home</a></nav>{places}<script>var plugins = []; startApp(plugins);</script>"
    assert is_script_shell(HtmlResponse("http://a.test/", body=html.encode()))
