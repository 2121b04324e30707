import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlers.structured import read_markup
from crawlers.structured.lenient import read_leniently
from crawlers.structured.limits import Unreadable
from crawlers.structured.repair import read_json
from tests.support.markup import dataset, page

SLIPS = [
    ('{"a": "x\ny\tz"}', {"a": "x\ny\tz"}, "control characters"),
    ('/*<![CDATA[*/{"a": 1}/*]]>*/', {"a": 1}, "CDATA or comment wrapper"),
    ('// <![CDATA[\n{"a": 1}\n// ]]>\n', {"a": 1}, "CDATA or comment wrapper"),
    ('<!-- {"a": 1} -->', {"a": 1}, "CDATA or comment wrapper"),
    ('\ufeff{"a": 1}', {"a": 1}, "byte order mark"),
    ("{&quot;a&quot;: &quot;b &amp; c&quot;}", {"a": "b & c"}, "HTML entities"),
    ('{"a": [1, "x",], "b": "y,]",}', {"a": [1, "x"], "b": "y,]"}, "extra comma"),
    ('{"a": "x"\n "b": ["y"\n "z"]}', {"a": "x", "b": ["y", "z"]}, "missing comma"),
    ('{"a": "https://x.test/", // note\n /* more */ "b": 2}', {"a": "https://x.test/", "b": 2}, "comments"),
    ("{'a': 'it's \"so\"'}", {"a": 'it\'s "so"'}, "single quotes"),
    ('{"a": "the "best", he said", "b": "5" wide"}', {"a": 'the "best", he said', "b": '5" wide'}, "unescaped quotes"),
    ('{"a": "say "no""}', {"a": 'say "no"'}, "unescaped quotes"),
    (r'{"a": "don\'t C:\data \u00e9\ud83d\ude00"}', {"a": "don't C:\\data é😀"}, "bad escapes"),
    ('{a: "x", b: 2}', {"a": "x", "b": 2}, "unquoted key"),
    ('{"a": NaN, "b": True, "c": 007}', {"a": None, "b": True, "c": "007"}, "unquoted value"),
    ('{"a": , "b": 1}', {"a": None, "b": 1}, "missing value"),
    ('[{"a": "x"}];', [{"a": "x"}], "stray punctuation"),
    ('{"a": "x"}\n{"b": "y"}', [{"a": "x"}, {"b": "y"}], "several values in one block"),
    ('{"a": {"b": 1}}, "c": 2}', {"a": {"b": 1}, "c": 2}, "object closed early"),
    (r'{"a": "x\ud83d"}', {"a": "x\ufffd"}, "lone surrogates"),
    ('{"@type": "Thing", "name": "cut sh', [{"@type": "Thing", "name": "cut sh"}], "structure guessed"),
]


@pytest.mark.parametrize(("text", "value", "repair"), SLIPS)
def test_each_slip_is_mended_and_named(text, value, repair):
    mended, repairs = read_json(text)
    assert mended == value
    assert repair in repairs


def test_the_gentlest_repair_is_the_only_one():
    assert read_json('{"a": "&quot;x&quot; // y\n,}"}') == ({"a": "&quot;x&quot; // y\n,}"}, ["control characters"])


TEXT = st.text(alphabet="ab \"'\\/*,:{}[]&;\né", max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(TEXT, VALUES, min_size=1, max_size=4), st.sampled_from([None, 1]))
def test_valid_json_is_never_changed_and_a_slip_changes_nothing_else(value, indent):
    text = json.dumps(value, indent=indent)
    assert read_json(text) == read_leniently(text) == (value, [])
    assert read_json(f"{text[:-1]},}}") == (value, ["extra comma"])


@settings(max_examples=200)
@given(st.sampled_from([text for text, _, _ in SLIPS]), st.integers(0, 40), st.integers(0, 5), TEXT)
def test_a_damaged_block_never_costs_its_neighbours(text, at, cut, inserted):
    markup = read_markup(page(dataset("A"), text[:at] + inserted + text[at + cut :], dataset("B")), "https://s.test/")
    assert [node["name"] for node in markup.nodes if node.get("@type") == "Dataset"] == ["A", "B"]


def test_long_numbers_keep_their_digits():
    assert read_json(f"[{10**30 + 1}, {2**63}, 1e400]") == ([str(10**30 + 1), 2**63, "1e400"], [])


@pytest.mark.parametrize("text", ["{{ schema_markup }}", "<?php echo $json ?>", "Warning: no data"])
def test_nothing_is_made_up_from_what_is_not_json(text):
    with pytest.raises(Unreadable, match="not JSON"):
        read_json(text)


@pytest.mark.parametrize("text", ["[" * 101 + "]" * 101, "[" * 100_000 + "]" * 100_000, "{a:" * 100_000])
def test_deep_nesting_is_refused(text):
    with pytest.raises(Unreadable, match="nested more than 100"):
        read_json(text)


def test_the_deepest_block_allowed_is_read_on_both_paths():
    for context in ('"https://schema.org"', '{"x": "https://x.test/x"}'):
        text = f'{{"@context": {context}, "hasPart": ' + '{"hasPart": ' * 99 + "1" + "}" * 100
        assert json.dumps(read_markup(page(text), "https://s.test/").nodes).count("hasPart") == 100
