"""An archived answer as Scrapy would have had it from the web."""

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawlers.archives.records import Answer


def as_response(answer: Answer, url: str, request: Request | None = None) -> Response:
    headers = Headers()
    for name, value in answer.headers:
        headers.appendlist(name, value)
    kind = responsetypes.from_args(headers=headers, url=url, body=answer.body)
    flags = ["archived", "respelled"] if answer.made_up else ["archived"]
    return kind(url, status=answer.status, headers=headers, body=answer.body, flags=flags, request=request)
