import json
import pickle

import joblib
import numpy as np
import pytest
import skops.io
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from crawlers.errors import InputError, Unusable
from crawlers.focus.embeddings import embed
from crawlers.focus.goals import forms, training
from crawlers.inputs.plugins import load_named
from crawlers.spiders.focused.goal_arguments import GoalArguments
from crawlers.web.page import Page
from tests.focus.pages import BIRDS, CARS, LOGIN, RECOVERY, SEARCH, about
from tests.web.endless import prose

TEXTS, LABELS = [about(topic, n) for topic in (BIRDS, CARS) for n in range(8)], [1] * 8 + [0] * 8


def goal(**given):
    return GoalArguments.read({name: str(value) for name, value in given.items()}).make_goal()


def page(html):
    return Page("http://site.test/page", html)


def text_model(*first, last=None, texts=TEXTS, labels=LABELS):
    return make_pipeline(*first, TfidfVectorizer(), last or LogisticRegression(C=30)).fit(texts, labels)


def tells_birds_from_cars(made):
    return made.score(page(about(BIRDS, 99))) > 0.5 > made.score(page(about(CARS, 99)))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "say what to look for"),
        ({"keywords": "a", "forms": "1"}, "not both keywords and forms"),
        ({"forms": "poll"}, "choose from password/login recovery"),
        ({"schema_type": "Datset"}, "did you mean Dataset"),
        ({"classifier": "missing.pkl"}, "no file missing.pkl"),
        ({"keywords": "a", "classifier_input": "html"}, "no effect without classifier"),
        ({"goal": "no_colon"}, "expected module:name"),
        ({"goal": "no_such_module:Goal"}, "cannot import no_such_module"),
        ({"goal": "json:Missing"}, "nothing named Missing"),
        ({"goal": "json:JSONDecoder"}, "no score"),
    ],
)
def test_mistakes_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        goal(**given)


@pytest.mark.parametrize(
    ("name", "dump"),
    [
        ("m.pkl", lambda model, path: path.write_bytes(pickle.dumps(model))),
        ("m.joblib", lambda model, path: joblib.dump(model, path, compress=3)),
        ("m.skops", skops.io.dump),
        ("skops-misnamed.pkl", skops.io.dump),
    ],
)
def test_a_classifier_file_is_read_and_left_as_it_was(tmp_path, name, dump):
    dump(text_model(), tmp_path / name)
    before = (tmp_path / name).read_bytes()
    made = goal(classifier=tmp_path / name)
    assert tells_birds_from_cars(made)
    assert set(made.words[:8]) == set(BIRDS.split())
    assert (tmp_path / name).read_bytes() == before


