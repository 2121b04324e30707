from crawlers.db import sqlite
from crawlers.focus import tables
from crawlers.focus.learning import policy as policies
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.frontier.base import Settlement
from crawlers.frontier.sqlite import SqliteFrontier
from crawlers.outputs import Task
from crawlers.spiders.focused.strategies import Learning
from crawlers.web.page import Page


def test_a_link_that_was_let_go_comes_back_only_from_a_page_that_stands_out(tmp_path, monkeypatch):
    monkeypatch.setattr(policies, "MAX_WAITING", 90)
    db = sqlite.connect(tmp_path / "state.sqlite")
    db.executescript(tables.SCHEMA)
    frontier, policy = SqliteFrontier(db), policies.Policy(Topic(["lava"], embeddings=False), Tuning())
    guide = Learning(db, frontier, lambda url, parent: 0.0, policy)

    def visit(name, reward, targets):
        page = Page(f"http://a.test/{name}", "".join(f'<a href="{url}">more</a>' for url in targets))
        step = tables.Step(page.url, page.url, 0, reward, "", [])
        outputs = guide.follow(step, [(link.url, link) for link in page.links], lambda url: True)
        frontier.settle([Settlement(found=[output for output in outputs if isinstance(output, Task)])])
        return {link.url for link in policy.queue()}

    urls, fresh = {f"http://a.test/{n}" for n in range(120)}, "http://a.test/fresh"
    let_go = min(urls - visit("list", 0.0, sorted(urls)))
    assert visit("dull", 0.0, [let_go, fresh]) & {let_go, fresh} == {fresh}
    assert frontier.tally().waiting == 121
    assert let_go in visit("rich", 0.8, [let_go])
    for number in range(20):
        held = visit(f"as-rich-{number}", 0.8, [])
    let_go = min(urls - held)
    assert let_go not in visit("ordinary", 0.8, [let_go])
    assert let_go in visit("richer", 0.9, [let_go])


def test_a_link_that_is_let_go_at_once_is_queued_with_its_own_score(tmp_path, monkeypatch):
    monkeypatch.setattr(policies, "MAX_WAITING", 90)
    db = sqlite.connect(tmp_path / "state.sqlite")
    db.executescript(tables.SCHEMA)
    policy = policies.Policy(Topic(["lava"], embeddings=False), Tuning())
    guide = Learning(db, SqliteFrontier(db), lambda url, parent: 0.0, policy)
    page = Page("http://a.test/", "".join(f"<p><a href=/{n}>{'lava' if n < 90 else 'tax'}</a>" for n in range(120)))
    step = tables.Step(page.url, page.url, 0, 0.0, "", [])
    outputs = list(guide.follow(step, [(link.url, link) for link in page.links], lambda url: True))
    held = {link.url for link in policy.queue()}
    let_go = [task for task in outputs if isinstance(task, Task) and task.url not in held]
    lava, tax = ([task.priority for task in let_go if task.data["anchor"] == word] for word in ("lava", "tax"))
    assert min(lava) > max(tax)
