import pytest

from crawlers.web.canonical_link import canonical_link

OLD = b'<link rel="canonical" href="/old">'
OWN = b"<LINK href=/own rel=canonical>"


@pytest.mark.parametrize(
    ("head", "path"),
    [
        (OWN, "/own"),
        (b"<!-- %s -->%s" % (OLD, OWN), "/own"),
        (b"<script>const tag = '%s', opening = '<!--'</script>%s" % (OLD, OWN), "/own"),
        (b"<!--[if !IE]><!-->%s<!--<![endif]-->" % OWN, "/own"),
        (b"<!-- %s" % OLD, None),
    ],
)
def test_a_canonical_link_in_a_comment_or_script_does_not_count(head, path):
    assert canonical_link(head, "http://shop.test/lamp") == (path and f"http://shop.test{path}")
