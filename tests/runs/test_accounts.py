"""Every address that a crawl meets ends in one of five states, and the closing lines and exit code tell the truth."""

import csv
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
from collections import Counter

import pytest

from crawlers.api import Run
from crawlers.outputs import Skipped, Task
from crawlers.runs import addresses
from crawlers.runs.addresses import Addresses
from crawlers.runs.journal import Journal, current_items
from crawlers.runs.ledger import ITEMS_MARK, Ledger
from crawlers.runs.outcome import Outcome
from tests.catalog.pages import image, ld, links, product
from tests.support.crawl import QUICK, environment, wait_until
from tests.support.releases import RELEASES, unpack_release
from tests.support.server import Reply, redirect

ELSEWHERE = "http://elsewhere.test/page"
SPIDERS = {
    "RelevanceSpider": {"keywords": "lava"},
    "AntSpider": {"query": "lava"},
    "BlogSpider": {"listings": 1},
    "ProductSpider": {},
}


def mixed_site():
    front = "/one", "/gone", "/file.zip", "/data", "/away", "/moved", "/?add-to-cart=7", "/" + "x" * 2100, ELSEWHERE
    return {
        "/": "<title>Front</title>" + links(*front),
        "/one": "<h1>Lava</h1>" + ld(product("Lava")) + links("/deep"),
        "/data": Reply(b"\0\1", content_type="application/octet-stream"),
        "/away": redirect("http://elsewhere.test/offer"),
        "/moved": redirect("/one"),
    }


