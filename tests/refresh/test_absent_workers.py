"""Other folders do a pass than did the one before. Each must report what one process would."""

import random
import signal

import pytest

from crawlers.api import Run
from crawlers.errors import ForageError
from crawlers.frontier import redis_passes
from crawlers.frontier.redis_crawl import RedisCrawl, connect
from tests.refresh.changing_site import ChangingSite
from tests.refresh.test_passes import expire
from tests.support.crawl import wait_until
from tests.support.redis import PASSWORD
from tests.support.server import Reply


@pytest.fixture
def site(serve):
    return ChangingSite(serve, "shop")


@pytest.fixture
def worker(crawl, site, redis_server):
    def run(out, spider="ProductSpider", code=0, **options):
        env = {"REDIS_URL": redis_server.url}
        night = crawl(spider, out=out, start_urls=f"{site.url}/", crawl_name="n", env=env, **options)
        assert night.code == code, night.output
        return night

    return run


@pytest.fixture
def kill(crawl, site, redis_server):
    def run(out, after, **options):
        site.hold_after = after
        site.holding.clear()
        site.released.clear()
        options |= {"env": {"REDIS_URL": redis_server.url}, "settings": {"CONCURRENT_REQUESTS": 1}}
        doomed = crawl.start("ProductSpider", out=out, start_urls=f"{site.url}/", crawl_name="n", **options)
        assert site.holding.wait(60), doomed.output
        doomed.kill()
        site.released.set()
        expire(redis_server.client, "n")

    return run


def changes(night, number=None):
    lines = Run(night.out).changes(of_pass=number)
    return sorted((each["pass"], each["change"], each["url"].rpartition("-")[2]) for each in lines)


def test_one_worker_refreshes_what_several_crawled(worker, site):
    worker("a", max_pages=5)
    assert len(worker("b").items()) == 4
    site.things = {site.at(n): (n, 7 if n in (0, 7) else 10) for n in (0, 2, 3, 4, 5, 7, 8)}
    site.unlisted = {site.at(2), site.at(5)}
    night = worker("a", refresh=1)
    expected = [(2, "changed", "0"), (2, "changed", "7"), (2, "gone", "1"), (2, "gone", "6"), (2, "new", "8")]
    assert (changes(night), len(night.items())) == (expected, 7)
    assert "absent worker" not in night.output


@pytest.mark.parametrize(("spider", "more"), [("ProductSpider", {}), ("RelevanceSpider", {"keywords": "volcano"})])
def test_items_that_only_an_absent_folder_has_are_not_new(worker, site, redis_server, spider, more):
    worker("a", spider, max_pages=5, **more)
    worker("b", spider, **more)
    redis_server.client.delete("forage:{n}:sightings")  # as when b was killed, or its share is large
    site.things[site.at(8)] = 8, 10
    night = worker("a", spider, refresh=1, **more)
    assert [each for each in changes(night) if each[1] != "changed"] == [(2, "new", "8")]
    assert sum("/products/" in item["url"] for item in night.items()) == 9
    assert "4 items came from pages that an absent worker read without refresh" in night.output


def test_a_new_folder_and_one_that_missed_passes_take_up_the_crawl(worker, site):
    worker("a", refresh=1)
    site.things[site.at(0)] = 0, 7
    del site.things[site.at(1)]
    site.move(2, "moved", redirects=True)
    second = [("changed", "0"), ("changed", "moved"), ("gone", "1")]
    night = worker("b", refresh=1)
    assert changes(night) == [(2, *each) for each in second]

    worker("b", refresh=1, max_pages=3)
    assert "add -a refresh=1" in worker("c", code=2).output
    site.things[site.at(3)] = 3, 7
    site.unlisted = {site.at(3)}
    night = worker("a", refresh=1)
    assert changes(night, 3) == [(3, *each) for each in second]
    assert changes(night) == [(4, "changed", "3")]

    night = worker("d", refresh=1, max_pages=3)
    assert (len(night.items()), list(Run(night.out).changes("2000-01-01"))) == (7, [])


def test_a_killed_worker_reports_the_pass_that_it_left_as_the_others_did(worker, kill, site):
    worker("a", refresh=1)
    site.things[site.at(0)] = 0, 7
    del site.things[site.at(7)]
    site.answers[site.at(5)] = Reply("Forbidden", 403)
    kill("a", 3, refresh=1)
    second = [(2, "changed", "0"), (2, "gone", "7")]
    assert changes(worker("b", refresh=1)) == second

    site.answers.clear()
    site.things[site.at(5)] = 5, 7
    night = worker("a", refresh=1)
    assert (changes(night, 2), changes(night)) == (second, [(3, "changed", "5")])


def test_a_worker_killed_without_refresh_brings_its_share_passes_later(worker, kill, site):
    kill("a", 5)
    worker("b")
    site.unlisted = set(site.things)
    assert len(worker("b", refresh=1).items()) < 8
    site.unlisted = set()
    for out in "ab":
        night = worker(out, refresh=1)
        assert (changes(night), len(night.items())) == ([], 8)


