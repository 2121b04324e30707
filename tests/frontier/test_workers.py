"""Several workers on one crawl, through a real Redis."""

import signal
import threading
import time
from itertools import pairwise

import pytest

from tests.core.sites import links, robots, tree
from tests.support.crawl import free_port, wait_until
from tests.support.redis import PASSWORD
from tests.support.server import RAW


@pytest.fixture
def worker(plain, redis_server):
    def start(url, out, lease=30, **options):
        return plain.start(
            url, out=out, env={"REDIS_URL": redis_server.url}, settings={"REDIS_LEASE_SECONDS": lease}, **options
        )

    return start


def gated(site, redis_server, workers):
    """Hold the first page back until all workers have joined."""
    page = site.pages["/0"]

    def joined():
        return sum(map(redis_server.client.zcard, redis_server.client.keys("*:workers"))) == workers

    site.pages["/0"] = lambda hit: wait_until(joined) and page
    return site


def test_the_budget_and_crawl_delay_hold_across_workers(worker, serve, redis_server, crawl):
    site = gated(serve(tree(40) | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 1")}), redis_server, 3)
    runs = [worker(f"{site.url}/0", f"w{n}", max_pages=6, crawl_name="slow") for n in range(3)]
    assert [run.wait().code for run in runs] == [0, 0, 0]
    assert len(site.log) == len(set(site.log)) == sum(len(run.items()) for run in runs) == 6
    assert min(later.time - earlier.time for earlier, later in pairwise(site.hits)) >= 1
    assert all(PASSWORD not in run.output + (run.out / "crawl.log").read_text() for run in runs)

    status = crawl.command("status", env={"REDIS_URL": redis_server.url}).output.split()
    assert dict(zip(status[::2], status[1::2], strict=True)) == {
        "slow": "(PlainSpider)", "waiting": "13", "leased": "0", "done": "6", "failed": "0", "workers": "0"
    }  # fmt: skip


def test_a_paused_redis_stalls_neither_downloads_nor_ctrl_c(worker, serve, redis_server):
    is_paused, was_read = threading.Event(), threading.Event()

    def large(hit):
        """More than the sockets hold, so the write ends only if the crawl goes on reading."""
        is_paused.wait(60)
        time.sleep(0.5)
        hit.handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % 2**25 + b" " * (2**25 - 1))
        was_read.set()
        return RAW

    site = serve({"/": links("/large", "/quick"), "/large": large, "/quick": lambda hit: is_paused.wait(60) and "page"})
    run = worker(site.url, "run", lease=2)
    wait_until(lambda: len(site.log) == 3)
    with redis_server.paused():
        is_paused.set()
        assert was_read.wait(20)
        run.process.send_signal(signal.SIGINT)
        assert "Redis is not responding" in run.wait(20).output
    assert "Traceback" not in run.output
    site.pages["/large"] = "page"
    assert len(worker(site.url, "run", lease=2).wait().items()) == 3


def test_a_request_that_keeps_killing_workers_is_set_aside_alone(worker, serve):
    slow = {f"/{n}": lambda hit: time.sleep(0.3) or "page" for n in range(3)}
    site = serve(slow | {"/": links(*slow, "/poison"), "/poison": "crash the process"})
    codes = []
    while len(codes) < 7 and 0 not in codes:
        run = worker(site.url, "run", lease=1).wait()
        codes.append(run.code)
    assert codes == [9, 9, 9, 9, 0]
    assert len(run.items()) == 4
    assert [(row["url"], row["reason"][:9]) for row in run.failed()] == [(f"{site.url}/poison", "set aside")]


def test_init_levels_touch_only_their_own_crawl(worker, serve, redis_server):
    site, client = serve(tree(10)), redis_server.client
    client.mset({"someone-elses": 1, "forage:{other}:seen": 1})

    def requests_of(out, **options):
        before = len(site.log)
        assert worker(f"{site.url}/0", out, crawl_name="mine", **options).wait().code == 0
        return len(site.log) - before

    assert requests_of("a", max_pages=3) == 3
    client.hset("forage:{mine}:images", "image x", "1")
    assert requests_of("b", init_level=1) == 0
    assert requests_of("c", init_level=2) == 10
    assert client.exists("forage:{mine}:images")
    assert "a crawl that Redis no longer has" in worker(f"{site.url}/0", "a", crawl_name="mine").wait().output
    assert requests_of("d", init_level=3) == 10
    assert not client.exists("forage:{mine}:images")
    assert client.exists("someone-elses", "forage:{other}:seen") == 2


def test_a_redis_that_is_not_there_gives_one_line_before_any_request(plain, serve, tmp_path):
    site = serve({"/": "page"})
    run = plain(site.url, env={"REDIS_URL": f"redis://:{PASSWORD}@127.0.0.1:{free_port()}"})
    assert (run.code, len(run.output.splitlines()), site.hits) == (1, 1, [])
    assert "cannot connect to Redis" in run.output
    assert not run.out.exists()
