import pytest

from crawlers.web.content import main_content
from crawlers.web.main_text import main_text
from crawlers.web.page import Page

PROSE = "The gannet is a large seabird that dives for fish, and it nests on the cliffs of the north."
A, B = '<a href="/a/">Terns</a>', '<a href="/b/">Auks</a>'


def page(end):
    post = f"<h1>Gannets</h1><p>{PROSE}</p><p>{PROSE.replace('gannet', 'fulmar')}</p><pre>dive()</pre>"
    return Page("http://example.org/gannets/", f"<title>Gannets</title><main>{post}{end}</main>")


@pytest.mark.parametrize(
    "links",
    [
        f'<ul class="links-nextprev"><li>← Previous<br>{A}</li><li>Next →<br>{B}</li></ul>',
        f"<hr><ul><li>Next: {A}</li><li>Previous: {B}</li></ul>",
        f"<p>Older post: {A} | Newer post: {B}</p>",
        f"<div><div><p>Article précédent</p><h4>{A}</h4></div><div><p>Article suivant</p><h4>{B}</h4></div></div>",
        f"<p>Предыдущая запись: {A}</p><p>次の記事：{B}</p>",
        f'<ul class="PrevNextLinks"><li>{A}<li>{B}</ul>',
        f'<ul><li class="post_previous">{A}<li>{B.replace("<a", "<a rel=next")}</ul>',
        '<ul><li><a href="/a/"><span>« Previous</span><span>Terns</span></a></ul>',
    ],
)
def test_previous_and_next_links_are_no_part_of_the_text(links):
    assert main_text(page(links)).endswith("dive()")
    assert main_content(page(links)).markdown.endswith("dive()\n```")


@pytest.mark.parametrize(
    "own",
    [
        '<p>My <a rel="prev" class="prev" href="/a/">previous post</a> was about Terns and what they eat.</p>',
        f"<p>Next, we look at {A} and what they eat.</p>",
        f'<ul><li><a href="https://a.test/">Next.js</a><li><a href="https://b.test/">Next</a><li>{A}</ul>',
        f'<ul class="preview"><li>{A}</ul>',
        f'<div class="signature">{A} next()</div>',
        f"<dl><dt>next: {A}</dt></dl>",
        f"<p><code>previous</code> {A}</p>",
        f"<h2>Next: {A}</h2>",
        f'<h2 id="older-terns">{A}</h2>',
        f'<ul class="next-steps"><li>{A}<li>{B}</ul>',
        f"<table><tr><td>next<td>{A}<tr><td>size<td>int</table>",
        f"<dl><dt>Order</dt><dd>Next: {A}</dd></dl>",
        f"<p>Read {A} next.</p>",
        f"<p>Previously: {A}, {B}</p>",
    ],
)
def test_the_authors_own_links_stay(own):
    assert "Terns" in main_content(page(f"{own}<p>{PROSE}</p>")).markdown
