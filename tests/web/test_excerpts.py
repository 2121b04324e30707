"""The checks that share one search of a page find their tags wherever and however those are written."""

import tracemalloc

import pytest
from scrapy.http import HtmlResponse

from crawlers.web.holding import holding_page
from crawlers.web.refresh import refresh_target
from crawlers.web.wishes import wishes_of

BEFORE = [
    "",
    "<h1>Never closed",
    "<h1>" + "long " * 500,
    "<meta name=author content=O'Neill>",
    '<meta name=description content="a > b, and none > c">',
    "<script>s = '<meta name=' + n + '>'</script>",
    "<p>filler</p>" * 30_000,
    "<meta itemprop=a content=b><h2>Next</h2>" * 15_000,
    *("x" * (2**18 - back) for back in range(4)),
]


def response(html):
    return HtmlResponse("http://site.test/", body=html.encode(), encoding="utf-8")


@pytest.mark.parametrize("before", BEFORE, ids=range(len(BEFORE)))
def test_meta_tags(before):
    page = response(f'{before}<META content="NOINDEX" name=robots><p>Text<meta name=robots content=noai><p>More')
    assert wishes_of(page, "Forage") == {"noindex", "noai"}
    page = response(f'{before}<Meta content="0; url=/a>b" HTTP-EQUIV = "Refresh">')
    assert refresh_target(page) == "http://site.test/a%3Eb"


def test_a_meta_tag_with_odd_attributes():
    assert wishes_of(response('<meta/title="a > b" name=robots content=noindex>'), "Forage") == {"noindex"}


def test_the_excerpt_of_a_page_of_nothing_but_tags_takes_little_memory():
    page = response("<meta >" * 500_000)
    tracemalloc.start()
    try:
        assert (wishes_of(page, "Forage"), refresh_target(page)) == (frozenset(), None)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(page.body)
    finally:
        tracemalloc.stop()


def test_a_tag_in_a_comment_or_a_script_says_nothing():
    tag = "<meta name=robots content=noindex><meta http-equiv=refresh content='0;url=/a'>"
    page = response(f"<!-- {tag} --><script>write(`{tag}`)</script>")
    assert (wishes_of(page, "Forage"), refresh_target(page)) == (frozenset(), None)


def test_a_headline_among_other_tags():
    html = (
        f"<style>{' ' * 3000}</style><meta name=a content=b><H1><meta itemprop=a content=b><b>Page not found</b></H1>"
    )
    assert str(holding_page(response(html))) == 'soft 404: it says "page not found"'
