"""RelevanceSpider's workers share what they learn, and any one's folder has the whole crawl's results."""

import csv
import random
import sqlite3
from contextlib import closing

from crawlers.export.corpus import corpus_rows
from crawlers.runs.reader import RunReader
from tests.support.crawl import wait_until
from tests.support.server import redirect

WORDS = "stone river market window garden letter winter bridge copper meadow lantern harbour".split()  # noqa: SIM905


def page(number, topic):
    words = random.Random(number).choices(WORDS, k=150)
    text = " ".join(f"{word} {topic}." if place % 6 == 0 else word for place, word in enumerate(words))
    return f"<title>On {topic}, part {number}</title><h1>On {topic}</h1><p>{text}</p>"


def results(folder):
    with closing(sqlite3.connect(RunReader(folder).folder / "state.sqlite")) as db:
        steps = db.execute("SELECT count(*) FROM steps").fetchone()
    run = RunReader(folder)
    counts = run.counts["pages"], run.counts["relevant pages"], run.states, steps
    return (folder / "pages.csv").read_text(), list(corpus_rows(run)), counts


def test_every_folder_has_the_whole_crawl_also_after_redis_lost_it(crawl, serve, snapshot_redis):
    pages = {f"/lava/{n}": page(n, "lava") for n in range(15)} | {f"/tea/{n}": page(n + 50, "tea") for n in range(15)}
    pages |= {f"/copy/{n}": pages[f"/lava/{n}"] for n in range(5)}
    front = "".join(f'<a href="{path}">{path}</a>' for path in [*pages, "/gone"])
    client = snapshot_redis.client
    site = serve(pages | {"/": lambda hit: wait_until(lambda: client.zcard("forage:{both}:workers") == 2) and front})
    options = {
        "start_urls": site.url,
        "keywords": "lava",
        "crawl_name": "both",
        "env": {"REDIS_URL": snapshot_redis.url},
    }

    def workers(*folders, **more):
        runs = [crawl.start("RelevanceSpider", out=out, **options, **more) for out in folders]
        assert [run.wait().code for run in runs] == [0] * len(runs), [run.output for run in runs]
        return runs

    one, two = workers("one", "two", max_pages=20)
    assert results(one.out) == results(two.out)
    assert one.items()
    assert two.items()
    client.save()
    judged = crawl.command("judge", "one", "-a", "keywords=tea")
    assert judged.code == 0, judged.output
    assert all("/tea/" in page.url for page in RunReader(one.out).pages() if page.relevant)
    one, two = workers("one", "two")
    snapshot_redis.stop()
    snapshot_redis.start()
    workers("one", "two", settings={"REDIS_LEASE_SECONDS": 6})
    (late,) = workers("late")

    assert "already finished" in late.output
    assert results(one.out) == results(two.out) == results(late.out)
    ranking, corpus, (read, relevant, states, steps) = results(late.out)
    rows = list(csv.DictReader(ranking.splitlines()))
    assert (len(rows), read, steps, states["stored"], states["failed"]) == (36, 36, (37,), 36, 1)
    assert (relevant, len(corpus), sum(bool(row["duplicate_of"]) for row in rows)) == (15, 15, 5)
    assert all("lava" in row["text"] for row in corpus)


def test_workers_keep_one_ranking_from_pass_to_pass(crawl, serve, redis_server):
    pages, client = {f"/lava/{n}": page(n, "lava") for n in range(12)}, redis_server.client
    front = "".join(f'<a href="{path}">{path}</a>' for path in pages)
    site = serve(pages | {"/": lambda hit: wait_until(lambda: client.zcard("forage:{both}:workers") == 2) and front})
    options = {"start_urls": site.url, "keywords": "lava", "crawl_name": "both", "env": {"REDIS_URL": redis_server.url}}
    for finds in (12, 10):
        one, two = (crawl.start("RelevanceSpider", out=out, refresh=1, **options) for out in ("one", "two"))
        assert [one.wait().code, two.wait().code] == [0, 0], (one.output, two.output)
        assert results(one.out)[:2] == results(two.out)[:2]
        assert len(results(one.out)[1]) == finds
        site.pages.pop("/lava/3", None)
        site.pages["/lava/4"] = page(99, "tea")


def test_a_worker_that_left_early_has_the_whole_ranking_after_a_short_pass(crawl, serve, redis_server):
    pages, client = {f"/lava/{n}": page(n, "lava") for n in range(12)}, redis_server.client
    front = "".join(f'<a href="{path}">{path}</a>' for path in pages)
    site = serve(pages | {"/": front})
    options = {"start_urls": site.url, "keywords": "lava", "crawl_name": "both", "env": {"REDIS_URL": redis_server.url}}
    crawl("RelevanceSpider", out="early", max_pages=3, **options)
    crawl("RelevanceSpider", out="late", max_pages=8, **options)
    resumed = crawl("RelevanceSpider", out="late", **options)
    assert "this worker has read 10 pages and stored 10 items, and all workers have sent 13 requests" in resumed.output

    site.pages["/"] = lambda hit: wait_until(lambda: client.zcard("forage:{both}:workers") == 2) and front
    options |= {"refresh": 1, "max_pages": 3}
    early, late = runs = [crawl.start("RelevanceSpider", out=out, **options) for out in ("early", "late")]
    assert [run.wait().code for run in runs] == [0, 0], (early.output, late.output)
    assert len(results(early.out)[1]) == 12
    assert "Found 12 relevant pages (92%); pages.csv" in late.output
    assert results(early.out)[:2] == results(late.out)[:2]


def test_a_feed_that_one_worker_read_dates_the_pages_that_another_reads(crawl, serve, redis_server):
    site = serve({"/1": page(1, "lava"), "/go": redirect("/2"), "/2": page(2, "lava")})
    entries = [("/1", "Tue, 05 Mar 2024"), ("/go", "Wed, 06 Mar 2024")]
    items = (
        f"<item><link>{site.url}{path}</link><pubDate>{day} 12:00:00 GMT</pubDate></item>" for path, day in entries
    )
    site.pages["/rss"] = f"<rss><channel>{''.join(items)}</channel></rss>"
    options = {"start_urls": f"{site.url}/rss", "keywords": "lava", "env": {"REDIS_URL": redis_server.url}}

    one = crawl("RelevanceSpider", out="one", max_pages=1, **options)
    assert site.log == ["/rss"], one.output
    two = crawl("RelevanceSpider", out="two", **options)

    assert two.code == 0, two.output
    assert site.log.count("/rss") == 1
    days = {item["url"].removeprefix(site.url): item["published"] for item in two.items()}
    assert days == {"/1": "2024-03-05", "/2": "2024-03-06"}
