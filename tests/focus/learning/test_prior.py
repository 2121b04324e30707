import json
from pathlib import Path

import numpy as np
import pytest

from crawlers.focus.learning.policy import Policy
from crawlers.focus.learning.prior import FILE, trained_prior
from crawlers.focus.learning.signals import SIGNALS
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from tests.focus.learning.sites import at, boxes, page, visit, walk

SITE = "http://site.test"
RELEASED = Path(__file__).parent / "released"
"""Learners of older formats after 8 pages of `boxes(shelves=1, each=16)`, and what they expected of each link."""


def test_the_prior_is_small_and_holds_only_numbers_and_the_names_of_its_signals():
    assert FILE.stat().st_size < 100_000
    with np.load(FILE) as arrays:
        about = json.loads(arrays["about"].tobytes())
        assert {arrays[name].dtype for name in arrays if name != "about"} == {np.dtype(np.float32)}
    assert about == {"kind": "prior", "format": 1, "layers": 3, "signals": list(SIGNALS)}


def test_signals_far_outside_its_training_give_ordinary_scores():
    scores = trained_prior().scores(np.random.default_rng(0).normal(0, 1e6, (len(SIGNALS), 200)).astype(np.float32))
    assert ((scores > -2.1) & (scores < 1.2)).all()


def test_a_link_among_links_on_the_topic_goes_before_one_among_others():
    policy = Policy(Topic(["volcano", "lava", "eruption"]), Tuning())
    hot, cold = "magma crater volcanoes zzq lava eruptions basalt", "desk chair spoon zzq window pencil ladder"
    links = [(f"/{folder}/{word}", word) for folder, words in (("b", cold), ("a", hot)) for word in words.split()]
    visit(policy, f"{SITE}/", page("Home", links))
    assert [link.url for link in policy.queue() if "zzq" in link.url] == [f"{SITE}/a/zzq", f"{SITE}/b/zzq"]


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_learner_knows_what_it_knew_and_goes_on(version):
    pages, policy = at(SITE, boxes(shelves=1, each=16)[0]), Policy(Topic(["volcano"]), Tuning())
    policy.restore((RELEASED / f"learner-{version}.bin").read_bytes())
    expected = json.loads((RELEASED / f"learner-{version}.json").read_text())
    assert {link.url: policy.predicted(link.url) for link in policy.queue()} == pytest.approx(expected, abs=1e-4)
    assert sorted(walk(policy, pages, [], 100)) == sorted(expected)
    again = Policy(Topic(["volcano"]), Tuning())
    again.restore(policy.save())
    assert again.steps == len(pages)
