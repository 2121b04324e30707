import pickle
import random
from collections import Counter
from functools import partial

import numpy as np
import pytest

from crawlers.focus.anchors import Anchors
from crawlers.focus.learning import policy as policies
from crawlers.focus.learning import schedule, sightings
from crawlers.focus.learning.policy import Policy
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.focus.tables import Step
from crawlers.web.page import Page
from crawlers.web.traps.outline import Outline
from crawlers.web.urls import host_of
from tests.focus.learning.sites import COLOURS, at, boxes, page, visit, walk

SITE = "http://site.test"


def make(words=(), avoid=(), **settings):
    tuning = Tuning(**settings)
    return Policy(Topic(words, avoid, embeddings=tuning.use_embeddings), tuning)


def ranked(policy, anchors):
    visit(policy, f"{SITE}/", page("Home", [(f"/{number}", anchor) for number, anchor in enumerate(anchors)]))
    return [anchors[int(link.url.rpartition("/")[2])] for link in policy.queue()]


def test_the_first_choice_goes_by_meaning():
    anchors = ["Filesystems", "Networking", "Sound", "Memory"]
    assert ranked(make(["microphone", "speaker", "playback"]), anchors)[0] == "Sound"
    assert ranked(make(["microphone", "speaker", "playback"], use_embeddings=False), anchors)[0] != "Sound"


@pytest.mark.parametrize(
    ("word", "anchors"),
    [
        ("keystore", ["Widget", "JavaKeyStoreSpi"]),
        ("火山", ["日本の料理", "日本の火山一覧"]),
        ("Вулкан", ["Погода", "ВУЛКАН"]),
        ("lava flow", ["flow chart", "Lava-flow maps"]),
    ],
)
def test_spelling_is_matched_in_any_case_or_script(word, anchors):
    assert ranked(make([word], use_embeddings=False), anchors) == anchors[::-1]


def test_a_negative_keyword_counts_against_a_link():
    anchors = ["jaguar cars", "jaguar cubs"]
    assert ranked(make(["jaguar"], ["cars"], use_embeddings=False), anchors) == anchors[::-1]


def test_every_link_to_a_page_counts():
    policy = make(["volcano"])
    visit(policy, f"{SITE}/", page("Home", [("/1", "here"), ("/2", "here"), ("/3", "more")]))
    visit(policy, f"{SITE}/3", page("More", [("/1", "here"), ("/2", "volcano")]))
    assert policy.choose(lambda host: True).url == f"{SITE}/2"


def test_pages_learned_lazily_count_in_the_next_choice():
    policy = make(["volcano"])
    for name, anchor in [("a", "spoon"), ("b", "volcano"), ("c", "ladder")]:
        found = policy.learn(
            Step(f"{SITE}/{name}", f"{SITE}/{name}", 0, 0.0, "", [[f"{SITE}/{anchor}", anchor, "", ""]]), lazily=True
        )
        assert [link.url for link in found] == [f"{SITE}/{anchor}"]
    assert policy.choose(lambda host: True).url == f"{SITE}/volcano"
    assert len(policy.queue()) == 2


def test_lazy_learning_of_one_page_at_a_time_changes_no_choice():
    pages, lazy = at(SITE, boxes()[0]), make(["volcano"])
    lazy.learn = partial(lazy.learn, lazily=True)
    assert walk(lazy, pages, [f"{SITE}/"], 80) == walk(make(["volcano"]), pages, [f"{SITE}/"], 80)


