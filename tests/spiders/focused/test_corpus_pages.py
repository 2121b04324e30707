"""Which pages count as finds, and as originals, so that a corpus has what was asked for."""

import sqlite3
from contextlib import closing

import pytest

from crawlers.api import Run
from crawlers.focus import tables
from crawlers.focus.judging.copies import Copies
from crawlers.focus.judging.evidence import Evidence
from crawlers.web.page import Page
from crawlers.web.placeholders import is_placeholder
from tests.export.test_corpus import article
from tests.support.server import Reply

NOINDEX = '<meta name="robots" content="noindex">'


def chain(*pages):
    """Each page leads to the next alone, so they are read in this order."""
    return {f"/{n}": f'{page}<nav><a href="/{n + 1}">on</a></nav>' for n, page in enumerate(pages)}


def in_corpus(done):
    return {row["url"].rpartition("/")[2] for row in Run(done.out).corpus()}


def test_max_relevant_counts_only_what_the_corpus_has_also_after_a_resume(serve, crawl):
    picture = "<title>Volcano</title><h1>Volcano</h1><img src=a.png>"
    pages = chain(article(0, NOINDEX), article(1), picture, *map(article, range(3, 12)))
    site = serve(pages | {"/3": Reply(pages["/3"], headers={"X-Robots-Tag": "noai"})})
    goal = {"start_urls": f"{site.url}/0", "keywords": "volcano", "min_score": 0.1}

    done = crawl("RelevanceSpider", **goal, max_relevant=2)
    assert in_corpus(done) == {"1", "4"}
    assert "max_relevant does not count the 3 relevant pages that a corpus leaves out" in done.output
    assert in_corpus(crawl("RelevanceSpider", **goal, max_relevant=3)) == {"1", "4", "5"}


def test_a_noindex_page_is_no_original_and_a_placeholder_is_no_find(serve, crawl):
    missing = "<title>Volcano ash</title><h1>Volcano ash</h1><p>This page does not exist yet. You can create it.</p>"
    short = "<title>Volcano</title><h1>Volcano</h1><p>A volcano is a vent for lava.</p>"
    site = serve(chain(article(1, NOINDEX), article(1), missing, short))
    done = crawl("RelevanceSpider", start_urls=f"{site.url}/0", keywords="volcano", min_score=0.3)
    for _ in ("as crawled", "as judged again"):
        pages = {page.url.rpartition("/")[2]: page for page in Run(done.out).pages()}
        assert in_corpus(done) == {"1", "3"}
        assert pages["0"].duplicate_of == f"{site.url}/1"
        assert pages["2"].reason.startswith("a placeholder")
        Run(done.out).judge(keywords="volcano", min_score=0.3)


@pytest.mark.parametrize(
    ("pages", "originals"),
    [
        ([("a", "a", "noindex", None), ("b", "b", "noindex", "a"), ("c", "c", "", "a"), ("d", "d", "", "a")], "cc-c"),
        ([("a", "b", "", None), ("b", "b", "noindex", None), ("c", "b", "", None)], "-aa"),
        ([("a", "a", "noindex", None), ("b", "a", "", None), ("c", "a", "", None)], "b-b"),
        ([("a", "a", "noai", None), ("b", "b", "", "a")], "-a"),
    ],
)
def test_the_original_of_a_group(pages, originals):
    copies, site = Copies(), "http://example.org/"
    for name, address, wish, same_as in pages:
        evidence = Evidence(1.0, 1.0, "", None, 0.0, 0.0, site + address, b"").marked([wish])
        copies.add(site + name, "", evidence, same_as and site + same_as)
    found = (copies.original(site + name) for name, *_ in pages)
    assert "".join(copy.of[-1] if copy else "-" for copy in found) == originals


def test_an_older_runs_evidence_gets_the_column():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(tables.SCHEMA.replace(", left_out TEXT NOT NULL DEFAULT ''", ""))
        assert tables.finds_left_out(db) == 0
        tables.create(db)
        db.execute(tables.ADD_PAGE, ("u", 1, 0, "", None, None, True, "", None))
        db.execute(tables.ADD_EVIDENCE, ("u", None, *Evidence(1, 1, "", None, 0, 0, "u", b"").marked(["noai"])))
        assert tables.finds_left_out(db) == 1


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<div class=redirectMsg><p>Weiterleitung nach:<ul><li><a href=/v>Vulkan</a></ul></div>", True),
        ("<div class=noarticletext><p>Cette entrée est vide, mais vous pouvez la rédiger.</div>", True),
        ("<h2>This topic does not exist yet</h2><p>If permissions allow, you may create it with the button.", True),
        ("<p>The page <b>Volcano</b> does not exist. Please search for another title.", True),
        ("<p>This page has moved to <a href=/v>the guide to volcanoes</a>.", True),
        ("<p>Coming soon!", True),
        ("<p>A vent for lava.", False),
        ("<p>Fiery mountain.", False),
        ("<pre>erupt(volcano)</pre><p>TODO", False),
        ("<p>This page is under construction.<p>A volcano is a vent for lava.", False),
        ("<p>This page is under construction.<p>火山是熔岩的出口。", False),
        ("<h2>Coming soon</h2><ul><li>Etna<li>Mount Fuji</ul>", False),
        ("<p>Status 404 means that the page does not exist.", False),
    ],
)
def test_placeholders_and_short_real_pages(body, expected):
    assert is_placeholder(Page("http://example.org/", f"<h1>Volcano</h1>{body}")) is expected
