"""Pages as items of the Memex crawl data repository's schema, version 3.1."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

_PRIVATE_HEADERS = ("set-cookie", "set-cookie2")


def cdr_item(url: str, content: str, headers: Mapping[str, str], metadata: dict[str, Any]) -> dict[str, Any]:
    """`headers` has lower-case names. Cookies are left out: they may be the keys to a session."""
    timestamp = datetime.now(UTC).isoformat().replace("+00:00", "Z")
    return {
        "_id": hashlib.sha256(f"{url}-{timestamp}".encode()).hexdigest().upper(),
        "url": url,
        "crawler": "forage",
        "team": "forage",
        "version": 3.1,
        "timestamp_crawl": timestamp,
        "content_type": headers.get("content-type", ""),
        "response_headers": {name: value for name, value in headers.items() if name not in _PRIVATE_HEADERS},
        "raw_content": content,
        "objects": [],
        "metadata": metadata,
    }
