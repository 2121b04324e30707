"""The `journal` argument: keys, addresses, ranks and the short names that venues go by."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from crawlers.dblp.names import venue_in
from crawlers.errors import InputError
from crawlers.inputs.columns import is_word
from crawlers.inputs.lists import file_named, lines_of, read_list
from crawlers.inputs.rows import plain_spaces

_RANKED = re.compile(r"ccf[_ -]?(\S{1,3})", re.IGNORECASE)
_HEADER = re.compile(r"(?:dblp[ _-]?)?(?:ids?|keys?|journals?|venues?|conferences?|urls?)")
_WITH_YEAR = re.compile(r"(.+) ((?:19|20)\d\d)")
_SHORT = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{0,40}")
_SOCIETY = re.compile(r"^(?:acm|ieee)\W+", re.IGNORECASE)
_UNDER_SEVERAL_KEYS = {"vldb", "ecmlpkdd", "codesisss"}
_OTHER_NAMES = {
    "ismb": "conf/ismb",
    "esecfse": "conf/sigsoft",
    "pvldb": "journals/pvldb",
    "atc": "conf/usenix",
    "usenixatc": "conf/usenix",
    "oakland": "conf/sp",
    "pami": "journals/pami",
    "arxiv": "journals/corr",
}


def listed_venues(value: Any) -> Any:
    """The entries of a file or of a line. A space separates two only where it is no part of a name."""
    if not isinstance(value, str | Path):
        return value
    path = file_named(str(value))
    has_keys = bool(path and any(_is_key(word) for line, _ in lines_of(path) for word in re.split(r'[\s,;|"]', line)))
    entries = read_list(str(value), r"[,;\n]", _HEADER, across=True, fits=_is_key if has_keys else is_word)
    return [each for text, _ in entries for each in _split(plain_spaces(text))]


def read_venues(texts: list[str]) -> list[str]:
    """Each as a key, as `CCF_` and a rank, or as a short name in lower case that only the source can know."""
    return list(dict.fromkeys(venue for text in texts for venue in _read_venue(plain_spaces(text).strip())))


def _split(text: str) -> list[str]:
    words = text.split()
    if _RANKED.fullmatch(text) or _named(text):
        return [text]
    return words if any("/" in word for word in words) or all(_is_key(w) or _named(w) for w in words) else [text]


def _is_key(text: str) -> bool:
    return bool(_RANKED.fullmatch(text) or (text.split() and all(map(venue_in, text.split()))))


def _read_venue(text: str) -> list[str]:
    if ranked := _RANKED.fullmatch(text):
        return [f"CCF_{ranked[1].upper()}"]
    if key := venue_in(text):
        return [key]
    if len(venues := _named(text)) > 1 and _plain(text) not in _UNDER_SEVERAL_KEYS:
        choices = ", ".join(f"{key} (rank {rank})" for key, rank in venues.items())
        raise InputError(f"{text!r} is the name of several venues; give one of {choices}")
    if venues or _SHORT.fullmatch(text):
        return list(venues) or [text.lower()]
    if (dated := _WITH_YEAR.fullmatch(text)) and _named(dated[1]):
        name, year = dated.groups()
        raise InputError(f"{text!r} has a year in it; give {name!r}, with -a year={year} -a end_year={year}")
    raise InputError(
        f"{text!r} is not a dblp venue (such as ICSE or db/conf/icse), its address, or CCF_A, CCF_B or CCF_C"
    )


def _named(text: str) -> dict[str, str]:
    """The venues of that name, with their ranks."""
    if other := _OTHER_NAMES.get(_plain(text)):
        return {f"db/{other}": ""}
    names = (_plain(text), _plain(_SOCIETY.sub("", text)))
    return next((known[name] for name in names for known in _known() if name and name in known), {})


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


@cache
def _known() -> list[dict[str, dict[str, str]]]:
    """CCF's venues by their names, then by those less ACM or IEEE, and then by what dblp calls their volumes."""
    tiers: list[dict[str, dict[str, str]]] = [defaultdict(dict) for _ in range(3)]
    for line in files(__package__).joinpath("ccf.tsv").read_text(encoding="utf-8").splitlines():
        if "\tdb/" in line:
            rank, name, venue, series = line.split("\t")
            for tier, each in zip(tiers, (name, _SOCIETY.sub("", name), series.rpartition("/")[2]), strict=True):
                tier[_plain(each)].setdefault(venue, rank)
    return tiers
