"""The records of `dblp.xml` or `dblp.xml.gz`, streamed in constant memory."""

import gzip
import re
import zlib
from collections.abc import Iterator
from html.entities import name2codepoint
from pathlib import Path
from typing import Any

from lxml import etree

from crawlers.errors import InputError

MAX_RECORD_BYTES = 16 * 1024**2

_CHUNK = 256 * 1024
_ROOTS = ("dblp", "list")
_ENTITY = re.compile(rb"&([A-Za-z_:][\w.:-]{0,40});|&[^#]")
# dblp's DTD defines a part of HTML's names. Every reference is made numeric before the parser sees it, so no DTD is
# needed and no entity that a file declares for itself is ever expanded.
_CHARACTERS = {name.encode(): b"&#%d;" % code for name, code in (name2codepoint | {"apos": 39}).items()}


def read_dump(path: Path) -> Iterator[tuple[list[Any], int]]:
    """Lists of record elements, each with how far into the file the reading has come."""
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            for elements in _records(iter(lambda: stream.read(_CHUNK), b"")):
                yield elements, file.tell()
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the dump {path} is cut short or damaged ({error}); download it again") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (etree.XMLSyntaxError, ValueError) as error:
        raise InputError(f"{path} is not a whole dblp dump: {getattr(error, 'msg', error)}") from None


def _records(chunks: Iterator[bytes]) -> Iterator[list[Any]]:
    parser = etree.XMLPullParser(
        events=("start",), tag=_ROOTS, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    root = None
    held = b""
    unfinished = 0
    for chunk in chunks:
        text = held + chunk
        mark = text.rfind(b"&", -48)  # a reference may lie across two chunks
        text, held = (text, b"") if mark < 0 or b";" in text[mark:] else (text[:mark], text[mark:])
        parser.feed(_ENTITY.sub(_numeric, text))
        for _, element in parser.read_events():
            if element.getparent() is None:
                root = element
        unfinished += len(chunk)
        if root is not None and len(root) > 1:
            yield root[:-1]  # the last may be only half read
            del root[:-1]
            unfinished = 0
        elif unfinished > MAX_RECORD_BYTES:
            raise ValueError(f"no record ends within {MAX_RECORD_BYTES // 1024**2} MiB")
    parser.feed(held)
    last = parser.close()
    if last.tag not in _ROOTS:
        raise ValueError(f"its root is <{last.tag}>, not <dblp>")
    yield list(last)


def _numeric(reference: re.Match[bytes]) -> bytes:
    try:
        return _CHARACTERS[reference[1]]
    except KeyError:
        raise ValueError(f"it uses {reference[0].decode('latin-1')!r}, which is not one of dblp's entities") from None
