"""Recognises a bot challenge, so that it is reported and never stored, cached or worked around."""

import re

from scrapy import Request
from scrapy.http import Response

from crawlers.errors import Unusable
from crawlers.web.excerpts import excerpt_of

LARGEST_CHALLENGE = 100_000

# Markup that only the challenge itself has. A page that writes about one shows these escaped.
_ANUBIS = re.compile(
    rb"""<script[^<>]{0,200}(?:id=["']?anubis_challenge|src=["']?[^"'<> ]{0,200}/\.within\.website/)"""
    rb"|<title>\s*Making sure you(?:&#39;|&#x27;|&apos;|')re not a bot!\s*</title>"
)
_REFUSAL_PAGES = {
    b"window._cf_chl_opt": "Cloudflare",
    b"captcha-delivery.com": "DataDome",
    b"px-captcha": "PerimeterX",
    b"/_Incapsula_Resource": "Imperva",
    b"ddos-guard/js-challenge": "DDoS-Guard",
}
_HEADERS = {"cf-mitigated": "Cloudflare", "x-amzn-waf-action": "AWS WAF", "x-vercel-mitigated": "Vercel"}


class Challenged(Unusable):
    """The site put a bot check in place of the page."""


def challenger(response: Response) -> str | None:
    """Whose challenge this is, if it is one."""
    if response.status != 200:
        for header, maker in _HEADERS.items():
            if response.headers.get(header) in (b"challenge", b"captcha"):
                return maker
    body = response.body
    if len(body) > LARGEST_CHALLENGE:
        return None
    has_mark = b"anubis_challenge" in body or b"/.within.website/" in body
    if (has_mark or b"not a bot!" in excerpt_of(response).headlines) and _ANUBIS.search(body):
        return "Anubis"
    if response.status in (403, 429, 503):
        return next((maker for marker, maker in _REFUSAL_PAGES.items() if marker in body), None)
    return None


class ChallengeMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        if maker := challenger(response):
            raise Challenged(f"bot challenge: {maker} stands before this page", retryable=True)
        return response
