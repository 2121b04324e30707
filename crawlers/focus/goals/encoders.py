"""The embedding models that `embeddings` can name: sentence-transformers of the BERT family, and static ones."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from crawlers.errors import InputError
from crawlers.focus.bert import Bert
from crawlers.focus.embeddings import Floats, unit
from crawlers.focus.goals.wording import Wording
from crawlers.focus.model_files import named_model_folder
from crawlers.inputs.plugins import describe

TOKENS = 256
"""How much of a page a transformer reads: its opening and, if it takes less at once, its middle too."""
_STATIC_TOKENS = 2000
ANCHOR_TOKENS = 16
ANCHOR_WORK = 1.5e11
"""In tokens times weights, the most that a page's new anchors may cost: 7,000 tokens of MiniLM-L12, or some seconds."""
_MOST_ANCHORS, _REMEMBERED, _BATCH = 3000, 10_000, 128
_STATIC_FOLDER = "0_StaticEmbedding"
_SHAPE = ["config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"]
_FILES = [
    f"{folder}{name}" for folder in ("", f"{_STATIC_FOLDER}/") for name in ("tokenizer.json", "model.safetensors")
]
_ASSORTED = (
    "The committee met on Tuesday to discuss it.",
    "Stir in the flour and bake for an hour.",
    "She scored twice in the second half.",
    "The function returns a list of values.",
    "Prices rose again last year.",
    "The river flows north through the valley.",
    "He was born in a small town and studied law.",
    "The samples were measured three times.",
    "Their third album came out in spring.",
    "Contact us for more information.",
    "The leaves are long and narrow.",
    "The army withdrew after the siege.",
)
"""Some models put all texts close together. What these have in common is taken out of every vector."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        config = _settings(folder, "config.json")
        files = folder / _STATIC_FOLDER if (folder / _STATIC_FOLDER).is_dir() else folder
        for name in ("tokenizer.json", "model.safetensors"):
            if not (files / name).is_file():
                raise InputError(f"embeddings: {folder} has no {name}")
        self._tokenizer = Tokenizer.from_file(str(files / "tokenizer.json")).compile()
        self._bert: Bert | None = None
        self._window = _STATIC_TOKENS
        if config.get("model_type") == "bert":
            self._bert = Bert(files / "model.safetensors", config)
            longest = _settings(folder, "sentence_bert_config.json").get("max_seq_length")
            self._window = min(TOKENS, longest or TOKENS, config["max_position_embeddings"])
        else:
            tables = load_file(files / "model.safetensors")
            if len(tables) > 1 and not config:
                raise InputError(f"embeddings: {folder} has no config.json")
            (self._table,) = tables.values()
        self._pools_first = _settings(folder, "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        self._centre = unit(np.sum([self._vector(text) for text in _ASSORTED], axis=0))
        self._anchors: dict[str, Floats] = {}

    def of_topic(self, text: str) -> Floats:
        return self._centred(self._vector(text))

    def of_page(self, title: str, text: str, wording: Wording) -> Floats:
        size = 8 * self._window
        passages = [f"{title}. {text[:size]}"]
        if 2 * self._window <= TOKENS and len(text) > size:
            passages.append(text[len(text) // 2 :].partition(" ")[2][:size] or text[len(text) // 2 :][:size])
        return unit(np.average([*map(self.of_topic, passages)], axis=0, weights=[2, 1][: len(passages)])).astype(
            np.float32
        )

    def of_anchors(self, texts: Iterable[str]) -> dict[str, Floats]:
        """All or none, since reading only the first would favour them. One that was read before costs nothing."""
        known = self._anchors
        if len(known) > _REMEMBERED:
            known.clear()
        worded = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
        if len(worded) > _MOST_ANCHORS:
            return {}
        new = {text: self._tokens(text, min(ANCHOR_TOKENS, self._window)) for text in worded if text not in known}
        if self._bert and self._bert.size * sum(map(len, new.values())) > ANCHOR_WORK:
            return {}
        by_length = defaultdict[int, list[str]](list)
        for text, tokens in new.items():
            by_length[len(tokens)].append(text)
        for alike in by_length.values():
            for batch in (alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH)):
                known.update(zip(batch, map(self._centred, self._vectors([new[text] for text in batch])), strict=True))
        return {text: known[text] for text in worded}

    def knows(self, wording: Wording) -> bool:
        return True

    def _centred(self, vector: Floats) -> Floats:
        return unit(vector - vector.dot(self._centre) * self._centre)

    def _vector(self, text: str) -> Floats:
        return self._vectors([self._tokens(text, self._window)])[0]

    def _tokens(self, text: str, most: int) -> list[int]:
        text = text.encode(errors="replace").decode()
        tokens = self._tokenizer.encode(text, add_special_tokens=bool(self._bert), padding=None, truncation=None).ids
        return [*tokens[:-1][: most - 1], tokens[-1]] if self._bert else list(tokens[:most])

    def _vectors(self, texts: list[list[int]]) -> list[Floats]:
        """The texts have the same number of tokens."""
        if self._bert is None:
            return [unit(self._table[tokens].sum(axis=0, dtype=np.float32)) for tokens in texts]
        return [unit(states[0] if self._pools_first else states.mean(axis=0)) for states in self._bert(texts)]


def load_encoder(name: str) -> Encoder:
    """`name` is a folder, or a repository on Hugging Face."""
    _check_kind(name, named_model_folder(name, _SHAPE, ["modules.json"]))  # before the weights are downloaded
    folder = named_model_folder(name, [*_SHAPE, *_FILES], ["tokenizer.json", "model.safetensors"])
    try:
        return Encoder(folder)
    except InputError:
        raise
    except Exception as error:  # Each of the libraries that read the files has errors of its own.
        raise InputError(f"embeddings: cannot load the model in {folder} ({describe(error)})") from None


def _check_kind(name: str, folder: Path) -> None:
    config = _settings(folder, "config.json")
    kind = config.get("model_type", "model2vec")
    is_usual = config.get("hidden_act", "gelu") == "gelu" and config.get("position_embedding_type") in (
        None,
        "absolute",
    )
    if kind not in ("bert", "model2vec") or not is_usual:
        raise InputError(
            f"embeddings: {name} is a model of the type {kind}, which Forage cannot run. Choose one of the BERT family "
            "(MiniLM, E5, BGE) or a static one (Model2Vec)"
        )
    modules = _settings(folder, "modules.json")
    if any(str(module.get("type")).endswith(".Dense") for module in modules):
        raise InputError(f"embeddings: {name} ends in a dense layer, which Forage cannot run")


def _settings(folder: Path, name: str) -> Any:
    try:
        return json.loads((folder / name).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"embeddings: cannot read {folder / name}: {error}") from None
