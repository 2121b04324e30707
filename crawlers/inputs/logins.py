"""The cookie file and the headers with which a user logs a crawl in. No message here repeats any part of a secret."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any, NamedTuple

from crawlers.errors import InputError
from crawlers.inputs.cookie_sheets import as_exported
from crawlers.inputs.lists import file_named, read_urls
from crawlers.utils.files import read_text
from crawlers.web.scope import is_public_suffix
from crawlers.web.urls import host_of, resolve

HTTP_ONLY = "HttpOnly"

_COOKIE = re.compile(
    r"(#HttpOnly_)?([\w.:\[\]-]+)\s+(TRUE|FALSE)\s+(/[^\t]*?)\s+(TRUE|FALSE)(?:\s+(-?\d{1,20})(?:\.\d+)?|\t)"
    r"(?:\t([^\t]*)|\ +(\S+))(?:[\t ]+([^\t]*))?",
    re.IGNORECASE,
)
_NAME = r"[A-Za-z0-9_!#$%&'*+.^`|~-]+"
_HEADER = re.compile(rf"(\S+)\s+({_NAME})\s*:\s*(\S.*)")
_SITE = re.compile(r"(?:https?://)?(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::\d{1,5})?/?", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_HEADER_FORM = "write each as `example.org Name: value`"


class SiteHeader(NamedTuple):
    host: str
    """With its port, unless that is the default."""
    needs_tls: bool
    name: str
    value: str

    def is_for(self, url: str) -> bool:
        """The host and its subdomains."""
        return f".{host_of(url)}".endswith(f".{self.host}") and (url.startswith("https:") or not self.needs_tls)


def read_cookies(name: str) -> list[Cookie]:
    """The cookies of a file in Netscape's format that have not expired."""
    if not (path := file_named(name)):
        raise InputError("COOKIES_FILE names no file; give the path of a cookie file in Netscape's format")
    cookies, text = [], read_text(path)
    try:
        text = as_exported(text)
    except InputError as error:
        raise InputError(f"COOKIES_FILE: in {path}, {error}") from None
    for number, line in _lines(text):
        if not (found := _COOKIE.fullmatch(line)) or _CONTROL.search(line):
            form = _fault(line, number)
            raise InputError(f"COOKIES_FILE: {path} is not a cookie file in Netscape's format: {form}")
        cookies.append(_cookie(found))
    if not cookies:
        raise InputError(f"COOKIES_FILE: {path} has no line with the seven fields of a cookie in Netscape's format")
    if not (fresh := [cookie for cookie in cookies if not cookie.is_expired(int(time.time()))]):
        raise InputError(f"COOKIES_FILE: every cookie in {path} has expired; log in and export them again")
    return fresh


def read_site_headers(given: str | Path | Mapping[str, Any]) -> list[SiteHeader]:
    """Lines such as `example.org Name: value`, or a JSON object of headers by site; inline or as a file."""
    if isinstance(given, Mapping):
        return _from_mapping(given)
    path = file_named(str(given))
    text = read_text(path) if path else str(given)
    if text.lstrip().startswith("{"):
        try:
            return _from_mapping(json.loads(text))
        except (json.JSONDecodeError, RecursionError):
            raise InputError("SITE_HEADERS starts as JSON does, but is not valid JSON") from None
    headers = []
    for number, line in _lines(text):
        place = f"line {number} of {path}" if path else f"line {number}"
        if not (found := _HEADER.fullmatch(line)):
            what = f"{place} is not a site and a header" if path else "it is neither a file nor a site and a header"
            raise InputError(f"SITE_HEADERS: {what}; {_HEADER_FORM}")
        headers.append(_header(found[1], found[2], found[3], place))
    if not headers:
        raise InputError(f"SITE_HEADERS has no headers; {_HEADER_FORM}")
    return headers


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and (not line.startswith("#") or line.lower().startswith("#httponly_")):
            yield number, line


def _fault(line: str, number: int) -> str:
    if line[0] in "[{":
        return "it is JSON"
    if len(fields := line.split("\t")) != 7:
        return f"line {number} is not seven fields with tabs between them"
    if not {fields[1].upper(), fields[3].upper()} <= {"TRUE", "FALSE"}:
        return f"the second and fourth fields of line {number} must be TRUE or FALSE"
    if not re.fullmatch(r"[\d.-]*", fields[4]):
        return f"the fifth field of line {number}, the expiry, must be a number of seconds since 1970"
    return f"line {number} has a domain, path, expiry or character that no cookie may have"


def _cookie(found: re.Match[str]) -> Cookie:
    http_only, domain, subdomains, path, secure, expires, name, spaced_name, value = found.groups()
    host = re.sub(r":\d+$", "", domain.lower().lstrip("."))
    is_shared = subdomains.upper() == "TRUE" and "." in host and not host[-1].isdigit()
    name = name or spaced_name
    return Cookie(
        version=0,
        name=name or value or "",
        value=(value or "") if name else None,
        port=None,
        port_specified=False,
        domain=f".{host}" if is_shared else host if "." in host else f"{host}.local",  # as http.cookiejar names it
        domain_specified=is_shared,
        domain_initial_dot=is_shared,
        path=path,
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=int(expires) if expires and int(expires) > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={HTTP_ONLY: ""} if http_only else {},
    )


def _from_mapping(sites: Mapping[str, Any]) -> list[SiteHeader]:
    if not all(isinstance(headers, Mapping) for headers in sites.values()):
        raise InputError('SITE_HEADERS: name the site too, as in {"example.org": {"Name": "value"}}')
    if not all(isinstance(value, str | int | float) for headers in sites.values() for value in headers.values()):
        raise InputError("SITE_HEADERS: a header's value is null, a list or an object; give it as text")
    return [
        _header(site, name, str(value), f"entry {number}")
        for number, (site, headers) in enumerate(sites.items(), 1)
        for name, value in headers.items()
    ]


def _header(site: str, name: str, value: str, place: str) -> SiteHeader:
    try:
        url = resolve(read_urls(site)[0]) if _SITE.fullmatch(site) else None
    except InputError:
        url = None
    if url is None or is_public_suffix(host_of(url)):
        raise InputError(f"SITE_HEADERS: {place} does not start with one site's host name; {_HEADER_FORM}")
    if _CONTROL.search(value) or not re.fullmatch(_NAME, name):
        raise InputError(f"SITE_HEADERS: {place} has a character that no header may have")
    return SiteHeader(host_of(url), url.startswith("https:"), name.title(), value.strip())
