import pytest

from crawlers.catalog.posts import read_post
from crawlers.utils.dates import parse_date
from crawlers.web.scope import Home
from tests.catalog.engines import ENGINES, lines, title
from tests.catalog.pages import ld, links, prose, reading

BLOG = "https://blog.example"
AROUND = """<title>{title} | Blog 1</title><header><h1><a href="/">Blog 1</a></h1><img src="/banner.jpg"></header>
<nav><a href="/about">About</a></nav><div class="has-sidebar">{main}
<div class="sidebar"><p>The sidebar has some running text of its own.</p><time>2001-01-01</time></div></div>
<footer><p>The footer has some running text of its own too.</p></footer>"""
COMMENTS = f'<div id="comments"><time datetime="2030-01-01"></time><img src="/face.jpg">{prose("replies", 20)}</div>'


def post(main, path="/a-walk", title="A walk", **rules):
    return read_post(reading(AROUND.format(title=title, main=main), BLOG + path, **rules))


def teasers(count):
    return "".join(f'<article><h2><a href="/post-{n}">Post {n}</a></h2>{prose(n, 2)}</article>' for n in range(count))


@pytest.mark.parametrize(
    "frame",
    [
        '<article class="tag-social">{head}<div class="entry-content">{body}</div>{comments}</article>',
        "<main>{head}<div>{body}</div></main>{comments}",
        "<div><div>{head}</div><div>{body}</div></div>{comments}",
    ],
)
def test_a_post_in_any_theme(frame):
    head = '<h2>A walk</h2><span class="date">March 5th, 2021</span><img src="/top.jpg" alt="The hill">'
    body = prose("hills", 2) + '<p>Costs $19.99, <a href="/x">we</a> <b>s</b>aid.</p><pre>a\n  b</pre>'
    body += '<figure><img data-src="/view.jpg"><figcaption>A view</figcaption></figure><div class="share">Tweet</div>'
    found = post(frame.format(head=head, body=body, comments=COMMENTS))
    assert (found.is_post, found.title, found.date) == (True, "A walk", "2021-03-05")
    assert found.text.split("\n") == [
        "Paragraph 0 about hills says enough to count as running text.",
        "Paragraph 1 about hills says enough to count as running text.",
        "Costs $19.99, we said.",
        "a",
        "  b",
        "A view",
    ]
    described = [(picture.url, picture.description) for picture in found.pictures]
    assert described == [(f"{BLOG}/top.jpg", "The hill"), (f"{BLOG}/view.jpg", "A view")]


@pytest.mark.parametrize(
    ("path", "main"),
    [
        ("/", teasers(3)),
        ("/travel", "<h1>Travel</h1>" + teasers(3)),
        ("/travel", ld({"@type": "BlogPosting", "headline": "Post 0"}) + teasers(3)),
        ("/page/9", teasers(1)),
        ("/2021/03/", teasers(1)),
        ("/archives.html", "<h1>Archives</h1>" + prose("years", 1)),
        ("/tag/hills", "<h1>Hills</h1>" + prose("hills", 1)),
        ("/all", "<h1>All</h1>" + links(*(f"/post-{n}" for n in range(9)))),
    ],
)
def test_listings(path, main):
    assert not post(main, path, "Blog").is_post


@pytest.mark.parametrize(
    ("path", "main"),
    [
        ("/2021/03/05/a-walk/", f"<article><h1>A walk</h1>{prose('hills', 9)}</article>{teasers(3)}"),
        ("/?p=12", '<article><h1><a href="/?p=12">A walk</a></h1><p>Short.</p></article>'),
        ("/category/travel/a-walk", f"<h1>A walk</h1>{prose('hills')}"),
        ("/a-walk/index.html", '<h1>A walk</h1><img src="/only.jpg">'),
    ],
)
def test_posts_that_resemble_listings(path, main):
    assert post(main, path).is_post