def test_each_kind_of_classifier_input(tmp_path):
    (tmp_path / "own_steps.py").write_text("def joined(rows):\n    return [r['url'] + ' ' + r['text'] for r in rows]\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        joined = load_named("test", "own_steps:joined")
    models = [
        ("text_url", text_model(FunctionTransformer(joined), texts=[{"url": "", "text": text} for text in TEXTS])),
        ("vector", LogisticRegression(C=30).fit(np.array([embed(text) for text in TEXTS]), LABELS)),
        ("vector", LogisticRegression(C=30, solver="liblinear").fit(HashingVectorizer().transform(TEXTS), LABELS)),
    ]
    for fed, model in models:
        joblib.dump(model, tmp_path / "model")
        assert tells_birds_from_cars(goal(classifier=tmp_path / "model", classifier_input=fed))
    joblib.dump(text_model(), tmp_path / "model")
    by_markup = goal(classifier=tmp_path / "model", classifier_input="html")
    assert by_markup.score(page(f"<p class='{BIRDS}'>")) > 0.5 > by_markup.score(page(f"<p class='{CARS}'>"))


def test_classifiers_that_cannot_be_used(tmp_path):
    path, newer = tmp_path / "model", text_model()
    newer.forage_format_ = 99
    for model, cause in [
        (text_model(last=LinearSVC()), "no predict_proba"),
        (LogisticRegression().fit([[0], [1]], [0, 1]), "cannot score a page with classifier_input=text"),
        (text_model(labels=["bird"] * 8 + ["car", "van"] * 4), "name one as classifier_class"),
        (newer, "newer Forage"),
    ]:
        joblib.dump(model, path)
        with pytest.raises(InputError, match=cause):
            goal(classifier=path)
    path.write_text("not a model")
    with pytest.raises(InputError, match="cannot load"):
        goal(classifier=path)
    skops.io.dump(FunctionTransformer(json.loads), path)
    with pytest.raises(InputError, match=r"would run 'json\.loads'"):
        goal(classifier=path)


def test_another_model_under_the_same_name_is_another_goal(tmp_path):
    params = []
    for content in ("first", "second"):
        (tmp_path / "model").write_text(content)
        params.append(GoalArguments.read({"classifier": tmp_path / "model"}).model_dump(mode="json"))
    assert params[0] != params[1]


def test_the_wanted_class_can_be_named(tmp_path):
    joblib.dump(text_model(labels=["bird"] * 8 + ["car"] * 8), tmp_path / "model")
    assert tells_birds_from_cars(goal(classifier=tmp_path / "model", classifier_class="bird"))


def test_training_on_chinese_and_on_noise(tmp_path):
    birds, cars = "麻雀 羽毛 鸟巢 翅膀 飞翔", "汽车 引擎 轮胎 刹车 柴油"
    model, quality = training.train(*([about(topic, n).replace(" ", "") for n in range(8)] for topic in (birds, cars)))
    assert quality.accuracy == 1
    assert model.predict_proba(["它的羽毛和翅膀"])[0][1] > 0.5
    _, noise = training.train(*([about(BIRDS, n) for n in range(start, start + 60)] for start in (0, 60)))
    assert noise.accuracy < 0.7


def test_a_rare_wanted_class_is_still_recognised():
    def pages(topic, numbers):
        return [f"{about(topic, n)[:40]} {prose(n, 40)}" for n in numbers]

    model, _ = training.train(pages(BIRDS, range(4)), pages(CARS, range(4, 80)))
    assert model.predict(pages(BIRDS, range(100, 130))).mean() > 0.8
    assert model.predict(pages(CARS, range(100, 130))).mean() < 0.2


def test_copies_are_not_examples():
    with pytest.raises(InputError, match="3 different wanted pages, and has 1"):
        training.train(["one page"] * 9, TEXTS)


def test_the_form_model_loads_without_the_penalty_that_scikit_learn_has_removed(monkeypatch):
    def refuse_penalty(self, **parameters):
        assert "penalty" not in parameters
        initialize(self, **parameters)

    initialize = LogisticRegression.__init__
    with monkeypatch.context() as patch:
        patch.setattr(LogisticRegression, "__init__", refuse_penalty)
        model = forms._model.__wrapped__()
    assert set(model.classes_) == set(forms.LINK_WORDS)


def test_forms():
    recovery, login = goal(forms="1"), goal(forms="Login")
    assert recovery.score(page(SEARCH + RECOVERY)) > recovery.site_done_at
    assert recovery.score(page(SEARCH + LOGIN)) < 0.1
    assert recovery.score(page("<p>No form</p>")) == 0
    assert login.score(page(SEARCH + LOGIN)) > 0.9
    (form,) = recovery.extras(page(SEARCH + RECOVERY))["forms"]
    assert (form["action"], form["method"], form["fields"]) == ("http://site.test/password/reset", "POST", ["email"])


def test_odd_forms():
    made = goal(forms="password recovery")
    assert (
        made.score(page('<?xml version="1.0" encoding="koi8-r"?><form action="http://[">' + "</form>" + RECOVERY)) > 0.7
    )
    assert made.score(page(f"<table>{RECOVERY.replace('<label>', '<tr><td><label>')}</table>")) > 0.7
    assert made.score(page("<!-- <form -->")) == 0
    with pytest.raises(Unusable, match="too many forms"):
        made.score(page(SEARCH * 1001))


def test_schema_type_takes_in_subtypes_and_microdata():
    made = goal(schema_type="article")
    script = (
        '<script type="application/ld+json">{"@context": "https://schema.org", "@type": "%s", "name": "N"}</script>'
    )
    assert made.score(page(script % "NewsArticle")) == 1
    assert made.score(page(script % "Recipe" + "<p>Article</p>")) == 0
    assert made.score(page('<p itemscope itemtype="http://schema.org/Article"><b itemprop=name>N</b></p>')) == 1
    assert made.extras(page(script % "NewsArticle"))["jsonld"]["@graph"] == [{"@type": "NewsArticle", "name": "N"}]


def test_a_goal_of_ones_own(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Share:\n"
        "    words = 'half'\n"
        "    def score(self, page): return float(page.text)\n"
        "    def extras(self, page): return {'seen': {page.text}}\n"
        "def always(page): return True\n"
    )
    made = goal(goal=f"{tmp_path}/mine.py:Share")
    assert (made.score(page("0.5")), made.words, made.extras(page("x"))) == (0.5, ["half"], {"seen": ["x"]})
    for text, cause in (("7", "from 0 to 1"), ("nan", "from 0 to 1"), ("x", "ValueError")):
        with pytest.raises(Unusable, match=cause):
            made.score(page(text))
    assert goal(goal=f"{tmp_path}/mine.py:always").score(page("")) == 1