def test_links_that_a_reader_process_has_sent_before_are_sighted_alike_with_no_second_parse(monkeypatch):
    rng, anchors, near, far = random.Random(1), Anchors(), make(["volcano"]), make(["volcano"])
    for number in range(20):
        links = [
            (f"/{rng.randrange(30)}", rng.choice(["volcano", "more", "<img alt=lava>", "<img alt=ash>"]))
            for _ in range(25)
        ]
        outline = Outline(Page(url := f"{SITE}/{number}", page(f"Page {number}", links)))
        outline.read_ahead = anchors.read_ahead(url, outline.links)
        sent, seen = pickle.loads(pickle.dumps(outline)), []
        with monkeypatch.context() as patch:
            patch.delattr(Page, "_parse")
            for policy, shown in [(near, outline), (far, sent)]:
                found, _ = sightings.sight(policy.table, ((link.url, link) for link in shown.links), bool)
                policy.learn(Step(url, url, 0, 0.0, "", found))
                seen.append(found)
        assert seen[0] == seen[1]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_it_learns_with_no_words_to_lean_on(seed):
    pages, wanted = boxes(seed)
    found = [
        len(set(at(SITE, dict.fromkeys(wanted))) & set(walk(make(learn=learn), at(SITE, pages), [f"{SITE}/"], 80)))
        for learn in (True, False)
    ]
    assert found[0] >= 30
    assert found[1] <= 16


def test_a_rare_find_late_in_a_crawl_is_learned_from_at_once():
    policy = make(trained_prior=False, curiosity=0)
    dull = [(f"/dull/{number}", "news") for number in range(900)]
    visit(policy, f"{SITE}/", page("Home", [*dull, *((f"/rare/{name}", "hatch") for name in "abcdef")]))
    for path, _ in dull[:800]:
        visit(policy, SITE + path, page("News"))
    for name, (path, _) in zip("abc", dull[800:], strict=False):
        visit(policy, SITE + path, page("News"))
        before = policy.predicted(f"{SITE}/rare/f")
        visit(policy, f"{SITE}/rare/{name}", page("Found"), reward=1.0)
        assert policy.predicted(f"{SITE}/rare/f") > before + 0.01


def test_failures_count_against_their_links():
    policy = make()
    links = [(f"/{folder}/{number}", "item") for number in range(9) for folder in ("broken", "sound")]
    visit(policy, f"{SITE}/", page("Home", links))
    for number in range(3):
        visit(policy, f"{SITE}/broken/{number}", None)
        visit(policy, f"{SITE}/sound/{number}", page(f"Item {number}"), reward=0.4)
    assert ["sound" in link.url for link in policy.queue()] == [True] * 6 + [False] * 6


@pytest.mark.parametrize(("curiosity", "least"), [(1, 25), (0, 0)])
def test_a_numbered_series_is_tried_though_no_word_points_to_it(curiosity, least):
    hills = [f"/{first}{second}" for first in "abcdefghijkl" for second in "mnopqrstuvw"]
    parts = [f"/x/y/part-{number}" for number in range(30)]
    pages = {"/": page("Home", [(path, "volcano") for path in hills] + [(path, "part") for path in parts])}
    rewards = dict.fromkeys(hills, 0.3) | dict.fromkeys(parts, 1.0)
    policy, found = make(["volcano"], curiosity=curiosity, trained_prior=bool(curiosity)), 0
    visit(policy, f"{SITE}/", pages["/"])
    for _ in range(120):
        path = policy.choose(lambda host: True).url.removeprefix(SITE)
        visit(policy, SITE + path, page(path), 1, rewards[path])
        found += path in parts
    assert found >= least if least else found == 0


def test_while_nothing_pays_a_shallow_link_does_not_starve():
    class Endless(dict):
        def get(self, url):
            return super().get(url) or page("Page", [(f"{url}{letter}", f"all {letter}") for letter in "abcd"])

    pages = Endless({f"{SITE}/": page("Home", [("/a", "all a"), ("/x/y/z", "other")])})
    assert f"{SITE}/x/y/z" in walk(make(), pages, [f"{SITE}/"], 70)


def mazes(count):
    """Every door leads to a room with a hatch. Only the teal door's hatch is of another kind, which pays."""
    pages = {}
    for number in range(count):
        origin, colours = f"http://site{number}.test", COLOURS[number % 8 :] + COLOURS[: number % 8]
        pages[f"{origin}/"] = page("Hall", [(f"/{door}", f"{colour} door") for door, colour in enumerate(colours)])
        for door, colour in enumerate(colours):
            pages[f"{origin}/{door}"] = page("Room", [(f"/{door}0", "golden" if colour == "teal" else "rusty")])
            pages[f"{origin}/{door}0"] = page("End", text="lava" if colour == "teal" else "")
    return pages


