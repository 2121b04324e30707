"""Posts as the themes of static site generators lay them out."""

import pytest

from crawlers.catalog.posts import read_post
from tests.catalog.pages import prose, reading

BLOG = "https://blog.example"
NAME = "The Long Rambles of Two Friends"
TEXT = prose("hills")
DAY = '<time datetime="2021-03-05">5 March</time>'
ARTICLE = '<article itemscope itemtype="https://schema.org/Article">'


def read(body, path="/rain/", title="Rain", **options):
    return read_post(reading(f"<title>{title}</title>{body}", BLOG + path), **options)


@pytest.mark.parametrize("title", [f"Rain | {NAME}", f"{NAME}: Rain"])
@pytest.mark.parametrize(
    "body",
    [
        f"<header><h1>{NAME}</h1></header><main><h1>Rain</h1>{TEXT}</main>",
        f"<h1>{NAME}</h1><article><header><h2>Rain</h2></header>{TEXT}</article>",
        f'<div id="header"><h1>{NAME}</h1><h2>On foot</h2></div><div><h2>Rain</h2>{TEXT}</div>',
        f"<div><h1>Rain</h1>{TEXT}</div><footer><h2>{NAME}</h2></footer>",
        f"<main><h1>Rain</h1>{TEXT}</main><aside><h2>{NAME}</h2></aside>",
        f'<meta property="og:site_name" content="{NAME}"><h1>{NAME}</h1><h1>Rain</h1>{TEXT}',
    ],
)
def test_a_blogs_name_is_no_title_however_long(body, title):
    assert read(body, title=title).title == "Rain"


def test_a_title_above_the_article_stays_the_title():
    body = f'<header><h1>Rain all week</h1></header><main><h2><a href="/sky/">Sky</a></h2><h3>Ann</h3>{TEXT}</main>'
    assert read(body, title="Rain all week | Sky | Ann").title == "Rain all week"


def test_a_front_page_with_its_name_in_the_footer_is_a_listing():
    entries = "".join(f'<li>{DAY}<h3><a href="/b/{n}.html">Walk {n}</a></h3>' for n in range(4))
    body = f"<main><ul>{entries}</ul></main><footer><h2>{NAME}</h2></footer>"
    assert read(body, "/b/", NAME, is_front=True).is_listing


def tag_links(between=" "):
    return between.join(f'<a href="/tag/{n}.html">{tag}</a>' for n, tag in enumerate(("wet days", "boots")))


@pytest.mark.parametrize(
    "extra",
    [
        f'<aside><nav><ul itemprop="keywords"><li>{tag_links("</li> <li>")}</ul></nav></aside>',
        '<meta itemprop="keywords" content="wet days, boots">',
        f"<footer><p>This one went under {tag_links()}</p></footer>",
        f"<p>Schlagwörter: {tag_links(', ')}</p>",
        '<meta name="tags" content="wet days"><meta name="tags" content="boots">',
        '<nav class="x-tags"><span class="x-tag">wet days</span><span class="x-tag">boots</span></nav>',
        '<ul class="tags"><li><a href="/t/1">wet days</a><li><a href="/t/2">boots</a></ul>',
    ],
)
def test_tags(extra):
    mention = '<p>See <a href="/tag/maps.html">maps</a>.</p>'
    assert read(f"{ARTICLE}<h1>Rain</h1>{TEXT}{mention}{extra}</article>").tags == ["wet days", "boots"]


DETAILS = f'<h2>5 March 2021</h2><ul><li>Author: <a href="/author/ann.html">Ann Lee</a><li>Tags: {tag_links()}</ul>'
PORTRAIT = '<span class="x-author"><img src="/a.jpg" alt="Ann Lee"></span><span><b>Ann Lee</b><br>Walker</span>'
NOTHING = (None, None, [])


