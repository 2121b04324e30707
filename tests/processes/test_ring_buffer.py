import random
from collections import deque

import pytest

from crawlers.processes.ring_buffer import RingBuffer


@pytest.mark.parametrize("seed", range(20))
def test_no_message_is_overwritten_before_its_release(seed):
    rng, ring, waiting, placed = random.Random(seed), RingBuffer(200), deque(), 0
    for _ in range(3000):
        if waiting and rng.random() < 0.4 + len(waiting) / 40:
            place, message = waiting.popleft()
            assert place is None or ring.memory[place] == message
            ring.release()
        else:
            parts = [rng.randbytes(rng.choice([1, 10, 20, rng.randrange(1, 120)])) for _ in range(rng.randint(1, 3))]
            place = ring.put([memoryview(part) for part in parts])
            assert place or waiting or sum(map(len, parts)) >= 200
            placed += place is not None
            waiting.append((place, b"".join(parts)))
    assert placed > 500


def test_a_buffer_of_no_size_takes_nothing():
    assert RingBuffer(0).put([memoryview(b"x")]) is None
