import heapq
import random
import re
import sqlite3
from itertools import count

import pytest

from crawlers.outputs import Save
from crawlers.web.page import Page
from crawlers.web.traps import Traps, notes
from crawlers.web.traps.outline import Outline
from crawlers.web.urls import resolve
from tests.web.endless import ARTICLES, article, endless_sites, html, prose

ROOT = "http://site.test"


def outline(url, text):
    return Outline(Page(url, text))


def walk(site, budget=3000, resume_every=None):
    """Breadth first, doubted links last. Gives the paths asked for."""
    db = sqlite3.connect(":memory:")
    traps, order, asked = Traps(db), count(), []
    waiting, seen = [(0.0, 0, f"{ROOT}/", None)], {f"{ROOT}/"}
    while waiting and len(asked) < budget:
        trap_penalty, _, url, parent = heapq.heappop(waiting)
        if not traps.allows(url, parent):
            seen.discard(url)
            continue
        if traps.trap_penalty(url, parent) > trap_penalty:
            heapq.heappush(waiting, (traps.trap_penalty(url, parent), next(order), url, parent))
            continue
        asked.append(url.removeprefix(ROOT))
        if (text := site(asked[-1])) is None:
            continue
        visit = traps.visit(outline(url, text), parent)
        for save in visit.saves:
            if isinstance(save, Save):
                db.executemany(save.sql, save.rows)
        for link in visit.urls:
            if link not in seen and traps.allows(link, url):
                seen.add(link)
                heapq.heappush(waiting, (0.0, next(order), link, url))
        if resume_every and len(asked) % resume_every == 0:
            traps = Traps(db)
    return asked


def articles(asked):
    return {int(match[1]) for path in asked if (match := re.search(r"/article/(\d+)", path))}


@pytest.mark.parametrize("name", endless_sites())
def test_an_endless_space_is_left_and_every_real_page_is_fetched(name):
    site, waste = endless_sites()[name]
    asked = walk(site)
    assert len(articles(asked)) == ARTICLES
    assert len(asked) <= ARTICLES + 1 + waste


@pytest.mark.parametrize("name", endless_sites())
def test_real_pages_come_before_the_trap(name):
    assert len(articles(walk(endless_sites()[name][0], budget=2 * ARTICLES))) == ARTICLES


@pytest.mark.parametrize("name", ["months", "id in the query", "past the last page"])
def test_a_resumed_crawl_makes_the_same_requests(name):
    assert walk(endless_sites()[name][0], resume_every=3) == walk(endless_sites()[name][0])


def chain(template, body, length=300):
    pages = {template.format(n): body(n) + html("", template.format(min(n + 1, length - 1))) for n in range(length)}
    return {"/": html("Welcome", template.format(0)), **pages}


def archive_with_gaps():
    paths = [f"/archive/{2000 + n // 12}/{n % 12 + 1:02}" for n in range(120)]
    pages = {"/": html("Welcome", paths[0])}
    for n, path in enumerate(paths):
        posts = [] if n % 20 > 5 else [f"/post/{n}"]
        pages[path] = html(f"Posts of {path}", *posts, *paths[n + 1 : n + 2])
        pages |= {post: html(prose(post)) for post in posts}
    return pages


def mirror_with_one_new_page():
    pages = {"/": html("Welcome", "/v1/0", "/v2/0")}
    for version in ("v1", "v2"):
        pages |= {f"/{version}/{n}": html(prose(n), str(min(n + 1, 99))) for n in range(100)}
    return pages | {"/v2/99": html(prose(99), "new"), "/v2/new": html("Only here")}


