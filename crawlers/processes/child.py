"""Starting and ending one reader process."""

import faulthandler
import fcntl
import gc
import logging
import os
import pickle
import signal
import stat
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TypeVar, cast

from crawlers.processes import serving
from crawlers.processes.limits import MIB, Limits, crash, own_peak, own_size, peak_memory
from crawlers.processes.ring_buffer import RingBuffer
from crawlers.processes.serving import STOP_SIGNALS, Answer, Function, framed, joined, kind_of, pickled_parts, receive

A = TypeVar("A")
T = TypeVar("T")

CAN_FORK = sys.platform == "linux"
"""On macOS, system libraries that NumPy uses crash in a fork."""
_SHARED_BYTES = 8 * MIB
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class Child:
    """A fork is ready in milliseconds, and shares the parent's modules and models. A fresh process shares nothing."""

    def __init__(self, functions: dict[str, Function], *, fresh: bool = False) -> None:
        is_fork = CAN_FORK and not fresh
        self._buffer = RingBuffer(_SHARED_BYTES if is_fork else 0)
        (their_calls, self.calls), (self.answers, their_answers) = _pipe(), _pipe()
        self._held = dict(functions) if is_fork else {}
        self._born_with = own_size() if is_fork else own_peak()  # A new interpreter inherits the peak.
        self.growth = 0
        """Bytes that it took at most, once it has ended."""
        parent, mask = os.getpid(), signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self.pid = _fork() if is_fork else _spawn(their_calls, their_answers, one_thread=not fresh)
            if not self.pid:
                _live(their_calls, their_answers, parent, self._held, self._buffer.memory)
        except OSError:
            os.close(self.calls)
            os.close(self.answers)
            raise
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            os.close(their_calls)
            os.close(their_answers)

    def message(self, function: Function, argument: object, limits: Limits) -> bytes:
        """What to write to `calls` next."""
        kind = kind_of(function)
        pickled = None if self._held.get(kind) is function else pickle.dumps(function)
        parts = pickled_parts((kind, pickled, argument, limits))
        self._held[kind] = function
        return framed(place) if (place := self._buffer.put(parts)) else joined(parts)

    def note_answer(self) -> None:
        self._buffer.release()

    def end(self, patience: float = 0) -> int:
        """Its exit code. It is killed unless it ends by itself within `patience` seconds."""
        os.close(self.calls)
        deadline = time.monotonic() + patience
        while not (ended := os.wait4(self.pid, os.WNOHANG))[0] and time.monotonic() < deadline:
            time.sleep(0.002)
        if not ended[0]:
            os.kill(self.pid, signal.SIGKILL)
            ended = os.wait4(self.pid, 0)
        self.growth = peak_memory(ended[2]) - self._born_with
        os.close(self.answers)
        return os.waitstatus_to_exitcode(ended[1])


def call_apart(function: Callable[[A], T], argument: A, limits: Limits) -> T:
    """`function(argument)` in a process of its own, for code that has no pool. It blocks, and raises `Unusable`."""
    child, data = Child({kind_of(function): function}), None
    try:
        with suppress(BrokenPipeError), os.fdopen(child.calls, "wb", closefd=False) as sink:
            sink.write(child.message(function, argument, limits))
        with os.fdopen(child.answers, "rb", closefd=False) as source:
            data = receive(source)
    finally:
        code = child.end(patience=1 if data is None else 0)
    if data is None:
        raise limits.failure(code, child.growth) or crash(code)
    answer: Answer = pickle.loads(data)
    if answer.error:
        raise answer.error
    return cast("T", answer.value)


def _pipe() -> tuple[int, int]:
    """With room for several pages, so that neither side waits for the other."""
    ends = os.pipe()
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(ends[0], fcntl.F_SETPIPE_SZ, MIB)
    return ends


def _fork() -> int:
    with warnings.catch_warnings():
        # The other threads download and store, and a reader needs none of their locks.
        warnings.simplefilter("ignore", DeprecationWarning)
        return os.fork()


def _spawn(calls: int, answers: int, *, one_thread: bool) -> int:
    for pipe in (calls, answers):
        os.set_inheritable(pipe, True)
    path = [*map(str, sys.path), str(Path(__file__).parents[2])]
    code = f"import sys; sys.path[:] = {path!r}; from {serving.__name__} import main; main()"
    numbers = map(str, (calls, answers, os.getpid(), logging.root.level))
    environment = (_ONE_THREAD if one_thread else {}) | dict(os.environ)
    return os.posix_spawn(sys.executable, [sys.executable, "-c", code, *numbers], environment, setpgroup=0)


def _live(calls: int, answers: int, parent: int, held: dict[str, Function], shared: memoryview) -> NoReturn:
    """The whole life of a fork. It must never return to the parent's code, or clean up what is the parent's."""
    code = 1
    try:
        gc.freeze()
        os.setpgid(0, 0)  # After Ctrl-Z, its time would run out while it stood still.
        signal.set_wakeup_fd(-1)
        faulthandler.disable()
        _let_go_of_files(calls, answers)
        os.environ.update(_ONE_THREAD)
        serving.serve(calls, answers, parent, held, shared)
        code = 0
    finally:
        os._exit(code)


def _let_go_of_files(*kept: int) -> None:
    """Of the run's lock and database, and of connections, which would stay open. Their numbers stay taken."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in {int(entry.name) for entry in Path("/dev/fd").iterdir()} - {1, 2, nothing, *kept}:
        with suppress(OSError):
            is_read_only = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
            if not (is_read_only and stat.S_ISREG(os.fstat(number).st_mode)):  # a model may be read bit by bit
                os.dup2(nothing, number, inheritable=False)
