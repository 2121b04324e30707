"""Debian 12's Python 3.11.2 keeps what the failed last round of a possessive group took, unless it is atomic."""

import importlib
import pkgutil
import re
from re import _constants as codes
from re import _parser

import pytest

import crawlers
import pipelines

ONE_STEP = {codes.LITERAL, codes.NOT_LITERAL, codes.IN, codes.ANY, codes.ATOMIC_GROUP}


def is_safe(part):
    if isinstance(part, tuple) and part and part[0] is codes.POSSESSIVE_REPEAT:
        repeated = part[1][2]
        if len(repeated) != 1 or repeated[0][0] not in ONE_STEP:
            return False
    return all(map(is_safe, part)) if isinstance(part, tuple | list | _parser.SubPattern) else True


def patterns():
    for package in (crawlers, pipelines):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for value in vars(importlib.import_module(found.name)).values():
                members = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
                yield from (member for member in members if isinstance(member, re.Pattern))


@pytest.mark.parametrize(("pattern", "expected"), [("x(?:ab?c)*+", False), ("x(?>ab?c)*+", True), ("[ab]++", True)])
def test_the_check_tells_a_plain_group_from_an_atomic_one(pattern, expected):
    assert is_safe(_parser.parse(pattern)) == expected


def test_every_possessive_group_is_atomic():
    every = set(patterns())
    assert len(every) > 100
    assert [each.pattern for each in every if not is_safe(_parser.parse(each.pattern, each.flags))] == []
