import os
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.support.crawl import Forage, forking
from tests.support.server import Site

pytest_plugins = [
    *(f"tests.support.{server}" for server in ("neo4j", "postgres", "redis")),
    *(f"tests.{subject}.fixtures" for subject in ("core", "dblp", "frontier", "report", "structured")),
]

# OpenBLAS's idle threads spin, in every process that imports numpy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def fork_servers():
    with forking():
        yield


@pytest.fixture
def serve():
    """`serve(pages)` starts a `Site` that lasts for the test."""
    with ExitStack() as sites:
        yield lambda *args, **options: sites.enter_context(Site(*args, **options))


@pytest.fixture
def crawl(tmp_path):
    """`crawl("XSpider", name=value, settings={...})` runs a crawl in the test's folder; see `Forage`."""
    with Forage(tmp_path) as forage:
        yield forage


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    """Some code sets variables as it loads. Later tests' commands must not inherit them."""
    with patch.dict(os.environ):
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share Neo4j or a module's fixture go to one process of a parallel run, which makes it only once."""
    for item in items:
        scopes = {definitions[-1].scope for definitions in item._fixtureinfo.name2fixturedefs.values()}
        if "neo4j_server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("neo4j"))
        elif "module" in scopes and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and the processes of a parallel run must agree on each test's name."""
    return argname if isinstance(val, bytes) else None
