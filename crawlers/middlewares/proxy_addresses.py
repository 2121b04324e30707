"""Which proxies the user has set, in the spellings that people and vendors use."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote
from urllib.request import getproxies_environment

from scrapy.settings import BaseSettings

from crawlers.errors import InputError
from crawlers.lists import read_list
from crawlers.secrets import conceal, conceal_in

_COLUMNS = (
    re.compile(r"prox(?:y|ies)(?:[ _-]?(?:url|address|host|ip))?|urls?|host(?:name)?|ip(?:[ _-]?address)?|address"),
    re.compile(r"(?:proxy[ _-]?)?port"),
    re.compile(r"user(?:[ _-]?name)?|login"),
    re.compile(r"pass(?:word)?"),
)
_SCHEME = r"(?:(?P<scheme>\w+)://)?"
_HOST = r"(?P<host>\[[0-9a-fA-F:]+\]|[\w.-]+)"
_ADDRESS = re.compile(
    rf"{_SCHEME}(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?{_HOST}(?::(?P<port>\d{{1,5}})(?:\.0)?)?/?"
)
_VENDOR_ADDRESS = re.compile(rf"{_SCHEME}{_HOST}:(?P<port>\d{{1,5}})(?:\.0)?:(?P<user>[^:]+):(?P<password>.+)")


class Address(NamedTuple):
    name: str
    url: str
    """With its user name and password."""


def read_proxy(text: str, place: str) -> Address:
    """`[scheme://][user:password@]host:port`, or `[scheme://]host:port:user:password` as vendors list them."""
    conceal_in(text)
    match = _VENDOR_ADDRESS.fullmatch(text) or _ADDRESS.fullmatch(text)
    if not match or not (match["port"] or match["scheme"]) or int(match["port"] or 0) > 65535:
        raise InputError(f"{place} is not a proxy address such as http://user:password@host:port")
    scheme = (match["scheme"] or "http").lower()
    if scheme not in ("http", "https"):
        raise InputError(f"{place} is a {scheme} proxy; only http and https proxies work")
    name = match["host"].lower() + (f":{match['port']}" if match["port"] else "")
    parts = [match["user"] or "", match["password"] or ""]
    conceal(parts[1])
    if match.re is _ADDRESS:  # only a URL has escapes
        parts = [unquote(part) for part in parts]
    login = ":".join(quote(part, safe="") for part in parts)
    return Address(name, f"{scheme}://{login + '@' if any(parts) else ''}{name}")


def read_proxies(settings: BaseSettings) -> list[Address]:
    value = settings.get("PROXIES")
    if not value:
        return []
    try:
        entries = read_list(value if isinstance(value, str) else " ".join(value), r"[\s,]+", *_COLUMNS)
        return [read_proxy(text, f"entry {n}{place}") for n, (text, place) in enumerate(entries, 1)]
    except InputError as error:
        raise InputError(f"PROXIES: {error}") from None


def read_variables(settings: BaseSettings) -> dict[str, str]:
    """`HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` by their first word, from `-s` or the environment."""
    environment = getproxies_environment()
    values = {
        word: settings.get(f"{word.upper()}_PROXY") or settings.get(f"{word}_proxy") or environment.get(word)
        for word in ("http", "https", "all", "no")
    }
    return {word: value.strip() for word, value in values.items() if value}


def proxy_for(scheme: str, variables: dict[str, str]) -> Address | None:
    """The scheme's own proxy, or else any that is set: a link with the other scheme must not give the user away."""
    word = next((word for word in (scheme, "all", "http", "https") if word in variables), None)
    return read_proxy(variables[word], f"{word.upper()}_PROXY") if word else None