@pytest.mark.parametrize(("gamma", "double", "sees"), [(0.3, True, True), (0.3, False, True), (0, True, False)])
def test_a_link_is_valued_for_what_lies_beyond_it(gamma, double, sees):
    policy, pages = make(gamma=gamma, double=double), mazes(7)
    walk(policy, pages, [f"http://site{number}.test/" for number in range(6)], 1000)
    visit(policy, "http://site6.test/", pages["http://site6.test/"])
    scores = {link.url: link.score for link in policy.queue()}
    lead = scores.pop("http://site6.test/1") - max(scores.values())
    assert (lead > 0.08) == sees


def two_hosts(**settings):
    policy = make(["volcano"], curiosity=0, **settings)
    for host, anchor in (("good.test", "volcano"), ("poor.test", "hill")):
        visit(policy, f"http://{host}/", page("Home", [(f"/{number}", anchor) for number in range(200)]))
    return policy


def test_temperature_spreads_requests_over_hosts():
    def shares(temperature):
        policy = two_hosts(balancing_temperature=temperature)
        return Counter(host_of(policy.choose(lambda host: True).url) for _ in range(100))

    assert list(shares(0).values()) == [100]
    assert min(shares(5).values()) > 30


def test_a_site_whose_links_promise_much_and_bring_nothing_lets_another_have_a_turn():
    policy = two_hosts(balancing_temperature=0, learn=False, trained_prior=False)
    hosts = []
    for _ in range(60):
        hosts.append(host_of(url := policy.choose(lambda host: True).url))
        visit(policy, url, page("Nothing", []))
    assert hosts[0] == "good.test"
    assert 5 <= hosts.count("poor.test") < hosts.count("good.test")


def test_a_busy_or_dropped_host_holds_up_no_other():
    policy = two_hosts()
    assert host_of(policy.choose(lambda host: host == "poor.test").url) == "poor.test"
    assert policy.choose(lambda host: False) is None
    policy.drop_site("poor.test")
    assert {host_of(link.url) for link in iter(lambda: policy.choose(lambda host: True), None)} == {"good.test"}


def test_the_only_ready_host_is_found_among_thousands():
    policy = make()
    visit(policy, f"{SITE}/", page("Home", [(f"http://host{number}.test/", "site") for number in range(2000)]))
    assert policy.choose(lambda host: host == "host1234.test").url == "http://host1234.test/"


def test_the_seed_fixes_random_choices():
    def order(seed):
        policy = two_hosts(eps=0.5, seed=seed)
        return [policy.choose(lambda host: True).url for _ in range(20)]

    assert order(1) == order(1) != order(2)


def test_a_doubted_link_goes_last():
    policy = make(["volcano"])
    visit(policy, f"{SITE}/", page("Home", [("/volcano", "volcano"), ("/dull", "dull")]))
    order = [policy.choose(lambda host: True, lambda url, parent: 0.3 * ("volcano" in url)).url for _ in range(2)]
    assert order == [f"{SITE}/dull", f"{SITE}/volcano"]


def test_a_restored_policy_is_as_good_as_the_one_saved():
    pages, wanted = boxes()
    pages, first, second = at(SITE, pages), make(["volcano"]), make(["volcano"])
    before = walk(first, pages, [f"{SITE}/"], 30)
    first.features.refresh(np.arange(len(first.table)))
    second.restore(first.save())
    assert [second.predicted(url) for url in pages] == pytest.approx([first.predicted(url) for url in pages])
    unbroken, resumed = (walk(policy, pages, [], 30) for policy in (first, second))
    assert not set(before) & set(resumed)
    counts = [sum(url.removeprefix(SITE) in wanted for url in urls) for urls in (unbroken, resumed)]
    assert counts[1] >= counts[0] - 1 > 10


