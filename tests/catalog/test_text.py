import pytest

from crawlers.catalog.text import without_markup


@pytest.mark.parametrize(
    ("pasted", "text"),
    [
        ("<!-- wp:paragraph --><p>Oak.</p><!-- /wp:paragraph -->", "Oak."),
        ("&lt;!--[if gte mso 9]&gt;&lt;xml&gt;Normal&lt;/xml&gt;&lt;![endif]--&gt;<p>Oak.</p>", "Oak."),
        ('<style type="text/css"><!-- td {border: 1px} --></style><p>Oak.</p>', "Oak."),
        ("<STYLE>p > b {color: red}</STYLE>Oak.", "Oak."),
        ("What does <!--more--> do?", "What does <!--more--> do?"),
    ],
)
def test_pasted_comments_and_style_sheets_are_no_text(pasted, text):
    assert without_markup(pasted) == text
