"""Verdicts through real crawls: every output agrees, a run is judged again, and a crawl stops when it has enough."""

import csv
import time

import pytest

from crawlers.api import InputError, Run
from tests.focus.articles import VOLCANOES, article, site_pages
from tests.report.contents import words_of
from tests.web.endless import html, prose


def agreed_finds(run):
    """The paths of the relevant pages, once pages.csv, `Run` and the items file are seen to say the same."""
    with (run.out / "pages.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            (row["url"], float(row["score"]), row["relevant"] == "1", row["reason"], row["duplicate_of"] or None)
            for row in csv.DictReader(file)
        ]
    fields = ("url", "score", "relevant", "reason", "duplicate_of")
    assert rows == [tuple(getattr(page, name) for name in fields) for page in Run(run.out).pages()]
    assert sorted(rows) == sorted(tuple(map(item.get, fields)) for item in run.items())
    assert all(item["text"] for item in run.items() if item["relevant"])
    finds = {url.rpartition("/")[2] for url, _, relevant, *_ in rows if relevant}
    assert Run(run.out).counts["relevant pages"] == len(finds)
    return finds


def test_a_topic_is_crawled_judged_again_and_resumed(crawl, serve):
    pages = site_pages()
    # The first of two copies is the original, so the way to the print version leads through its article.
    pages["/"] = pages["/"].replace('href="/print"', 'href="/v0"')
    pages["/v0"] += '<nav><a href="/print">Print</a></nav>'
    site = serve(pages | {"/": f'{pages["/"]}<a href="/index.html">Home</a>', "/index.html": pages["/"]})
    goal = {"start_urls": site.url, "keywords": "how volcanoes erupt", "settings": {"REPORT_ENABLED": True}}

    run = crawl("RelevanceSpider", **goal)

    assert 'Reading "how volcanoes erupt" as a topic' in run.output
    assert "Found 3 relevant pages" in run.output
    assert agreed_finds(run) == {"v0", "v1", "v2"}
    assert {"print", "short"} <= {page.url.rpartition("/")[2] for page in Run(run.out).pages() if page.duplicate_of}
    requests = len(site.log)

    judged = crawl.command("judge", str(run.out), "-a", "topic=railways and trains", fork=False)
    assert "Found 2 relevant pages" in judged.output and "Warning" not in judged.output
    assert agreed_finds(run) == {"t0", "t1"}
    top = words_of(run.out / "report.html")
    assert "railways and trains" in top and "judged again" in top and "Found 3 relevant" not in top
    assert Run(run.out).judge(min_score=1) == 0
    assert "with min_score=1." in words_of(run.out / "report.html")
    assert Run(run.out).judge(like=[f"{site.url}/t0", f"{site.url}/t1"]) == 2
    with pytest.raises(InputError, match="not among this run's pages"):
        Run(run.out).judge(like=f"{site.url}/elsewhere")
    assert agreed_finds(run) == {"t0", "t1"}

    resumed = crawl("RelevanceSpider", **goal)
    assert "last judged by another goal" in resumed.output
    assert agreed_finds(resumed) == {"v0", "v1", "v2"}
    assert "judged again" not in words_of(run.out / "report.html")
    assert len(site.log) == requests


@pytest.mark.parametrize("spider", ["RelevanceSpider", "AntSpider"])
def test_examples_are_fetched_once_and_one_that_fails_is_named(crawl, serve, tmp_path, spider):
    site = serve(site_pages())
    (tmp_path / "saved.html").write_text(article("Calderas", VOLCANOES["Calderas"]))
    goal = {"start_urls": site.url, "like": f"{site.url}/v0, {site.url}/gone, {tmp_path / 'saved.html'}"}

    assert f"Going on without the example {site.url}/gone" in crawl(spider, **goal, max_pages=6).output
    run = crawl(spider, **goal, max_pages=50)

    assert run.code == 0, run.output
    assert len(agreed_finds(run)) == 3
    assert site.log.count("/v0") == 1


def test_a_crawl_stops_when_it_has_enough_finds_nothing_or_runs_out_of_time(crawl, serve):
    texts = list(VOLCANOES.values())

    def answer(hit):
        if hit.path == "/robots.txt":
            return None
        number = int(hit.path.strip("/") or 0)
        time.sleep(0.1 * (number > 12))
        if number < 3:
            return f'{article(f"Part {number}", texts[number])}<a href="/{number + 1}">On</a>'
        return html(prose(number), f"/{number + 1}")

    goal = {"start_urls": serve(answer).url, "topic": "volcanoes"}

    enough = crawl("RelevanceSpider", **goal, max_relevant=2)
    assert "Stopped at max_relevant=2" in enough.output
    assert "a larger budget is likely to pay" in enough.output
    assert (enough.code, len(agreed_finds(enough)), Run(enough.out).state) == (0, 2, "budget")

    dry = crawl("RelevanceSpider", **goal, patience=5)
    assert "Stopped at patience=5" in dry.output
    assert len(dry.items()) == 8

    assert "Stopped at max_time=0.3" in crawl("RelevanceSpider", **goal, max_time="0.3s").output
