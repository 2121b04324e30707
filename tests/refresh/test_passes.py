import re

import pytest

from crawlers.api import Run
from tests.refresh.changing_site import ChangingSite
from tests.support.crawl import ROOT, wait_until
from tests.support.releases import unpack_release
from tests.support.server import Reply

HALVES = {"a": {"max_pages": 5}, "b": {}}


def changes(night, site):
    assert night.code == 0, night.output
    return sorted((each["change"], each["url"].removeprefix(site.url)) for each in Run(night.out).changes())


def together(site, crawl, **options):
    """Two workers, neither of which is answered until both have joined."""
    site.server.hits.clear()
    site.hold_after = 0
    site.released.clear()
    workers = [crawl.start("JsonldSpider", out=out, **options) for out in HALVES]
    wait_until(lambda: all("Working on" in each.output or each.process.poll() is not None for each in workers))
    site.released.set()
    return [worker.wait() for worker in workers]


def expire(client, name):
    """Age a dead worker's heartbeat and leases, as time would."""
    client.delete(f"forage:{{{name}}}:workers")
    leases = f"forage:{{{name}}}:leases"
    for each in client.xpending_range(leases, "workers", "-", "+", 100):
        client.xclaim(leases, "workers", each["consumer"], 0, [each["message_id"]], idle=10**7, justid=True)


def test_a_releases_folder_and_table_are_refreshed(serve, crawl, postgres, tmp_path):
    site, env = ChangingSite(serve, "shop"), {"DATABASE_URL": postgres.url}
    options, at = {"start_urls": f"{site.url}/", "images": 0}, site.at
    crawl("ProductSpider", env=env | {"PYTHONPATH": unpack_release("0.1.0", tmp_path / "release")}, **options)
    site.things[at(1)] = 1, 7
    del site.things[at(2)]
    site.move(3, "by-sku", redirects=False)
    night = crawl("ProductSpider", env=env, refresh=1, **options)
    assert changes(night, site) == [("changed", at(1)), ("changed", at("by-sku")), ("gone", at(2))]
    assert postgres.query("SELECT count(first_seen), count(gone_at) FROM products") == [(8, 1)]
    assert postgres.count("products_history") == 8 + 3
    assert postgres.query("SELECT reloptions FROM pg_class WHERE relname = 'products'") == [(["fillfactor=45"],)]
    manual = (ROOT / "docs/refresh.md").read_text().replace("https://shop.example.org/lamp", site.url + at(1))
    new, prices, drops = map(postgres.query, re.findall(r"```sql\n(.*?)```", manual, re.DOTALL))
    assert len(new) == 7
    assert [row[-1] for row in prices] == [10, 7]
    assert [row[:3] for row in drops] == [(site.url + at(1), 10, 7)]

    site.answers = {path: f"<h1>A new theme for {path}</h1>" for path in site.things}
    night = crawl("ProductSpider", env=env, refresh=1, **options)
    assert night.code != 0
    assert "seemed to go at once (7 items)" in night.output
    assert (len(night.items()), list(Run(night.out).changes())) == (7, [])


def test_workers_share_passes_and_trust_lastmod(serve, crawl, redis_server):
    site = ChangingSite(serve, "shop")
    site.has_lastmod = True
    options = {"sitemap_urls": f"{site.url}/map.xml", "refresh": 1, "env": {"REDIS_URL": redis_server.url}}

    def night():
        workers = together(site, crawl, **options)
        found = [changes(worker, site) for worker in workers]
        assert found[0] == found[1]
        return found[0], workers

    assert len(night()[0]) == 8
    site.things[site.at(1)] = 1, 12
    del site.things[site.at(2)]
    found, workers = night()
    assert found == [("changed", site.at(1)), ("gone", site.at(2))]
    assert sorted(site.server.log) == ["/map.xml", site.at(1), site.at(2)]
    assert [len(worker.items()) for worker in workers] == [7, 7]


