"""Which URLs a crawl may follow."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Literal
from urllib.parse import unquote

from crawlers.web.urls import host_of

_HOST_PORT = re.compile(r"(.*?)\.?(:\d+)?")
_WWW = re.compile(r"^www\d?\.(?=[^.]+\.)")


@cache
def _registered_domain() -> Callable[[str], str]:
    from tldextract import TLDExtract

    # The list that ships with tldextract. Its private part keeps one.github.io apart from two.github.io.
    split = TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
    return lambda name: split(name).top_domain_under_public_suffix


@lru_cache(maxsize=16384)
def _site_of_host(host: str) -> str:
    match = _HOST_PORT.fullmatch(host)
    assert match
    name, port = match[1], match[2] or ""
    if "." not in name or name.startswith("[") or name.rpartition(".")[2].isdigit():
        return name + port
    return (_registered_domain()(name) or _WWW.sub("", name)) + port


def site_of(url: str) -> str:
    """The registered domain of a resolved URL, and its port unless that is the default.

    An IP address, or a name under no public suffix such as `localhost`, is a site of its own.
    """
    return _site_of_host(host_of(url))


class Scope:
    """`site` keeps to the seeds' sites and `web` goes anywhere. A `suffix` keeps to paths that start with it."""

    def __init__(self, mode: Literal["site", "web"], seeds: Iterable[str] = (), suffix: str | None = None) -> None:
        self._anywhere = mode == "web"
        self._sites: set[str] = set()
        self._suffix = unquote(suffix or "").lstrip("/")
        for url in seeds:
            self.add(url)

    def add(self, url: str) -> None:
        """Takes in the site of a seed, or of an address that a seed redirected to."""
        self._sites.add(site_of(url))

    def allows(self, url: str) -> bool:
        if not (self._anywhere or site_of(url) in self._sites):
            return False
        if not self._suffix:
            return True
        path = unquote(url.split("/", 3)[3])
        return path.startswith(self._suffix) or f"{path}/" == self._suffix
