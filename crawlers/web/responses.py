"""Making Scrapy's responses, and reading their headers."""

from collections.abc import Iterable
from typing import AnyStr

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawlers.errors import Unusable

STOPPED = "download_stopped"
"""Scrapy's flag on a response whose download a signal handler cut short."""


def response_of(
    url: str, status: int, headers: Headers, body: bytes, request: Request | None, flags: list[str] | None = None
) -> Response:
    """Of the class that the stated type, the URL or the body calls for. It keeps `headers`, and not a copy."""
    kind = responsetypes.from_args(headers=headers, url=url, body=body)
    response = kind(url, status=status, body=body, flags=flags, request=request)
    response.headers = headers
    return response


def headers_of(pairs: Iterable[tuple[AnyStr, AnyStr]]) -> Headers:
    """A name that comes several times keeps every value."""
    return Headers(pairs)


def header(response: Response, name: str) -> str:
    """The last value, or an empty text."""
    return (response.headers.get(name) or b"").decode("latin-1")


def listed(response: Response, name: str) -> str:
    """All values of a header that holds a list."""
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def media_type(response: Response) -> str:
    return header(response, "Content-Type").partition(";")[0].strip().lower()


def not_a_page(response: Response) -> Unusable:
    return Unusable(f"not a web page: {media_type(response) or 'no stated type'}")


def header_texts(response: Response) -> dict[str, str]:
    """Every header, by its name in lower case. Bytes are read as Latin-1, as browsers read them."""
    pairs = dict.items(response.headers)  # Scrapy's own `items` looks each name up again.
    return {name.decode("latin-1").lower(): b",".join(values).decode("latin-1") for name, values in pairs}
