"""Redis is restored from a dump that is older than what a worker's folder has merged."""

import sqlite3
from contextlib import closing

import pytest

from crawlers.api import Run
from crawlers.runs.folder import DATABASE
from tests.refresh.changing_site import ChangingSite
from tests.refresh.test_passes import expire
from tests.refresh.test_restarts import hold
from tests.support.crawl import wait_until
from tests.support.redis import snapshot_redis  # noqa: F401

LEFT_OUT = "older than what this folder has"


class Nights:
    """Passes over a shop of eight products."""

    def __init__(self, crawl, site, redis):
        self._crawl, self.site, self.redis = crawl, site, redis
        self.spider = "ProductSpider"
        redis.client.config_set("save", "")

    def start(self, out, **options):
        options |= {"start_urls": f"{self.site.url}/", "crawl_name": "n", "env": {"REDIS_URL": self.redis.url}}
        settings = {"CONCURRENT_REQUESTS": 1}
        if self.spider == "prices":
            settings["SPIDER_MODULES"] = "tests.refresh.spiders"
        return self._crawl.start(self.spider, out=out, refresh=1, settings=settings, **options)

    def run(self, out, **options):
        night = self.start(out, **options).wait()
        assert night.code == 0, night.output
        return night

    def halt(self, out):
        """A worker that has pooled the front page and five products, and waits for the sixth."""
        hold(self.site, 6)
        night = self.start(out)
        assert self.site.holding.wait(60), night.output
        wait_until(lambda: self.redis.client.hlen("forage:{n}:sightings") == 6)
        return night

    def dump_during_pass(self, out):
        night = self.halt(out)
        self.redis.client.save()
        self.site.released.set()
        assert night.wait().code == 0, night.output

    def restore(self):
        self.redis.stop()
        self.redis.start()
        if self.redis.client.exists("forage:{n}:leases"):
            expire(self.redis.client, "n")

    def show(self, rows):
        """The front page becomes a list of these rows, with a link to one more item."""
        self.site.answers["/"] = f'<a href="{self.site.at(0)}">10</a>' + "".join(f"<p>{row}</p>" for row in rows)

    def set_prices(self, price):
        self.site.things = {path: (number, price) for path, (number, _) in self.site.things.items()}


@pytest.fixture
def nights(crawl, serve, request):
    return Nights(crawl, ChangingSite(serve, "shop"), request.getfixturevalue("snapshot_redis"))


def changes(night, after):
    """Each change of the later passes, with the old and the new price if it has them."""
    lines = (line for line in Run(night.out).changes("2000-01-01") if line["pass"] > after)
    return [(line["change"], *line["fields"].get("price", {}).values()) for line in lines]


def prices(night):
    return [item["price"] for item in night.items()]


@pytest.mark.parametrize(("before", "since"), [("", "a"), ("a", ""), ("a", "ba")])
def test_a_pass_that_the_folders_have_left_behind_is_not_resumed(nights, before, since):
    """Each letter is a pass by that folder, before or since the one of the dump."""
    for out in before:
        nights.run(out)
    nights.dump_during_pass("a")
    nights.set_prices(price := 7 if since else 10)
    for out in since:
        nights.run(out)
    nights.restore()
    nights.set_prices(5)
    said = ""
    for out in sorted({"a", *since}):
        night = nights.run(out)
        assert changes(night, len(before + since) + 1) == [("changed", price, 5)] * 8
        assert prices(night) == [5] * 8
        said += night.output
    assert said.count("Redis is behind this folder") == 1


def test_a_new_folder_takes_up_the_last_whole_pass_when_an_old_one_is_dropped(nights):
    nights.run("a")
    nights.dump_during_pass("a")
    nights.restore()
    nights.halt("a").kill()
    nights.site.released.set()
    expire(nights.redis.client, "n")
    night = nights.run("new")
    assert (changes(night, 1), prices(night)) == ([], [10] * 8)


def test_a_folder_that_was_killed_in_a_later_pass_goes_on_from_there(nights):
    nights.dump_during_pass("a")
    nights.set_prices(7)
    nights.run("a")
    nights.halt("a").kill()
    nights.site.released.set()
    nights.restore()
    night = nights.run("a")
    assert (changes(night, 2), prices(night)) == ([], [7] * 8)


