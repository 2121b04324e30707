"""Saying what you want, and the verdicts on pages, in process."""

import random

import pytest
from safetensors.numpy import save_file

from crawlers.errors import InputError
from crawlers.focus.goals import KeywordGoal
from crawlers.focus.goals.examples import read_examples
from crawlers.focus.goals.sentences import content_words
from crawlers.focus.goals.terms import Terms
from crawlers.focus.goals.topic import Example, TopicGoal
from crawlers.focus.goals.wording import Wording
from crawlers.focus.judging.evidence import assessment_of, evidence_of
from crawlers.focus.judging.judge import Judge
from crawlers.runs.outlook import Outlook
from crawlers.spiders.focused.goal_arguments import GoalArguments
from crawlers.web.page import Page
from tests.focus.articles import CAKE, TRAINS, VOLCANOES, article, site_pages
from tests.focus.tiny_models import WORDS, bert_model, static_model, with_tokenizer


def verdicts(goal, pages, min_score=0.5):
    judge = Judge(min_score)
    for path, html in pages.items():
        page = Page(f"http://a{path}", html)
        judge.add(page.url, page.title, evidence_of(page, goal, assessment_of(page, goal)), None)
    judge.learn()
    return {url.removeprefix("http://a"): verdict for url, verdict in judge.verdicts()}


def finds(goal, pages):
    return {path for path, verdict in verdicts(goal, pages).items() if verdict.relevant}


@pytest.mark.parametrize(
    ("keyword", "text", "language", "count"),
    [
        ("volcano", "Volcanoes, and a volcano's rim", "en", 2),
        ("lava flows", "a lava-flow; lava flowing", "", 2),
        ("cat", "concatenate category", "en", 0),
        ("Zertifikat", "Zertifikate und Zertifikaten", "de-CH", 2),
        ("Haus", "die Häuser und das Dorf", "", 1),
        ("Haus", "die Häuser, das Dorf und der Wald sind nicht von hier", "en", 1),
        ("сертификат", "нет сертификатов", "en", 1),
        ("volcano", "volcanoes", "xx", 1),
        ("=volcano", "volcanoes and a volcano", "en", 1),
        ('"volcano"', "volcanoes", "en", 0),
        ("volcan*", "volcanic volcanology, supervolcano", "en", 2),
        ("A*", "a and A* search", "en", 1),
        ("io", "iOS", "en", 0),
        ("C++", "modern c++17", "en", 1),
        ("python", "用Python写", "zh", 1),
        ("火山", "活火山の噴火", "ja", 1),
    ],
)
def test_forms_of_a_keyword(keyword, text, language, count):
    assert sum(Terms([keyword]).mentions(Wording(text, language), 9).values()) == count


def test_any_keyword_is_found_in_its_own_spelling():
    rng = random.Random(3)
    for _ in range(500):
        keyword = "a" + "".join(rng.choices("aZ9 -+.(\\[*éß学テİ_я", k=rng.randrange(8)))
        assert Terms([keyword]).mentions(Wording(f"x {keyword} y", rng.choice(["", "de", "ru", "ja"]))), keyword


def test_a_word_is_what_a_reader_sees():
    goal = KeywordGoal(["gannet"])
    assert goal.score(Page("http://a/", "<p><span>G</span>annets dive</p>")) > 0
    assert goal.score(Page("http://a/", "<p>gan</p><p>net</p><nav>gannet</nav>")) == 0


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("How do stars die?", ["stars", "die"]),
        ("wie die Vulkane ausbrechen", ["Vulkane", "ausbrechen"]),
        ("Node.js and C++: a user's guide.", ["Node.js", "C++", "user", "guide"]),
        ("メールサーバの設定", ["メールサーバ", "設定"]),
        ("The Who", ["The", "Who"]),
        ("wie man eine Firewall einrichtet", ["Firewall", "einrichtet"]),
        ("comment filtrer l'eau d'un puits", ["filtrer", "eau", "puits"]),
        ("el mercado de trabajo", ["mercado", "trabajo"]),
        ("как мне настроить гитару", ["настроить", "гитару"]),
        ("a man in the cold war", ["man", "cold", "war"]),
        ("war in Europe", ["war", "Europe"]),
        ("fire and computer systems", ["fire", "computer", "systems"]),
    ],
)
def test_the_words_of_a_sentence(sentence, words):
    assert content_words(sentence) == words


