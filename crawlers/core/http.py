"""The download handler for http and https, on aiohttp.

It is our own so that a connection goes to the very address that the guard checked, and so that nothing is ever sent
twice without being counted. Scrapy's own handlers are also 8% to 45% slower on the JSON-LD benchmark.

Besides Scrapy's keys, a request's meta may have `maxsize_setting` and `timeout_setting`, the names that a failure gives
to its limits; `silence_timeout`, the seconds for which the server may send nothing; `read_whole`, with which no signal
handler can stop its download; and `sent_by`, the rendered page that asks for it.
"""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cache, cached_property, partial
from time import monotonic
from typing import Any, Self

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure
from yarl import URL

from crawlers.core.framing import MAX_HEAD_BYTES, LenientHandler
from crawlers.core.guard import AddressGuard
from crawlers.core.interruptions import (
    ConnectionLost,
    ConnectionRefused,
    ConnectTimedOut,
    LoginRefused,
    NotConnected,
    ProxyDown,
    ProxyTimedOut,
    TimedOut,
    Transient,
)
from crawlers.core.services import services_of
from crawlers.core.signals import has_receivers, send
from crawlers.core.slots import WORKING, most_connections
from crawlers.core.tls import system_trust, why_refused
from crawlers.errors import TooLarge, Unusable
from crawlers.web.compression import Corrupt, decompressed
from crawlers.web.responses import STOPPED, headers_of, response_of

CONNECT_TIMEOUT = 20
SILENCE_TIMEOUT = 60
LARGE_BODY = 2**19
"""Only a few responses at once are read past this size, so that many connections take little memory."""
MAX_HEADERS = 10_000

_CUT_SHORT = "connection lost: the body was cut short"


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._guard, self._logins = services_of(crawler).guard, services_of(crawler).policy.sessions
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE")
        self._verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._connections = asyncio.Semaphore(most_connections())
        self._large_bodies = asyncio.Semaphore(WORKING)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        proxy = request.meta.get("proxy")
        limit = request.meta.get("download_timeout", self._timeout)
        trust = self._verify and (system_trust() if request.url.startswith("https:") else True)
        try:
            async with self._connections, asyncio.timeout(limit) as deadline:
                return await self._exchange(request, proxy, trust, deadline)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            setting = request.meta.get("timeout_setting", "DOWNLOAD_TIMEOUT")
            raise _explained(error, bool(proxy), limit, setting, _silence(request)) from error

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _exchange(
        self, request: Request, proxy: str | None, trust: ssl.SSLContext | bool, deadline: asyncio.Timeout
    ) -> Response:
        started, sent = monotonic(), self._logins.headers_for(request)
        async with self._session(bool(proxy)).request(
            request.method,
            URL(request.url, encoded=True),
            headers=[(_text(name), _text(value)) for name, values in sent.items() for value in values],
            data=request.body or None,
            proxy=proxy,
            allow_redirects=False,
            ssl=trust,
            timeout=_timeouts(_silence(request)),
        ) as answer:
            request.meta["download_latency"] = monotonic() - started
            if proxy and answer.status == 407:
                raise LoginRefused("proxy refused us: HTTP 407, check its user name and password")
            headers = headers_of(answer.raw_headers)
            self._logins.take(request, headers)
            async with AsyncExitStack() as held:
                body, stop = await self._read(answer, headers, request, partial(self._wait_for_room, held, deadline))
        response = response_of(request.url, answer.status, headers, body, request, [STOPPED] if stop else None)
        if stop and stop.fail:
            stop.response = response
            raise Unusable("download stopped: a signal handler raised StopDownload") from stop
        return response

    async def _wait_for_room(self, held: AsyncExitStack, deadline: asyncio.Timeout) -> None:
        """The wait is ours, so it does not count against the download's time."""
        clock = asyncio.get_running_loop().time
        left = (when := deadline.when()) and when - clock()
        deadline.reschedule(None)
        await held.enter_async_context(self._large_bodies)
        deadline.reschedule(None if left is None else clock() + left)

    async def _read(
        self, answer: aiohttp.ClientResponse, headers: Headers, request: Request, room: Callable[[], Awaitable[None]]
    ) -> tuple[bytes, StopDownload | None]:
        """The body, or as much of it as had come when a signal handler stopped the download."""
        if stop := self._signal(signals.headers_received, request, headers=headers, body_length=answer.content_length):
            return b"", stop
        limit = request.meta.get("download_maxsize", self._max_size)
        is_watched = has_receivers(self.crawler, signals.bytes_received)
        chunks, size = [], 0
        if not limit or answer.method == "HEAD" or (answer.content_length or 0) <= limit:
            async for chunk in answer.content.iter_any():
                chunks.append(chunk)
                size += len(chunk)
                if is_watched and (stop := self._signal(signals.bytes_received, request, data=chunk)):
                    return b"".join(chunks), stop
                if limit and size > limit:
                    break
                if size - len(chunk) <= LARGE_BODY < size and not answer.content.is_eof():
                    await room()
            else:
                body = b"".join(chunks)
                if size < (answer.content_length or 0) and not _is_whole(answer, body, limit):
                    raise ConnectionLost(_CUT_SHORT)
                return body, None
        setting = request.meta.get("maxsize_setting", "DOWNLOAD_MAXSIZE")
        raise TooLarge(f"too large: more than {limit} bytes ({setting})")

    def _signal(self, signal: object, request: Request, **arguments: Any) -> StopDownload | None:
        for _, result in send(self.crawler, signal, request=request, **arguments):
            if isinstance(result, Failure) and isinstance(result.value, StopDownload):
                return None if request.meta.get("read_whole") else result.value
        return None

    def _session(self, proxied: bool) -> aiohttp.ClientSession:
        if proxied not in self._sessions:
            resolver = None if proxied else _GuardedResolver(self._guard)
            connector = _Connector(limit=0, resolver=resolver, use_dns_cache=proxied, ssl=self._verify)
            protocol: type[ResponseHandler] = LenientHandler
            connector._factory = partial(protocol, loop=asyncio.get_running_loop())  # it has no public way
            self._sessions[proxied] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept-Encoding", "Content-Type"),
                middlewares=(_send_once,),
                read_bufsize=2**18,
                max_line_size=MAX_HEAD_BYTES,
                max_field_size=MAX_HEAD_BYTES,
                max_headers=MAX_HEADERS,
            )
        return self._sessions[proxied]


