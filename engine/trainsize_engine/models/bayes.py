"""Naive Bayes for mixed columns."""

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.features.encoding import Scaler
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Predict, Values, softmax


def fit_naive_bayes(train: Examples, values: Values, seed: int) -> Predict:
    """Normal curves for numbers and smoothed counts for categories. Gaps in numbers are skipped."""
    numeric, categories = np.flatnonzero(train.levels == 0), np.flatnonzero(train.levels)
    members = np.eye(train.classes)[train.labels]
    sizes = members.sum(axis=0)

    scale = Scaler(train.inputs[:, numeric])

    def powers(inputs: Floats) -> Floats:
        """x⁰, x¹ and x² of each scaled number, all zero where it is missing."""
        scaled = scale(inputs[:, numeric])
        known = ~np.isnan(scaled) & scale.varies
        scaled[~known] = 0
        return np.hstack([known, scaled, scaled * scaled])

    mean, variance = normal_curve(*np.split(members.T @ powers(train.inputs), 3, axis=1))
    # The spread of a mostly constant column rests on a few rows, so the classes share it.
    variance[:, scale.limits.is_mostly_constant] = 1
    log_normal = np.hstack(
        [-0.5 * (np.log(variance) + mean**2 / variance), mean / variance, -0.5 / variance]
    ).T

    log_shares = []
    for column in categories:
        pairs = train.inputs[:, column].astype(np.intp) * train.classes + train.labels
        counts = np.bincount(pairs, minlength=train.levels[column] * train.classes)
        counts = counts.reshape(-1, train.classes)
        seen = counts.sum(axis=1) > 0
        shares = (counts + values["smoothing"]) / (sizes + values["smoothing"] * seen.sum())
        log_shares.append(np.log(shares) * seen[:, None])

    def predict(inputs: Floats) -> Floats:
        scores = powers(inputs) @ log_normal + np.log(sizes)
        for column, table in zip(categories, log_shares, strict=True):
            scores += table.take(inputs[:, column].astype(np.intp), axis=0)
        return softmax(scores)

    return predict


def normal_curve(count: Floats, total: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a class, from sums of scaled numbers."""
    mean = total / np.maximum(count, 1)
    # One made-up row with the overall variance keeps a small class from a variance of zero.
    return mean, (np.maximum(squares - total * mean, 0) + 1) / (count + 1)
