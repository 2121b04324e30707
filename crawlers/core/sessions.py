"""Logins and cookies. They are held in memory, and join a request only as it is sent.

No `Request` ever holds them, so nothing that stores, logs or records one can.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar
from scrapy.settings import BaseSettings
from scrapy.utils.httpobj import urlparse_cached

from crawlers.core.guard import AddressGuard
from crawlers.core.request_meta import VISIT
from crawlers.core.used_logins import Login
from crawlers.inputs.logins import HTTP_ONLY, SiteHeader, read_cookies, read_site_headers
from crawlers.utils.secrets import conceal
from crawlers.web.scope import is_public_suffix, site_of

KEPT_CHAINS = 1000

_ORDINARY = re.compile(
    r"accept(?:-\w+)?|user-agent|from|referer|origin|dnt|sec-(?:ch|fetch|gpc)[\w-]*|cache-control|pragma|priority|te"
    r"|connection|content-type|upgrade-insecure-requests|x-requested-with",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[\w.~+%-]{12,}")


def is_ordinary(header: str) -> bool:
    """Whether a request header of this name is known to hold no credential."""
    return _ORDINARY.fullmatch(header) is not None


def keep_cookies(cookies: Iterable[Cookie], jar: CookieJar, request: Request) -> None:
    """No site may set a cookie for a whole public suffix. Scrapy's check would download the list of those."""
    host = urlparse_cached(request).hostname
    for cookie in cookies:
        domain = cookie.domain.removeprefix(".")
        if cookie.domain_specified and is_public_suffix(domain):
            if domain != host:
                continue
            cookie.domain = domain
        jar.set_cookie_if_ok(cookie, request)


