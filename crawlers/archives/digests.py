"""Payload digests, which WARC lets each tool spell in its own way."""

import base64
from contextlib import suppress

_BYTES = {"md5": 16, "sha1": 20, "sha224": 28, "sha256": 32, "sha384": 48, "sha512": 64}


def one_spelling(digest: str) -> str:
    """The usual spelling of a digest: base 32 for SHA-1, and base 16 for the rest. One that we can't decode stays."""
    label, _, value = digest.partition(":")
    label = label.lower().replace("sha-", "sha")
    with suppress(KeyError, ValueError):
        is_hex = len(value) == 2 * _BYTES[label] and not value.endswith("=")
        raw = bytes.fromhex(value) if is_hex else base64.b32decode(value + "=" * (-len(value) % 8), casefold=True)
        if len(raw) == _BYTES[label]:
            return f"{label}:{base64.b32encode(raw).decode() if label == 'sha1' else raw.hex()}"
    return digest


def differ(one: str | None, other: str | None) -> bool:
    """Whether they are known to be of different bodies. Digests of two kinds cannot be compared."""
    ours, theirs = (one_spelling(digest or "").lower() for digest in (one, other))
    return ours != theirs and len(ours) == len(theirs) and ours.partition(":")[0] == theirs.partition(":")[0]
