"""What `status` and the closing lines tell a person to do next."""

import json

from tests.report.contents import words_of
from tests.support.server import Reply

PLAIN = {"SPIDER_MODULES": "tests.core.spiders"}


def test_the_arguments_offered_at_the_budget_go_on_with_the_crawl(crawl, serve):
    site = serve({f"/{n}": f'<a href="/{n + 1}">next</a>' for n in range(9)})
    first = crawl("PlainSpider", start_urls=f"{site.url}/0", max_pages=2, out=None, settings=PLAIN)
    offered = dict(pair.split("=") for pair in first.output.split()[-3::2])
    second = crawl("PlainSpider", start_urls=f"{site.url}/0", settings=PLAIN, **offered)
    assert site.log == ["/0", "/1", "/2", "/3"]
    assert second.output.endswith("a larger one: -a max_pages=8\n")


def test_status_alone_lists_the_runs_and_leaves_them_as_they_were(crawl, serve):
    empty = crawl.command("status")
    assert (empty.code, "no crawl in results/" in empty.output) == (2, True)
    run = crawl("PlainSpider", start_urls=serve({"/": "page"}).url, out="results/one", settings=PLAIN)
    (newer := crawl.folder / "results/two").mkdir()
    (newer / "meta.json").write_text(json.dumps({"tool": "forage", "format": 99}))
    files = set(run.out.iterdir())
    assert crawl.command("status").output.splitlines() == [
        "results/one (PlainSpider): finished",
        "results/two was written by a newer Forage (format 99); upgrade to open it",
    ]
    assert crawl.command("status", "results/one").code == 0
    assert set(run.out.iterdir()) == files


def test_a_shared_crawl_that_got_only_a_redirect_fails_but_a_late_worker_does_not(crawl, serve, redis_server):
    site = serve({"/": "page", "/moved": Reply(status=302, headers={"Location": "/gone"})})
    shared = {"settings": PLAIN, "env": {"REDIS_URL": redis_server.url}}
    lost = crawl("PlainSpider", start_urls=f"{site.url}/moved", out="lost", **shared)
    assert (lost.code, "nothing was fetched" in lost.output) == (1, True)
    assert [crawl("PlainSpider", start_urls=site.url, out=out, **shared).code for out in ("first", "late")] == [0, 0]
    assert site.log.count("/") == 1


def test_status_does_not_call_a_crawl_finished_that_fetched_nothing(crawl, serve):
    assert crawl("PlainSpider", start_urls=f"{serve({}).url}/gone", settings=PLAIN).code == 1
    assert crawl.command("status", "run").output.startswith("run (PlainSpider): ended without reading a page")


def test_a_workers_report_does_not_count_what_it_queued_as_what_the_crawl_has_left(crawl, serve, redis_server):
    site = serve({"/": "".join(f'<a href="/{n}">page</a>' for n in range(5))})
    options = {"settings": PLAIN | {"REPORT_ENABLED": True}, "env": {"REDIS_URL": redis_server.url}}
    words = words_of(crawl("PlainSpider", start_urls=site.url, max_pages=1, **options).out / "report.html")
    assert "To go on with twice the budget" in words
    assert "addresses are waiting" not in words
