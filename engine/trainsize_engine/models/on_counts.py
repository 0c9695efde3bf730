"""Train and test on counts of cells instead of rows, for many training samples at once."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.models.bayes_net import Network
from trainsize_engine.models.naive_bayes import log_likelihoods
from trainsize_engine.models.neighbours import neighbour_count, vote
from trainsize_engine.models.registry import MODELS

COUNT_MODELS = ("knn", "bayes-net", "naive-bayes")


def accuracy_on_counts(model: str, samples: Ints, tested: Ints) -> Floats:
    """The accuracy on `tested` after training on each of `samples`, at default parameters.

    Counts have an axis for each attribute, the class last. Each model predicts what it would
    from the rows.
    """
    spans, classes = np.array(tested.shape[:-1]), tested.shape[-1]
    cells = np.indices(tested.shape[:-1]).reshape(len(spans), -1).T
    counts = samples.reshape(len(samples), len(cells), classes).astype(float)
    values = MODELS[model].defaults
    if model == "knn":
        # All cells that differ from a cell in equally many attributes vote as one.
        query, distance = np.indices((len(cells), len(spans) + 1)).reshape(2, -1)
        shells = (cells[:, None] != cells).sum(axis=2)[query] == distance[:, None]
        needed = neighbour_count(values["neighbours"], counts.sum(axis=(1, 2))[:, None])
        scores = vote(query, distance, shells.astype(float) @ counts, needed)
    elif model == "naive-bayes":
        scores = np.log(np.maximum(counts.sum(axis=1, keepdims=True), 1e-300))
        for codes, span in zip(cells.T, spans, strict=True):
            table = np.eye(span)[codes].T @ counts
            scores = scores + log_likelihoods(table, values["smoothing"])[:, codes]
    else:
        networks = (Network.of(cells, spans, each, values["smoothing"]) for each in counts)
        scores = np.array([network.probabilities(cells) for network in networks])
    right = tested.reshape(len(cells), classes)[np.arange(len(cells)), scores.argmax(axis=2)]
    return np.asarray(right.sum(axis=1) / tested.sum())