@pytest.mark.parametrize("old_pass", ["has a live worker", "is ended by a new folder"])
@pytest.mark.parametrize("edit", ["changed", "moved", "came back"])
def test_old_pages_undo_nothing_in_a_pass_that_goes_on(nights, old_pass, edit):
    site = nights.site
    nights.run("a")
    if edit == "came back":  # the dump has five of the eight, so one of these at least
        site.answers = {site.at(n): None for n in (0, 2, 5, 7)}
    nights.dump_during_pass("a")
    site.answers.clear()
    if edit != "came back":
        nights.set_prices(7)
    for n in range(8) if edit == "moved" else ():
        site.move(n, f"moved-{n}", redirects=True)
    expected = sorted((item["url"], item["price"]) for item in nights.run("a").items())
    nights.restore()
    if old_pass == "has a live worker":
        nights.redis.client.zadd("forage:{n}:workers", {"running": 2**50})
    else:
        nights.run("new")
    night = nights.run("a")
    assert changes(night, 3) == []
    assert sorted((item["url"], item["price"]) for item in night.items()) == expected
    assert LEFT_OUT in night.output


def test_the_snapshot_of_a_folder_that_is_behind_undoes_nothing(nights):
    nights.run("behind")
    nights.set_prices(7)
    nights.run("a")
    nights.restore()  # with nothing
    nights.run("behind", max_pages=3)
    night = nights.run("a", max_pages=3)
    assert (changes(night, 2), prices(night)) == ([], [7] * 8)


def test_an_old_list_neither_brings_rows_back_nor_takes_any_away(nights):
    nights.spider = "prices"
    nights.show("pqr")
    nights.run("a")
    nights.redis.client.save()
    nights.show("qrs")
    nights.run("a")
    nights.restore()
    nights.redis.client.zadd("forage:{n}:workers", {"running": 2**50})
    night = nights.run("a")
    assert changes(night, 2) == []
    assert sorted(item["row"] for item in night.items() if "row" in item) == ["q", "r", "s"]


def test_a_snapshot_dates_a_list_by_the_last_row_that_went(nights):
    nights.spider = "prices"
    for out, rows in (("a", "pq"), ("b", "q"), ("a", "q"), ("b", ""), ("a", "")):
        nights.show(rows)
        night = nights.run(out)
    assert [line["change"] for line in Run(night.out).changes(of_pass=4)] == ["gone"]
    assert LEFT_OUT not in night.output


def test_a_clock_that_was_far_ahead_keeps_no_change_out(nights):
    with closing(sqlite3.connect(nights.run("a").out / DATABASE)) as db, db:
        db.execute("UPDATE known_items SET last_seen = last_seen + 1e8")
    nights.set_prices(7)
    assert prices(nights.run("a")) == [7] * 8


@pytest.mark.parametrize("witness", ["a", "b"])
def test_the_snapshot_of_a_late_folder_tells_of_an_item_that_went_before_it_joined(nights, witness):
    nights.run("a")
    nights.site.answers = {nights.site.at(7): None}
    nights.run(witness)
    for out in (witness, "late"):  # Neither of these passes asks for that page.
        nights.run(out, max_pages=1)
    night = nights.run("a", max_pages=1)
    assert (changes(night, 1), prices(night)) == ([("gone",)], [10] * 7)
    assert LEFT_OUT not in night.output


def test_folders_that_date_a_gone_item_differently_leave_nothing_out(nights):
    nights.run("b")
    nights.site.answers = {nights.site.at(7): None}
    for out in ("a", "late", "b", "a"):
        nights.run(out)
    night = nights.run("b")
    assert (changes(night, 1), prices(night)) == ([("gone",)], [10] * 7)
    assert LEFT_OUT not in night.output


def test_a_row_that_has_left_its_list_is_not_dated_by_the_rows_that_stay(nights):
    nights.spider = "prices"
    nights.show("pq")
    nights.run("a")
    nights.show("p")
    for out in "aab":  # No pass is complete, so the row may be on another page.
        nights.run(out, max_pages=1)
    night = nights.run("a", max_pages=1)
    assert sorted(item["row"] for item in night.items() if "row" in item) == ["p", "q"]
    assert LEFT_OUT not in night.output
