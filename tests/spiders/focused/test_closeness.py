"""The model that `embeddings` names reads links too."""

import itertools

import pytest

from crawlers.focus.goals import encoders
from crawlers.focus.goals.topic import TopicGoal
from tests.focus.learning.sites import page
from tests.focus.tiny_models import bert_model, static_model

WANTED = {f"/{n}" for n in range(7, 100, 20)}


@pytest.mark.parametrize("processes", [0, 1])
def test_links_that_only_the_named_model_understands_come_first_also_after_a_resume(crawl, serve, tmp_path, processes):
    links = [(f"/{n}", f"{'zzq' if f'/{n}' in WANTED else 'zzx'} {n}") for n in range(100)]
    site = serve({"/": page("Home", links)} | {path: page(f"Note {path}") for path, _ in links})
    goal = {"start_urls": site.url, "topic": "volcano", "embeddings": static_model(tmp_path, synonym="zzq")}
    settings = {"READER_PROCESSES": processes}
    crawl("RelevanceSpider", max_pages=1, settings=settings, **goal)
    crawl("RelevanceSpider", max_pages=5, settings=settings, **goal)
    assert len(site.log) == 5 and set(site.log[1:]) < WANTED

    crawl("RelevanceSpider", out="without", max_pages=5, use_link_text=0, settings=settings, **goal)
    assert not set(site.log[6:]) & WANTED


@pytest.mark.parametrize("make", [static_model, bert_model])
def test_anchors_that_are_read_together_mean_what_each_does_alone(tmp_path, make):
    encoder = encoders.load_encoder(make(tmp_path))
    texts = [" ".join(words) for n in (1, 2, 5) for words in itertools.product(("vulkan", "kuchen", "und"), repeat=n)]
    together = encoder.of_anchors([*texts, "", "12", "→"])
    assert list(together) == texts
    assert [together[text] for text in texts] == [pytest.approx(encoder.of_topic(text), abs=1e-4) for text in texts]


def test_a_page_with_too_many_new_anchors_has_none_read(tmp_path, monkeypatch):
    goal = TopicGoal(topic="volcano", embeddings=bert_model(tmp_path))
    monkeypatch.setattr(encoders, "ANCHOR_WORK", 1000)  # A token passes through 136 weights.
    menu, own = [f"kuchen {n}" for n in range(3)], [f"vulkan {n}" for n in range(3)]
    assert goal.closeness_of([*menu, *own]) is None
    assert list(goal.closeness_of(menu)) == menu
    closeness = goal.closeness_of([*menu, *own])
    assert min(map(closeness.get, own)) > max(map(closeness.get, menu))


def test_the_built_in_model_leaves_anchors_to_the_learner():
    assert TopicGoal(topic="volcano").closeness_of(["Volcanoes"]) is None
