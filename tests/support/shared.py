"""Real pages and records from `../shared/data`, and programs that tests need, where they exist."""

import os

import pytest

from tests.support.crawl import ROOT

DATA = ROOT.parent / "shared" / "data"


def shared(*parts):
    """A path in the real data. Skips the test where that is absent."""
    path = DATA.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"../shared/data/{'/'.join(parts)} is not here")
    return path


def missing(advice):
    """A program that the test needs is not installed: a failure in CI, a skip elsewhere."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(advice)