@pytest.mark.parametrize(
    ("path", "extra", "date"),
    [
        ("/a", ld({"@type": "BlogPosting", "datePublished": "2020-02-03T23:30:00-08:00"}), "2020-02-03"),
        ("/a", '<time class="updated">2022-01-01</time><time class="published">2020-02-03</time>', "2020-02-03"),
        ("/a", '<footer><time datetime="2020-02-03">then</time></footer>', "2020-02-03"),
        ("/a", '<footer><abbr class="published" title="2020-02-03T10:00">then</abbr></footer>', "2020-02-03"),
        ("/2020/02/03/a", "", "2020-02-03"),
        ("/a", "<p>Posted on 3 Feb 2020</p>", "2020-02-03"),
        ("/a", "<p>The long war that all of this is about ended on 8 May 1945, as is known.</p>", None),
    ],
)
def test_the_date_is_the_posts_own(path, extra, date):
    assert post(f"<article><h1>A walk</h1>{extra}{prose('hills')}{COMMENTS}</article>", path).date == date


@pytest.mark.parametrize(
    ("text", "language", "date"),
    [
        ("Sept. 3, 2020", "", "2020-09-03"),
        ("3. März 2020", "", "2020-03-03"),
        ("3 de mayo de 2020", "es", "2020-05-03"),
        ("3 maaliskuuta 2020", "fi", "2020-03-03"),
        ("2020年3月4日", "ja", "2020-03-04"),
        ("03.04.2020", "", "2020-04-03"),
        ("03/04/2020", "en-US", "2020-03-04"),
        ("03/04/2020", "en-GB", "2020-04-03"),
        ("03/04/2020", "en", None),
        ("13/04/2020", "en-US", "2020-04-13"),
        ("2020-02-30", "", None),
        ("3 cats 2020", "../x", None),
    ],
)
def test_date_spellings(text, language, date):
    assert parse_date(text, language) == date


@pytest.mark.parametrize("path", ["/a-walk.html", "/?p=1"])
def test_the_masthead_is_not_the_title_and_comments_are_not_the_text(path):
    html = '<title>A long name of a blog - A walk</title><h1><a href="./">A long name of a blog</a></h1>'
    html += f'<div><h2>A walk</h2>{prose("hills", 1)}<div class="theme-comments">{prose("replies", 9)}</div></div>'
    found = read_post(reading(html, BLOG + path))
    assert (found.title, found.text) == ("A walk", "Paragraph 0 about hills says enough to count as running text.")


def test_rules_go_first():
    found = post(
        f"<h1>A walk</h1><b>T</b><i>2019-01-02</i><u>Text</u>{prose('x')}", title="A walk", date="//i", text="//u"
    )
    assert (found.text, found.date) == ("Text", "2019-01-02")


@pytest.mark.parametrize("seed", ["/ann", "/ann/", "/ann/index.html", "/ann/page/2/", "/ann/?lang=en"])
def test_a_blogs_bounds(seed):
    home = Home.of(BLOG + seed)
    assert all(map(home.holds, [f"{BLOG}/ann", f"{BLOG}/ann/2020/x", "http://www.blog.example/ann/?p=1"]))
    assert not any(map(home.holds, [f"{BLOG}/", f"{BLOG}/anna/x", "https://bob.blog.example/ann/", f"{BLOG}:81/ann"]))


@pytest.mark.parametrize("engine", ENGINES, ids=lambda engine: type(engine).__name__)
def test_the_common_engines(engine):
    read = {path: read_post(reading(html, BLOG + path), is_front=path == "/") for path, html in engine.pages().items()}
    found = {path: (each.title, each.date, each.text.split("\n")) for path, each in read.items() if each.is_post}
    assert found == {engine.path(n): (title(n), f"2021-03-0{n}", lines(n)) for n in range(1, 6)}


def test_bloggers_mobile_address_is_not_a_month():
    html = f"<title>A walk</title><h1>A walk</h1>{prose('hills')}"
    assert read_post(reading(html, f"{BLOG}/2021/03/a-walk.html?m=1")).is_post
    assert not read_post(reading(html, f"{BLOG}/?m=202103")).is_post


