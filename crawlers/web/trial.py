"""Tries a parser on a doubtful page in a process of its own, where running out of memory harms nothing."""

import os
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from crawlers.errors import Unusable

_BEGUN, _REFUSED = b"begun\n", 3


def passes(parse: Callable[[str], object], text: str, memory: int, seconds: int) -> bool:
    """Whether `parse(text)` ends within these bytes and seconds of CPU. An `Unusable` that it raises is raised here."""
    child = subprocess.run(
        [sys.executable, "-SPm", __name__, parse.__module__, parse.__name__, str(memory), str(seconds)],
        input=text.encode(errors="replace"),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([*map(str, sys.path), __file__.rsplit(os.sep, 3)[0]])},
        process_group=0,  # Ctrl-C must not pass for a failed trial.
        check=False,
    )
    if not child.stdout.startswith(_BEGUN):
        raise RuntimeError(f"the trial of a page did not start: {child.stderr.decode(errors='replace')[-200:]}")
    if child.returncode == _REFUSED:
        raise Unusable(child.stdout.removeprefix(_BEGUN).decode())
    return child.returncode == 0


def _try(module: str, name: str, memory: str, seconds: str) -> None:
    parse, text = getattr(import_module(module), name), sys.stdin.buffer.read().decode()
    for limit, value in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError):  # a lower one is in force, or the system has no such limit
            resource.setrlimit(limit, (int(value), int(value)))
    os.write(1, _BEGUN)
    try:
        parse(text)
    except Unusable as error:
        os.write(1, str(error).encode())
        sys.exit(_REFUSED)


if __name__ == "__main__":
    _try(*sys.argv[1:])
