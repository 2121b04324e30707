"""Kills, Ctrl-C, the budget and the run folder."""

import json
import random
import signal
import threading

from tests.core.sites import links, paths, reasons, tree
from tests.support.crawl import wait_until
from tests.support.server import RAW, Reply, redirect

IN_FLIGHT = 2 * 8
"""A host's 8 open requests, and as many pages that wait for their commit."""


def test_several_kills_lose_nothing_and_repeat_only_pages_in_flight(plain, serve):
    pages = tree(600)
    site, rng = serve(pages), random.Random(1)
    for _ in range(4):
        run, goal = plain.start(f"{site.url}/0"), len(site.hits) + rng.randrange(2, 90)
        wait_until(lambda goal=goal: len(site.hits) >= goal)
        run.kill()
        with (run.out / "items.jl.gz").open("ab") as file:
            file.write(b"\x1f\x8b\x08 half a batch")
    run = plain(f"{site.url}/0")
    assert run.code == 0
    assert paths(run, site) == sorted(pages)
    assert len(site.log) <= len(pages) + 4 * IN_FLIGHT


def test_ctrl_c_once_and_twice_say_how_to_go_on(plain, serve, crawl):
    pages, released = tree(40), threading.Event()
    stalled = pages["/2"]
    site = serve(pages | {"/2": lambda hit: released.wait(100) and stalled})

    for presses in (2, 1):
        before = site.log.count("/2")
        run = plain.start(f"{site.url}/0")
        wait_until(lambda before=before: site.log.count("/2") > before)
        assert "running" in crawl.command("status", "run").output
        run.process.send_signal(signal.SIGINT)
        wait_until(lambda run=run: "Ctrl-C again" in run.output)
        if presses == 2:
            run.process.send_signal(signal.SIGINT)
        else:
            released.set()
        assert run.wait().code == 130
        assert "To go on, run the same command again." in run.output
        assert "Traceback" not in run.output

    assert paths(plain(f"{site.url}/0"), site) == sorted(pages)
    assert crawl.command("status", "run").output.split()[2:] == [
        *("finished", "waiting", "0", "leased", "0", "done", "40", "failed", "0", "workers", "0")
    ]


def test_the_budget_counts_redirects_retries_and_resets_and_a_larger_one_goes_on(plain, serve):
    pages = {f"/r{n}": redirect(f"/p{n}") for n in range(6)} | {f"/p{n}": "page" for n in range(6)}
    pages |= {"/": links("/busy", "/reset", *(f"/r{n}" for n in range(6))), "/busy": Reply(status=500)}
    site = serve(pages | {"/reset": lambda hit: RAW})
    run = plain(site.url, max_pages=10)
    assert (run.code, len(site.log)) == (0, 10)
    assert "budget of 10 requests" in run.output

    run = plain(site.url, max_pages=100)
    assert paths(run, site) == ["/", *(f"/p{n}" for n in range(6))]
    assert len(site.log) == 1 + 12 + 4 + 4
    assert reasons(run, site).keys() == {"/busy", "/reset"}


def test_a_page_behind_several_redirects_is_stored_once_and_loops_are_named(plain, serve):
    hops = {"/a": "/page", "/b": "/page#top", "/self": "/self", "/x": "/y", "/y": "/x", "/s": "/s?phpsessid=1"}
    pages = {path: redirect(target) for path, target in hops.items()}
    site = serve(pages | {"/": links(*hops, "/page"), "/page": "page", "/s?phpsessid=1": "session"})
    run = plain(site.url)
    assert paths(run, site) == ["/", "/page", "/s"]
    assert {path: reason.partition(":")[0] for path, reason in reasons(run, site).items()} == dict.fromkeys(
        ["/self", "/x", "/y"], "redirect loop"
    )


def test_the_same_command_tries_again_what_may_pass(plain, serve):
    site = serve({"/": links("/busy", "/gone"), "/busy": Reply(status=503)})
    assert reasons(plain(site.url), site).keys() == {"/busy", "/gone"}
    site.pages["/busy"] = "back"
    run = plain(site.url)
    assert paths(run, site) == ["/", "/busy"]
    assert reasons(run, site) == {"/gone": "HTTP 404 Not Found"}
    assert site.log.count("/gone") == 1


def test_a_folder_that_is_not_this_crawls_is_refused(plain, serve, tmp_path):
    released = threading.Event()
    site = serve({"/": lambda hit: released.wait(100) and "page"})
    first = plain.start(site.url)
    wait_until(lambda: site.log)
    refusals = {"a running crawl holds": plain(site.url)}
    released.set()
    assert first.wait().code == 0
    refusals["a different start_urls"] = plain(f"{site.url}/other")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("keep")
    refusals["not from a Forage crawl"] = plain(site.url, out="mine")
    meta = first.out / "meta.json"
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"format": 99}))
    refusals["a newer Forage"] = plain(site.url)

    for cause, run in refusals.items():
        assert (run.code, len(run.output.splitlines())) == (2, 1)
        assert cause in run.output
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes.txt"]
    assert site.log == ["/"]
    assert paths(first, site) == ["/"]


def test_a_page_that_keeps_crashing_the_process_is_set_aside_alone(crawl, serve):
    pages = {f"/{n}": "page" for n in range(6)} | {"/poison": "fault in a library"}
    site = serve(pages | {"/": links(*pages)})
    settings = {"SPIDER_MODULES": "tests.core.spiders"}
    runs = [crawl("LingeringSpider", start_urls=site.url, settings=settings) for _ in range(3)]
    assert [run.code for run in runs] == [-signal.SIGSEGV, -signal.SIGSEGV, 0]
    assert len(runs[-1].items()) == 7
    assert [(row["url"], row["reason"][:9]) for row in runs[-1].failed()] == [(f"{site.url}/poison", "set aside")]
    assert "in parse_page" in (runs[-1].out / "crawl.log").read_text()
    assert [path.name for path in runs[-1].out.glob(".*")] == [".lock"]