FINITE = {
    "long pagination": lambda: chain("/list?page={}", prose),
    "gallery": lambda: chain("/photo/{}", lambda n: f"Photo {n} <img src=/i/{n}.jpg>"),
    "tables of figures": lambda: chain("/rates/{}", lambda n: f"Rate {n * 37 + 100}"),
    "ids that choose content": lambda: chain("/story?sid=a81f03c{}", prose),
    "Chinese with numbers": lambda: chain("/p/2020-01-01/{}", lambda n: f"第{n}章{chr(0x4E00 + n)}"),
    "ids that look like dates": lambda: chain("/issue/2080/{}", prose),
    "events far ahead": lambda: chain("/events/2080-01-01/{}", prose),
    "far ahead, in few words": lambda: chain("/events/2080-01-01/{}", lambda n: f"An eclipse over {prose(n, 1)}"),
    "a figure a day": lambda: chain("/rate/2020-01-01/{}", lambda n: f"Rate {n + 100}"),
    "archive with gaps": archive_with_gaps,
    "mirror": mirror_with_one_new_page,
    "copies listed by a hub": lambda: (
        {"/": html("Welcome", *(f"/same/{n}" for n in range(400)))} | {f"/same/{n}": html("Same") for n in range(400)}
    ),
    "numbered tree": lambda: (
        {"/": html("Welcome", "/p/1")}
        | {f"/p/{n}": html(f"Page {n}", *(f"/p/{m}" for m in (2 * n, 2 * n + 1) if m < 600)) for n in range(1, 600)}
    ),
}


@pytest.mark.parametrize("name", FINITE)
def test_a_finite_site_is_crawled_whole(name):
    pages = FINITE[name]()
    assert set(walk(pages.get)) == set(pages)


def test_a_calendar_with_a_hit_counter_waits_for_the_real_pages():
    site, hits = endless_sites()["months"][0], count(5000)
    asked = walk(lambda path: f"{site(path)} Hit {next(hits)}", budget=2 * ARTICLES)
    assert len(articles(asked)) == ARTICLES


def test_a_name_that_is_an_id_in_one_place_still_chooses_content_in_another():
    ids, stories = endless_sites()["id in the query"][0], [f"/story?who=abcdef12{n}" for n in range(10)]

    def site(target):
        if target in stories:
            return html(prose(target))
        return ids(target) + (html("", *stories) if target.startswith("/article/39") else "")

    assert set(stories) <= set(walk(site))


def test_a_sellers_id_that_its_pages_pass_on_is_no_visitor_id():
    sellers = range(48210, 48230)

    def site(target):
        path, _, seller = target.partition("?store=")
        if not seller:
            return html("Sellers", *(f"/catalog?store={n}" for n in sellers)) if path == "/" else None
        own = [f"{path}?store={seller}" for path in ("/about", "/terms", "/item/1", "/item/2")]
        return html(prose(path if path in ("/about", "/terms") else target), *own)

    assert {f"/item/{n}?store={seller}" for seller in sellers for n in (1, 2)} <= set(walk(site))


def test_a_page_first_met_in_a_trap_is_kept_once_a_real_page_links_to_it():
    traps = Traps(sqlite3.connect(":memory:"))
    parent, real = None, f"{ROOT}/list?page=999"
    for n in range(40):
        traps.visit(outline(f"{ROOT}/list?page={n}", html("No results")), parent)
        parent = f"{ROOT}/list?page={n}"
    assert not traps.allows(real, parent)
    traps.visit(outline(f"{ROOT}/news", html("Something new", real)))
    assert traps.allows(real, parent)


def test_a_duplicate_names_its_original_but_a_page_fetched_twice_is_none():
    traps = Traps(sqlite3.connect(":memory:"))
    visits = [traps.visit(outline(f"{ROOT}/{name}", article("/article/1"))) for name in "aab"]
    assert [visit.duplicate_of for visit in visits] == [None, None, f"{ROOT}/a"]


def test_what_leaves_memory_is_read_from_the_database(monkeypatch):
    expected = walk(endless_sites()["months"][0])
    monkeypatch.setattr(notes, "IN_MEMORY", 50)
    assert walk(endless_sites()["months"][0]) == expected


def test_any_url_is_judged_without_an_error():
    rng = random.Random(3)
    parts = ["/", "?", "&", "=", "%", "%ff", "2031-02", "year=", "9" * 30, "a", "é", "٣", ";", "deadbeef01", ".."]
    traps = Traps(sqlite3.connect(":memory:"))
    for _ in range(500):
        url, link = (resolve("http://a/" + "".join(rng.choices(parts, k=rng.randrange(9)))) for _ in range(2))
        visit = traps.visit(outline(url, html("Same " + "7" * rng.randrange(5000), link)), link)
        assert all(resolve(clean) == clean for clean in visit.urls)
        assert 0 <= traps.trap_penalty(link, url) <= 1
        assert traps.allows(link, url) in (True, False)
