"""TeX draws an underscore as a rule."""

import pytest

from crawlers.web.pdf import read_pdf
from tests.support.pdf import pdf_of

STROKED = "q 0.4 w {x} {y} m {end} {y} l S Q"
FILLED = "{x} {y} 3 0.4 re f"
PICTURE = "q 3 0 0 0.4 {x} {y} cm BI /IM true /W 1 /H 1 /BPC 1 /F /AHx ID 00> EI Q"
PEN = 5.56
"""The width of each of the letters a, b, d, e, g, h, n, o, p, q and u."""


def words(text, x, y=700):
    return f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET"


def rule(x, y=700.2, kind=STROKED):
    return kind.format(x=x, y=y, end=x + 3)


def name(text, x, y=700, kind=STROKED):
    parts = []
    for at, part in enumerate(text.split("_")):
        if at:
            parts.append(rule(x + 0.6, y + 0.2, kind))
            x += 3.6
        parts += [words(part, x, y)] if part else []
        x += PEN * len(part)
    return " ".join(parts)


def text_of(*drawn):
    text = read_pdf(pdf_of([["Gannets dive for herring.", f"/F 10 Tf ET {' '.join(drawn)} BT"]])).text
    return text.removeprefix("Gannets dive for herring.").strip()


@pytest.mark.parametrize("kind", [STROKED, FILLED, PICTURE])
@pytest.mark.parametrize("text", ["open_page", "go_on_up", "_open", "open_", "__open__", "a___b"])
def test_a_rule_on_the_baseline_is_an_underscore(text, kind):
    assert text_of(words("Use", 40), name(text, 61, kind=kind), words("here.", 112)).split() == ["Use", text, "here."]


def test_a_name_stays_in_one_cell():
    rows = [("open_page", "the first"), ("open_node", "a limit"), ("open_edge", "all the rest")]
    drawn = (f"{name(a, 40, 700 - 14 * at)} {words(b, 140, 700 - 14 * at)}" for at, (a, b) in enumerate(rows))
    assert text_of(*drawn) == "\n".join(f"| {a} | {b} |" for a, b in rows)


@pytest.mark.parametrize(
    "drawn",
    [
        [words("o", 40), rule(42, 698.6), words("pen", 45.56)],
        [words("o", 40), rule(46, 708), words("pen", 45.56)],
        [words("open", 40), rule(63, 702.5), words("up", 68)],
        [words("open", 40), rule(90)],
        [words("open", 40), "63 700 60 0.4 re f"],
        [words("open", 40), "63 698 4 4 re f"],
    ],
    ids=["underline", "overline", "bar", "apart", "blank to fill in", "square"],
)
def test_other_rules_are_none(drawn):
    assert "_" not in text_of(*drawn)


def test_the_bar_of_a_root_is_none():
    """The sign hangs from its baseline, so the bar over a narrow letter goes on from there."""
    sign = "1 0 0 -1 1 0 d1 0 -1 1 1 re f"
    drawn = f"/F 10 Tf ET BT /G 10 Tf 40 708 Td (v) Tj ET {rule(50, 708.2)} {words('i', 50.4)} BT"
    assert read_pdf(pdf_of([["Gannets dive for herring.", drawn]], glyph=sign)).text.split()[4:] == ["v", "i"]