@pytest.mark.parametrize(
    ("path", "name", "extra", "is_post"),
    [
        ("/about", "About", "", False),
        ("/about", "About", "<time>2020-01-01</time>", False),
        ("/pages/privacy-policy.html", "Your data", "", False),
        ("/wer/", "Wer wir sind", '<nav><a href="/">Start</a><a href="/wer/">Wer wir sind</a></nav>', False),
        ("/wer/", "Wer wir sind", '<nav class="breadcrumbs"><a href="/wer/">Wer wir sind</a></nav>', True),
        ("/a-walk", "A walk", '<time>2020-01-01</time><nav><a href="/a-walk">A walk</a></nav>', True),
        ("/a-walk", "A walk", '<nav><a href="#top">A walk</a></nav>', True),
        ("/a-walk", "A walk", '<aside><nav><a href="/a-walk">A walk</a></nav></aside>', True),
        ("/contact", "Contact", "<time>2020-01-01</time>", True),
        ("/contact", "Contact", '<time>2020-01-01</time><footer><a href="/contact">Link</a></footer>', True),
        ("/2020/01/contact", "Contact", "", True),
        ("/about-hills", "About hills", "", True),
        ("/p/a-walk", "A walk", "", True),
    ],
)
def test_standing_pages_are_not_posts(path, name, extra, is_post):
    assert post(f"<article><h1>{name}</h1>{extra}{prose('us', 30)}</article>", path, name).is_post == is_post


def test_an_article_published_as_one_of_the_engines_pages_is_a_post():
    html = f'<body class="page page-id-7"><h1>A walk</h1>{prose("hills", 60)}'
    assert read_post(reading(html, f"{BLOG}/a-walk/")).is_post
    assert not read_post(reading(html, f"{BLOG}/privacy/")).is_post
    assert not read_post(reading(f'{html}<nav><a href="/a-walk/">Walks</a></nav>', f"{BLOG}/a-walk/")).is_post


@pytest.mark.parametrize(
    ("path", "name", "around", "is_post"),
    [
        ("/about/", "About", "", False),
        ("/about-me.html", "Hello, I am Ann", "", False),
        ("/about-this-blog/", "About this blog", "", False),
        ("/impressum/index.html", "Impressum", "", False),
        ("/privacy/", "Privacy Policy", "", False),
        ("/contact/", "Contact", '<footer><a href="/contact/">Write to me</a></footer>', False),
        ("/privacy/", "Privacy", "", True),
        ("/posts/about-this-blog/", "About this blog", "", True),
        ("/2020-01-01/about-me/", "About me", "", True),
        ("/blog/privacy-policy/", "Why your privacy policy is useless", "", True),
        ("/blog/privacy-policy/", "Our privacy policy", "", False),
        ("/about-a-boy/", "About a Boy", "", True),
        ("/2020/01/about-me/", "About me", "", True),
        ("/about-me/", "About me", '<body class="single single-post">', True),
        ("/a-walk/", "A walk", '<footer><a href="/a-walk/">A walk</a></footer>', True),
    ],
)
def test_a_dated_page_in_no_menu(path, name, around, is_post):
    html = f"<title>{name}</title><article><h1>{name}</h1><time>2020-01-01</time>{prose('us', 9)}</article>{around}"
    assert read_post(reading(html, BLOG + path)).is_post == is_post


