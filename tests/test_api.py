import asyncio
import os
import subprocess
import threading

import pytest

from crawlers.api import ForageError, InputError, Run, crawl, crawl_async
from tests.support.crawl import QUICK, environment

PLAIN = QUICK | {"SPIDER_MODULES": ["tests.core.spiders"]}


@pytest.fixture(autouse=True)
def _at_home(tmp_path, monkeypatch):
    wanted = environment(tmp_path)
    for name in os.environ.keys() - wanted.keys():
        monkeypatch.delenv(name)
    for name, value in wanted.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


def in_a_loop(coroutine):
    """On a thread of its own, since Playwright may be keeping a loop running on this one."""
    results = []
    thread = threading.Thread(target=lambda: results.append(asyncio.run(coroutine)))
    thread.start()
    thread.join()
    return results[0]


def test_a_crawl_runs_inside_a_running_loop_as_in_a_notebook(web, capsys):
    async def cell():
        keywords = ["lava", "ash, grey"]
        return crawl(
            "RelevanceSpider",
            start_urls=[web["encyclopedia"]],
            keywords=keywords,
            baseline=True,
            depth=None,
            max_pages=9,
            settings=QUICK,
        )

    run = in_a_loop(cell())
    assert (run.state, run.requests, run.folder.parent.name) == ("budget", 9, "results")
    assert run.params["keywords"] == ["lava", "ash, grey"]
    assert {item["url"] for item in run.items()} == {page.url for page in run.pages()} != set()
    assert "Results are in" in capsys.readouterr().err


def test_cancelling_stops_a_crawl_in_good_order_and_the_same_call_goes_on(serve):
    release = threading.Event()
    site = serve({"/": '<a href="/slow">', "/slow": lambda hit: f'{release.wait(120)} <a href="/gone">'})
    options = {"start_urls": site.url, "out": "run", "settings": PLAIN, "quiet": True}

    async def cancelled():
        task = asyncio.create_task(crawl_async("PlainSpider", **options))
        while "/slow" not in site.log and not task.done():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        task.cancel()
        while "Stopping" not in (Run("run").folder / "crawl.log").read_text():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        release.set()
        await asyncio.wait([task])
        return task.cancelled()

    assert in_a_loop(cancelled())
    assert Run("run").state == "interrupted"
    run = crawl("PlainSpider", **options)
    assert (run.state, run.counts["items"]) == ("finished", 2)
    assert [failure.url for failure in run.failures()] == [f"{site.url}/gone"]


def test_mistakes_and_failures_are_raised_with_their_line(serve, tmp_path):
    with pytest.raises(InputError, match=r"^unknown argument start_url; did you mean start_urls\?$"):
        crawl("PlainSpider", start_url="x", settings=PLAIN)
    assert not (tmp_path / "results").exists()
    with pytest.raises(ForageError, match=r"nothing was fetched.*404"):
        crawl("PlainSpider", start_urls=serve().url, settings=PLAIN, quiet=True)


def test_a_token_in_site_headers_reaches_its_site_and_no_command_line(serve, monkeypatch):
    sent, commands, start = [], [], subprocess.Popen
    site = serve({"/": lambda hit: sent.append(hit.headers["X-Key"]) or "<p>Members only"})
    monkeypatch.setattr(subprocess, "Popen", lambda words, **how: commands.append(words) or start(words, **how))
    crawl("PlainSpider", start_urls=site.url, settings=PLAIN | {"SITE_HEADERS": {site.url: {"X-Key": "sesame"}}})
    assert sent == ["sesame"]
    assert ["sesame" in " ".join(words) for words in commands] == [False]


def test_each_entry_in_a_list_of_site_headers_is_a_header_of_its_own(serve):
    sent = []
    site = serve({"/": lambda hit: sent.append(hit.headers["X-Key"]) or "<p>Members only"})
    headers = [f"{site.url} X-Key: sesame", "other.test X-Key: barley"]
    crawl("PlainSpider", start_urls=site.url, settings=PLAIN | {"SITE_HEADERS": headers})
    assert sent == ["sesame"]
