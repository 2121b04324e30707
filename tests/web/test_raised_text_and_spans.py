import pytest

from crawlers.web.main_text import main_text
from crawlers.web.markdown import to_markdown
from crawlers.web.page import Page


@pytest.mark.parametrize(
    ("html", "markdown", "text"),
    [
        ("10<sup>6</sup> of H<sub>2</sub>O", "10^6^ of H~2~O", "10⁶ of H₂O"),
        ("<code>2<sup>31</sup>-1</code>", "`2³¹-1`", "2³¹-1"),
        ("<code>x<sub>i</sub> = 2<sup>n+1</sup></code>", "`x_i = 2^(n+1)`", "x_i = 2^(n+1)"),
        ("2<sup>2<sup>3</sup></sup>", "2^2³^", "2^2³"),
        ("10<sup>-3</sup> on the 1<sup>st</sup>", "10^-3^ on the 1^st^", "10⁻³ on the 1st"),
    ],
)
def test_raised_and_lowered_text_keeps_its_meaning(html, markdown, text):
    assert to_markdown(f"<p>It is {html}.</p>") == f"It is {markdown}."
    assert main_text(Page("http://example.org/", f"<article><p>It is {html}.</p></article>")) == f"It is {text}."


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td rowspan=2>a<td>1<td>2<tr><td>3<td>4<tr><td>b<td>5<td>6", ["a|1|2", "a|3|4", "b|5|6"]),
        ("<tr><td>1<td rowspan=0>a<td rowspan=2>b<tr><td>2<tr><td>3<td>c", ["1|a|b", "2|a|b", "3|a|c"]),
        ("<tr><td rowspan=2 colspan=2>a<td>1<tr><td>2", ["a||1", "a||2"]),
        ("<tr><td>1<td>2<td rowspan=2>a<tr><td>3", ["1|2|a", "3||a"]),
        ("<tr><td rowspan=99>a<td rowspan=x>1<td>2<tbody><tr><td>b<td>3<td>4", ["a|1|2", "b|3|4"]),
    ],
)
def test_a_cell_that_spans_rows_is_in_each(rows, expected):
    lines = to_markdown(f"<table><tr><th>A<th>B<th>C{rows}</table>").replace(" ", "").split("\n")
    assert lines[2:] == [f"|{row}|" for row in expected]


def test_repeats_cannot_swell_a_table_without_end():
    table = f"<table><tr><td rowspan=0>{'word ' * 20_000}<td>a{'<tr><td>b' * 500}</table>"
    assert len(to_markdown(table)) < 2_000_000
