"""Naive Bayes for mixed columns, from its sufficient statistics."""

from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.features.encoding import Features
from trainsize_engine.models.classifier import Rule, softmax
from trainsize_engine.models.leave_one_out import LeavesOneOut, mean_and_variance, powers_of


@stored("log_sizes log_normal log_tables", eq=False, tag="naive-bayes")
class Likelihoods(Rule):
    """P(c | x) ∝ n_c Π_j P(x_j | c), with normal curves for numbers and counts for categories.

    `log_normal` has the coefficients of z⁰, z¹ and z², with shape (3, classes, numbers). Each
    category has a table of shape (levels, classes). Gaps in numbers are skipped.
    """

    log_sizes: Floats
    log_normal: Floats
    log_tables: tuple[Floats, ...]

    def probabilities(self, encoded: Any) -> Floats:
        numbers, categories = np.hsplit(encoded, [self.log_normal.shape[2]])
        scores = (powers_of(numbers) @ self.log_normal.mT).sum(axis=0)
        for codes, table in zip(categories.T.astype(np.intp), self.log_tables, strict=True):
            scores += table.take(codes, axis=0)
        return softmax(scores + self.log_sizes)


class NaiveBayes(LeavesOneOut):
    """`sums_` holds n, Σz and Σz² for each class, and `counts_` a table for each category."""

    features = Features(fills=False, most_levels=None, is_double=True)

    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        self.sizes_, spans = np.bincount(labels), self.levels[self.levels > 0]
        classes, smoothing = len(self.sizes_), self.values["smoothing"]
        numbers, categories = np.hsplit(encoded, [encoded.shape[1] - len(spans)])
        self.sums_ = np.eye(classes)[labels].T @ powers_of(numbers)
        self.counts_ = [
            np.bincount(codes * classes + labels, minlength=span * classes).reshape(span, classes)
            for codes, span in zip(categories.T.astype(np.intp), spans, strict=True)
        ]
        tables = tuple(log_likelihoods(counts, smoothing) for counts in self.counts_)
        return Likelihoods(np.log(self.sizes_), self._log_normal(self.sums_), tables)

    def _without_each(self, powers: Floats, others: Floats, labels: Ints, rows: Ints) -> Floats:
        own, powers = np.eye(len(self.sizes_))[labels[rows]], powers[:, rows]
        sums = self.sums_[:, None] - own[:, :, None] * powers[:, :, None]
        scores = np.einsum("prcj,prj->rc", self._log_normal(sums), powers)
        for codes, counts in zip(others[rows].T.astype(np.intp), self.counts_, strict=True):
            scores += log_likelihoods(counts, self.values["smoothing"], codes, without=own)
        return softmax(scores + np.log(self.sizes_ - own))

    def _log_normal(self, sums: Floats) -> Floats:
        """The coefficients of z⁰, z¹ and z² in log N(z; μ, σ²), less a constant.

        σ² = (Σ(z − μ)² + v) / (n + 1), where v is the variance over all classes: one made-up row
        keeps a small class from a variance of zero. In a mostly constant column, whose spread
        rests on a few rows, σ² = v. `sums` and the result have shape (3, ..., classes, numbers).
        """
        centre, overall = mean_and_variance(sums.sum(axis=-2, keepdims=True))
        overall = np.where(self._scaler.varies, overall, 1)
        (mean, variance), count = mean_and_variance(sums), sums[0]
        mean, variance = np.where(count, mean, centre), (count * variance + overall) / (count + 1)
        is_shared = self._scaler.limits.is_mostly_constant | ~self._scaler.varies
        variance = np.where(is_shared, overall, variance)
        constant = -0.5 * (np.log(variance) + mean**2 / variance)
        return np.array([constant, mean / variance, -0.5 / variance])


def log_likelihoods(
    counts: Floats | Ints, smoothing: float, codes: Ints | None = None, without: Floats | int = 0
) -> Floats:
    """log P(value | c) = log (n_vc + α) / (n_c + α·k), for k values seen; 0 for an unseen one.

    This is additive (Lidstone) smoothing. `counts` and the result have shape
    (..., levels, classes). With `codes` the result has their rows instead of all levels, each
    as if its row of `without`, of shape (codes, classes), had not been counted.
    """
    own = (counts if codes is None else counts[..., codes, :]) - without
    sizes = counts.sum(axis=-2, keepdims=True) - without
    seen = counts.any(axis=-1, keepdims=True).sum(axis=-2, keepdims=True)
    likelihoods = (own + smoothing) / (sizes + smoothing * seen)
    return np.where(own.any(axis=-1, keepdims=True), np.log(likelihoods), 0)