@pytest.mark.parametrize(
    ("stamp", "path", "shown", "date"),
    [
        ("2021-04-14T15:30:00.000Z", "/a", "<time>2021-04-15</time>", "2021-04-15"),
        ("2021-04-15T03:00:00+00:00", "/a", "<span class=date>April 14, 2021</span>", "2021-04-14"),
        ("2021-04-14T15:30:00Z", "/2021/04/15/a/", "", "2021-04-15"),
        ("2021-04-14T15:30:00Z", "/2021/04/15/a/", "<time>2021-04-14</time>", "2021-04-14"),
        ("2021-04-15T03:00:00Z", "/a", "Updated <time itemprop=datePublished>2021-04-14</time>", "2021-04-14"),
        ("2021-04-14T15:30:00Z", "/a", "<time class=updated>2021-04-15</time>", "2021-04-14"),
        ("2021-04-14T15:30:00Z", "/a", "<p class=candidate>Vote on April 15, 2021</p>", "2021-04-14"),
        ("2021-04-14T15:30:00Z", "/a", f"{prose('a fair')}<p>It opens on <time>2021-04-15</time>.</p>", "2021-04-14"),
        ("2021-04-14T03:00:00Z", "/a", "<time>2021-04-15</time>", "2021-04-14"),
        ("2021-04-14T23:30:00+02:00", "/a", "<time>2021-04-15</time>", "2021-04-14"),
    ],
)
def test_a_time_in_utc_gives_the_blogs_own_day(stamp, path, shown, date):
    meta = f'<meta property="article:published_time" content="{stamp}">'
    assert post(f"{meta}<article><h1>A walk</h1>{shown}{prose('hills')}</article>", path).date == date


@pytest.mark.parametrize(
    ("kind", "path", "is_post"),
    [("website", "/now/", False), ("article", "/now/", True), ("website", "/2020/a/", True)],
)
def test_what_hexo_calls_a_page_is_no_post(kind, path, is_post):
    head = f'<meta name="generator" content="Hexo 8.1.2"><meta property="og:type" content="{kind}">'
    head += '<meta property="article:published_time" content="2020-01-01T09:00:00.000Z">'
    assert post(f"{head}<article><h1>Now</h1>{prose('us')}</article>", path, "Now").is_post == is_post


@pytest.mark.parametrize(("date", "is_post"), [("", False), ("<time>2020-01-01</time>", True)])
def test_an_undated_page_for_members_only_is_no_post(date, is_post):
    html = f"<article><h1>Members only</h1>{date}{prose('joining', 6)}</article>"
    assert post(html, "/walk/2/", "Members only").is_post == is_post


@pytest.mark.parametrize(("name", "is_post"), [("Older posts, page 2", False), ("A walk", True)])
def test_a_listing_of_one_whole_post_is_no_post(name, is_post):
    html = '<article itemscope itemtype="https://schema.org/Article"><h1><a href="/posts/a-walk/">A walk</a></h1>'
    html += f'<time itemprop="datePublished" datetime="2021-03-05"></time>{prose("hills")}</article>'
    assert post(html, "/index-2.html", name).is_post == is_post


@pytest.mark.parametrize("body", ['<iframe src="/film"></iframe>', "<aside><h2>For subscribers only</h2></aside>"])
def test_a_marked_and_dated_post_needs_no_text(body):
    marked = ld({"@type": "BlogPosting", "headline": "A walk", "datePublished": "2021-03-05", "author": "Ann"})
    found = post(f"{marked}<article><h1>A walk</h1>{body}</article>")
    assert (found.is_post, found.title, found.date, found.author, found.text) == (
        True,
        "A walk",
        "2021-03-05",
        "Ann",
        "",
    )


@pytest.mark.parametrize(
    ("content", "link", "tags"),
    [("hills,walks", "hills", ["hills", "walks"]), ("Paris, France", "Paris, France", ["Paris, France"])],
)
def test_one_meta_element_may_list_all_tags(content, link, tags):
    html = f'<article><h1>A walk</h1>{prose("hills")}<a rel="tag" href="/tag/a">{link}</a></article>'
    assert post(f'<meta property="article:tag" content="{content}">{html}').tags == tags


def test_each_author_that_a_meta_tag_names_and_the_post_shows():
    metas = "".join(f'<meta name="author" content="{name}">' for name in ("Ann Lee", "Bo Chen", "Blog 1"))
    head = '<h1>A walk</h1><p class="author">Ann Lee </p><p class="author">Bo Chen </p>'
    assert post(f"{metas}<article>{head}{prose('walk', 6)}</article>").author == "Ann Lee, Bo Chen"
