"""Corners of JSON-LD 1.1."""

import pytest

from crawlers.structured import read_markup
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
