"""What bad servers do. Each function takes a `Hit` and the honest `Reply`."""

import gzip
import socket
import struct
import time
from dataclasses import replace
from functools import cache

from tests.support.server import RAW, Reply, redirect

TIMEOUT = 3
"""The crawl's DOWNLOAD_TIMEOUT, which the slow answers outlast."""

_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def reset(hit, reply):
    hit.handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return RAW


def stall(hit, reply):
    time.sleep(TIMEOUT + 1)
    return RAW


def drip(hit, reply):
    hit.handler.wfile.write(_HEAD + b"Content-Length: 9999\r\n\r\n")
    for _ in range(10 * TIMEOUT + 10):
        hit.handler.wfile.write(b" ")
        time.sleep(0.1)
    return RAW


def cut_short(hit, reply):
    hit.handler.wfile.write(_HEAD + b"Content-Length: %d\r\n\r\n" % len(reply.body) + reply.body[:-9])
    return RAW


def overloaded(hit, reply):
    return Reply("busy", 503, {"Retry-After": "0"})


def redirect_loop(hit, reply):
    return redirect(hit.path)


def endless(hit, reply):
    hit.handler.wfile.write(_HEAD + b"\r\n")
    for _ in range(200):
        hit.handler.wfile.write(b"endless " * 2**17)
    return RAW


def false_compression(hit, reply):
    return replace(reply, headers={"Content-Encoding": "gzip"})


def false_type(hit, reply):
    return Reply(bytes(range(256)) * 64)


def false_charset(hit, reply):
    return replace(reply, content_type=f"{reply.content_type.partition(';')[0]}; charset=utf-16")


def unknown_charset(hit, reply):
    return replace(reply, content_type=f"{reply.content_type.partition(';')[0]}; charset=no-such-charset")


def bomb(hit, reply):
    return Reply(_bomb(), headers={"Content-Encoding": "gzip"})


def entities(hit, reply):
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    body = f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{nested}]><urlset><url><loc>&e12;</loc></url></urlset>'
    return Reply(body, content_type="application/xml")


def deep_json(hit, reply):
    return Reply(f'<script type="application/ld+json">{"[" * 200_000}{"]" * 200_000}</script>')


def deep_html(hit, reply):
    return Reply("<div><b>" * 300_000 + "text")


def million_links(hit, reply):
    return Reply("".join(f'<a href="/m{n}">m</a>' for n in range(1_000_000)))


PASSING = [reset, stall, drip, cut_short, overloaded, unknown_charset]
"""Done once to a page, they must cost nothing."""
LASTING = [redirect_loop, endless, false_compression, bomb, cut_short]
"""They cost their page, which `failed.csv` must name."""
HOLLOW = [false_type, false_charset, entities, deep_json, deep_html, million_links]
"""Whole answers that hold nothing of use. A spider may refuse them or find nothing in them, and must go on."""


@cache
def _bomb():
    return gzip.compress(b"0" * 2**24) * 64
