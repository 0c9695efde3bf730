"""Train and test on counts of cells instead of rows, for many training samples at once.

Counts have an axis for each attribute, the class last. Each model predicts what it would from
the rows, at its default parameters.
"""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.models.neighbours import neighbour_count
from trainsize_engine.models.network import learn_network
from trainsize_engine.models.registry import MODELS

COUNT_MODELS = ("knn", "bayes-net", "naive-bayes")


def accuracy_on_counts(model: str, samples: Ints, tested: Ints) -> Floats:
    """The share of `tested` that is predicted right after training on each of `samples`."""
    spans, classes = np.array(tested.shape[:-1]), tested.shape[-1]
    cells = np.indices(tested.shape[:-1]).reshape(len(spans), -1).T
    counts = samples.reshape(len(samples), len(cells), classes).astype(float)
    values = MODELS[model].defaults
    if model == "knn":
        scores = _neighbours(cells, counts, values["neighbours"])
    elif model == "naive-bayes":
        scores = _naive_bayes(cells, counts, values["smoothing"])
    else:
        scores = np.array(
            [learn_network(cells, spans, c, values["smoothing"])(cells) for c in counts]
        )
    right = tested.reshape(len(cells), classes)[np.arange(len(cells)), scores.argmax(axis=2)]
    shares: Floats = right.sum(axis=1) / tested.sum()
    return shares


def _neighbours(cells: Ints, counts: Floats, neighbours: float) -> Floats:
    differing = (cells[:, None] != cells).sum(axis=2)
    votes = np.zeros_like(counts)
    needed = neighbour_count(neighbours, counts.sum(axis=(1, 2), keepdims=True))
    for distance in range(cells.shape[1] + 1):
        needs_more = votes.sum(axis=2, keepdims=True) < needed
        votes += needs_more * ((differing == distance).astype(float) @ counts)
    return votes


def _naive_bayes(cells: Ints, counts: Floats, smoothing: float) -> Floats:
    sizes = counts.sum(axis=1, keepdims=True)
    scores: Floats = sizes
    for column in cells.T:
        tally = np.eye(column.max() + 1)[column].T @ counts
        seen = tally.sum(axis=2, keepdims=True) > 0
        shares = (tally + smoothing) / (sizes + smoothing * seen.sum(axis=1, keepdims=True))
        scores = scores * np.where(seen, shares, 1)[:, column]
    return scores
