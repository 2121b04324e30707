"""Pages with many strips of tabs."""

import pytest

from crawlers.web.content import main_content
from crawlers.web.page import Page

STRIP = "<div role=tablist><button role=tab>A{0}</button><button role=tab>B{0}</button></div>"
PANELS = "<div role=tabpanel>one {0}</div><div role=tabpanel hidden>two {0}</div>"


def paragraphs_of(html):
    return main_content(Page("http://a.test/", f"<main><code>x</code>{html}</main>")).markdown.split("\n\n")[1:]


@pytest.mark.parametrize(
    "shape",
    [
        STRIP + PANELS,
        f"{STRIP}<div>{PANELS}</div>",
        f"<div>{STRIP}</div><div>{PANELS}</div>",
        f"<div><div>{PANELS}</div>{STRIP}</div>",
    ],
    ids=["side by side", "wrapped panels", "both wrapped", "tabs below"],
)
def test_every_strip_labels_its_own_panels(shape):
    wanted = [line for n in range(400) for line in (f"**A{n}**", f"one {n}", f"**B{n}**", f"two {n}")]
    assert paragraphs_of("".join(map(shape.format, range(400)))) == wanted


def test_panels_take_the_labels_of_one_strip():
    html = f"{STRIP}{PANELS}".format(0) + STRIP.format(1)
    assert paragraphs_of(html) == ["**A0**", "one 0", "**B0**", "two 0"]
