"""Embedding models of three words, two of which mean the same."""

import json

import numpy as np
from safetensors.numpy import save_file

WORDS = np.array([[1, -1, 0, 0], [0, 0, 9, -9], [0, 0, 9, -9], [9, 9, -9, -9]], np.float32)


def with_tokenizer(folder, synonym="vulkan"):
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {"?": 0, "volcano": 1, synonym: 2, "kuchen": 3}, "unk_token": "?"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def static_model(folder, synonym="vulkan"):
    save_file({"embeddings": WORDS}, with_tokenizer(folder, synonym) / "model.safetensors")
    return str(folder)


def bert_model(folder):
    rng, layer = np.random.default_rng(0), "encoder.layer.0"
    weights = {"embeddings.word_embeddings.weight": WORDS}
    weights["embeddings.position_embeddings.weight"] = rng.normal(0, 0.1, (64, 4))
    weights["embeddings.token_type_embeddings.weight"] = np.zeros((2, 4))
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(4), f"{name}.LayerNorm.bias": np.zeros(4)}
    attention = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights |= {f"{layer}.{name}.weight": rng.normal(0, 0.1, (4, 4)), f"{layer}.{name}.bias": np.zeros(4)}
    save_file({name: each.astype(np.float32) for name, each in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 64}
    (folder / "config.json").write_text(json.dumps(config))
    return str(with_tokenizer(folder))
