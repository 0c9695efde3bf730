"""Naive Bayes for mixed columns, from its sufficient statistics."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.features.encoding import Features, Transformer
from trainsize_engine.models.classifier import softmax
from trainsize_engine.models.leave_one_out import LeavesOneOut, mean_and_variance


class NaiveBayes(LeavesOneOut):
    """P(c | x) ∝ n_c Π_j P(x_j | c), with normal curves for numbers and counts for categories.

    Gaps in numbers are skipped. `sums_` holds n, Σz and Σz², with shape (3, classes, numbers).
    `counts_` holds a table of shape (levels, classes) for each category.
    """

    features = Features(categories=Transformer())

    def _fit(self, inputs: Floats, labels: Ints) -> None:
        classes, self.sizes_ = len(self.present_), np.bincount(labels)
        self.sums_ = np.eye(classes)[labels].T @ self._powers(inputs)
        self.counts_ = [
            np.bincount(codes * classes + labels, minlength=span * classes).reshape(span, classes)
            for codes, span in zip(self._codes(inputs), self.levels[self.levels > 0], strict=True)
        ]

    def _predict(self, inputs: Floats) -> Floats:
        scores = (self._powers(inputs) @ self._log_normal(self.sums_).mT).sum(axis=0)
        for codes, counts in zip(self._codes(inputs), self.counts_, strict=True):
            scores += log_likelihoods(counts, self.values["smoothing"]).take(codes, axis=0)
        return softmax(scores + np.log(self.sizes_))

    def _without_each(self, inputs: Floats, labels: Ints, rows: Ints) -> Floats:
        own, powers = np.eye(len(self.present_))[labels[rows]], self._powers(inputs[rows])
        sums = self.sums_[:, None] - own[:, :, None] * powers[:, :, None]
        scores = np.einsum("prcj,prj->rc", self._log_normal(sums), powers)
        for codes, counts in zip(self._codes(inputs[rows]), self.counts_, strict=True):
            scores += log_likelihoods(counts, self.values["smoothing"], codes, without=own)
        return softmax(scores + np.log(self.sizes_ - own))

    def _codes(self, inputs: Floats) -> Ints:
        return inputs[:, self.levels > 0].T.astype(np.intp)

    def _log_normal(self, sums: Floats) -> Floats:
        """The coefficients of z⁰, z¹ and z² in log N(z; μ, σ²), less a constant.

        σ² = (Σ(z − μ)² + v) / (n + 1), where v is the variance over all classes: one made-up row
        keeps a small class from a variance of zero. In a mostly constant column, whose spread
        rests on a few rows, σ² = v. `sums` and the result have shape (3, ..., classes, numbers).
        """
        centre, overall = mean_and_variance(sums.sum(axis=-2, keepdims=True))
        overall = np.where(self._scaler.varies_, overall, 1)
        (mean, variance), count = mean_and_variance(sums), sums[0]
        mean, variance = np.where(count, mean, centre), (count * variance + overall) / (count + 1)
        is_shared = self._scaler.limits_.is_mostly_constant | ~self._scaler.varies_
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
