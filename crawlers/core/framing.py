"""Reads the head of an HTTP response by Chromium's rules, and hands aiohttp a well-formed one.

aiohttp refuses what browsers pass over: a line that is no header, a length that is stated twice or is no number, bytes
after the body. It has no option for these, so this sits between its socket and its parser.
"""

import re
from typing import Any

from aiohttp.client_proto import ResponseHandler
from aiohttp.http_exceptions import HttpProcessingError

MAX_HEAD_BYTES = 256 * 1024
"""Chromium's limit."""

_TOKEN = rb"[\w!#$%&'*+.^`|~-]++"
_WELL_FORMED = re.compile(rb"HTTP/1\.[01] \d{3} [^\x00-\x1f\x7f]*+\r\n(?>%s:[\t -~\x80-\xff]*+\r\n)*+\r\n" % _TOKEN)
_END = re.compile(rb"\n\r?\n")
_START = re.compile(rb"\s*+.{0,4}?HTTP", re.IGNORECASE | re.DOTALL)
_STATUS = re.compile(rb"(?:/(\d)\.(\d))?\S*+ *+(\d{3})?")
_FOLD = re.compile(rb"[\r\n]++[ \t]++")
_FIELD = re.compile(rb"(%s)[ \t]*+:(.*)" % _TOKEN)
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_FRAMING = re.compile(rb"\n(content-length|transfer-encoding):[ \t]*+([^\r]*+)")
_LENGTH = re.compile(rb"\d{1,18}")


class LenientHandler(ResponseHandler):
    _head: bytes | None = None
    """What has come of the head, while one is awaited."""
    _left: int | None = None
    """Bytes of the body still to come, where the head has said."""
    _gzip_end: bytes | None = None
    """For a compressed body, how gzip data ends whose unzipped length is the stated one."""

    def set_response_params(self, **options: Any) -> None:
        self._head, self._left, self._gzip_end = b"", None, None
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        head = b""
        if data and self._head is not None:
            try:
                head, data = self._split(self._head, data)
            except HttpProcessingError as error:
                self.set_exception(error)
                if self.transport:
                    self.transport.close()
                return
            if not head:
                self._reschedule_timeout()
                return
        if self._left is not None:
            if len(data) > self._left:
                data = data[: self._left]
                self.force_close()
            self._left -= len(data)
        super().data_received(head + data)
        if self._left and self._gzip_end and data.endswith(self._gzip_end) and self.transport:
            self.transport.close()  # else we would wait for bytes that never come

    def connection_lost(self, exc: BaseException | None) -> None:
        """A compressed body shows by itself whether it is whole, so the reader gets it whatever length was stated."""
        if self._left and self._gzip_end and self._payload is not None:
            self._parser = None
            self._payload.feed_eof()
        super().connection_lost(exc)

    def _split(self, before: bytes, data: bytes) -> tuple[bytes, bytes]:
        """The head of the final response and the start of its body; nothing while the head is incomplete."""
        data, searched = before + data, max(len(before) - 2, 0)
        while True:
            if not data.startswith(b"HTTP/"):
                data, searched = data.lstrip(), 0
                if len(data) >= 8 and not _START.match(data):
                    raise HttpProcessingError(message=f"it starts with {data[:20]!r}")
            end = _END.search(data, searched, MAX_HEAD_BYTES)
            if end is None:
                if len(data) >= MAX_HEAD_BYTES:
                    raise HttpProcessingError(message=f"its headers are longer than {MAX_HEAD_BYTES // 1024} KiB")
                self._head = data
                return b"", b""
            head, data, searched = data[: end.end()], data[end.end() :], 0
            framing = _FRAMING.findall(lowered := head.lower())
            if not (_WELL_FORMED.fullmatch(head) and _is_plain(framing)):
                framing = _FRAMING.findall(lowered := (head := _repaired(head)).lower())
            if (status := int(head[9:12])) >= 200 or status == 101:
                break
        self._head = None
        if self._skip_payload or status in (204, 304):
            self._left = 0
        elif framing and framing[0][0] == b"content-length":
            self._left = int(framing[0][1])
            if b"\ncontent-encoding:" in lowered:
                self._gzip_end = (self._left % 2**32).to_bytes(4, "little")
        return head, data


def _is_plain(framing: list[tuple[bytes, bytes]]) -> bool:
    if len(framing) != 1:
        return not framing
    name, value = framing[0]
    return bool(_LENGTH.fullmatch(value)) if name == b"content-length" else value == b"chunked"


def _repaired(head: bytes) -> bytes:
    if not (start := _START.match(head)):
        raise HttpProcessingError(message=f"it starts with {head[:20]!r}")
    first, *lines = _FOLD.sub(b" ", head[start.end() :]).splitlines()
    status = _STATUS.match(first)
    assert status
    fields, lengths, is_chunked = [], set[bytes](), False
    for field in filter(None, map(_FIELD.fullmatch, lines)):
        name, value = field[1].lower(), _CONTROL.sub(b" ", field[2]).strip()
        if name == b"content-length":
            lengths.update(map(bytes.strip, value.split(b",")))
        elif name == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        else:
            fields.append(b"%s: %s" % (field[1], value))
    if is_chunked:
        fields.append(b"Transfer-Encoding: chunked")
    elif len(lengths) > 1:
        raise HttpProcessingError(message="it states several lengths that differ")
    elif lengths and _LENGTH.fullmatch(length := lengths.pop()):
        fields.append(b"Content-Length: " + length)
    version = b"1.1" if (status[1] or b"", status[2] or b"") >= (b"1", b"1") else b"1.0"
    return b"\r\n".join([b"HTTP/%s %s " % (version, status[3] or b"200"), *fields, b"", b""])
