"""People and venues as users write them: bare keys, or addresses copied from a browser."""

import re

from crawlers.dblp.records import PID, VENUE, VOLUME
from crawlers.errors import InputError

NEO4J = "neo4j"
"""In place of a pid: all the authors that are already there."""

_ENDING = r"(?:\.(?:html|xml|bht|bib|ris|rss|rdf|nt|ttl))?/?(?:[?#].*)?"
_PROFILE = re.compile(rf"(?:.*/)?(?:pid|homepages)/([^/]+/[^/?#]+?){_ENDING}")
_VENUE = re.compile(rf"(?:.*?/)??((?:conf|journals|series|books|reference)/[^?#]+?)(?:/index)?{_ENDING}")
_RANKED = re.compile(r"ccf[_ -]?(\S{1,3})", re.IGNORECASE)


def pid_in(url: str) -> str | None:
    """The pid in the address of a profile."""
    found = _PROFILE.fullmatch(url)
    return found[1] if found and PID.fullmatch(found[1]) else None


def read_pids(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(map(_read_pid, texts)))


def read_venues(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(map(_read_venue, texts)))


def _read_pid(text: str) -> str:
    if text.lower() == NEO4J:
        return NEO4J
    bare = text.strip().strip("/").removesuffix(".html").removesuffix(".xml")
    if pid := pid_in(text.strip()) or (bare if PID.fullmatch(bare) else None):
        return pid
    raise InputError(f"{text!r} is not a dblp person id (such as h/YingHe1) or the address of a profile (with /pid/)")


def venue_in(text: str) -> str | None:
    """The key of a venue (`db/conf/mm`) or of something in it (`db/conf/mm/mm2020`)."""
    found = _VENUE.fullmatch(text.strip())
    key = f"db/{found[1]}" if found else ""
    return key if VENUE.fullmatch(key) or VOLUME.fullmatch(key) else None


def _read_venue(text: str) -> str:
    """A venue's key, or `CCF_` and a rank."""
    if ranked := _RANKED.fullmatch(text.strip()):
        return f"CCF_{ranked[1].upper()}"
    if key := venue_in(text):
        return key
    raise InputError(f"{text!r} is not a dblp venue (such as db/conf/mm), its address, or CCF_A, CCF_B or CCF_C")
