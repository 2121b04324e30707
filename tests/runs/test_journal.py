import random

import pytest

from crawlers.errors import ForageError
from crawlers.runs.journal import member_of, read_lines


@pytest.mark.parametrize("seed", range(5))
def test_commits_of_any_size_are_read_back_from_any_committed_length(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "items.jl.gz"
    commits = [
        [rng.randbytes(rng.choice([1, 100, 70_000])).hex().encode() for _ in range(rng.randrange(4))] for _ in range(12)
    ]
    members = list(map(member_of, commits))
    path.write_bytes(b"".join(members))
    first, last = sorted(rng.sample(range(13), 2))
    lengths = [sum(map(len, members[:count])) for count in (first, last)]
    assert list(read_lines(path)) == [line for lines in commits for line in lines]
    assert list(read_lines(path, *lengths)) == [line for lines in commits[first:last] for line in lines]


@pytest.mark.parametrize("place", [0, 12, -6])
def test_a_damaged_commit_is_named(tmp_path, place):
    member, path = bytearray(member_of([b'{"url": "http://a.test/"}'])), tmp_path / "items.jl.gz"
    member[place] ^= 0xFF
    path.write_bytes(member_of([b"{}"]) + member + member_of([random.Random(0).randbytes(999).hex().encode()]))
    with pytest.raises(ForageError, match=r"items\.jl\.gz is damaged"):
        list(read_lines(path))
