"""A break inside a title, tag, caption or breadcrumb does not run its words together, or cut it in two."""

import pytest

from crawlers.catalog.posts import read_post
from crawlers.catalog.products import read_product
from crawlers.web.own_text import own_text
from tests.catalog.pages import prose, reading

URL = "https://blog.example/gannets"


def post_page(top, title="Gannets", end=""):
    article = f"<article>{top}<div class=entry-content>{prose('gannets', 5)}{end}</div></article>"
    return reading(f"<html lang=en><title>{title}</title><body class=single>{article}", URL)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Gannets of<br>the north", "Gannets of the north"),
        ("<div>Gannets</div><div>of the north</div>", "Gannets of the north"),
        ("<span>G</span>annets of<BR/>the north", "Gannets of the north"),
        ("北の海の<br>カツオドリ", "北の海のカツオドリ"),
        ("The storm of<br>May 1, 2019", "The storm of May 1, 2019"),
    ],
)
def test_a_title(written, title):
    page = post_page(f"<h1>{written}</h1>", title)
    assert (read_post(page).title, own_text(page.page).headings) == (title, [title])


@pytest.mark.parametrize("title", ["Gannets of the north", "Gannets ofthe north"])
def test_the_headline_is_known_by_either_spelling_of_the_title(title):
    assert read_post(post_page("<h1>Notes</h1><h2>Gannets of<br>the north</h2>", title)).title == "Gannets of the north"


def test_the_line_that_dates_a_post_is_no_part_of_its_title():
    post = read_post(post_page("<h1>Secret API<br>February 3, 2020</h1>", "Secret API"))
    assert (post.title, post.date) == ("Secret API", "2020-02-03")


def test_a_tag_and_a_caption():
    figure = "<figure><img src=a.jpg width=600 height=400><figcaption>Bass Rock<br>in May<p>By Ann</figure>"
    post = read_post(post_page("<h1>Gannets</h1><a rel=tag href=/tag/a>Sea<br>birds</a>", end=figure))
    assert (post.tags, post.pictures[0].description) == (["Sea birds"], "Bass Rock in May By Ann")


@pytest.mark.parametrize("time", ["3 Feb", "2 hours ago", "Monday"])
def test_a_time_is_no_part_of_a_name(time):
    byline = f"<p class=byline>By <span>Ann<br>Smith</span> <time datetime=2020-02-03>{time}</time></p>"
    assert read_post(post_page(f"<h1>Gannets</h1>{byline}")).author == "Ann Smith"


def test_a_link_is_one_breadcrumb():
    trail = "<a href=/>Home</a> / <a href=/a>Outdoor<br>wear</a> / <a href=/b>Rain <b>jackets</b></a> / Blue"
    html = f"<nav class=breadcrumb>{trail}</nav><main><h1>Blue</h1><p class=price>$49.00<button>Add to cart</button>"
    found = read_product(reading(html), is_product_page=True)
    assert found.fields["breadcrumbs"] == ["Home", "Outdoor wear", "Rain jackets", "Blue"]
