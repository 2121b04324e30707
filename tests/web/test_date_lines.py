"""A date may share an element with a title or a name, on a line of its own."""

import pytest

from crawlers.catalog.posts import read_post
from crawlers.web.about import published_on
from crawlers.web.page import Page
from tests.catalog.pages import reading

URL = "http://example.org/api"
BODY = "<p>The gannets have left their nests early this year, and nobody on the island knows why.</p>" * 4
HEADLINE, DATE, DAY = "<h1>Secret API</h1>", "February 3, 2020", "2020-02-03"


def html_of(top, title="Secret API"):
    return f"<html lang=en><title>{title}</title><main><article>{top}{BODY}</article></main>"


def days(top, title="Secret API"):
    html = html_of(top, title)
    return published_on(Page(URL, html)), read_post(reading(html, URL)).date


@pytest.mark.parametrize(
    "top",
    [
        f"<h1>Secret API<br> {DATE}</h1>",
        f"<h1>Secret API<br><small>Monday, {DATE}</small></h1>",
        f"<h1>Secret<br>API<br/>{DAY}</h1>",
        "<h2>Secret API<BR>3. Februar 2020</h2>",
        f"<h1>The storm of May 1, 2019<br>{DATE}</h1>",
        f"<h1>The storm of May 1, 2019</h1><p class=byline>Ann Lee<br>{DATE}</p>",
        f"<p><b>Secret API</b><br>{DATE}</p>",
        f"<b>Secret API</b><br>{DATE}<br><br>{'The gannets have left their nests.<br>' * 50}",
        f"{HEADLINE}<p>Ann Lee<br>{DATE}</p>",
        f"{HEADLINE}<h2>What the birds do not tell us<br>{DATE}</h2>",
        f"{HEADLINE}<p>{DATE}<br>By Ann Lee</p>",
        f"{HEADLINE}<p>Posted on<br>{DATE}</p>",
        f"{HEADLINE}<p>Ann Lee<br>{DATE}<br>Updated May 14, 2024</p>",
        f"<header><p>Ann Lee<br>{DATE}</p>{HEADLINE}</header>",
        f"<h1>A walk</h1><div class=date>Secret API<br> {DATE}</div>",
        f"<h1>A walk</h1><div class=date><div>Secret API</div> <div>{DATE}</div></div>",
        f"{HEADLINE}<div class=date>The storm of May 1, 2019<br>{DATE}</div>",
        f"{HEADLINE}<p class=date>Part 2<br>3 February 2020</p>",
        f"<h1>Secret API<br>May 1, 2019</h1><p class=date>{DATE}</p>",
    ],
)
def test_a_date_on_a_line_of_its_own_dates_the_page(top):
    assert days(top) == (DAY, DAY)


@pytest.mark.parametrize("byline", ["", "<p class=byline>Ann Lee</p>"])
@pytest.mark.parametrize(
    "title", [f"The storm of {DATE}", f"The storm of<br>{DATE}", f"Remember<br>{DATE}<br>and its storm"]
)
def test_a_date_that_is_part_of_a_title_does_not(title, byline):
    assert days(f"<h1>{title}</h1>{byline}", title.replace("<br>", " ")) == (None, None)


@pytest.mark.parametrize(
    "top",
    [
        f"{HEADLINE}<p>We met at the harbour.<br>{DATE}</p>",
        f"{HEADLINE}{BODY}<p>Ann Lee<br>{DATE}</p>",
        f"<p>Secret API<br>We met at the harbour.<br>{DATE}</p>",
        f"{HEADLINE}<p>Deadline<br>{DATE}</p>",
        f"{HEADLINE}<p>Next meeting:<br>{DATE}</p>",
        f"<h1>Secret API<br>Due {DAY}</h1>",
        f"{HEADLINE}<p>Last updated<br>{DATE}</p>",
        f"<h1>Secret API<br>Updated {DATE}</h1>",
        f"{HEADLINE}<p>Our walks<br>{DATE}<br>May 1, 2020</p>",
        f"{HEADLINE}<h2>Version 2<br>{DATE}</h2>{BODY}<h2>Version 1<br>May 1, 2019</h2>",
        f"{HEADLINE}<ul><li>First walk<br>{DATE}</ul>",
        "<h1>Secret API<br>February 3, 2099</h1>",
        "<h1>Secret API<br>03/02/2020</h1>",
    ],
)
def test_nor_does_that_of_something_else(top):
    assert published_on(Page(URL, html_of(top))) is None


def test_a_title_may_be_a_date():
    assert days(f"<h1>{DATE}</h1><p class=byline>Ann Lee</p>", DATE) == (DAY, DAY)
    assert days(f"<h1>Field notes: {DATE}</h1>", "Field notes")[1] == DAY


@pytest.mark.parametrize(
    "title",
    [
        f"Secret API <small>Posted on {DATE} by Ann Lee</small>",
        f"Secret API<br><small>Ann Lee, {DATE}</small>",
        f"What to do<br><small>{DATE}</small>",
        f"Secret API<br>Posted on {DATE} by Ann Lee",
        f"Secret API<br>{DATE} · 5 min read",
        f"Secret API<br>{DATE} 10:30 am PST",
        f"{DATE}<br>Secret API",
        f"Secret<br>API ({DATE})",
        f"{DAY} Secret API",
    ],
)
def test_a_date_that_is_set_apart_in_the_headline_dates_a_post(title):
    assert days(f"<h1>{title}</h1>")[1] == DAY


def test_a_later_line_does_not_overrule_the_date_of_a_byline():
    assert days(f"{HEADLINE}<div class=byline><p>By Ann Lee on {DATE}<p>Next post<p>May 1, 2021</div>") == (DAY, DAY)


@pytest.mark.parametrize(
    "byline",
    [
        "Ann Lee <time>3 Feb</time>",
        "Published <time>3 Feb</time> by Ann Lee",
        f"Posted on <time>{DATE}</time>, by Ann Lee",
    ],
)
def test_the_author_may_stand_on_either_side_of_a_time(byline):
    assert read_post(reading(html_of(f"{HEADLINE}<p class=byline>{byline}</p>"), URL)).author == "Ann Lee"


def test_a_title_that_is_broken_at_a_hyphen_gets_no_space():
    assert (
        read_post(reading(html_of("<h1>Self-<br>made nests</h1>", "Self-made nests"), URL)).title == "Self-made nests"
    )
