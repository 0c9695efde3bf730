"""Fit a small network by quantile loss."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.network import Layers

BATCH = 256


def fit_network(
    features: Floats,
    target: Floats,
    weight: Floats,
    quantile: Floats,
    *,
    hidden: Sequence[int],
    steps: int,
    decay: float,
    rng: np.random.Generator,
    jitter: Floats | None = None,
) -> Layers:
    """AdamW (Loshchilov and Hutter, 2019) on the pinball loss.

    `features` is (rows, inputs); `target` and `weight` are (rows, outputs), with a `quantile` for
    each output. `jitter` is the spread of the noise added to each input.
    """
    features, weight = features.astype(np.float32), weight.astype(np.float32)
    values = [
        part.astype(np.float32)
        for inputs, outputs in pairwise([features.shape[1], *hidden, len(quantile)])
        for part in (rng.normal(0, 0.6 / np.sqrt(inputs), (inputs, outputs)), np.zeros(outputs))
    ]
    means, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    for step in range(steps):
        batch = rng.integers(len(features), size=BATCH)
        seen = [features[batch]]
        if jitter is not None:
            seen[0] += jitter * rng.standard_normal(seen[0].shape, np.float32)
        for weights, bias in zip(values[:-2:2], values[1:-2:2], strict=True):
            seen.append(np.tanh(seen[-1] @ weights + bias))
        is_above = seen[-1] @ values[-2] + values[-1] > target[batch]
        slope = ((is_above - quantile) * weight[batch] / BATCH).astype(np.float32)
        slopes: list[Floats] = []
        for layer in reversed(range(len(seen))):
            slopes[:0] = seen[layer].T @ slope, slope.sum(axis=0)
            slope = slope @ values[2 * layer].T * (1 - seen[layer] ** 2)
        rate = 0.01 * min((step + 1) / 100, 1 - step / steps)
        for value, own, mean, square in zip(values, slopes, means, squares, strict=True):
            mean += 0.1 * (own - mean)
            square += 0.01 * (own * own - square)
            value -= rate * (mean / (np.sqrt(square) + 1e-8) + decay * value * (value.ndim > 1))
    return list(zip(values[::2], values[1::2], strict=True))


def as_lists(networks: list[Layers]) -> list[list[list[object]]]:
    return [[[v.astype(float).round(4).tolist() for v in layer] for layer in n] for n in networks]
