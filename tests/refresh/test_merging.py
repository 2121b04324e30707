import random
import sqlite3

import pytest

from crawlers.outputs import Task
from crawlers.runs import sightings
from crawlers.runs.content import differences, digest
from crawlers.runs.history import SCHEMA, History
from crawlers.runs.items import default_key
from crawlers.runs.merging import Merge, Terms
from crawlers.runs.revisits import Candidate, Checks, in_order
from crawlers.spiders.catalog.product import ProductSpider
from crawlers.spiders.focused.relevance import RelevanceSpider

SITE = "http://shop.test/"


@pytest.fixture
def night():
    """Merges one pass, given as each page's state and what else its sighting has, and returns the changes."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(SCHEMA)
    hooks = ProductSpider.item_key, ProductSpider.item_content, ProductSpider.item_alias
    terms = Terms(*hooks, False, later_fields=ProductSpider.later_fields, skips_copies=True)

    def merge(**pages):
        number = db.execute("INSERT INTO passes (started) VALUES (0)").lastrowid
        for name, page in pages.items():
            items = [{"url": SITE + name, **page["item"]}] if "item" in page else []
            target = Task(SITE + page["to"]).key.hex() if "to" in page else None
            named = page.get("canonical") and SITE + page["canonical"]
            seen = sightings.Sighting(page.get("state", "read"), items, SITE + name, target=target, canonical=named)
            seen = seen._replace(copy_of=page.get("of") and SITE + page["of"])
            sightings.keep(db, [seen.row(Task(SITE + name).key, number)])
        Merge(db, terms, number, number).run(is_complete=True)
        return sorted((line["change"], line["url"].removeprefix(SITE)) for line in History(db).of_pass(number))

    merge.items = lambda: list(History(db).present())
    return merge


def test_a_canonical_link_shows_a_move_and_a_copy_is_none(night):
    lamp = {"title": "Lamp"}
    night(a={"item": lamp})
    assert night(a={"state": "copy", "of": "b", "canonical": "a"}, b={"item": lamp, "canonical": "a"}) == []
    assert night(a={"state": "copy", "of": "c", "canonical": "c"}, c={"item": lamp, "canonical": "c"}) == [
        ("changed", "c")
    ]


@pytest.mark.parametrize("named", [None, "a"])
@pytest.mark.parametrize("sku", [None, "A"])
@pytest.mark.parametrize("seed", range(5))
def test_an_item_at_three_addresses_stays_one_whichever_of_them_a_pass_reads(night, named, sku, seed):
    def read(names, price):
        first, *others = names
        copies = {name: {"state": "copy", "of": first, "canonical": named} for name in others}
        return {first: {"item": {"sku": sku, "price": price}, "canonical": named}, **copies}

    chance, price = random.Random(seed), 10
    night(**read("abc", price))
    for _ in range(12):
        names, before = chance.sample("abc", chance.randint(1, 3)), price
        price += chance.random() < 0.4
        failing = {name: {"state": "unsure"} for name in "abc" if chance.random() < 0.5}
        assert night(**failing | read(names, price)) == [("changed", "a")] * (price != before)
        assert [(item["url"], item["price"]) for item in night.items()] == [(SITE + "a", price)]
    assert night(a={"state": "missing"}, **read("bc", price)) == [("changed", "b")]


def test_a_new_address_of_a_known_item_is_no_new_item(night):
    night(a={"item": {"price": 10}})
    assert night(b={"item": {"price": 10}}) == []
    assert night(c={"item": {"price": 7}}, a={"state": "copy", "of": "c"}) == [("changed", "a")]


def test_an_item_that_was_taken_for_two_becomes_one(night):
    night(a={"item": {"price": 10}})
    assert night(b={"item": {"price": 7}}) == [("new", "b")]
    assert night(a={"item": {"price": 7}}, b={"state": "copy", "of": "a"}) == [("changed", "a"), ("gone", "b")]


def test_a_blank_response_or_a_login_page_makes_nothing_gone(night):
    night(a={"item": {"price": 10}})
    assert night(a={"state": "redirect", "to": "login"}, login={}) == []
    assert night(a={"state": "blank"}) == []
    assert night(a={}) == [("gone", "a")]


def test_a_redirect_to_the_front_page_or_a_login_page_is_no_move(night):
    night(a={"item": {"name": "A"}}, b={"item": {"name": "B"}})
    ends = {"": {"item": {"name": "Site"}}, "login": {"item": {"name": "Owner"}}}
    found = night(a={"state": "redirect", "to": ""}, b={"state": "redirect", "to": "login"}, **ends)
    assert found == [("gone", "a"), ("new", ""), ("new", "login")]


def test_a_redirect_to_a_list_or_a_successor_is_no_move(night):
    night(a={"item": {"sku": "A"}}, b={"item": {"sku": "B"}}, c={"item": {"sku": "C"}})
    leads = {name: {"state": "redirect", "to": to} for name, to in (("a", "list"), ("b", "d"), ("c", "down"))}
    found = night(**leads, list={}, d={"item": {"sku": "D"}}, down={"state": "unsure"})
    assert found == [("gone", "a"), ("gone", "b"), ("new", "d")]


def test_two_live_pages_with_one_sku_stay_two(night):
    night(red={"item": {"sku": "A"}})
    assert night(red={"item": {"sku": "A"}}, blue={"item": {"sku": "A"}}) == [("new", "blue")]
    assert night(blue={"item": {"sku": "A"}}) == []


@pytest.mark.parametrize("named", [None, "red"])
@pytest.mark.parametrize(
    "red",
    [
        {},
        {"red": {"state": "unsure"}},
        {"red": {"state": "redirect", "to": "down"}, "down": {"state": "unsure"}},
        {"red": {"item": {"sku": "A", "color": "red"}}},
    ],
)
def test_a_new_colour_never_takes_the_place_of_one_that_may_still_exist(night, red, named):
    night(red={"item": {"sku": "A", "color": "red"}})
    assert night(**red, blue={"item": {"sku": "A", "color": "blue"}, "canonical": named}) == [("new", "blue")]
    assert night(red={"item": {"sku": "A", "color": "red"}}, blue={"item": {"sku": "A", "color": "blue"}}) == []


def test_a_sku_shows_a_move_from_a_page_that_is_missing(night):
    night(a={"item": {"sku": "A"}})
    assert night(a={"state": "missing"}, b={"item": {"sku": "A"}}) == [("changed", "b")]


def test_a_variant_that_sells_out_is_named_and_provenance_is_no_change():
    small, large = ({"sku": size, "price": 5, "availability": "InStock"} for size in "SL")
    old = {"variants": [small, large], "sources": {"price": "json-ld"}, "main_image": "http://a.test/1.jpg?token=a1"}
    same = old | {"variants": [large, small], "sources": {}, "main_image": "http://a.test/1.jpg?token=b2"}
    content = ProductSpider.item_content
    assert digest(content(old)) == digest(content(same))
    sold_out = same | {"variants": [large | {"availability": "OutOfStock"}, small]}
    assert differences(content(old), content(sold_out)) == {
        "variants[L].availability": {"old": "InStock", "new": "OutOfStock"}
    }


def test_a_focused_items_verdict_is_no_change():
    old = {"url": SITE, "title": "Lava", "raw_content": "<p>Lava flows.</p>", "score": 0.4, "relevant": False}
    new = old | {"score": 0.6, "relevant": True, "text": "Lava flows.", "duplicate_of": None}
    content = RelevanceSpider.item_content
    assert content(old) == content(new) != content(old | {"raw_content": "<p>Lava cools.</p>"})


def test_lively_pages_starve_no_other():
    checks, asked = dict.fromkeys(range(100), Checks()), dict.fromkeys(range(100), 0)
    for number in range(1, 60):
        for page in in_order([Candidate(n, checks[n], number - asked[n]) for n in checks], 20)[:10]:
            checks[page], asked[page] = checks[page].after(number - asked[page], changed=page < 50), number
    assert min(asked.values()) >= 59 - 100 / 4


def test_an_item_with_no_key_stays_itself_when_its_digest_is_made_in_another_way():
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(SCHEMA)
    for number, content in enumerate([dict, lambda item: {"title": item["title"]}], 1):
        db.execute("INSERT INTO passes (started) VALUES (0)")
        items = [{"title": title, "status": number} for title in ("Lamp", "Rug")]
        sightings.keep(db, [sightings.Sighting("read", items, SITE).row(Task(SITE).key, number)])
        Merge(db, Terms(default_key, content, lambda _: None, True), number, number).run(is_complete=True)
    assert list(History(db).of_pass(2)) == []
    assert list(History(db).present()) == items


def test_a_period_is_a_change_unless_the_item_is_from_before_that_field(night):
    night(old={"item": {"price": 9}}, new={"item": {"price": 8, "price_period": None}})
    monthly = {name: {"item": {"price": price, "price_period": "month"}} for name, price in (("old", 9), ("new", 8))}
    assert night(**monthly) == [("changed", "new")]