@pytest.mark.parametrize("first", ["killed", "other"])
def test_a_worker_whose_pass_another_ended_does_the_next(serve, crawl, redis_server, first):
    site = ChangingSite(serve, "shop")
    options = {"start_urls": f"{site.url}/", "images": 0, "refresh": 1, "crawl_name": "n"}
    options |= {"env": {"REDIS_URL": redis_server.url}, "settings": {"CONCURRENT_REQUESTS": 1}}
    site.hold_after = 4
    doomed = crawl.start("ProductSpider", out="killed", **options)
    assert site.holding.wait(60), doomed.output
    doomed.kill()
    site.released.set()
    expire(redis_server.client, "n")
    assert len(crawl("ProductSpider", out="other", **options).items()) == 8

    site.things[site.at(0)] = 0, 7
    del site.things[site.at(1)]
    if first == "other":
        site.hold_after = 0
        site.holding.clear()
        site.released.clear()
        other = crawl.start("ProductSpider", out="other", **options)
        assert site.holding.wait(60), other.output
    night = crawl.start("ProductSpider", out="killed", **options)
    wait_until(lambda: "Working on" in night.output or night.process.poll() is not None)
    site.released.set()
    assert changes(night.wait(), site) == [("changed", site.at(0)), ("gone", site.at(1))], night.output
    assert len(night.items()) == 7


def test_a_worker_killed_before_the_first_refresh_begins_a_pass_and_brings_its_share(serve, crawl, redis_server):
    site, client = ChangingSite(serve, "shop"), redis_server.client
    options = {"sitemap_urls": f"{site.url}/map.xml", "crawl_name": "n", "env": {"REDIS_URL": redis_server.url}}
    options["settings"] = {"CONCURRENT_REQUESTS": 1}

    def kill_after(requests, **more):
        site.hold_after = requests
        site.holding.clear()
        site.released.clear()
        doomed = crawl.start("JsonldSpider", out="a", **options, **more)
        wait_until(lambda: site.holding.is_set() or doomed.process.poll() is not None)
        assert site.holding.is_set(), doomed.output
        doomed.kill()
        site.released.set()
        expire(client, "n")

    kill_after(5)
    assert 0 < len(crawl("JsonldSpider", out="b", **options).items()) < 8
    site.things[site.at(0)] = 0, 7
    del site.things[site.at(1)]
    kill_after(0, refresh=1)
    client.delete("forage:{n}:baseline")  # as when Redis goes back to a snapshot
    for worker in together(site, crawl, refresh=1, **options):
        assert changes(worker, site) == [("changed", site.at(0)), ("gone", site.at(1))], worker.output


def test_a_releases_shared_crawl_is_refreshed(serve, crawl, redis_server, tmp_path):
    site, env = ChangingSite(serve, "shop"), {"REDIS_URL": redis_server.url}
    options, at = {"sitemap_urls": f"{site.url}/map.xml"}, site.at
    old = env | {"PYTHONPATH": unpack_release("0.1.0", tmp_path / "release")}
    halves = [crawl("JsonldSpider", out=out, env=old, **options, **more) for out, more in HALVES.items()]
    assert all(half.items() for half in halves)
    site.things[at(0)], site.things[at(7)] = (0, 7), (7, 7)
    del site.things[at(1)], site.things[at(6)]
    for worker in together(site, crawl, refresh=1, env=env, **options):
        assert changes(worker, site) == [("changed", at(0)), ("changed", at(7)), ("gone", at(1)), ("gone", at(6))]
        assert len(worker.items()) == 6


def test_a_small_budget_comes_round_to_every_page(serve, crawl):
    site = ChangingSite(serve, "shop")
    options = {"start_urls": f"{site.url}/", "images": 0, "refresh": 1, "max_pages": 7}
    assert len(changes(crawl("ProductSpider", **options), site)) == 6
    site.things = {path: (number, 7) for path, (number, _) in site.things.items()}
    for _ in range(2):
        site.server.hits.clear()
        night = crawl("ProductSpider", **options)
        assert len(site.server.log) == 7
    assert [item["price"] for item in night.items()] == [7] * 8
    assert [(each.gone, each.requests) for each in Run(night.out).passes()] == [(0, 7)] * 3


