"""Smooth a learning curve, and read scores and sizes off it."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints


def smooth(scores: Floats) -> Floats:
    """Isotonic regression along the last axis: at i, max over s ≤ i of min over t ≥ i of the mean
    from s to t. Unlike scipy's, it takes many curves at once."""
    size = scores.shape[-1]
    sums = np.concatenate([np.zeros_like(scores[..., :1]), scores.cumsum(axis=-1)], axis=-1)
    fitted = np.full_like(scores, -np.inf)
    for first in range(size):
        means = (sums[..., first + 1 :] - sums[..., first, None]) / np.arange(1, size - first + 1)
        least_ahead = np.minimum.accumulate(means[..., ::-1], axis=-1)[..., ::-1]
        fitted[..., first:] = np.maximum(fitted[..., first:], least_ahead)
    return fitted


def score_at(scores: Floats, sizes: Floats | Ints, rows: float) -> Floats:
    """Interpolate along the last axis, linearly in the logarithm of the size."""
    place = float(np.interp(np.log(rows), np.log(sizes), np.arange(len(sizes))))
    low, high = int(place), min(int(place) + 1, len(sizes) - 1)
    return scores[..., low] + (place - low) * (scores[..., high] - scores[..., low])


def size_reaching(smoothed: Floats, sizes: Floats | Ints, wanted: Floats) -> Floats:
    """Where non-decreasing curves first reach `wanted`; infinite if they never do."""
    above = np.minimum((smoothed < wanted[..., None]).sum(axis=-1), len(sizes) - 1)
    below = np.maximum(above - 1, 0)
    low, high = (np.take_along_axis(smoothed, at[..., None], -1)[..., 0] for at in (below, above))
    share = np.clip((wanted - low) / np.maximum(high - low, 1e-12), 0, 1)
    rows = sizes[below] * (sizes[above] / sizes[below]) ** share
    return np.where(smoothed[..., -1] >= wanted, rows, np.inf)
