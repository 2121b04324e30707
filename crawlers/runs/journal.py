"""`items.jl.gz`: one gzip member per commit, so that any committed length of it is a whole file."""

import gzip
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from isal import igzip, isal_zlib

from crawlers.errors import ForageError
from crawlers.outputs import Item
from crawlers.utils import jsontext
from crawlers.utils.files import replacing

_CHUNK = 2**16


class Journal:
    def __init__(self, path: Path, length: int | None) -> None:
        """Open for appending at the committed `length`, cutting off what a killed run wrote past it."""
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        size = os.fstat(self._file).st_size
        length = size if length is None else length
        if size < length:
            raise ForageError(f"{path} is shorter than this crawl left it; put it back, or start in a new folder")
        self.path = path
        self.length = length
        self.writing = threading.Lock()
        self.cut(length)
        if not length:
            self.append([])

    def append(self, lines: Sequence[bytes]) -> None:
        member = memoryview(member_of(lines))
        with self.writing:
            written = 0
            while written < len(member):
                written += os.pwrite(self._file, member[written:], self.length + written)
            self.length += written
        os.fsync(self._file)

    def cut(self, length: int) -> None:
        os.ftruncate(self._file, length)
        self.length = length

    def rewrite(self, items: Iterable[Item]) -> None:
        with replacing(self.path) as scratch, gzip.open(scratch, "wb", compresslevel=1) as file:
            file.writelines(jsontext.dumps(item) + b"\n" for item in items)
        self.reopen()

    def reopen(self) -> None:
        """After the file was replaced."""
        self.close()
        self._file = os.open(self.path, os.O_RDWR)
        self.length = os.fstat(self._file).st_size

    def close(self) -> None:
        os.close(self._file)


def member_of(lines: Sequence[bytes]) -> bytes:
    """ISA-L packs as tightly as zlib's quickest level, in a fifth of the time."""
    return igzip.compress(b"\n".join([*lines, b""]), compresslevel=2, mtime=0)


def current_items(path: Path, end: int | None, revised: set[str]) -> Iterator[Item]:
    """The items up to a committed length, with only the last version of those whose URLs are in `revised`."""
    urls = (str(item.get("url")) for item in read_items(path, 0, end)) if revised else ()
    to_come = Counter(url for url in urls if url in revised)
    for item in read_items(path, 0, end):
        if to_come[url := str(item.get("url"))] > 1:
            to_come[url] -= 1
        else:
            yield item


def read_items(path: Path, start: int = 0, end: int | None = None) -> Iterator[Item]:
    """The items between two committed lengths of the file."""
    return map(jsontext.loads, read_lines(path, start, end))


def read_lines(path: Path, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        left = (path.stat().st_size if end is None else end) - start
        member, partial = isal_zlib.decompressobj(wbits=31), list[bytes]()
        while left > 0 and (data := file.read(min(_CHUNK, left))):
            left -= len(data)
            while data:
                try:
                    *whole, rest = member.decompress(data).split(b"\n")
                except isal_zlib.error as error:  # type: ignore[misc]
                    raise ForageError(f"{path} is damaged: {error}") from None
                for line in whole:
                    yield b"".join([*partial, line])
                    partial.clear()
                partial.append(rest)
                data = member.unused_data
                if member.eof:
                    member = isal_zlib.decompressobj(wbits=31)


def urls_of(items: Iterable[Item]) -> Iterator[str]:
    return (url for item in items if isinstance(url := item.get("url"), str))
