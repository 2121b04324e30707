import asyncio
import logging
import mmap
import os
import random
import signal
import time
import weakref
import zlib

import pytest

from crawlers.errors import TooLarge, Unusable
from crawlers.processes import child, pool
from crawlers.processes.cores import quota
from crawlers.processes.limits import MIB, Limits
from crawlers.processes.pool import Pool
from crawlers.sitemaps.parser import NotASitemap

LIMITS = Limits(30, 100 * MIB)


def obey(order):
    match order:
        case "hang":
            time.sleep(600)
        case "swell":
            held = [b"x" * MIB * 10 for _ in range(150)]  # more than the freed heap that a fork may inherit
            time.sleep(5)
            return len(held)
        case "swell and abort":
            held = mmap.mmap(-1, 90 * MIB, mmap.MAP_PRIVATE)  # Earlier tests' freed heap would hide the growth.
            for _ in range(90):
                held.write(b"x" * MIB)
            os.kill(os.getpid(), signal.SIGABRT)
        case "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "refuse":
            raise NotASitemap("it is empty")
        case "fail":
            raise KeyError("lava")
        case "log":
            logging.getLogger("mine").warning("%d%% read", 50)
        case float():
            time.sleep(order)
            return os.getpid()
    return order


class Counting:
    def __init__(self):
        self.calls = 0

    def __call__(self, _):
        self.calls += 1
        return self.calls


class Littering:
    """Each call leaves a cycle behind, and tells how many of the earlier ones are left."""

    def __init__(self):
        self.left = []

    def __call__(self, _):
        count = sum(each() is not None for each in self.left)
        page = Counting()
        page.itself = page
        self.left.append(weakref.ref(page))
        return count


def with_pool(work, size=2, **options):
    async def run():
        readers = Pool(size, **options)
        try:
            return await work(readers)
        finally:
            pids = readers.pids
            readers.close()
            for pid in pids:
                with pytest.raises(ProcessLookupError):
                    os.kill(pid, 0)

    return asyncio.run(run())


def all_of(readers, orders, limits=LIMITS):
    return asyncio.gather(*(readers.call(obey, order, limits) for order in orders), return_exceptions=True)


def test_what_a_page_leaves_behind_is_freed_before_the_next():
    async def work(readers):
        reader = Littering()
        return [await readers.call(reader, number, LIMITS) for number in range(6)]

    counts = with_pool(work, size=1)
    assert counts[1:] == [counts[1]] * 5


def test_calls_of_any_size_arrive_whole_however_many_wait():
    rng = random.Random(1)
    orders = [rng.randbytes(rng.choice([10, 70_000, MIB, 3 * MIB, 9 * MIB])) for _ in range(25)]

    async def work(readers):
        async def one_by_one(some):
            return [await readers.call(zlib.crc32, order, LIMITS) for order in some]

        return await asyncio.gather(*(one_by_one(orders[start::5]) for start in range(5)))

    assert with_pool(work, size=1) == [list(map(zlib.crc32, orders[start::5])) for start in range(5)]


def test_a_bad_call_costs_only_itself(caplog):
    large = "x" * 5 * MIB
    orders = [1, "swell", large, "crash", "refuse", "fail", "log", 2]
    one, swell, echo, crash, refuse, fail, _, two = with_pool(lambda readers: all_of(readers, orders))
    assert (one, echo, two) == (1, large, 2)
    assert (type(swell), str(swell)) == (TooLarge, "too large to read: it takes more than 100 MiB of memory")
    assert str(crash).startswith("crashed its reader: Segmentation fault")
    assert (type(refuse), str(refuse), refuse.retryable) == (NotASitemap, "not a sitemap: it is empty", False)
    assert (type(fail), "in obey" in fail.__notes__[0]) == (KeyError, True)
    assert ("mine", logging.WARNING, "50% read") in caplog.record_tuples


@pytest.mark.skipif(not child.CAN_FORK, reason="a new interpreter starts with the peak of the tests")
def test_a_parser_that_aborts_for_want_of_memory():
    (failure,) = with_pool(lambda readers: all_of(readers, ["swell and abort"]))
    assert isinstance(failure, TooLarge)


def test_a_hanging_call_runs_out_of_time():
    hang, after = with_pool(lambda readers: all_of(readers, ["hang", 1], Limits(0.5, 0)))
    assert (type(hang), str(hang), after) == (Unusable, "too slow to read: it takes more than 0.5 s", 1)


def test_a_hanging_call_holds_up_no_others(monkeypatch):
    async def work(readers):
        hanging = all_of(readers, ["hang"])
        return await all_of(readers, [1, 2]), hanging.done()

    monkeypatch.setattr(pool, "STUCK_SECONDS", 0.1)
    assert with_pool(work, size=1) == ([1, 2], False)


def test_a_killed_process_costs_nothing_and_ctrl_c_does_not_reach_it():
    async def work(readers):
        pid = await readers.call(obey, 0.0, LIMITS)
        os.kill(pid, signal.SIGINT)
        os.kill(pid, signal.SIGTERM)
        assert await readers.call(obey, 0.0, LIMITS) == pid
        os.kill(pid, signal.SIGKILL)
        return await all_of(readers, [1, 2, 3])

    assert with_pool(work) == [1, 2, 3]


def test_it_grows_only_under_load_and_up_to_its_size():
    async def work(readers):
        first = set(await all_of(readers, [0.0] * 10))
        for _ in range(40):
            if len(later := set(await all_of(readers, [0.02] * 8))) > 1:
                break
        return len(first), len(later), len(readers.pids)

    assert with_pool(work) == (1, 2, 2)


@pytest.mark.parametrize("way", ["fork", "no fork", "keeps state"])
def test_a_function_is_sent_once(way, monkeypatch):
    async def work(readers):
        first, second = Counting(), Counting()
        return [await readers.call(each, None, LIMITS) for each in (first, first, second, second)]

    monkeypatch.setattr(child, "CAN_FORK", child.CAN_FORK and way != "no fork")
    assert with_pool(work, keeps_state=way == "keeps state") == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 1.5),
        ({"a/cpu.max": "200000 100000\n", "a/b/cpu.max": "max 100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, float("inf")),
    ],
)
def test_the_quota_of_a_control_group(files, cores, tmp_path):
    for name, text in (files | {"membership": "0::/a/b\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert quota(tmp_path / "membership", tmp_path) == cores
