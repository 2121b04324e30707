"""The scanner is held to a real HTML parse."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.errors import Unusable
from crawlers.structured import read_markup, scripts
from crawlers.structured.scripts import base_href, is_jsonld_type, jsonld_scripts, parsed_elements

BLOCK = '<script type="application/ld+json">{"n": 1}</script>'


def by_parser(html):
    found = parsed_elements(html, "utf-8", "script")
    return [text for attributes, text in found if is_jsonld_type(attributes.get("type", ""))]


@pytest.mark.parametrize(
    "tag",
    [
        "<script type='application/ld+json'>",
        "<script type=application/ld+json>",
        '<SCRIPT TYPE="Application/LD+JSON">',
        '<script type=" application/ld+json; charset=utf-8">',
        '<script type="application/ld&#x2B;json">',
        '<script data-note="a > b" type = "application/ld+json"\n>',
        '</body></html><script type="application/ld+json">',
        '<noscript><script type="application/ld+json">',
        '<svg><title/></svg><script type="application/ld+json">',
    ],
)
def test_finds_a_block_however_its_tag_is_spelt(tag):
    assert jsonld_scripts(f"<p>{tag}[1]</script >".encode(), "utf-8") == ["[1]"]


@pytest.mark.parametrize(
    "around",
    ["<!-- %s -->", "<textarea>%s</textarea>", "<template>%s</template>", "<a title='%s'>", "<script>x='%s'</script>"],
)
def test_text_that_only_looks_like_a_block_is_not_one(around):
    assert jsonld_scripts((around % BLOCK).encode(), "utf-8") == []


def test_an_ordinary_page_is_not_parsed(monkeypatch):
    monkeypatch.delattr(scripts, "parsed_elements")
    page = f"<!DOCTYPE html><title>a<b</title><!-- x --><svg><title>i</title><path d='M0'/></svg><a href=/?a=b>{BLOCK}"
    assert jsonld_scripts(page.encode(), "utf-8") == ['{"n": 1}']


PIECES = [
    *[BLOCK] * 6,
    *["<script type=application/ld+json>", "<script>", "</script>", "</SCRIPT\n>", "</scripts>", "<script/>"],
    *["<!--", "-->", "--!>", "<!-->", "<!DOCTYPE html>", "<?php ", "<![CDATA[", "]]>", "</ ", "</>"],
    *["<style>", "</style>", "<title>", "</title>", "<title/>", "<textarea>", "</textarea>", "<iframe>", "</iframe>"],
    *["<svg>", "</svg>", "<svg/>", "<math>", "</math>", "<template>", "</template>", "<noscript>", "<plaintext>"],
    *["<div>", "</div>", "<p", "<a href=", "<a b='", '<a b="', "</a b='", "<br/>", '<base href="/b/">', "<base>"],
    *["<", ">", '"', "'", "=", " ", "  ", "/", "x", "é", "\r\n", "\0", "&amp;"],
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_equals_a_parser_on_tag_soup(pieces):
    html = f"{''.join(pieces)}{BLOCK}".encode()
    assert jsonld_scripts(html, "utf-8") == by_parser(html)
    bases = [attributes["href"] for attributes, _ in parsed_elements(html, "utf-8", "base") if "href" in attributes]
    assert base_href(html, "utf-8") == next(iter(bases), None)


def test_equals_a_parser_on_real_pages(real_pages):
    for name, _, html in real_pages:
        assert jsonld_scripts(html, "utf-8") == by_parser(html), name


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "shift_jis", "iso2022_jp"])
def test_a_page_in_another_encoding(encoding):
    html = '<script type="application/ld+json">{"@type": "Thing", "name": "Данные"}</script>'.encode(encoding)
    assert read_markup(html, "https://site.test/", encoding=encoding).nodes[0]["name"] == "Данные"


def test_deep_html_is_read_or_refused():
    assert jsonld_scripts(("<div>" * 100_000 + BLOCK).encode(), "utf-8") == ['{"n": 1}']
    with pytest.raises(Unusable, match="nested too deeply"):
        jsonld_scripts(("<svg>" + "<div>" * 100_000 + BLOCK).encode(), "utf-8")