def test_a_small_budget_comes_round_to_every_page_with_a_new_folder_for_each_pass(worker, site):
    worker("first", refresh=1)
    site.things = {path: (number, 7) for path, (number, _) in site.things.items()}
    found = [change[1:] for out in "abc" for change in changes(worker(out, refresh=1, max_pages=6))]
    assert sorted(found) == [("changed", str(n)) for n in range(8)]


def test_what_went_in_missed_passes_is_gone_however_much_it_is(worker, site):
    worker("a", refresh=1)
    for numbers in ((0, 1, 2), (3, 4)):
        for n in numbers:
            del site.things[site.at(n)]
        worker("b", refresh=1)
    night = worker("a", refresh=1)
    assert (changes(night, 3), changes(night)) == ([(3, "gone", str(n)) for n in range(5)], [])


def test_the_items_of_a_list_are_taken_up(worker, site):
    def night(out, rows):
        site.answers["/"] = "".join(f"<p>{row}</p>" for row in rows)
        return worker(out, "prices", refresh=1, settings={"SPIDER_MODULES": "tests.refresh.spiders"})

    night("a", "pqr")
    assert [each[:2] for each in changes(night("b", "qr"))] == [(2, "gone")]
    last = night("a", "qrs")
    assert [each[:2] for each in changes(last, 2) + changes(last)] == [(2, "gone"), (3, "new")]
    assert [item["row"] for item in last.items()] == ["q", "r", "s"]


def test_a_new_folder_with_init_level_1_takes_up_the_crawl(worker, site):
    worker("a", refresh=1)
    site.things[site.at(0)] = 0, 7
    worker("a", refresh=1)
    night = worker("b", refresh=1, init_level=1)
    assert (changes(night), len(night.items())) == ([(2, "changed", "0")], 8)


def test_a_new_folder_whose_init_level_is_ignored_takes_up_the_crawl(worker, kill, site, redis_server):
    worker("a", refresh=1)
    site.things[site.at(0)] = 0, 7
    kill("a", 3, refresh=1)
    redis_server.client.zadd("forage:{n}:workers", {"running": 2**50})
    night = worker("b", refresh=1, init_level=2)
    assert "init_level=2 is ignored" in night.output
    assert (changes(night), len(night.items())) == ([(2, "changed", "0")], 8)


def test_a_redis_that_went_back_by_passes_undoes_no_change(worker, site, redis_server):
    client = redis_server.client
    worker("a", refresh=1)
    saved = {key: client.dump(key) for key in client.scan_iter()}
    site.things |= {site.at(0): (0, 7), site.at(8): (8, 10)}
    worker("a", refresh=1)
    client.flushall()
    for key, value in saved.items():
        client.restore(key, 0, value)
    night = worker("a", refresh=1)
    assert (changes(night, 3), changes(night), len(night.items())) == ([], [], 9)


def test_a_share_is_sent_again_only_if_redis_lacks_it(worker, redis_server):
    client, key = redis_server.client, "forage:{n}:sightings"
    worker("a")
    client.delete(key)
    worker("a")
    assert not client.exists(key)
    client.flushall()
    worker("a")
    assert client.hlen(key) >= 8


def test_a_crawl_is_good_though_redis_has_no_room_for_its_share(worker, site, redis_server):
    client = redis_server.client
    site.answers["/"] = "".join(f"<p>{random.Random(n).randbytes(1000).hex()}</p>" for n in range(3000))
    client.config_set("maxmemory", client.info()["used_memory"] + 4_000_000)
    night = worker("a", "prices", settings={"SPIDER_MODULES": "tests.refresh.spiders"})
    assert "Redis would be over half full" in night.output
    assert (len(night.items()), client.exists("forage:{n}:sightings")) == (3000, 0)


def test_a_share_that_fills_redis_is_taken_back_where_its_room_cannot_be_read(redis_server):
    client = redis_server.client
    client.execute_command("ACL", "SETUSER", "role", "on", ">word", "~*", "+@all", "-@dangerous")
    client.config_set("maxmemory", client.info()["used_memory"] + 4_000_000)
    rows = ((b"%d" % n, 0.0, True, bytes(500)) for n in range(20_000))
    with connect(redis_server.url.replace(f":{PASSWORD}", "role:word")) as role:
        with pytest.raises(ForageError, match="maxmemory"):
            redis_passes.leave(RedisCrawl(role, "n"), "version", rows, lambda: False)
        assert role.dbsize() == 0


def test_an_interrupted_worker_does_not_stay_to_copy_its_share(crawl, site, redis_server):
    site.hold_after = 5
    options = {"env": {"REDIS_URL": redis_server.url}, "settings": {"CONCURRENT_REQUESTS": 1}}
    run = crawl.start("ProductSpider", start_urls=f"{site.url}/", crawl_name="n", **options)
    assert site.holding.wait(60), run.output
    run.process.send_signal(signal.SIGINT)
    wait_until(lambda: "Stopping after" in run.output)
    site.released.set()
    assert (run.wait().code, redis_server.client.exists("forage:{n}:sightings")) == (130, 0)
