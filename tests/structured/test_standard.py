"""Corners of JSON-LD 1.1."""

import pytest

from crawlers.structured import read_markup
from crawlers.structured.remote import alternate_context, linked_context
from tests.support.markup import page


def block_of(document):
    [block] = read_markup(page(document), "https://site.test/a/b").blocks
    return block


def test_a_json_literal_is_left_as_it_is():
    literal = {"@context": "https://other.test/context", "@Type": 1, "empty": None}
    block = block_of({"@context": {"data": {"@id": "https://v.test/data", "@type": "@json"}}, "data": literal})
    assert block.nodes == [{"https://v.test/data": {"@type": "@json", "@value": literal}}]
    assert (block.repairs, block.missing_contexts) == ([], [])


@pytest.mark.parametrize(
    ("vocab", "name"),
    [("#", "https://site.test/a/b#depth"), ("/terms#", "https://site.test/terms#depth"), ("//schema.org/", "depth")],
)
def test_a_relative_vocabulary_resolves_against_the_page(vocab, name):
    assert block_of({"@context": {"@vocab": vocab}, "depth": 1}).nodes == [{name: 1}]


@pytest.mark.parametrize(
    ("context", "name"),
    [
        ({"@vocab": "#", "@base": "https://v.test/terms"}, "https://v.test/terms#depth"),
        ([{"@base": "https://v.test/a/"}, {"@base": "b/", "@vocab": ""}], "https://v.test/a/b/depth"),
        ([{"@vocab": "https://v.test/terms"}, {"@vocab": "#"}], "https://v.test/terms#depth"),
        ([{"@vocab": "https://v.test/terms"}, None, {"@vocab": "#"}], "https://site.test/a/b#depth"),
        ([{"p": {"@context": {"@vocab": "https://v.test/"}}}, {"@vocab": "#"}], "https://site.test/a/b#depth"),
        ({"@base": "http://schema.org/", "@vocab": ""}, "depth"),
        ({"@vocab": ""}, "depth"),
        (["https://schema.org", {"@base": "https://b.test/", "@vocab": ""}], "depth"),
    ],
)
def test_a_relative_vocabulary_follows_the_one_before_it_or_the_stated_base(context, name):
    assert block_of({"@context": context, "depth": 1}).nodes == [{name: 1}]


def test_an_empty_vocabulary_keeps_that_of_the_node_around_it():
    part = {"@context": {"@base": "https://b.test/", "@vocab": ""}, "depth": 1}
    nodes = block_of({"@context": {"@vocab": "https://v.test/"}, "part": part}).nodes
    assert nodes == [{"https://v.test/part": {"https://v.test/depth": 1}}]


def test_each_top_level_node_has_its_own_base():
    contexts = [[{"@base": "https://b.test/c/"}, {"@base": "d/"}], {}, [{"@base": "https://b.test/"}, None]]
    nodes = block_of([{"@context": context, "@id": "x", "url": "x"} for context in contexts]).nodes
    urls = ["https://b.test/c/d/x", "https://site.test/a/x", "https://site.test/a/x"]
    assert nodes == [{"@id": url, "url": url} for url in urls]


@pytest.mark.parametrize(
    ("base", "reference", "url"),
    [
        ("https://a.test/2020/https://b.test/c/d", "../e?f", "https://a.test/2020/https://b.test/e?f"),
        ("https://a.test/b/c", "fit/https://b.test/d.png", "https://a.test/b/fit/https://b.test/d.png"),
        ("https://a.test//b/c", "d", "https://a.test//b/d"),
        ("https://a.test/b/c?from=https://b.test/", "d", "https://a.test/b/d"),
        ("https://a.test//b/c", "//b.test/d", "https://b.test/d"),
        ("https://a.test//b/c", "?d", "https://a.test//b/c?d"),
        ("https://a.test/b/c", "/terms#", "https://a.test/terms#"),
    ],
)
def test_resolving_keeps_empty_segments_and_fragments(base, reference, url):
    assert read_markup(page({"@id": reference, "url": reference}), base).nodes == [{"@id": url, "url": url}]


@pytest.mark.parametrize("title", ['"a<b"', '"rel=next"', r'"a\"; rel=next, <b>"', "a"])
def test_a_links_title_is_only_text(title):
    header = f'</0>; title={title}; rel=next, </c>; title={title}; REL="http://www.w3.org/ns/json-ld#context"'
    assert linked_context(header, "application/geo+json", "https://site.test/") == "https://site.test/c"


def test_an_alternate_context_is_chosen_by_its_type():
    header = '</a>; rel=alternate; title="application/ld+json", </b>; rel=alternate; type="application/ld+json"'
    assert alternate_context(header, "text/html", "https://site.test/") == "https://site.test/b"


@pytest.mark.parametrize(
    ("context", "inner"),
    [
        ({"part": {"@context": "/terms"}}, "https://v.test/depth"),
        ({"part": {"@context": {"@import": "/terms", "@propagate": False}}}, "depth"),
        ("/itself", "https://v.test/depth"),
    ],
)
def test_a_remote_context_may_be_scoped_imported_or_name_itself(context, inner):
    terms = {"depth": "https://v.test/depth"}
    remote = {"https://site.test/terms": terms, "https://site.test/itself": terms | {"part": {"@context": "itself"}}}
    document = {"@context": context, "part": {"depth": 1, "more": {"depth": 2}}}
    markup = read_markup(
        page(document), "https://site.test/a/b", contexts=lambda url: {"@context": remote[url], "url": url}
    )
    assert markup.nodes == [{"part": {"https://v.test/depth": 1, "more": {inner: 2}}}]