def test_nothing_of_an_earlier_fit_stays_in_the_weights():
    pages, first = at(SITE, boxes()[0]), make(replay_sample_size=10)
    walk(first, pages, [f"{SITE}/"], 40)
    policy = make(replay_sample_size=10, steps_before_switch=1)
    policy.restore(first.save())
    learner, table = policy.learner, policy.table
    for step in range(41, 44):
        before = learner.online.copy()
        learner.fit(table, step)
        assert np.array_equal(learner.target, before)
        assert set(np.flatnonzero(learner.online != learner.start)) <= set(table.ids[learner.fitted_on].ravel())
    named = policy.model().labels
    learner.fitted_on = None
    assert named == policy.model().labels != {}


def test_memory_is_bounded_and_the_best_links_stay(monkeypatch):
    monkeypatch.setattr(policies, "MAX_WAITING", 90)
    policy, let_go, sizes, chosen = make(["volcano"], replay_maxsize=5, trained_prior=False), [], [], []
    for number in range(60):
        links = [(f"/{number}-{n}", "dull" if n else "volcano") for n in range(20)]
        visit(policy, chosen[-1] if chosen else f"{SITE}/", page(f"Page {number}", links), reward=number % 2 / 2)
        let_go += policy.tidy()
        sizes.append(len(policy.table))
        chosen.append(policy.choose(lambda host: True).url)
    assert max(sizes) < 200
    assert len(let_go) > 900
    assert len(set(chosen)) == 60
    assert sum(url.endswith("-0") for url in chosen) > 50
    back = next(link for link in let_go if link.url not in policy.table.rows)
    policy.adopt([(back.url, back.parent, back.depth, "volcano")])
    assert back.url in [link.url for link in policy.queue()]


def test_links_past_the_limit_are_still_queued(monkeypatch):
    monkeypatch.setattr(sightings, "MAX_READ_LINKS", 3)
    links = Page(f"{SITE}/", page("Home", [(f"/{number}", "item") for number in range(5)])).links
    read, unread = sightings.sight(make().table, ((link.url, link) for link in links), lambda url: True)
    assert [isinstance(link, list) for link in read] == [True, True, True, False, False]
    assert unread == [f"{SITE}/3", f"{SITE}/4"]


def test_a_restored_policy_still_shuns_the_site_that_did_not_pay():
    first, second = make(["volcano"]), make(["volcano"])
    for site in ("dry", "new"):
        visit(first, f"http://{site}.test/", page("Home", [(f"/{n}", f"Box {n}") for n in range(200)]))
    for number in range(60):
        visit(first, f"http://dry.test/unlinked-{number}", page(f"Page {number}"))
    second.restore(first.save())
    assert sum("dry.test" in second.choose(lambda host: True).url for _ in range(50)) < 5


def late_in_a_crawl(monkeypatch):
    """With no fit and no news due for many steps, and plenty of links waiting."""
    monkeypatch.setattr(schedule, "steps_to_fit", lambda steps: 1000)
    policy = make(["volcano"])
    visit(policy, f"{SITE}/", page("Home", [(f"/{number}", "a list") for number in range(300)]))
    policy.steps = 51 * 50
    return policy


def test_late_in_a_crawl_a_good_link_on_a_dull_page_waits_for_only_a_few_pages(monkeypatch):
    policy = late_in_a_crawl(monkeypatch)
    (new,) = visit(policy, f"{SITE}/0", page("List", [("/hot", "volcano")]))
    assert np.isfinite(new.score)
    assert f"{SITE}/hot" in walk(policy, {}, [], 8)


def test_links_that_await_their_scores_are_saved_and_never_offered_twice(monkeypatch):
    policy, restored = late_in_a_crawl(monkeypatch), make(["volcano"])
    visit(policy, f"{SITE}/0", page("List", [("/hot", "volcano"), ("/done", "volcano")]))
    visit(policy, f"{SITE}/done", page("Done"))
    restored.restore(policy.save())
    for each in (policy, restored):
        waiting = [link.url for link in each.queue() if np.isfinite(link.score)]
        assert (waiting[0], len(waiting)) == (f"{SITE}/hot", 300)
        assert each.choose(lambda host: True).url == f"{SITE}/hot"
        assert each.choose(lambda host: True).url != f"{SITE}/done"