class Sessions:
    """Unless cookies are enabled, one lasts only along the redirects that set it, so pages read the same in any order.

    A site that sends us back to where we were, with a cookie, needs them, and they are kept for it from then on.
    """

    def __init__(self, guard: AddressGuard, spider: type) -> None:
        self._guard = guard
        self.is_built_in = any(base.__module__.startswith("crawlers.spiders.") for base in spider.__mro__)
        self._jar = _new_jar()
        self._chains: dict[str, CookieJar] = {}
        self._needing: set[str] = set()
        self._given: dict[str, list[Cookie]] = {}
        self._site_headers: list[SiteHeader] = []
        self._start_headers: dict[str, Any] = {}
        self._keeps_all = self._has_own_jars = self._has_logins = False
        self._start_sites: dict[str, bool] = {}
        self._starts_known = 0
        self._unused: dict[str, str] = {}
        self._secrets: set[bytes] = set()
        self.on_use: Callable[[Login], None] = lambda login: None

    def configure(self, settings: BaseSettings) -> None:
        enabled = settings.getbool("COOKIES_ENABLED")
        self._keeps_all, self._has_own_jars = enabled and self.is_built_in, enabled and not self.is_built_in
        defaults = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        self._start_headers = {name.title(): value for name, value in defaults if value and not is_ordinary(name)}
        if given := settings.get("SITE_HEADERS"):
            self._site_headers = read_site_headers(given)
        for header in self._site_headers:
            how = " over https" if header.needs_tls else ""
            self._unused[header.host] = f"SITE_HEADERS was not used for {header.host}: no request went there{how}."
        for value in (*self._start_headers.values(), *(header.value for header in self._site_headers)):
            self._hide(str(value))
        if name := settings.get("COOKIES_FILE"):
            for cookie in read_cookies(str(name)):
                host = cookie.domain.lstrip(".")
                for spelling in {host, host.removesuffix(".local")}:
                    self._given.setdefault(site_of(f"http://{spelling}/"), []).append(cookie)
            self._unused[""] = "COOKIES_FILE was not used: it has no unexpired cookie for the start URLs' pages."
        self._has_logins = bool(self._given or self._site_headers or self._start_headers)

    def logins(self) -> set[Login]:
        """Those that were given. `on_use` hears of each whenever it is sent."""
        headers = {*map(_site_login, self._site_headers), *map(_default_login, self._start_headers)}
        return headers | set(map(_cookie_login, self._given))

    def headers_for(self, request: Request) -> Headers:
        """What to send: the request's own headers, with the login and the cookies for its address."""
        if not (self._has_logins or self._keeps_all or self._needing or self._chains):
            return request.headers
        url, headers = request.url, request.headers.copy()
        if _is_cross_site(request):
            return headers
        cookies = headers.getlist("Cookie")
        named = [header for header in self._site_headers if header.is_for(url)]
        for header in named:
            self._unused.pop(header.host, None)
            self.on_use(_site_login(header))
        for name in (defaults := self.start_headers(url)):
            self.on_use(_default_login(name))
        for name, value in (defaults | {header.name: header.value for header in named}).items():
            if name == "Cookie":
                cookies += Headers({name: value}).getlist(name)
            else:
                headers.setdefault(name, value)
        if (jar := self._jar_for(request)) is not None:
            jar.add_cookie_header(bare := Request(url, meta={"verbatim_url": True}))
            if kept := bare.headers.getlist("Cookie"):
                cookies = [*kept, *_other_cookies(cookies, kept[0])]
                if self._given_for(url):
                    self._unused.pop("", None)
                    self.on_use(_cookie_login(_domain_of(url)))
        if cookies:
            headers["Cookie"] = b"; ".join(cookies)
        return headers

    def take(self, request: Request, headers: Headers) -> None:
        """Keep a response's cookies. Those of a login, and any header that repeats a secret, are taken out of it."""
        url = request.url
        if not (self._has_logins or self._keeps_all or self._needing) or not self._keeps_cookies(url):
            return
        if b"Set-Cookie" in headers and not _is_cross_site(request):
            keep_cookies(self._jar.make_cookies(Response(url, headers=headers), request), self._jar, request)
        if self.is_logged_in(url):
            for name, values in list(headers.items()):
                is_echo = name != b"Location" and any(secret in value for value in values for secret in self._secrets)
                is_own = self._has_own_jars and not self.is_personal(url)
                if is_echo or (name.startswith(b"Set-Cookie") and not is_own):
                    del headers[name]

    def note_redirect(self, response: Response, first_url: str, *, leads_back: bool) -> bool:
        """Keep a redirect's cookies for the hops after it. Returns whether those have any cookies to show."""
        request, sets_one = response.request, b"Set-Cookie" in response.headers
        if request is None:
            return False
        if self._has_own_jars:
            return sets_one or b"Cookie" in request.headers or self.is_personal(response.url)
        if self._keeps_cookies(response.url):  # which it may not have done when the response came
            keep_cookies(self._jar.make_cookies(response, request), self._jar, request)
            return len(self._jar) > 0
        if sets_one:
            jar = self._chains.setdefault(first_url, _new_jar())
            keep_cookies(jar.make_cookies(response, request), jar, request)
            if len(self._chains) > KEPT_CHAINS:
                del self._chains[next(iter(self._chains))]
        if leads_back and self._adopt(first_url):
            self._needing.update((site_of(first_url), site_of(response.url)))
            return True
        return False

    def start_headers(self, url: str) -> dict[str, Any]:
        """Those of `DEFAULT_REQUEST_HEADERS` that may be credentials, if the URL is on a start URL's site."""
        return self._start_headers if self._start_headers and self._is_start_site(url) else {}

    def is_logged_in(self, url: str) -> bool:
        return self._has_logins and bool(self.start_headers(url) or self._has_own_login(url))

    def is_personal(self, url: str) -> bool:
        """Whether the response may be for this session alone, and so must stay out of the cache and kept jars."""
        if self._keeps_all or (self._needing and site_of(url) in self._needing):
            return True
        return self._has_logins and (
            self._has_own_login(url) or not self.start_headers(url).keys().isdisjoint(("Authorization", "Cookie"))
        )

    def cookies_for_scripts(self, url: str) -> Iterator[tuple[str, str]]:
        """What a rendered page may read in `document.cookie`, such as the token that its forms must repeat."""
        if self._keeps_cookies(url):
            self._jar.add_cookie_header(bare := Request(url))
            sent = (bare.headers.get("Cookie") or b"").decode().split("; ")
            for cookie in self._jar:
                is_hidden = any(cookie.has_nonstandard_attr(name) for name in (HTTP_ONLY, "httponly", "HTTPOnly"))
                if f"{cookie.name}={cookie.value}" in sent and not is_hidden:
                    yield cookie.name, cookie.value or ""

    def unused(self) -> list[str]:
        """A line for each login that was given and never sent."""
        return list(self._unused.values())

    def _jar_for(self, request: Request) -> CookieJar | None:
        meta = request.meta
        if meta.get("dont_merge_cookies"):
            return None
        task = meta[VISIT].task if VISIT in meta else None
        first_url = task.via[0] if task and task.via else meta.get("first_url", "")
        if self._keeps_cookies(request.url) and (not self._has_own_jars or self.is_personal(request.url)):
            self._adopt(first_url)
            return self._jar
        return self._chains.get(first_url)

    def _adopt(self, first_url: str) -> bool:
        """Keep for good the cookies of the redirects that began at this URL. Returns whether they set any."""
        cookies = list(self._chains.pop(first_url, ()))
        for cookie in cookies:
            self._jar.set_cookie(cookie)
        return bool(cookies)

    def _keeps_cookies(self, url: str) -> bool:
        return self.is_logged_in(url) or self._keeps_all or bool(self._needing and site_of(url) in self._needing)

    def _has_own_login(self, url: str) -> bool:
        return self._given_for(url) or any(header.is_for(url) for header in self._site_headers)

    def _given_for(self, url: str) -> bool:
        return bool(self._given) and self._is_start_site(url) and _domain_of(url) in self._given

    def _is_start_site(self, url: str) -> bool:
        """What was meant for a site that was named with https alone never goes to it without."""
        origins = self._guard.start_origins
        if self._starts_known < len(origins):
            for origin in origins[self._starts_known :]:
                self._add_start(f"{origin}/")
            self._starts_known = len(origins)
        needs_tls = self._start_sites.get(site_of(url))
        return needs_tls is not None and (url.startswith("https:") or not needs_tls)

    def _add_start(self, url: str) -> None:
        site = site_of(url)
        if site not in self._start_sites:
            for cookie in self._given.get(_domain_of(url), ()):
                self._jar.set_cookie(cookie)
                self._hide(cookie.value or "")
        self._start_sites[site] = self._start_sites.get(site, True) and url.startswith("https:")

    def _hide(self, value: str) -> None:
        if "://" not in value:
            for token in _TOKEN.findall(value):
                conceal(token)
                self._secrets.add(token.encode())


def _cookie_login(domain: str) -> Login:
    return Login(f"unexpired cookies for {domain}", "COOKIES_FILE")


def _site_login(header: SiteHeader) -> Login:
    return Login(f"the header {header.name} for {header.host}", "SITE_HEADERS")


def _default_login(name: str) -> Login:
    return Login(f"the header {name}", "DEFAULT_REQUEST_HEADERS")


def _new_jar() -> CookieJar:
    """As in a browser, a cookie that names no domain does not go to subdomains."""
    return CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))


def _is_cross_site(request: Request) -> bool:
    """One site's scripts must not act in the user's name on another."""
    return "sent_by" in request.meta and site_of(request.meta["sent_by"]) != site_of(request.url)


def _domain_of(url: str) -> str:
    return re.sub(r":\d+$", "", site_of(url))


def _other_cookies(headers: list[bytes], newer: bytes) -> list[bytes]:
    names = {pair.partition(b"=")[0] for pair in newer.split(b"; ")}
    pairs = (pair.strip() for header in headers for pair in header.split(b";"))
    return [pair for pair in pairs if pair and pair.partition(b"=")[0] not in names]
