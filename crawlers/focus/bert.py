"""A BERT encoder in NumPy. It gives what PyTorch does, and spares users a download of gigabytes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from scipy.special import erf, softmax

from crawlers.focus.embeddings import Floats

_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        self._layers, self._heads = int(config["num_hidden_layers"]), int(config["num_attention_heads"])
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))
        file: Any = safe_open(weights, "numpy")
        self._file = file
        names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118 - it is no mapping
        # Most of a multilingual model is its table of words, of which a crawl reads only some rows.
        self._words = file.get_slice(names.pop(_WORDS))
        self._weights: dict[str, Floats] = {
            short: file.get_tensor(name).astype(np.float32, copy=False)
            for short, name in names.items()
            if short.startswith(("embeddings.", "encoder."))
        }

    @property
    def size(self) -> int:
        """How many weights each token passes through."""
        return sum(weights.size for name, weights in self._weights.items() if name.startswith("encoder."))

    def __call__(self, texts: Sequence[Sequence[int]]) -> Floats:
        """A vector for each token of each text. The texts have the same number of tokens."""
        rows = [self._words[token : token + 1] for tokens in texts for token in tokens]
        state = np.concatenate(rows).astype(np.float32)
        state += np.tile(self._weights["embeddings.position_embeddings.weight"][: len(texts[0])], (len(texts), 1))
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalize("embeddings", state)
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", state, len(texts))
            attended = self._dense(f"{layer}.attention.output.dense", attended)
            state = self._normalize(f"{layer}.attention.output", state + attended)
            inner = self._dense(f"{layer}.intermediate.dense", state)
            inner *= 0.5 + 0.5 * erf(inner * 0.5**0.5)
            state = self._normalize(f"{layer}.output", state + self._dense(f"{layer}.output.dense", inner))
        return state.reshape(len(texts), -1, state.shape[1])

    def _attend(self, name: str, state: Floats, texts: int) -> Floats:
        query, key, value = (
            self._dense(f"{name}.{part}", state).reshape(texts, len(state) // texts, self._heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attention: Floats = softmax(query @ key.swapaxes(2, 3) / query.shape[3] ** 0.5, axis=3)
        return (attention @ value).swapaxes(1, 2).reshape(state.shape)

    def _dense(self, name: str, state: Floats) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalize(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
