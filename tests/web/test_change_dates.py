"""The day of a change is not the day of publication."""

import pytest

from crawlers.catalog.posts import read_post
from crawlers.web.about import published_on
from crawlers.web.page import Page
from tests.catalog.pages import reading

URL = "http://example.org/walk"
BODY = "<p>The gannets have left their nests early this year, and nobody on the island knows why.</p>" * 4
FIRST, LAST = "2020-02-03", "2024-05-14"
TIME = "<time datetime=2024-05-14T00:00:00.000Z>May 14, 2024</time>"
CHANGES = [
    f"<footer><div class=meta><p>Last updated: {TIME}</p></div></footer>",
    f"<p>Zuletzt aktualisiert: {TIME}</p>",
    f"<p>Dernière mise à jour : {TIME}</p>",
    f"<p>最終更新日: {TIME}</p>",
    f"<span>Last updated<!-- --> on <b>{TIME}</b></span>",
    f"<p>Last modified by Ann Lee on {TIME}</p>",
    f"<dl><dt>Updated</dt> <dd>{TIME}</dd></dl>",
    f"<span><span title='Last update'></span>{TIME}</span>",
    "<p class=post-date>Updated on Tuesday, May 14, 2024</p>",
    "<div class=title-meta><div>Modified</div><div><p class=date-modified>May 14, 2024</p></div></div>",
    "<time itemprop=dateModified datetime=2024-05-14>Tuesday</time>",
    "<time class=updated>2024-05-14</time>",
    "<meta property=article:modified_time content=2024-05-14T10:00:00Z><p class=byline>Ann Lee</p>",
    '<script type=application/ld+json>{"@type": "BlogPosting", "dateModified": "2024-05-14T10:00:00Z"}</script>',
]


def days(extra, title="A walk"):
    html = f"<html lang=en><title>{title}</title><main><article><h1>{title}</h1>{extra}{BODY}</article></main>"
    post = read_post(reading(html, URL))
    assert post.is_post
    return published_on(Page(URL, html)), post.date, post.modified


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_no_publication(change):
    assert days(change) == (None, None, LAST)
    assert days(f"{change}<p>Published <time>{FIRST}</time></p>") == (FIRST, FIRST, LAST)


@pytest.mark.parametrize(
    "line", ["Published February 3, 2020 · Updated May 14, 2024", "Updated May 14, 2024 | Published February 3, 2020"]
)
def test_one_line_may_have_both_days(line):
    assert days(f"<p class=date>{line}</p>") == (FIRST, FIRST, LAST)


@pytest.mark.parametrize(
    "stamp",
    [
        f"<time class='entry-date published updated'>{FIRST}</time>",
        f"<span class='post-date updated'>{FIRST}</span>",
        f"<p>Posted on <time class=updated>{FIRST}</time></p>",
        f"<p class=byline>Edited by Ann, <time>{FIRST}</time></p>",
        f"<time>{FIRST}</time>",
        f"<p class=subtitle>Second edition, revised</p><p><time>{FIRST}</time></p>",
        f"<a href=/news rel='category tag'>Latest update</a> <time>{FIRST}</time>",
        f"<p>Published and updated <time>{FIRST}</time></p>",
        f"<p class='meta has-modified-date'>Veröffentlicht am <time>{FIRST}</time></p>",
        f"<p class=date-updated>Publié le <time>{FIRST}</time></p>",
        f"<p>Updated <time itemprop=datePublished datetime={FIRST}>Feb 3</time></p>",
        f"<p><time datetime={FIRST}>5 years ago</time>, updated {TIME}</p>",
        f"<time>{FIRST}</time> <span>Updated: <time>{FIRST}</time></span>",
        f"<span itemprop=datePublished content={FIRST}></span><p>Updated {TIME}</p>",
    ],
)
def test_a_publication_may_stand_by_the_words_for_a_change(stamp):
    assert days(stamp, "Walks: updated")[:2] == (FIRST, FIRST)


def test_asciidoctors_revision_date_dates_the_page():
    authors = "".join(f"<span class=author>Author {name}</span><br>" for name in "ABCDEFGHIJKLM")
    details = (
        f"<div class=details>{authors}<span id=revnumber>version 1.2,</span> <span id=revdate>{FIRST}</span></div>"
    )
    assert days(f"{details}<div id=footer-text>Last updated {LAST} 10:00:00 UTC</div>") == (FIRST, FIRST, LAST)


ABOVE_A_DATE = [
    "<h3>{}</h3><p><time>February 3, 2020</time></p>",
    "<p>{}</p><p class=date>February 3, 2020</p>",
    "<div><h2>{}</h2> <time datetime=2020-02-03>February 3, 2020</time></div>",
    "<div><a href=/tax>{}</a> <time datetime=2020-02-03>February 3, 2020</time></div>",
    "<div class=date><div>{}</div> <div>February 3, 2020</div></div>",
    "<div class=date>{}<br> February 3, 2020</div>",
]


@pytest.mark.parametrize("layout", ABOVE_A_DATE)
@pytest.mark.parametrize("heading", ["Revised Tax", "Updated map", "Modified Car Show", "Updated: Tax Rules"])
def test_a_heading_that_begins_with_a_word_for_a_change_is_no_label(layout, heading):
    assert days(layout.format(heading)) == (FIRST, FIRST, None)


@pytest.mark.parametrize("layout", ABOVE_A_DATE)
def test_a_label_may_have_a_line_of_its_own(layout):
    assert days(layout.format("Last updated on"))[:2] == (None, None)


@pytest.mark.parametrize(
    "label", ["Modified Date", "Updated as of", "Last Updated On", "Updated Tue,", "Aktualisiert am", "Updated den:"]
)
def test_a_label_may_end_in_words_that_lead_to_the_date(label):
    assert days(f"<dl><dt>{label}</dt><dd>{TIME}</dd></dl>") == (None, None, LAST)


@pytest.mark.parametrize(
    "label",
    [
        *("Aktualisiert: Mi,", "Aktualisiert am Do.", "Mis à jour le jeu.", "Actualizado a", "Mis à jour le mardi"),
        *("Geändert am Dienstag,", "Aggiornato il martedì", "Atualizado em terça-feira,", "Bijgewerkt op dinsdag"),
    ],
)
def test_a_label_in_another_language_may_too(label):
    assert days(f"<p>{label} {TIME}</p>") == (None, None, LAST)


def test_a_date_of_change_needs_no_space_or_sign_around_its_label():
    assert days(f"<p><span>Updated</span><span>{LAST}</span></p>")[2] == LAST
    assert days(f"<p>Published {FIRST}<br>Updated {LAST}</p>")[1:] == (FIRST, LAST)
