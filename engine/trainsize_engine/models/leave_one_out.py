"""Leave-one-out without a fit for each row: the row's part is taken out of the sums instead."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.features.encoding import Scaler
from trainsize_engine.features.limits import moves_limits
from trainsize_engine.models.classifier import Classifier

_LEAST_VARIANCE = 0.5  # of a scaled column without one row; below it, subtraction is imprecise


class LeavesOneOut(Classifier):
    """A classifier on scaled numbers that can take one row out of its fit."""

    def leave_one_out(self, inputs: Floats, labels: Ints, rows: Ints) -> Floats:
        """For each of `rows`, what a fit to all others would predict. Shape (len(rows), classes).

        `inputs` and `labels` are those that it was fitted to.
        A row whose removal changes too much gets a fit of its own.
        """
        numbers = inputs[:, self.levels == 0][:, self._scaler.varies]
        powers = powers_of(self._scaler.scale(inputs[:, self.levels == 0]))
        _, variance = self._scale_without(powers, rows)
        is_steady = (variance >= _LEAST_VARIANCE).all(axis=1) & ~moves_limits(numbers, rows)
        is_steady &= np.bincount(labels)[labels[rows]] > 1
        probabilities = np.full((len(rows), self.classes), np.nan)
        if is_steady.any() and len(present := self.fit_.present) > 1:
            others = self.encoder_.transform(inputs)[:, powers.shape[2] :]
            found = self._without_each(
                powers, others, present.searchsorted(labels), rows[is_steady]
            )
            probabilities[is_steady] = found @ np.eye(self.classes)[present]
        for at in np.flatnonzero(np.isnan(probabilities).any(axis=1)):
            own = replace(self).fit(np.delete(inputs, rows[at], 0), np.delete(labels, rows[at]))
            probabilities[at] = own.predict_proba(inputs[rows[at], None])
        return probabilities

    @abstractmethod
    def _without_each(self, powers: Floats, others: Floats, labels: Ints, rows: Ints) -> Floats:
        """The rule's probabilities with each row's own part taken out, or NaN where it cannot be.

        `powers` are those of all rows' scaled numbers, and `others` their other encoded columns.
        """

    @property
    def _scaler(self) -> Scaler:
        assert self.encoder_.scaler is not None
        return self.encoder_.scaler

    def _scale_without(self, powers: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The scaled numbers' mean and variance without each of `rows`; 0 and 1 if constant."""
        mean, variance = mean_and_variance(powers.sum(axis=1, keepdims=True) - powers[:, rows])
        return mean, np.where(self._scaler.varies, variance, 1)


def powers_of(scaled: Floats) -> Floats:
    """z⁰, z¹ and z² of each scaled number, or 0 for a gap. Shape (3, rows, numbers)."""
    powers = np.empty((3, *scaled.shape))
    absent = np.isnan(scaled)
    powers[0], powers[1] = ~absent, scaled
    powers[1][absent] = 0
    np.square(powers[1], out=powers[2])
    return powers


def mean_and_variance(sums: Floats) -> tuple[Floats, Floats]:
    """Σz/n and Σz²/n − (Σz/n)², from n, Σz and Σz² along the first axis."""
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    return mean, np.maximum(square - mean**2, 0)
