"""A date on a very short page may be what the page is there to say."""

import pytest

from crawlers.web.main_text import main_text
from crawlers.web.page import Page

DATE, PLACE = "14 May 2024", "We meet in the town hall, and all who like gannets are welcome."


@pytest.mark.parametrize("around", ["<article>{}</article>", "<main>{}</main>", "{}"])
@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"<p>{DATE}</p>", [DATE]),
        (f"<p>{DATE}</p><p>{PLACE}</p>", [DATE, PLACE]),
        (f"<p><b>{DATE}</b></p><p>Town hall</p>", [DATE, "Town hall"]),
        (f"<div>{DATE}</div><p>{PLACE}</p>", [DATE, PLACE]),
        (f"<p>{PLACE}</p><p>{DATE}</p>", [PLACE, DATE]),
        (f"<p>Posted on 2 May 2024 by Ann Lee</p><p>{DATE}</p><p>{PLACE}</p>", [DATE, PLACE]),
        (f"<p><time>{DATE}</time></p><p>{PLACE}</p>", [PLACE]),
        (f"<p class=post-date>{DATE}</p><p>{PLACE}</p>", [PLACE]),
        (f"<p>Published {DATE}</p><p>{PLACE}</p>", [PLACE]),
        (f"<p>{DATE}</p><p>By Ann Lee</p><p>{PLACE}</p>", [PLACE]),
    ],
)
def test_a_date_is_a_byline_only_where_something_says_so(around, body, lines):
    html = "<title>Next meeting</title>" + around.format(f"<h1>Next meeting</h1>{body}")
    assert main_text(Page("http://example.org/meeting", html)).split("\n") == lines