class _Connector(aiohttp.TCPConnector):
    """Keeps only so many idle connections, for which aiohttp has no limit."""

    @cached_property
    def _most_idle(self) -> int:
        return most_connections() // 3

    def _release(self, key: Any, protocol: ResponseHandler, *, should_close: bool = False) -> None:
        is_full = sum(map(len, self._conns.values())) >= self._most_idle
        super()._release(key, protocol, should_close=should_close or is_full)


class _GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        flags = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=address, port=port, family=kind, proto=0, flags=flags)
            for kind, address in await self._guard.addresses(host, port)
        ]

    async def close(self) -> None:
        pass


def _silence(request: Request) -> float:
    return float(request.meta.get("silence_timeout", SILENCE_TIMEOUT))


@cache
def _timeouts(silence: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(sock_connect=CONNECT_TIMEOUT, sock_read=silence)


def _is_whole(answer: aiohttp.ClientResponse, body: bytes, limit: int) -> bool:
    """Of a body that is shorter than stated. Some servers state the length that it had before they compressed it."""
    if answer.method == "HEAD" or answer.status in (204, 304):
        return True
    codings = answer.headers.get("Content-Encoding", "").lower().replace(",", " ").split()
    try:
        plain, is_ended = decompressed(body, codings, limit or 2**62)
    except Corrupt:
        return False
    return plain is not body and (is_ended or 0 < limit < len(plain))  # the latter is refused for its size


def _text(header: bytes) -> str:
    """aiohttp writes headers as UTF-8, and a cookie that a server set may be Latin-1."""
    try:
        return header.decode()
    except UnicodeDecodeError:
        return header.decode("latin-1")


async def _send_once(request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp sends a request again when the server hangs up; another type of error stops that."""
    try:
        return await handler(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise ConnectionLost("connection lost: the server hung up without a response") from error


def _explained(error: Exception, proxied: bool, limit: float, setting: str, silence: float) -> Unusable:
    match error:
        case aiohttp.ClientConnectorCertificateError(certificate_error=ssl.SSLCertVerificationError() as cause):
            return Unusable(f"certificate refused: {why_refused(cause)}", retryable=True)
        case aiohttp.ClientHttpProxyError(status=407):
            return ProxyDown("proxy refused us: HTTP 407, check its user name and password")
        case aiohttp.ClientHttpProxyError():
            return NotConnected(f"cannot connect: the proxy responded with HTTP {error.status}")
        case aiohttp.ClientSSLError():
            return NotConnected(f"TLS failed: {error.os_error}")
        case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
            fault = getattr(error, "os_error", error)
            cause_text, is_timeout = _connect_cause(error), isinstance(fault, TimeoutError)
            if proxied and type(error) is not aiohttp.ClientConnectorError:  # that one is the far end of a tunnel
                return (ProxyTimedOut if is_timeout else ProxyDown)(f"cannot reach the proxy: {cause_text}")
            if isinstance(fault, ConnectionRefusedError):
                return ConnectionRefused(f"cannot connect: {cause_text}")
            return (ConnectTimedOut if is_timeout else NotConnected)(f"cannot connect: {cause_text}")
        case aiohttp.SocketTimeoutError():
            return TimedOut(f"timed out: silent for {silence:g} s")
        case TimeoutError():
            return TimedOut(f"timed out: no whole response in {limit:g} s ({setting})")
        case aiohttp.ClientPayloadError():
            return ConnectionLost(_CUT_SHORT)
        case aiohttp.ClientResponseError():
            return Transient(f"not an HTTP response: {' '.join(error.message.split())[:100]}")
        case ValueError():
            return Unusable(f"cannot be requested: {error}")
    return ConnectionLost(f"connection lost: {error}")


def _connect_cause(error: Exception) -> str:
    cause = getattr(error, "os_error", None)
    if isinstance(cause, ConnectionRefusedError):
        return "connection refused"
    return str(cause.strerror or cause) if cause else "timed out"
