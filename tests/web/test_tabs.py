"""Pages with many strips of tabs."""

import time

import pytest

from crawlers.web.content import main_content
from crawlers.web.page import Page
from crawlers.web.widgets import make_plain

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
        f"<div>{STRIP}</div>{PANELS}",
        f"{STRIP}<div class=indicator></div>{PANELS}",
        f"<div>{STRIP}</div><div class=indicator></div><div>{PANELS}</div>",
    ],
    ids=["side by side", "wrapped panels", "both wrapped", "tabs below", "wrapped strip", "gap", "wrapped gap"],
)
def test_every_strip_labels_its_own_panels(shape):
    wanted = [line for n in range(400) for line in (f"**A{n}**", f"one {n}", f"**B{n}**", f"two {n}")]
    assert paragraphs_of("".join(map(shape.format, range(400)))) == wanted


def test_panels_take_the_labels_of_one_strip():
    html = f"{STRIP}{PANELS}".format(0) + STRIP.format(1)
    assert paragraphs_of(html) == ["**A0**", "one 0", "**B0**", "two 0"]


def test_a_panel_may_hold_tabs_of_its_own():
    inner = f"{STRIP}{PANELS}".format(1)
    html = f"{STRIP.format(0)}<div><div role=tabpanel>{inner}</div><div role=tabpanel hidden>two 0</div></div>"
    assert paragraphs_of(html) == ["**A0**", "**A1**", "one 1", "**B1**", "two 1", "**B0**", "two 0"]


@pytest.mark.parametrize(
    "html",
    [
        "<div role=tabpanel><b role=tab>A</b></div>" * 10_000,
        f"<div>{'<div role=tablist><b role=tab>A</b></div>' * 10_000}</div>{'<!---->' * 50_000}",
    ],
    ids=["strips that are panels", "comments after the strips"],
)
def test_odd_strips_take_linear_time(html):
    body, began = Page("http://a.test/", html).tree.body, time.process_time()
    make_plain(body)
    assert time.process_time() - began < 5
