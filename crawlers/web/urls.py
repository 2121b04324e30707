"""URLs as a browser reads them (the WHATWG standard, through ada)."""

import re

from ada_url import join_url, normalize_url

MAX_URL_LENGTH = 2083

_WEB = ("http://", "https://")
_CREDENTIALS = re.compile(r"^(https?://)[^/]*@")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/?;]*", re.IGNORECASE)
# Only names that never choose content. `sid`, `ref` and their like often do, so they are left to the trap detector.
_TRACKING = re.compile(
    r"(?:utm_\w+|[gd]clid|gclsrc|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE,
)


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute http(s) URL that `reference` names, without fragment or password; None if it names none."""
    try:
        url: str = normalize_url(reference) if base is None else join_url(base, reference)
    except ValueError:
        return None
    if not url.startswith(_WEB):
        return None
    url = url.partition("#")[0]
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def host_of(url: str) -> str:
    """The host of a resolved URL, with its port unless that is the default. Requests are paced by this."""
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def canonical(url: str) -> str:
    """One spelling for resolved URLs that name the same page: no tracking or session ids, a sorted query."""
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    if ";" in url:
        url = _PATH_SESSION.sub("", url)
    address, mark, query = url.partition("?")
    if not mark:
        return url
    pairs = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    pairs.sort(key=lambda pair: pair.partition("=")[0])
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()
