"""What a reader process does: it takes calls from one pipe, and answers each on another."""

import gc
import logging
import os
import pickle
import signal
import struct
import sys
import time
import traceback
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from crawlers.errors import ForageError, Unusable
from crawlers.processes.limits import OUT_OF_MEMORY, Confinement

Function: TypeAlias = Callable[[Any], Any]
LENGTH = struct.Struct("<Q")
STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}


class Answer(NamedTuple):
    value: Any
    error: Exception | None
    seconds: float
    records: list[dict[str, Any]]
    """What was logged meanwhile."""

    def log(self) -> None:
        for record in self.records:
            logging.getLogger(record["name"]).handle(logging.makeLogRecord(record))


def pickled_parts(message: object) -> list[memoryview]:
    """A large body is a part of its own, and is not copied."""
    parts: list[bytes] = []
    pickle.dump(message, SimpleNamespace(write=parts.append), pickle.HIGHEST_PROTOCOL)
    return [pickle.PickleBuffer(part).raw() for part in parts]


def joined(parts: list[memoryview]) -> bytes:
    return b"".join([LENGTH.pack(sum(map(len, parts))), *parts])


def framed(message: object) -> bytes:
    return joined(pickled_parts(message))


def receive(pipe: BinaryIO) -> bytes | None:
    """None once the other end is closed."""
    if len(head := pipe.read(LENGTH.size)) < LENGTH.size:
        return None
    (length,) = LENGTH.unpack(head)
    return data if len(data := pipe.read(length)) == length else None


def kind_of(function: Function) -> str:
    """A process keeps the last function of each kind, so that one with a model in it is sent only once."""
    return getattr(function, "__qualname__", type(function).__qualname__)


def serve(calls: int, answers: int, parent: int, held: dict[str, Function], shared: memoryview) -> None:
    """A call that comes as a slice is at that place in `shared`."""
    for number in STOP_SIGNALS:  # The parent says when to stop, once the pages in flight are read.
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    confinement, log = Confinement(parent), _Log()
    logging.root.handlers = [log]
    sent: dict[str, bytes] = {}
    with os.fdopen(calls, "rb") as source, os.fdopen(answers, "wb") as sink:
        while (call := receive(source)) is not None:
            started = time.monotonic()
            message = pickle.loads(call)
            kind, pickled, argument, limits = pickle.loads(shared[message]) if isinstance(message, slice) else message
            if pickled:
                sent[kind] = pickled
            try:
                if kind in sent:
                    held[kind] = pickle.loads(sent[kind])
                    del sent[kind]
                with confinement.within(limits):
                    answer = framed(Answer(held[kind](argument), None, time.monotonic() - started, log.records))
            except Exception as error:
                if isinstance(error, MemoryError) or (
                    not isinstance(error, Unusable) and limits.is_near(confinement.growth)
                ):
                    os._exit(OUT_OF_MEMORY)
                answer = framed(Answer(None, _sendable(error), time.monotonic() - started, log.records))
            log.records.clear()
            sink.write(answer)
            sink.flush()
            # A parsed page is a few objects in cycles and a megabyte that the collector cannot see, so it would wait.
            gc.collect(1)


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[dict[str, Any]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(
            {"name": record.name, "levelno": record.levelno, "levelname": record.levelname, "msg": self.format(record)}
        )


class _AsItStands:
    """Pickle would call an exception's class with its message, which not every class takes."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self._error), self._error.args, vars(self._error))


def _rebuilt(kind: type[Exception], args: tuple[Any, ...], attributes: dict[str, Any]) -> Exception:
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(attributes)
    return error


def _sendable(error: Exception) -> Any:
    if isinstance(error, Unusable | ForageError):
        return _AsItStands(error)
    told = "In the reader process:\n" + "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(told)
    return error


def main() -> None:
    calls, answers, parent, level = map(int, sys.argv[1:])
    for pipe in (calls, answers):
        os.set_inheritable(pipe, False)
    logging.root.setLevel(level)
    serve(calls, answers, parent, {}, memoryview(b""))
