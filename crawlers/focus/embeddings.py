"""The meaning of words as vectors, from the static embeddings that ship in WordLlama's wheel."""

import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Tokenizer

Floats: TypeAlias = NDArray[np.float32]

DIMENSIONS = 256
MAX_TEXT_LENGTH = 20_000


@cache
def _model() -> tuple[CompiledTokenizer, NDArray[np.float16]]:
    # Read from its files: the package's own loader fails with tokenizers 1, and takes over the process's logging.
    spec = find_spec("wordllama")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers" / "l2_supercat_tokenizer_config.json")).compile()
    return tokenizer, load_file(folder / "weights" / "l2_supercat_256.safetensors")["embedding.weight"]


def _sum(text: str) -> Floats:
    tokenizer, table = _model()
    total: Floats = table[tokenizer.encode(text, add_special_tokens=False).ids].sum(axis=0, dtype=np.float32)
    return total


def word_vector(word: str) -> Floats:
    """Its length says how much the word means: that of "the" is short."""
    return _sum(word)


def length(vector: Floats) -> float:
    """Never 0, so that it can be divided by."""
    return max(math.sqrt(vector.dot(vector)), 1e-9)


def unit(vector: Floats) -> Floats:
    return vector / length(vector)


def embed(text: str) -> Floats:
    """A unit vector for the opening of a text, or zeros for an empty one."""
    return unit(_sum(text[:MAX_TEXT_LENGTH].encode(errors="replace").decode()))
