"""A pool of reader processes for an event loop. It starts with one, and grows while they are all busy."""

import asyncio
import logging
import os
import pickle
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any, TypeVar

from crawlers.errors import ForageError
from crawlers.processes.child import Child
from crawlers.processes.cores import usable_cores
from crawlers.processes.limits import Limits, crash
from crawlers.processes.serving import LENGTH, Answer, Function, kind_of
from crawlers.processes.sizing import Sizing

A = TypeVar("A")
T = TypeVar("T")

logger = logging.getLogger(__name__)

ATTEMPTS = 3
"""A call fails when so many processes have died on it. One alone may have been killed from outside."""
STUCK_SECONDS = 3.0
"""After so long on one call, those that wait behind it go to another process."""
_SPARE = 2
"""Processes beyond the pool's size, to stand in for stuck ones."""
_EXIT_SECONDS = 5.0
_CHUNK = 1024**2


@dataclass(eq=False)
class _Call:
    function: Function
    argument: object
    limits: Limits
    result: asyncio.Future[Any]
    deaths: int = 0


class _Process:
    """Calls are written as they come, so that it has the next at hand while the event loop is busy."""

    def __init__(
        self, child: Child, on_answer: Callable[[_Call, Answer], None], on_death: Callable[["_Process"], None]
    ) -> None:
        self.child, self._on_answer, self._on_death = child, on_answer, on_death
        self.calls = deque[_Call]()
        self.since = monotonic()
        """When it began the first of them."""
        self.is_stuck = False
        self._unsent, self._received = deque[memoryview](), bytearray()
        self._buffer = memoryview(bytearray(_CHUNK))
        self._loop = asyncio.get_running_loop()
        for pipe in (child.calls, child.answers):
            os.set_blocking(pipe, False)
        self._loop.add_reader(child.answers, self._read)

    def send(self, call: _Call) -> None:
        self._unsent.append(memoryview(self.child.message(call.function, call.argument, call.limits)))
        if not self.calls:
            self.since = monotonic()
        self.calls.append(call)
        if len(self._unsent) == 1 and not self._write():
            self._loop.add_writer(self.child.calls, self._write_on)

    def end(self, patience: float) -> int:
        self._loop.remove_reader(self.child.answers)
        self._loop.remove_writer(self.child.calls)
        return self.child.end(patience)

    def _write(self) -> bool:
        """Whether all is written."""
        with suppress(BlockingIOError, BrokenPipeError):  # Its death shows at the other pipe.
            while self._unsent:
                self._unsent[0] = self._unsent[0][os.write(self.child.calls, self._unsent[0]) :]
                if not self._unsent[0]:
                    self._unsent.popleft()
        return not self._unsent

    def _write_on(self) -> None:
        if self._write():
            self._loop.remove_writer(self.child.calls)

    def _read(self) -> None:
        try:
            size = os.readv(self.child.answers, [self._buffer])
        except BlockingIOError:
            return
        if not size:
            self._on_death(self)
        received = self._received
        received += self._buffer[:size]
        while len(received) >= LENGTH.size and len(received) >= (end := LENGTH.size + LENGTH.unpack_from(received)[0]):
            try:
                answer = pickle.loads(received[LENGTH.size : end])
            except Exception as error:
                answer = Answer(None, error, 0, [])
            del received[:end]
            self.child.note_answer()
            self.since, self.is_stuck = monotonic(), False
            self._on_answer(self.calls.popleft(), answer)


class Pool:
    def __init__(self, size: int, *, keeps_state: bool = False) -> None:
        """With `keeps_state`, there is only one process. It is no fork, takes each call once and exits in order."""
        self._sizing = Sizing(1 if keeps_state else size, usable_cores())
        self._most = 1 if keeps_state else size + _SPARE
        self._keeps_state = keeps_state
        self._processes: list[_Process] = []
        self._functions: dict[str, Function] = {}
        self._watch: asyncio.TimerHandle | None = None

    @property
    def pids(self) -> list[int]:
        return [process.child.pid for process in self._processes]

    async def call(self, function: Callable[[A], T], argument: A, limits: Limits) -> T:
        """Raises what the function does, or `Unusable` if it passes a limit or crashes."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._functions[kind_of(function)] = function
        self._send(_Call(function, argument, limits, result))
        return await result

    def close(self) -> None:
        if self._watch:
            self._watch.cancel()
        while self._processes:
            process = self._processes.pop()
            process.end(_EXIT_SECONDS if self._keeps_state and not process.calls else 0)
            for call in process.calls:
                call.result.cancel()

    def _send(self, call: _Call) -> None:
        if call.result.done():
            return
        try:
            self._choose().send(call)
        except Exception as error:
            call.result.set_exception(error)
        if self._watch is None and not self._keeps_state:
            self._watch = asyncio.get_running_loop().call_later(STUCK_SECONDS / 3, self._relieve)

    def _choose(self) -> _Process:
        free = [process for process in self._processes if not process.is_stuck][: self._sizing.wanted]
        is_needed = len(free) < self._sizing.wanted and all(process.calls for process in free)
        if is_needed and len(self._processes) < self._most:
            try:
                child = Child(self._functions, fresh=self._keeps_state)
                self._processes.append(_Process(child, self._settle, self._bury))
                return self._processes[-1]
            except OSError as error:
                if not self._processes:
                    raise ForageError(f"cannot start a process to read pages: {error.strerror}") from None
                self._most = len(self._processes)
                self._sizing.stop_at(self._most)
        return min(free or self._processes, key=lambda process: len(process.calls))

    def _settle(self, call: _Call, answer: Answer) -> None:
        answer.log()
        self._sizing.note_call(answer.seconds)
        if call.result.done():
            return
        if answer.error:
            call.result.set_exception(answer.error)
        else:
            call.result.set_result(answer.value)

    def _bury(self, process: _Process) -> None:
        self._processes.remove(process)
        code = process.end(patience=1)
        logger.info("Reader process %d ended with the code %d", process.child.pid, code)
        if process.calls and not (call := process.calls[0]).result.done():
            call.deaths += 1
            failure = call.limits.failure(code, process.child.growth)
            if failure or call.deaths >= ATTEMPTS:
                call.result.set_exception(failure or crash(code))
        for call in process.calls:
            if not any(call in other.calls for other in self._processes):
                self._send(call)

    def _relieve(self) -> None:
        """A call may then be made twice, which is harmless."""
        self._watch, now = None, monotonic()
        for process in list(self._processes):
            if process.calls and not process.is_stuck and now - process.since > STUCK_SECONDS:
                process.is_stuck = True
                has_room = len(self._processes) < self._most or not all(other.is_stuck for other in self._processes)
                for call in list(process.calls)[1:] if has_room else ():
                    self._send(call)
        if self._watch is None and any(process.calls for process in self._processes):
            self._watch = asyncio.get_running_loop().call_later(STUCK_SECONDS / 3, self._relieve)
