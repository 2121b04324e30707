"""Changing some of a run's stored items in place, at little cost for the others."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from isal import isal_zlib

from crawlers.errors import ForageError
from crawlers.outputs import Item
from crawlers.runs.journal import member_of
from crawlers.runs.writer import RunWriter
from crawlers.utils import jsontext
from crawlers.utils.files import replacing

_CHUNK = 2**14
_LARGEST_BLOCK = 2**23
_OUTDATE_STORES = "UPDATE marks SET value = 0 WHERE name LIKE 'delivered to %'"


def amend_items(run: RunWriter, amend: Callable[[Item], Item | None]) -> None:
    """`amend` gives an item's new version, or None to keep it. If any changes, the other stores get all items again.

    The file is replaced in one step, so a kill leaves all of the changes or none.
    """
    journal, ledger = run.journal, run.ledger
    new: BinaryIO | None = None
    try:
        with ExitStack() as stack:
            kept = 0
            for packed, lines in _blocks(journal.path):
                changes = [amend(jsontext.loads(line)) for line in lines]
                if packed is not None and not any(changes):
                    kept += len(packed)
                    if new:
                        new.write(packed)
                    continue
                if new is None:
                    new = stack.enter_context(stack.enter_context(replacing(journal.path)).open("wb"))
                    _copy(journal.path, new, kept)
                    ledger.before_rewrite(journal.length)
                if any(changes):
                    run.db.execute(_OUTDATE_STORES)
                lines = [jsontext.dumps(item) if item else line for item, line in zip(changes, lines, strict=True)]
                new.write(member_of(lines))
    finally:
        journal.reopen()
        ledger.after_rewrite(journal.length)


def _copy(path: Path, target: BinaryIO, length: int) -> None:
    with path.open("rb") as source:
        while length and (data := source.read(min(length, _LARGEST_BLOCK))):
            length -= target.write(data)


def _blocks(path: Path) -> Iterator[tuple[bytes | None, list[bytes]]]:
    """Each gzip member with its lines. A large one comes in parts, which have no packed form."""
    with path.open("rb") as file:
        data = b""
        while data := data or file.read(_CHUNK):
            member, packed, text, is_whole = isal_zlib.decompressobj(wbits=31), bytearray(), bytearray(), True
            while not member.eof and (data := data or file.read(_CHUNK)):
                try:
                    text += (more := member.decompress(data))
                except isal_zlib.error as error:  # type: ignore[misc]
                    raise ForageError(f"{path} is damaged: {error}") from None
                if is_whole:
                    packed += data[: len(data) - len(member.unused_data)]
                data = member.unused_data
                if not member.eof and len(text) > _LARGEST_BLOCK and b"\n" in more:
                    *lines, rest = bytes(text).split(b"\n")
                    text, is_whole = bytearray(rest), False
                    yield None, lines
            yield bytes(packed) if is_whole else None, bytes(text).split(b"\n")[:-1]
