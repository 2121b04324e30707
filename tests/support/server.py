"""A real HTTP server on loopback that keeps a log. The log is the judge of what a crawl asked for."""

import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


@dataclass
class Hit:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float
    handler: BaseHTTPRequestHandler
    status: int | None = None


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


RAW = object()
"""What an answer returns after it has written to `hit.handler.wfile` itself. The connection is then closed."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Crawls are killed in mid-request here."""


class Site:
    """Serves `pages`: a dict by path (with its query), or a function of the `Hit`.

    A page is text, bytes, a `Reply`, a function of the `Hit` that gives one of those, or None for a 404.
    """

    def __init__(self, pages=None, *, host="127.0.0.1", port=0, tls=None):
        self.pages = {} if pages is None else pages
        self.hits = []
        self.stopped = False
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def answer(self):
                if site.stopped:
                    self.close_connection = True
                    return
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                hit = Hit(self.command, self.path, self.headers, body, time.monotonic(), self)
                site.hits.append(hit)
                site._reply(hit)

            do_GET = do_POST = do_HEAD = do_CONNECT = answer  # noqa: N815

            def log_message(self, *args):
                pass

        self._server = _Server((host, port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def log(self):
        """The paths asked for, in order, less robots.txt."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def close(self):
        if not self.stopped:
            self.stopped = True
            self._server.shutdown()
            self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def _reply(self, hit):
        reply = self.pages if callable(self.pages) else self.pages.get(hit.path)
        while callable(reply):
            reply = reply(hit)
        handler = hit.handler
        if reply is RAW:
            handler.close_connection = True
            return
        if not isinstance(reply, Reply):
            reply = Reply("<h1>Not found</h1>", 404) if reply is None else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        hit.status = reply.status
        handler.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            if value is not None:
                handler.send_header(name, str(value))
        handler.end_headers()
        if hit.method != "HEAD" and reply.status != 304:
            handler.wfile.write(body)
