"""BERT and DINOv2 as ONNX graphs, from their publishers' weights.

BERT: Devlin, Chang, Lee and Toutanova (2019). DINOv2: Oquab and others (2024).
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from trainsize_engine.core.arrays import Floats
from trainsize_engine.pretrained.catalogue import CONFIG, WEIGHTS, Pretrained
from trainsize_engine.pretrained.graph import Graph

_SOURCE = "source"


def build(model: Pretrained, folder: Path) -> bytes:
    transformer = _Transformer(folder)
    result = _bert(transformer) if model.takes == "texts" else _dinov2(transformer, model.longest)
    if model.unit_length:
        result = transformer.graph.add("LpNormalization", result, axis=1)
    return transformer.graph.serialised(_SOURCE, result)


class _Transformer:
    """The parts that both models are made of. Their arguments name the publisher's weights."""

    def __init__(self, folder: Path) -> None:
        self.graph = Graph()
        self.config = json.loads((folder / CONFIG).read_bytes())
        self.width: int = self.config["hidden_size"]
        self.layers = [f"encoder.layer.{n}" for n in range(self.config["num_hidden_layers"])]
        self._file: Any = safe_open(folder / WEIGHTS, "np")
        batch = self.graph.add("Shape", _SOURCE, end=1)
        self._batch_shape = self.graph.add("Concat", batch, [-1, self.width], axis=0)

    def tensor(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def flat(self, batch: str) -> str:
        return self.graph.add("Reshape", batch, [-1, self.width])

    def batched(self, rows: str) -> str:
        return self.graph.add("Reshape", rows, self._batch_shape)

    def first_tokens(self, rows: str) -> str:
        return self.graph.add("Gather", self.batched(rows), 0, axis=1)

    def norm(self, rows: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.graph.add("LayerNormalization", rows, *self.pair(name), epsilon=epsilon)

    def attention(self, asking: str, rows: str, name: str, out: tuple[Floats, Floats]) -> str:
        graph = self.graph
        rounded = graph.rounded_evenly(rows)
        asked = rounded if asking == rows else graph.rounded_evenly(asking)
        (value_weight, value_bias), (out_weight, out_bias) = self.pair(f"{name}.value"), out
        # The keys' bias cancels in the softmax, and the values' bias passes straight through it.
        parts = (
            graph.product(asked, *self.pair(f"{name}.query")),
            graph.product(rounded, self.tensor(f"{name}.key.weight")),
            graph.product(rounded, value_weight),
        )
        heads = self.config["num_attention_heads"]
        mixed = graph.add("MultiHeadAttention", *map(self.batched, parts), num_heads=heads)
        bias = out_bias + out_weight @ value_bias
        return graph.product(graph.rounded(self.flat(mixed)), out_weight, bias)

    def feed_forward(self, rows: str, name: str, out: tuple[Floats, Floats]) -> str:
        graph, (weight, bias) = self.graph, self.pair(name)
        wide = graph.product(graph.rounded_evenly(rows), weight)
        return graph.product(graph.rounded_gelu(wide, bias), *out)


def _bert(net: _Transformer) -> str:
    """From word vectors (texts, tokens, width), with no padding, to the mean over tokens."""
    add = net.graph.add
    places = net.tensor("embeddings.position_embeddings.weight")
    places = places + net.tensor("embeddings.token_type_embeddings.weight")[0]
    used = add("Slice", places, [0], add("Shape", _SOURCE, start=1, end=2))
    rows = net.norm(net.flat(add("Add", _SOURCE, used)), "embeddings.LayerNorm")
    for layer in net.layers:
        out = net.pair(f"{layer}.attention.output.dense")
        change = net.attention(rows, rows, f"{layer}.attention.self", out)
        rows = net.norm(add("Add", rows, change), f"{layer}.attention.output.LayerNorm")
        out = net.pair(f"{layer}.output.dense")
        change = net.feed_forward(rows, f"{layer}.intermediate.dense", out)
        rows = net.norm(add("Add", rows, change), f"{layer}.output.LayerNorm")
    return add("ReduceMean", net.batched(rows), [1], keepdims=0)


def _dinov2(net: _Transformer, side: int) -> str:
    """From pixels (pictures, 3, side, side) to the class token."""
    add = net.graph.add

    def scaled(name: str, scale: str) -> tuple[Floats, Floats]:
        (weight, bias), factors = net.pair(name), net.tensor(f"{scale}.lambda1")
        return weight * factors[:, None], bias * factors

    rows = _patch_tokens(net, side)
    for layer in net.layers:
        asking = normed = net.norm(rows, f"{layer}.norm1")
        if layer == net.layers[-1]:  # only the class token is read afterwards
            asking, rows = net.first_tokens(normed), net.first_tokens(rows)
        out = scaled(f"{layer}.attention.output.dense", f"{layer}.layer_scale1")
        rows = add("Add", rows, net.attention(asking, normed, f"{layer}.attention.attention", out))
        out = scaled(f"{layer}.mlp.fc2", f"{layer}.layer_scale2")
        change = net.feed_forward(net.norm(rows, f"{layer}.norm2"), f"{layer}.mlp.fc1", out)
        rows = add("Add", rows, change)
    return net.norm(rows, "layernorm")


def _patch_tokens(net: _Transformer, side: int) -> str:
    """The class token, then a token for each patch, with their places added."""
    add, patch = net.graph.add, net.config["patch_size"]
    across = side // patch
    places = net.tensor("embeddings.position_embeddings")[0]
    learnt = math.isqrt(len(places) - 1)
    grid = places[1:].T.reshape(1, net.width, learnt, learnt)
    grid_places = add("Resize", grid, "", "", [1, net.width, across, across], mode="cubic")
    projection = net.pair("embeddings.patch_embeddings.projection")
    patches = add("Add", add("Conv", _SOURCE, *projection, strides=[patch, patch]), grid_places)
    tokens = add("Transpose", add("Reshape", patches, [0, 0, -1]), perm=[0, 2, 1])
    first = np.zeros((1 + across**2, net.width), np.float32)
    first[0] = net.tensor("embeddings.cls_token")[0, 0] + places[0]
    return net.flat(add("Add", add("Pad", tokens, [0, 1, 0, 0, 0, 0]), first))