@pytest.mark.parametrize(
    "said",
    [
        {"keywords": ["volcano", "lava", "eruption"]},
        {"keywords": ["how volcanoes erupt"]},
        {"topic": "how volcanoes erupt"},
        {"topic": "how volcanoes erupt", "keywords": ["magma"]},
        {"examples": [Example(title, text) for title, text in list(VOLCANOES.items())[:2]]},
    ],
    ids=str,
)
def test_only_distinct_pages_about_the_topic_are_relevant(said):
    judged = verdicts(TopicGoal(**said), site_pages())

    assert {path for path, verdict in judged.items() if verdict.relevant} == {f"/v{n}" for n in range(len(VOLCANOES))}
    assert judged["/"].reason.startswith("a list of links")
    assert judged["/cake"].score < 0.2
    assert judged["/cake"].score <= judged["/mention"].score < 0.5
    copies = {path: verdict.duplicate_of for path, verdict in judged.items() if verdict.duplicate_of}
    assert copies == {"/print": "http://a/v0", "/short": "http://a/v1"}


def test_a_site_with_nothing_on_the_topic_has_no_find_and_one_with_nothing_else_has_no_other():
    goal = TopicGoal(topic="how volcanoes erupt")
    trains, volcanoes = ({f"/{t}": article(t, text) for t, text in each.items()} for each in (TRAINS, VOLCANOES))
    assert finds(goal, trains) == set()
    assert finds(goal, volcanoes) == set(volcanoes)


def test_a_negative_keyword_counts_against_a_topic():
    pages = site_pages()
    assert finds(TopicGoal(topic="volcanoes"), pages) - finds(TopicGoal(["-caldera"], "volcanoes"), pages) == {"/v2"}


def test_the_canonical_page_is_the_original_unless_it_lacks_what_is_wanted():
    goal, (title, text) = TopicGoal(["volcano", "lava"]), next(iter(VOLCANOES.items()))
    names = '<link rel="canonical" href="/a">'
    late = verdicts(goal, {"/a?page=all": article(title, text, names), "/a": article("Same", text[:300])})
    assert [(each.relevant, each.duplicate_of) for each in late.values()] == [(False, "http://a/a"), (True, None)]
    assert finds(goal, {"/a": article("Cake", CAKE), "/b": article(title, text, names)}) == {"/b"}
    front = '<link rel="canonical" href="/">'
    assert len(finds(goal, {f"/{t}": article(t, text, front) for t, text in VOLCANOES.items()})) == len(VOLCANOES)


def test_examples_as_people_name_them(tmp_path):
    one, two = tmp_path / "saved page.html", tmp_path / "notes.txt"
    one.write_text("<p>Lava</p>")
    two.write_text("Lava is molten rock.\nIt flows downhill.\n")
    (tmp_path / "urls.csv").write_text("title,url\nLava,https://a.org/x\n")
    (tmp_path / "list.txt").write_text("saved page.html\n\nhttps://a.org/x\n")
    assert read_examples(f"{one},{two}") == read_examples(f"{one}, {two}") == [str(one), str(two)]
    assert read_examples("https://a.org/x,y https://b.org/,https://c.org/") == [
        "https://a.org/x,y",
        "https://b.org/",
        "https://c.org/",
    ]
    assert read_examples(str(tmp_path / "urls.csv")) == ["https://a.org/x"]
    assert read_examples(str(tmp_path / "list.txt")) == [str(one), "https://a.org/x"]
    assert len(read_examples(str(tmp_path))) == 4


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"topic": " ?"}, "say in words"),
        ({"topic": "https://a.org/"}, "give it as like"),
        ({"like": "missing.html"}, "there is no file missing.html"),
        ({"like": "volcanoes"}, "give the URLs or files"),
        ({"topic": "lava", "forms": "login"}, "not both topic and forms"),
        ({"forms": "login", "embeddings": "a/b"}, "embeddings has no effect"),
        ({"topic": "lava", "embeddings": "./no/such/folder"}, "neither a folder"),
        ({"topic": "lava", "max_time": "soon"}, "no length of time"),
    ],
)
def test_mistakes_are_named(given, cause):
    with pytest.raises(InputError, match=cause):
        GoalArguments.read(given)


def test_lengths_of_time():
    times = [GoalArguments.read({"topic": "a", "max_time": each}).max_time for each in ("90", "1h30m", "2 Minutes")]
    assert times == [90, 5400, 120]


@pytest.mark.parametrize(
    ("advice", "cases"),
    [
        ("is likely to pay", [(40, 9, 30), (20, 1, 9), (500, 25, 99), (5, 2, 2)]),
        ("unlikely to pay", [(59, 0, 30), (93, 1, 30), (500, 10, 99)]),
        ("another goal", [(20, 0, 0), (500, 0, 0)]),
        ("too little to tell", [(0, 0, 0), (5, 0, 0), (5, 1, 1), (20, 0, 9), (58, 0, 30), (92, 1, 30), (500, 24, 99)]),
    ],
)
def test_the_outlook(advice, cases):
    assert [case for case in cases if advice not in str(Outlook(*case))] == []


