"""Keeps a crawl away from loopback, private and link-local addresses that the user did not name."""

import asyncio
import ipaddress
import socket
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from urllib.parse import unquote, urlsplit

from ada_url import URL
from scrapy.settings import BaseSettings

from crawlers.core.interruptions import UnknownHost
from crawlers.errors import InputError, OutOfReach
from crawlers.inputs.lists import read_urls
from crawlers.utils.secrets import MASK
from crawlers.web.urls import origin_of, resolve

DNS_SECONDS = 300
DNS_ENTRIES = 10_000
_LOOK_UPS = ThreadPoolExecutor(64, "dns")
"""The event loop's own would look up two names at a time, so that two slow name servers held up every host."""

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.ip_network("::/96")

Addresses = list[tuple[int, str]]


class Refused(OutOfReach):
    """The address is not one that a crawl may be led to."""


class AddressGuard:
    def __init__(self, settings: BaseSettings, *, keeps_routes: bool = False) -> None:
        self._keeps_routes = keeps_routes
        self._starts: set[str] = set()
        self.start_origins: list[str] = []
        """Those of the URLs that the user gave the crawl, in order."""
        self._named: set[tuple[str, int]] = set()
        self._named_only = settings.getbool("NAMED_HOSTS_ONLY")
        self._resolved: dict[str, tuple[float, Addresses]] = {}
        self.logins: dict[str, bytes] = {}
        """`Authorization` values by origin, from the user's own URLs."""
        if trusted := " ".join(settings.getlist("TRUSTED_HOSTS")):
            try:
                for url in read_urls(trusted):
                    self.trust(url, is_start=False)
            except InputError as error:
                raise InputError(f"TRUSTED_HOSTS: {error}") from None

    def trust(self, url: str, *, is_start: bool = True) -> str:
        """Let this URL's host and port pass. Returns it resolved, with any password kept back for its origin."""
        clean = resolve(url, routes=self._keeps_routes)
        if clean is None:
            raise InputError(f"{url!r} is not an http or https URL")
        self._named.add(_endpoint(clean))
        if is_start and (origin := origin_of(clean)) not in self._starts:
            self._starts.add(origin)
            self.start_origins.append(origin)
        if "@" in url and ((parts := URL(url)).username or parts.password):
            if parts.password == MASK:  # as in a command that was copied from a report or from meta.json
                raise InputError(f"the password for {origin_of(clean)} is given as {MASK}; put the real one back")
            login = f"{unquote(parts.username)}:{unquote(parts.password)}"
            self.logins[origin_of(clean)] = b"Basic " + b64encode(login.encode())
        return clean

    async def check(self, url: str) -> None:
        """Raise `Refused` if the URL may not be fetched.

        A name that does not resolve here passes, since a proxy may know it. A direct connection then fails by itself.
        """
        if not url.startswith(("http://", "https://")):
            raise Refused("refused: only http and https are fetched")
        endpoint = _endpoint(url)
        if endpoint not in self._named:
            try:
                await self.addresses(*endpoint)
            except UnknownHost:
                return

    async def addresses(self, host: str, port: int) -> Addresses:
        """The families and addresses to connect to, all of them checked."""
        named = (host, port) in self._named
        if self._named_only and not named:
            raise Refused(f"refused: {host}:{port} was not named, and NAMED_HOSTS_ONLY is on", retryable=True)
        found = await self._lookup(host)
        if not named and not all(is_public(address) for _, address in found):
            advice = "add it to TRUSTED_HOSTS to allow it"
            raise Refused(f"local address refused: {host}:{port} was not named ({advice})", retryable=True)
        return found

    async def _lookup(self, host: str) -> Addresses:
        until, found = self._resolved.get(host, (0.0, []))
        if until < monotonic():
            try:
                look_up = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
                answers = await asyncio.get_running_loop().run_in_executor(_LOOK_UPS, look_up)
            except (OSError, UnicodeError) as error:
                raise UnknownHost(f"cannot connect: no address found for {host}") from error
            found = [(int(family), str(address[0])) for family, _, _, _, address in answers]
            if len(self._resolved) >= DNS_ENTRIES:
                self._resolved.clear()
            self._resolved[host] = monotonic() + DNS_SECONDS, found
        return found


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64 or address in _IPV4_COMPATIBLE:
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not address.is_multicast


def _endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(origin_of(url))
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
