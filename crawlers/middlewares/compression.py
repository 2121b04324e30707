"""Scrapy's decompression, with its failures told as reasons for `failed.csv`."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawlers.errors import Unusable


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_request(self, request: Request) -> None:  # type: ignore[override]
        request.headers.setdefault(b"Accept-Encoding", b"gzip, deflate, br, zstd")

    def process_response(self, request: Request, response: Response) -> Any:  # type: ignore[override]
        encoding = response.headers.get(b"Content-Encoding")
        if not encoding or not response.body:
            return response
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            raise Unusable("too large: more than DOWNLOAD_MAXSIZE once decompressed") from None
        except Exception as error:  # each codec has errors of its own
            raise Unusable(f"bad encoding: the body is not {encoding.decode('latin-1')}", may_pass=True) from error