def skipped(run):
    with (run.out / "skipped.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def shop(number, **more):
    pages = {f"/p/{n}": ld(product(f"Thing {n}")) + f"<h1>Thing {n}</h1>" for n in range(number)}
    return {"/": links(*pages), **pages, **more}


@pytest.mark.parametrize("spider", SPIDERS)
def test_every_address_is_accounted_for(crawl, serve, spider):
    site = serve(mixed_site())
    run = crawl(spider, start_urls=site.url, depth=1, **SPIDERS[spider])
    assert run.code == 0
    front = f"{site.url}/"
    assert {(row["url"].removeprefix(site.url)[:30], row["rule"], row["found_on"]) for row in skipped(run)} == {
        ("/file.zip", "file type", front),
        ("/data", "file type", front),
        ("/?add-to-cart=7", "action link", front),
        ("/" + "x" * 29, "URL length", front),
        (ELSEWHERE, "scope", front),
        ("http://elsewhere.test/offer", "scope", f"{site.url}/away"),
        ("/deep", "depth", f"{site.url}/one"),
    }
    assert [row["url"] for row in run.failed()] == [f"{site.url}/gone"]
    stored = len(run.items())
    line = f"Met 12 addresses: {stored} stored, {4 - stored} read with no item, 1 failed, 7 skipped, 0 waiting."
    assert line in run.output
    assert "Skipped 7 (see skipped.csv): 2 file type; 2 scope; " in run.output


def test_why_tells_where_an_address_was_found_and_what_would_let_it_through(crawl, serve):
    site = serve(mixed_site() | {"/gone": Reply("Oops", 500), "/data": Reply("Who are you?", 401)})
    run = crawl("ProductSpider", start_urls=site.url, depth=1)
    expected = {
        "/data": ["failed: HTTP 401", "COOKIES_FILE"],
        "/deep": ["skipped by the rule: depth", f"found on {site.url}/one", "larger -a depth", "new run folder"],
        "/moved#top": [f"redirects to {site.url}/one", "/one was stored"],
        "/gone": ["failed: HTTP 500", "tries it again"],
        "/one/": ["never met", "/one was stored"],
    }
    for path, parts in expected.items():
        told = crawl.command("why", run.out, site.url + path)
        assert told.code == 0
        assert [part for part in parts if part not in told.output] == []
    assert crawl.command("why", run.out, "mailto://someone").code == 2
    assert "give the whole URL" in crawl.command("why", run.out, "/a/b").output


def test_what_the_budget_leaves_is_waiting_and_a_later_run_tells_its_own_share(crawl, serve):
    site = serve(shop(9))
    first = crawl("ProductSpider", start_urls=site.url, max_pages=4)
    assert (first.code, +Run(first.out).states) == (0, Counter(stored=3, read=1, waiting=6))
    assert (
        "already at its budget; nothing was fetched" in crawl("ProductSpider", start_urls=site.url, max_pages=4).output
    )
    second = crawl("ProductSpider", start_urls=site.url)
    assert "This run read 6 pages with 6 requests" in second.output
    third = crawl("ProductSpider", start_urls=site.url)
    assert third.code == 0
    assert "already finished; nothing was fetched" in third.output
    assert "To crawl again" in third.output
    assert "requests" not in third.output
    assert len(site.log) == 10


def test_a_folder_of_the_first_release_is_accounted_for(crawl, serve, tmp_path):
    site = serve(shop(9, **{"/p/0": None}))
    old = unpack_release(next(iter(RELEASES)), tmp_path / "release")
    run = crawl("ProductSpider", start_urls=site.url, max_pages=4, env={"PYTHONPATH": old})
    assert +Run(run.out).states == Counter(stored=2, read=1, failed=1, waiting=6)
    crawl("ProductSpider", start_urls=site.url)
    assert +Run(run.out).states == Counter(stored=8, read=1, failed=1)


def test_a_rule_lists_only_so_many_addresses_and_counts_the_rest(monkeypatch):
    monkeypatch.setattr(addresses, "LISTED_PER_RULE", 5)
    monkeypatch.setattr(addresses, "_RECENT", 3)
    db = sqlite3.connect(":memory:", isolation_level=None)
    Ledger(db).create(shared=False)
    table, rng, met = Addresses(db), random.Random(1), set()
    table.create(db, ())
    for page in range(20):
        urls = [f"http://other.test/{rng.randrange(60)}" for _ in range(10)]
        met.update(urls)
        table.record([Outcome(Task(f"http://a.test/{page}"), skipped=[Skipped(url, "scope") for url in urls])])
    assert len(list(table.skipped())) == 5
    assert table.totals()[1] == {"scope": len(met)}
    assert {table.find(url).note for url in met} == {"scope"}


def test_a_crawl_with_no_item_or_mostly_failures_has_an_exit_code_of_its_own(crawl, serve):
    empty = crawl("ProductSpider", start_urls=serve({"/": "Closed for good"}).url, out="empty")
    assert (empty.code, "No item was stored" in empty.output) == (4, True)
    broken = shop(9, **{f"/p/{n}": None for n in range(7)})
    run = crawl("ProductSpider", start_urls=serve(broken).url, out="broken")
    assert (run.code, "Most pages failed (7 of 10)" in run.output) == (4, True)
    rules = Reply("User-agent: *\nAllow: /p/8\nDisallow: /p/", content_type="text/plain")
    assert crawl("ProductSpider", start_urls=serve(shop(9, **{"/robots.txt": rules})).url, out="polite").code == 0


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_with_no_out_takes_up_its_unfinished_run(crawl, serve, tmp_path, stop):
    site = serve(shop(30))
    first = crawl.start("ProductSpider", start_urls=site.url, out=None, settings={"DOWNLOAD_DELAY": 0.1})
    wait_until(lambda: len(site.log) > 8)
    first.process.send_signal(stop)
    first.wait()
    second = crawl("ProductSpider", start_urls=site.url, out=None)
    (folder,) = (tmp_path / "results").iterdir()
    assert f"Resuming the unfinished crawl in results/{folder.name}. To start afresh" in second.output
    assert len({item["url"] for item in Run(folder).items()}) == 30
    assert len(site.log) <= 31 + 4
    assert "Resuming" not in crawl("ProductSpider", start_urls=site.url, out=None).output
    assert len(list((tmp_path / "results").iterdir())) == 2


@pytest.mark.parametrize("redirection", ["", "2>&-"])
def test_a_closed_standard_error_costs_nothing(serve, tmp_path, redirection):
    reading, writing = os.pipe()
    os.close(reading)
    words = ["crawl", "ProductSpider", "-a", f"start_urls={serve(shop(3)).url}", "-a", "out=run"]
    words += [f"-s{name}={value}" for name, value in (QUICK | {"PROGRESS_INTERVAL": 0.001}).items()]
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-m", "settings.main", *words]
    code = subprocess.call(command, cwd=tmp_path, env=environment(tmp_path), stdout=writing, stderr=writing)
    os.close(writing)
    assert (code, len(list(Run(tmp_path / "run").items()))) == (0, 3)


def test_images_that_failed_for_a_while_are_retried_and_the_stored_item_gains_them(crawl, serve):
    pages = {f"/p/{n}": ld(product(f"Thing {n}", image=[f"/i/{n}.png", "/i/lost.png"])) for n in range(3)}
    site = serve({"/": links(*pages), **pages, **{f"/i/{n}.png": Reply("Busy", 503) for n in range(3)}})
    first = crawl("ProductSpider", start_urls=site.url, settings={"RETRY_TIMES": 0})
    assert [item["images"] for item in first.items()] == [[], [], []]
    site.pages |= {f"/i/{n}.png": image(shade=n) for n in range(3)}
    site.hits.clear()
    second = crawl("ProductSpider", start_urls=site.url)
    assert sorted(site.log) == ["/i/0.png", "/i/1.png", "/i/2.png"]
    assert [[(second.out / each["path"]).is_file() for each in item["images"]] for item in second.items()] == [
        [True]
    ] * 3
    assert {row["url"] for row in second.failed()} == {f"{site.url}/i/lost.png"}
    assert re.search(r"stored 3 items.*Found 3 products with 3 images", second.output, re.DOTALL)
    assert list(Run(second.out).items()) == second.items()
    assert "already finished" in crawl("ProductSpider", start_urls=site.url).output


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_kill_while_the_journal_is_rewritten_loses_nothing(tmp_path, is_replaced):
    path, ledger = tmp_path / "items.jl.gz", Ledger(sqlite3.connect(":memory:", isolation_level=None))
    ledger.create(shared=False)
    journal = Journal(path, 0)
    journal.append([b'{"url": "a", "v": 1}', b'{"url": "b", "v": 1}', b'{"url": "a", "v": 2}'])
    for mark, length in ((ITEMS_MARK, journal.length), ("delivered to x", journal.length), ("delivered to y", 20)):
        ledger.set_mark(mark, length)
    ledger.before_rewrite(journal.length)
    if is_replaced:
        journal.rewrite(current_items(path, journal.length, {"a"}))
    journal.close()

    journal = Journal(path, ledger.items_length())
    ledger.after_rewrite(journal.length)
    journal.close()
    assert list(current_items(path, ledger.items_length(), {"a"})) == [{"url": "b", "v": 1}, {"url": "a", "v": 2}]
    assert (ledger.mark("delivered to x"), ledger.mark("delivered to y")) == (path.stat().st_size, 0)


def test_a_header_that_is_not_utf_8_costs_no_page(crawl, serve):
    run = crawl(
        "RelevanceSpider", keywords="lava", start_urls=serve({"/": Reply("Lava", headers={"X-Name": "café"})}).url
    )
    assert [item["response_headers"]["x-name"] for item in run.items()] == ["café"]