@pytest.mark.parametrize(
    ("side", "details"),
    [
        (f'<div class="x__postcard">{DETAILS}</div>', ("2021-03-05", "Ann Lee", ["wet days", "boots"])),
        (
            f'<nav><div class="x-post__authors">{PORTRAIT}</div><ul class="x-post__meta"><li>{DAY}</ul></nav>',
            ("2021-03-05", "Ann Lee", []),
        ),
        (f'<div class="post-card"><a href="/snow/">Snow</a>{DETAILS}</div>', NOTHING),
        (f'<div><h3><a href="/snow/">Snow</a></h3><div class="post-meta">{DETAILS}</div></div>', NOTHING),
        (f'<div class="post-meta">{DETAILS}</div>' * 2, NOTHING),
    ],
)
def test_details_beside_the_post_count_unless_they_are_another_posts(side, details):
    cloud = '<div class="tagcloud"><a href="/tag/maps.html">maps</a></div>'
    found = read(f'<div role="main"><h1>Rain</h1>{TEXT}</div><div class="sidebar">{side}{cloud}</div>')
    assert (found.is_post, (found.date, found.author, found.tags)) == (True, details)


@pytest.mark.parametrize(
    ("day", "entry", "count", "is_post"),
    [
        (DAY, "{}", 4, True),
        (DAY, "{}", 1, True),
        (DAY, "<section>{}</section>", 4, True),
        ("", "{}", 4, False),
        (DAY, "<div>{}</div>", 4, False),
        ("", DAY + "{}", 4, False),
        (DAY, "{}<small>4 March 2021</small>", 4, False),
    ],
)
def test_a_round_up_is_a_post_and_a_listing_is_not(day, entry, count, is_post):
    entries = "".join(entry.format(f'<h2><a href="/{n}/">Walk {n}</a></h2>{prose(n, 2)}') for n in range(count))
    assert read(f"<main><h1>Rain</h1>{day}<p>The wettest walks.</p>{entries}</main>").is_post == is_post


TEASER = f"""{ARTICLE}<time itemprop="dateCreated" datetime="2019-01-02">01-02</time>
<a itemprop="url" href="/snow/"><span itemprop="name">Snow</span></a></article>"""


@pytest.mark.parametrize("path", ["/tags/rain/", "/themen/rain/"])
def test_a_listing_of_one_teaser(path):
    assert read(f'<main><div class="post-content"><h1>Rain</h1>{TEASER}</div></main>', path).is_listing


def test_a_teasers_markup_is_not_the_posts():
    found = read(f"<article><h1>Rain</h1>{DAY}{TEXT}</article>{TEASER}")
    assert (found.is_post, found.date) == (True, "2021-03-05")


@pytest.mark.parametrize(
    ("path", "link"), [("/terms/", "/terms/"), ("/terms/index.html", "/terms"), ("/terms", "/terms.html")]
)
def test_a_dated_standing_page_in_a_nested_menu(path, link):
    menu, page = f'<nav><ul><li><a href="{link}">Us</a></ul></nav>', f"<main><h1>Terms</h1>{DAY}{TEXT}</main>"
    assert not read(menu + page, path, "Terms").is_post
    assert read(f"<aside><div>{menu}</div></aside>{page}", path, "Terms").is_post


def test_pictures_given_as_backgrounds():
    shown = """<div data-bg="/1.jpg"></div><div data-bg="url('/2.jpg')" style="background:url(/blank.gif)"></div>
    <figure><div style="background-image: url(/3.jpg)"></div><figcaption>Mist</figcaption></figure>
    <div data-bgset="/small.jpg 200w, /4.jpg 900w" aria-label="Hail"></div>"""
    decorations = f"""<div data-bg="dark"></div><div style="background: url(/tile.png) repeat-x"></div>
    <a href="/x" style="background:url(/icon.png)">Map</a><div style="background:url(/paper.png)">{TEXT * 3}</div>"""
    pictures = read(f"<article><h1>Rain</h1>{TEXT}{shown}{decorations}</article>").pictures
    assert [(each.url, each.description) for each in pictures] == [
        (f"{BLOG}/{n}.jpg", description) for n, description in enumerate(("", "", "Mist", "Hail"), 1)
    ]
