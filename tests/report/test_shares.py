"""What the report, `export`, `status` and `why` say of a folder that is one worker's share of a crawl."""

import argparse

from scrapy.settings import Settings

from crawlers.commands import export, status, why
from crawlers.core.sharing import place_of
from crawlers.frontier.redis_crawl import RedisCrawl
from crawlers.outputs import Task
from crawlers.report.writing import write_report
from crawlers.runs.addresses import Addresses
from crawlers.runs.history import MERGES_MARK
from crawlers.runs.ledger import Ledger
from crawlers.runs.outcome import Outcome
from tests.report.contents import words_of
from tests.report.runs import editing, run_of


def worker_of(folder):
    run = run_of(folder, [{"url": "https://site.test/"}])
    mark(run, **{"shared name": "n", "frontier": place_of("n", {"generation": "first"})})
    return run


def mark(run, **marks):
    with editing(run.folder) as db:
        for name, value in marks.items():
            Ledger(db).set_mark(name, value)


def output(capsys, module, *words, **settings):
    command = module.Command()
    command.settings = Settings(settings)
    command.perform(list(map(str, words)), argparse.Namespace(corpus=False, columns=None))
    return capsys.readouterr().out


def test_a_share_is_called_one_until_a_pass_has_brought_all_the_items(tmp_path, capsys):
    def says_so(run):
        texts = words_of(write_report(run, None)), output(capsys, export, run.folder, tmp_path / "items.jsonl")
        return ["one worker's share" in text for text in texts]

    assert says_so(run_of(tmp_path / "alone", [{"url": "https://site.test/"}])) == [False, False]
    worker = worker_of(tmp_path / "worker")
    assert says_so(worker) == [True, True]
    mark(worker, **{MERGES_MARK: 1})
    assert says_so(worker) == [False, False]


def test_status_of_a_worker_whose_crawl_redis_has_lost_or_begun_again(tmp_path, capsys, redis_server):
    run, crawl = worker_of(tmp_path / "worker"), RedisCrawl(redis_server.client, "n")

    def lines():
        return output(capsys, status, run.folder, REDIS_URL=redis_server.url).splitlines()

    assert lines() == [
        f"{run.folder} (OwnSpider): finished; a worker of the shared crawl n",
        "  this Redis does not have that crawl",
    ]
    crawl.create("OwnSpider", "first")
    assert lines()[1] == "n (OwnSpider)"
    crawl.forget(2)
    crawl.create("OwnSpider", "second")
    assert "has begun again without this folder" in lines()[1]


def test_why_does_not_speak_for_the_other_workers(tmp_path, capsys):
    run = worker_of(tmp_path / "worker")
    with editing(run.folder) as db:
        (addresses := Addresses(db)).create(db, ())
        addresses.record([Outcome(Task("https://site.test/lamp", parent="https://site.test/read-elsewhere"))])
    assert "or was found by another worker" in output(capsys, why, run.folder, "https://site.test/lamp")
    unknown = output(capsys, why, run.folder, "https://site.test/desk")
    assert "that this worker read" in unknown and "Another worker" in unknown
