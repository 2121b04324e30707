"""Postgres or Redis restarts in the middle of a pass."""

import threading

from crawlers.api import Run
from tests.refresh.changing_site import ChangingSite
from tests.support.crawl import wait_until
from tests.support.redis import snapshot_redis  # noqa: F401

SIZE = 12


def edit(site):
    """Changes every product but one, which goes, and adds one. Returns those changes."""
    site.things = {site.at(n): (n, 7) for n in range(1, SIZE + 1)}
    kinds = ["gone", *["changed"] * (SIZE - 1), "new"]
    return sorted((kind, site.url + site.at(n)) for n, kind in enumerate(kinds))


def hold(site, after):
    site.hold_after = after
    site.holding.clear()
    site.released.clear()


def changes(run):
    return sorted((each["change"], each["url"]) for each in Run(run.out).changes())


def test_postgres_that_is_down_when_a_pass_ends_hears_of_each_change_once(serve, crawl, postgres):
    site = ChangingSite(serve, "shop", SIZE)
    options = {"start_urls": f"{site.url}/", "images": 0, "refresh": 1, "env": {"DATABASE_URL": postgres.url}}
    crawl("ProductSpider", **options)
    expected = edit(site)
    hold(site, 4)
    night = crawl.start("ProductSpider", settings={"STORE_PATIENCE": 0}, **options)
    assert site.holding.wait(60), night.output
    postgres.server.stop()
    site.released.set()
    night.wait()
    postgres.server.start()
    assert (night.code, changes(night)) == (1, expected), night.output

    hold(site, 4)
    night = crawl.start("ProductSpider", **options)
    assert site.holding.wait(60), night.output
    postgres.server.restart()
    site.released.set()
    assert (night.wait().code, changes(night)) == (0, []), night.output
    assert postgres.count("products_history") == SIZE + len(expected)
    last = "SELECT DISTINCT ON (key) change, key FROM products_history ORDER BY key, version DESC"
    assert sorted(postgres.query(last)) == expected


def test_every_folder_gets_the_whole_pass_though_redis_goes_back_to_a_snapshot(serve, crawl, request):
    site, redis = ChangingSite(serve, "shop", SIZE), request.getfixturevalue("snapshot_redis")
    options = {"start_urls": f"{site.url}/", "images": 0, "refresh": 1, "env": {"REDIS_URL": redis.url}}
    options["settings"] = {"CONCURRENT_REQUESTS": 1, "REDIS_LEASE_SECONDS": 12}

    def both():
        hold(site, 0)
        workers = [crawl.start("ProductSpider", out=out, **options) for out in "ab"]
        wait_until(lambda: all("Working on" in each.output or each.process.poll() is not None for each in workers))
        return workers

    workers = both()
    site.released.set()
    assert [each.wait().code for each in workers] == [0, 0]
    expected = edit(site)
    reached, restarted = threading.Event(), threading.Event()

    def late_page(hit):
        reached.set()
        restarted.wait(60)
        return site.page(hit.path)

    site.answers[site.at(8)] = late_page
    workers = both()
    redis.client.save()
    site.released.set()
    assert reached.wait(60)
    redis.stop()
    redis.start()
    restarted.set()
    for each in workers:
        assert (each.wait().code, changes(each)) == (0, expected), each.output
