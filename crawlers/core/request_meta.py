"""Which part of a request's meta is the spider's, and which a download left there."""

from collections.abc import Mapping
from typing import Any

from scrapy import Request

from crawlers.errors import ForageError

VISIT = "forage_visit"
"""The key under which a queued request carries its `Visit`."""
FORM_HOPS = "forage_form_hops"
"""How many of a download's `redirect_urls` were sent its form."""

_OF_THE_MIDDLEWARES = (
    "rotated_proxy",
    "proxy_in_use",
    "proxy_refusals",
    "cache_key",
    "cache_entry",
    "cache_forget",
    "cache_confirmed",
    "archive_date",
    "archive_truncated",
)
_OF_THE_DOWNLOAD = (
    VISIT,
    FORM_HOPS,
    "robots_nofollow",
    "depth",
    "verbatim_url",
    "download_latency",
    "download_slot",
    "redirect_urls",
    "redirect_reasons",
    "redirect_times",
    "is_start_request",
    *_OF_THE_MIDDLEWARES,
)
_SIGNS_OF_A_DOWNLOAD = (VISIT, "download_latency", "cache_forget", "archive_truncated")


def without_download_keys(meta: Mapping[str, Any]) -> dict[str, Any]:
    """Spiders often pass a response's whole meta on to their next request."""
    own = {name: value for name, value in meta.items() if name not in _OF_THE_DOWNLOAD}
    if meta.get("rotated_proxy"):  # its address may hold a password
        own.pop("proxy", None)
    return own


def refuse_taken_keys(request: Request) -> None:
    """Raise `ForageError` if the spider has put a value of its own where `without_download_keys` would lose it."""
    meta = request.meta
    taken = next((name for name in _OF_THE_MIDDLEWARES if name in meta), None)
    if taken and not any(name in meta for name in _SIGNS_OF_A_DOWNLOAD):
        raise ForageError(
            f"the request for {request.url} cannot be stored: meta[{taken!r}] has a name that Forage uses itself; "
            "rename it"
        )
