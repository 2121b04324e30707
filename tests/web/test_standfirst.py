"""The sentence under a headline."""

import pytest

from crawlers.catalog.posts import read_post
from crawlers.web.content import main_content
from crawlers.web.main_text import main_text
from crawlers.web.page import Page
from tests.catalog.pages import reading

LEAD = "Why the cliff fell silent a month before its time."
BODY = [f"Paragraph {n} says that the gannets have left their nests early, and nobody knows why." for n in range(6)]
PARAGRAPHS = "".join(f"<p>{line}</p>" for line in BODY)
H1 = "<h1>A walk</h1>"


def html_of(head, body=PARAGRAPHS, name="gh-content"):
    return f"<title>A walk</title><main><article>{head}<section class={name}>{body}</section></article></main>"


def lines_of(*parts):
    return main_text(Page("http://example.org/walk", html_of(*parts))).split("\n")


@pytest.mark.parametrize("name", ["gh-content", "text"])
@pytest.mark.parametrize(
    "head",
    [
        f"<header><a href=/tag/sea/>Sea</a>{H1}<p class='gh-article-excerpt is-body'>{LEAD}</p>"
        "<div class=gh-article-meta><time>14 May 2024</time></div></header>",
        f"{H1}<p class=lead>{LEAD}</p>",
        f"<header>{H1}<div class=byline>By Ann Lee</div><h2 class=post-subtitle>{LEAD}</h2></header>",
        f"<div><div>{H1}</div></div><div><div class=content__standfirst><p>{LEAD}</p></div></div>",
        f"<div>{H1}<span class=ArticleDek_x1>{LEAD}</span></div>",
        f"<div>{H1}<div itemprop=description>{LEAD}</div></div>",
        f"<hgroup>{H1}<p>{LEAD}</p></hgroup>",
        f"<header>{H1}<p class='mt-4 text-xl'>{LEAD}</p></header>",
    ],
)
def test_the_standfirst_opens_the_text_once(head, name):
    assert lines_of(head, PARAGRAPHS, name) == [LEAD, *BODY]


@pytest.mark.parametrize(
    "other",
    [
        "<p class=subtitle>Ann Lee, 14 May 2024</p>",
        "<div class=subhead><span class=subhead-name>Ann Lee</span><time>14 May 2024</time></div>",
        "<p class=lead>By Ann Lee</p>",
        "<p class=subtitle><a href=/series/>More from our series about cliffs</a></p>",
        f"<p class=article-excerpt>{BODY[0][:70]}…</p>",
        f"<p class=article-excerpt>{BODY[0][:30]} […]</p>",
        "<p class=subtitle>A walk</p>",
        f"<div class=author-card><p class=description>{LEAD}</p></div>",
        f"<p class=site-description>{LEAD}</p>",
        f"<figure><img src=a.jpg><p class=description>{LEAD}</p></figure>",
        "<div class=summary-table><div>Height</div><div>Forty metres</div></div>",
        "<p>Nature and the outdoors</p>",
        "<p class=subtitle>Ann Lee</p>",
        "<p class=subtitle>By Ann Lee, science correspondent</p>",
        "<p>Posted by Ann Lee on 14 May 2024 in Nature.</p>",
        "<div class=intro><p class=author>Ann Lee is our science writer.</p></div>",
        "<p class=subtitle>5 min read · 1,203 views</p>",
        "<p class=lead>Photo: Ann Lee / Getty Images</p>",
        "<p class=lead>Advertisement</p>",
        "<p class=lead>Subscribe to our newsletter for more.</p>",
        "<p>This post may contain affiliate links. Please read our policy.</p>",
        "<div class=lead-gen>Get our free guide today!</div>",
        "<div class=sponsor-description>Boots for all weathers.</div>",
        "<p class=blog-description>Just another WordPress site</p>",
        "<div class=rating-summary>4.5 out of 5</div>",
    ],
)
def test_what_else_stands_under_a_headline_is_no_standfirst(other):
    assert lines_of(f"<header>{H1}{other}</header>") == BODY


@pytest.mark.parametrize(
    "lead", ["By Christmas, the cliff was silent.", "Photos of the cliff show why", "A Silent Cliff"]
)
def test_a_standfirst_may_begin_as_a_byline_does(lead):
    assert lines_of(f"<header>{H1}<p class=lead>{lead}</p></header>") == [lead, *BODY]


def test_a_lead_in_the_body_stays_where_it_is():
    assert lines_of(H1, f"<p>{BODY[0]}</p><p class=lead>{LEAD}</p><p>{BODY[1]}</p>", "text") == [BODY[0], LEAD, BODY[1]]


def test_the_markdown_has_the_standfirst_with_its_marks():
    head = f"<header>{H1}<h2 class=subtitle>The <em>silent</em> cliff</h2><time>2024-05-14</time></header>"
    wanted = ["The *silent* cliff", *BODY]
    assert read_post(reading(html_of(head), "http://example.org/walk")).markdown.split("\n\n") == wanted
    assert main_content(Page("http://example.org/walk", html_of(head))).markdown.split("\n\n") == ["# A walk", *wanted]


@pytest.mark.parametrize(
    "lead",
    [
        "What the storm of 3 March 2024 did to the colony",
        "Release notes for March 3, 2024",
        "On 3 March 2024, the storm took half of the nests",
    ],
)
def test_a_standfirst_may_name_a_day_which_is_not_the_posts(lead):
    post = read_post(reading(html_of(f"<header>{H1}<p class=lead>{lead}</p></header>"), "http://example.org/walk"))
    assert (post.text.split("\n"), post.date) == ([lead, *BODY], None)


def test_a_standfirst_may_mark_up_the_day_that_it_names():
    head = f"<header>{H1}<p class=lead>What the storm of <time>3 March</time> did to us</p></header>"
    assert lines_of(head) == ["What the storm of 3 March did to us", *BODY]


@pytest.mark.parametrize(
    "line",
    [
        "Ann Lee, senior science correspondent, 14 May 2024",
        "Ann Lee on May 14, 2024 at 3 pm in science and nature",
        "Publié le 14 mai 2024 par Ann Lee",
        "Ann Lee wrote <time>three days ago</time>",
    ],
)
def test_a_dateline_is_no_standfirst(line):
    assert lines_of(f"<header>{H1}<p class=subtitle>{line}</p></header>") == BODY
