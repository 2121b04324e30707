"""Memory through which calls reach a fork. A pipe takes new pages from the kernel for each, which costs far more."""

import mmap
from collections import deque
from collections.abc import Sequence


class RingBuffer:
    """Made before the fork. Messages are released in the order in which they were put."""

    def __init__(self, size: int) -> None:
        self.memory = memoryview(mmap.mmap(-1, size) if size else bytearray())
        self._places = deque[slice | None]()
        self._start = self._end = 0
        """Of the bytes in use, which go round if they end before they start."""

    def put(self, parts: Sequence[memoryview]) -> slice | None:
        """Where the message now is; None if there is no room. It must be released either way."""
        place = self._room_for(sum(map(len, parts)))
        self._places.append(place)
        if place:
            self._end = place.start
            for part in parts:
                self.memory[self._end : self._end + len(part)] = part
                self._end += len(part)
        return place

    def release(self) -> None:
        """The oldest message has been read."""
        if place := self._places.popleft():
            self._start = place.stop
        if self._start == self._end:
            self._start = self._end = 0

    def _room_for(self, size: int) -> slice | None:
        """It goes back to the front as soon as it can, since that memory is in the processor's cache."""
        start, end = self._start, self._end
        if start <= end and size < start:
            return slice(0, size)
        return slice(end, end + size) if end + size < (start if end < start else len(self.memory)) else None