def test_a_price_that_changes_on_a_list_is_asked_for_first(serve, crawl):
    site = ChangingSite(serve, "shop", 30)
    options = {"start_urls": f"{site.url}/", "images": 0, "refresh": 1}

    def listing():
        tile = '<div><h3><a href="{}">Volcano</a></h3><p>€{}</p></div>'
        return "".join(tile.format(path, price) for path, (_, price) in site.things.items())

    site.answers["/"] = listing()
    crawl("ProductSpider", **options)
    site.things |= {site.at(n): (n, 7) for n in (14, 22, 27)}
    site.answers["/"] = listing()
    night = crawl("ProductSpider", max_pages=8, settings={"CONCURRENT_REQUESTS": 1}, **options)
    assert changes(night, site) == [("changed", site.at(n)) for n in (14, 22, 27)]


def test_a_scrapy_spiders_items_are_told_apart(serve, crawl):
    site = serve({"/": '<p>a</p><p>b</p><p>c</p><a href="/x">1</a><a href="/y">2</a>', "/x": "x", "/y": "y"})
    options = {"start_urls": f"{site.url}/", "settings": {"SPIDER_MODULES": "tests.refresh.spiders"}}
    crawl("prices", **options)
    site.pages |= {"/": '<p>b</p><p>c</p><a href="/x">5</a>', "/y": None}
    night = crawl("prices", refresh=1, **options)
    assert changes(night, site) == [("changed", "/x"), ("gone", "/"), ("gone", "/y")]
    assert [item.get("row") or item["price"] for item in night.items()] == ["b", "c", "5"]


def test_an_extractors_item_may_pass_from_list_to_list(serve, crawl):
    site = serve({"/": '<p>a 1</p><p>b 1</p><a href="/2">more</a>', "/2": "<p>c 1</p><p>d 1</p>"})
    options = {"start_urls": f"{site.url}/", "extractor": "tests.refresh.spiders:extract", "refresh": 1}
    crawl("ExtractionSpider", **options)
    site.pages |= {"/": '<p>a 2</p><a href="/2">more</a>', "/2": "<p>b 1</p><p>c 1</p>"}
    assert changes(crawl("ExtractionSpider", **options), site) == [("changed", "/"), ("gone", "/2")]


def test_ants_ask_for_a_page_that_lost_its_link(serve, crawl):
    site = ChangingSite(serve, "shop", 3)
    options = {"start_urls": f"{site.url}/", "query": "volcano", "refresh": 1}
    crawl("AntSpider", **options)
    site.unlisted.add(site.at(1))
    site.answers[site.at(1)] = Reply("Gone", 410)
    assert [each for each in changes(crawl("AntSpider", **options), site) if each[1] != "/"] == [("gone", site.at(1))]


def test_ants_with_a_small_budget_starve_no_page_and_see_changes_without_keeping_pages(serve, crawl):
    site = ChangingSite(serve, "shop")
    options = {"start_urls": f"{site.url}/", "query": "volcano", "refresh": 1, "keep_pages": 0}
    crawl("AntSpider", **options)
    site.unlisted = {site.at(n) for n in range(3)}
    site.things[site.at(0)] = 0, 7
    site.things |= {site.at(n): (n, 10) for n in range(8, 20)}
    for _ in range(2):
        night = crawl("AntSpider", max_pages=16, **options)
    run = Run(night.out)
    assert [each.requests for each in run.passes()] == [9, 16, 16]
    changed = {each["url"]: [*each["fields"]] for each in run.changes("yesterday") if each["change"] == "changed"}
    assert changed == {f"{site.url}/": ["text_digest"], site.url + site.at(0): ["text_digest"]}


def test_dblp_builds_its_graph_again(crawl):
    first = crawl("DblpSpider", source_url="demo", refresh=1)
    items = first.items()
    second = crawl("DblpSpider", source_url="demo", refresh=1)
    assert "Pass 2: 0 new, 0 changed, 0 gone." in second.output
    assert second.items() == items != []
    assert Run(second.out).counts == Run(first.out).counts