GERMAN = {"/v": article("Vulkan", "Der Vulkan und der Vulkan"), "/k": article("Kuchen", "Der Kuchen und der Kuchen")}


def test_a_table_of_contents_under_its_heading_is_no_find():
    entries = "".join(f'<li><a href="/v{number}">Volcano {number}</a>' for number in range(6))
    pages = site_pages() | {"/toc": f'<title>Volcanoes</title><h1>Volcanoes</h1><ul class="toc">{entries}</ul>'}
    verdict = verdicts(TopicGoal(topic="volcanoes"), pages)["/toc"]
    assert not verdict.relevant and verdict.reason.startswith("a list of links")


@pytest.mark.parametrize("make", [static_model, bert_model])
def test_a_model_in_a_folder_finds_pages_in_another_language(tmp_path, make):
    assert finds(TopicGoal(topic="volcano", embeddings=make(tmp_path)), GERMAN) == {"/v"}


def test_a_model_that_cannot_be_run_is_refused(tmp_path):
    model = with_tokenizer(tmp_path)
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        TopicGoal(topic="volcano", embeddings=str(model))
    (model / "model.safetensors").write_text("damaged")
    with pytest.raises(InputError, match="cannot load the model"):
        TopicGoal(topic="volcano", embeddings=str(model))
    save_file({"first": WORDS, "second": WORDS}, model / "model.safetensors")
    with pytest.raises(InputError, match=r"has no config\.json"):
        TopicGoal(topic="volcano", embeddings=str(model))
    (model / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(InputError, match="of the type mpnet"):
        TopicGoal(topic="volcano", embeddings=str(model))


LAVA = "<p>The volcano threw out lava and ash all night, and the eruption of the volcano went on for days.</p>"


def teaser(number, tag="div", href="/posts/{}"):
    return f'<{tag}><h2><a href="{href.format(number)}">Night {number}</a></h2>{LAVA}</{tag}>'


@pytest.mark.parametrize(
    ("html", "is_find"),
    [
        (f"<h1>Archive</h1>{teaser(1)}{teaser(2)}", False),
        (f"{teaser(1)}<h2>Later</h2>{LAVA}{teaser(2)}{teaser(3)}", False),
        (f"<h1>Archive</h1>{teaser(1, 'article')}", False),
        (f"<h1>The best nights</h1>{LAVA * 2}{teaser(1)}{teaser(2)}", True),
        (f"<h1>Links</h1>{teaser(1, href='http://b/{}')}{teaser(2, href='http://b/{}')}", True),
        (f"<title>Night 1</title><h1>Diary</h1>{teaser(1, 'article')}", True),
        (f"<article><h2><a href='/series'>Series</a></h2><h1>The last night</h1>{LAVA}</article>", True),
        (f"<h1>Guide</h1>{teaser(1)}<h2>Ash</h2>{LAVA}<h2>Gas</h2>{LAVA}", True),
    ],
)
def test_a_list_of_teasers_is_no_find(html, is_find):
    verdict = verdicts(TopicGoal(["volcano", "eruption"]), {"/page": html})["/page"]
    assert (verdict.relevant, verdict.reason.startswith("a list of teasers")) == (is_find, not is_find)


def test_a_post_is_no_copy_of_the_list_that_shows_all_of_it():
    text = "".join(LAVA.replace("days", f"{number} days") for number in range(9))
    front = f"<title>Diary</title><h1>Diary</h1>{teaser(1, 'article').replace(LAVA, text)}"
    pages = {"/": front, "/posts/1": f"<title>Night 1 | Diary</title><h1>Night 1</h1>{text}"}
    assert finds(TopicGoal(["volcano", "eruption"]), pages) == {"/posts/1"}


@pytest.mark.parametrize(
    "links",
    [
        '<p>Next: <a href="/a">A volcano and its lava</a></p>',
        '<ul><li>← Previous<br><a href="/a">A volcano and its lava</a></ul>',
        '<p>Next: <a href="/a">Volcano</a>, Previous: <a href="/b">Lava</a>, Up: <a href="/c">Earth</a>'
        ' [<a href="/d">Contents</a>][<a href="/e">Index</a>]</p>',
    ],
)
def test_links_that_only_a_label_marks_as_neighbours_earn_nothing(links):
    goal, text = KeywordGoal(["volcano", "lava"]), "<h1>Cake</h1><p>Stir the flour into the eggs, and bake it.</p>"
    for html in (text + links, links + text):
        assert assessment_of(Page("http://a/cake", html), goal).about == 0
    assert assessment_of(Page("http://a/cake", f'{text}<p>Next, see <a href="/a">a volcano</a>.</p>'), goal).about > 0
