"""Reading the files that users hand over, and writing ours whole or not at all."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from crawlers.errors import InputError

MAX_TEXT_BYTES = 256 * 1024**2
SCRATCH = ".part-"
"""How the name of a file that is still being written starts."""
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def read_text(path: Path) -> str:
    """A user's UTF-8 file, with `\\n` for every kind of line end."""
    try:
        with path.open("rb") as file:  # A pipe states no size, and may never end.
            size = os.fstat(file.fileno()).st_size
            data = file.read(MAX_TEXT_BYTES + 1) if size <= MAX_TEXT_BYTES else b""
        if max(size, len(data)) > MAX_TEXT_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 1024**2} MiB")
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        if path.suffix.lower() in _WORKBOOKS:
            raise InputError(f"{path} is a workbook, and only a seed table may be one; save it as CSV") from None
        raise InputError(f"{path} is not UTF-8 text (see byte {error.start}); save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    return text


def is_address(text: str) -> bool:
    """Such as `s3://bucket/name`, which as a path would make a folder called `s3:`."""
    return re.match(r"[A-Za-z][\w+.-]*://", text) is not None


def why_no_folder(name: str | Path) -> str | None:
    """Why files could not be written in this folder, which need not exist yet."""
    if is_address(str(name)):
        return "it is an address, and only a folder on this machine will do"
    path = Path(name).expanduser()
    nearest = next((each for each in (path, *path.parents) if os.path.exists(each)), path)  # noqa: PTH110
    if not os.path.isdir(nearest):  # noqa: PTH112
        return f"{nearest} is a file, not a folder"
    return None if os.access(nearest, os.W_OK | os.X_OK) else f"{nearest} may not be written to"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has written it."""
    scratch = path.with_name(f"{SCRATCH}{os.getpid()}-{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def cell(value: object) -> object:
    """A value that a spreadsheet will not run as a formula, and without NUL, at which many CSV readers stop."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(cell, header))
        writer.writerows(map(cell, row) for row in rows)
