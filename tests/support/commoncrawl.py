"""A loopback index and range server that behaves as Common Crawl's and pywb's documentation say."""

import io
import json
import math
import re
from urllib.parse import parse_qsl, unquote

from surt import surt
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.server import Reply

NEWEST, OLDER = "CC-MAIN-2025-13", "CC-MAIN-2025-08"
HTML = ("Content-Type", "text/html; charset=utf-8")


def record(url, body="", status=200, headers=(HTML,), kind="response", gzip=True, **fields):
    """One WARC record, written by warcio. `Date="..."` sets `WARC-Date`, and so on."""
    body = body.encode() if isinstance(body, str) else body
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=gzip)
    head = StatusAndHeaders(f"{status} Status", list(headers), protocol="HTTP/1.1")
    fields = {f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()}
    writer.write_record(
        writer.create_warc_record(url, kind, io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=head)
    )
    return out.getvalue()


class CommonCrawlServer:
    """Pass it to `serve`. `crawls` maps each crawl's name, newest first, to the bytes of its one WARC file."""

    def __init__(self, crawls, page_size=15_000):
        self.files = {f"/crawl-data/{name}/0.warc.gz": data for name, data in crawls.items()}
        self.lines = {name: _index(data, path) for (name, data), path in zip(crawls.items(), self.files, strict=True)}
        self.page_size = page_size
        self.index_requests = []
        self.trouble = lambda hit: None

    def __call__(self, hit):
        path, _, query = hit.path.partition("?")
        if unquote(path) not in self.files:
            self.index_requests.append(hit.path)
        if reply := self.trouble(hit):
            return reply
        if path == "/collinfo.json":
            origin = f"http://{hit.headers['Host']}"
            return _json([{"id": name, "cdx-api": f"{origin}/{name}-index"} for name in self.lines])
        if (name := path.strip("/").removesuffix("-index")) in self.lines:
            return self._query(self.lines[name], dict(parse_qsl(query)))
        if (data := self.files.get(unquote(path))) is None:
            return None
        if not (part := re.fullmatch(r"bytes=(\d+)-(\d+)", hit.headers.get("Range", ""))):
            return Reply(data, content_type="application/octet-stream")
        headers = {"Content-Range": f"bytes {part[1]}-{part[2]}/{len(data)}"}
        return Reply(data[int(part[1]) : int(part[2]) + 1], 206, headers, "application/octet-stream")

    def _query(self, lines, query):
        key, match = surt(query["url"]), query.get("matchType", "exact")
        if match == "host":
            key = key.partition(")")[0] + ")/"
        elif match == "prefix" and query["url"].endswith("/") and not key.endswith("/"):
            key += "/"
        found = [
            line for line in lines if line["urlkey"] == key or (match != "exact" and line["urlkey"].startswith(key))
        ]
        pages, page = math.ceil(len(found) / self.page_size), int(query.get("page", 0))
        if query.get("showNumPages"):
            return _json({"pages": pages, "pageSize": 5, "blocks": 5 * pages})
        if not found:
            return _json({"message": f"No Captures found for: {query['url']}"}, 404)
        if page >= pages:
            return _json({"message": f"Page {page} invalid: First Page is 0, Last Page is {pages - 1}"}, 400)
        shown = found[page * self.page_size :][: self.page_size]
        return Reply("".join(json.dumps(line) + "\n" for line in shown), content_type="text/x-ndjson")


def _json(value, status=200):
    return Reply(json.dumps(value), status, content_type="application/json")


def _index(data, path):
    records, lines = ArchiveIterator(io.BytesIO(data)), []
    for each in records:
        if each.rec_type in ("response", "revisit"):
            url = each.rec_headers["WARC-Target-URI"]
            lines.append(
                {
                    "urlkey": surt(url),
                    "timestamp": re.sub(r"\D", "", each.rec_headers["WARC-Date"])[:14],
                    "url": url,
                    "mime": "warc/revisit" if each.rec_type == "revisit" else "text/html",
                    "status": each.http_headers.get_statuscode(),
                    "length": str(records.get_record_length()),
                    "offset": str(records.get_record_offset()),
                    "filename": path.lstrip("/"),
                }
            )
    return sorted(lines, key=lambda line: (line["urlkey"], line["timestamp"]))
