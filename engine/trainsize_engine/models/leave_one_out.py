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
        numbers = inputs[:, self.levels == 0][:, self._scaler.varies_]
        _, variance = self._scale_without(inputs, rows)
        is_steady = (variance >= _LEAST_VARIANCE).all(axis=1) & ~moves_limits(numbers, rows)
        is_steady &= np.bincount(labels)[labels[rows]] > 1
        probabilities = np.full((len(rows), self.classes), np.nan)
        if is_steady.any() and len(self.present_) > 1:
            found = self._without_each(inputs, self.present_.searchsorted(labels), rows[is_steady])
            probabilities[is_steady] = found @ np.eye(self.classes)[self.present_]
        for at in np.flatnonzero(np.isnan(probabilities).any(axis=1)):
            own = replace(self).fit(np.delete(inputs, rows[at], 0), np.delete(labels, rows[at]))
            probabilities[at] = own.predict_proba(inputs[rows[at], None])
        return probabilities

    @abstractmethod
    def _without_each(self, inputs: Floats, labels: Ints, rows: Ints) -> Floats:
        """As `_predict`, with each row's own part taken out. NaN where that cannot be done."""

    @property
    def _scaler(self) -> Scaler:
        assert isinstance(self.features_.numbers, Scaler)
        return self.features_.numbers

    def _powers(self, inputs: Floats) -> Floats:
        """z⁰, z¹ and z² of each scaled number, or 0 for a gap. Shape (3, rows, numbers)."""
        numbers = inputs[:, self.levels == 0]
        scaled = self._scaler.scale(numbers)
        return np.stack([~np.isnan(numbers), scaled, scaled * scaled])

    def _scale_without(self, inputs: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The scaled numbers' mean and variance without each of `rows`; 0 and 1 if constant."""
        powers = self._powers(inputs)
        mean, variance = mean_and_variance(powers.sum(axis=1, keepdims=True) - powers[:, rows])
        return mean, np.where(self._scaler.varies_, variance, 1)


def mean_and_variance(sums: Floats) -> tuple[Floats, Floats]:
    """Σz/n and Σz²/n − (Σz/n)², from n, Σz and Σz² along the first axis."""
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    return mean, np.maximum(square - mean**2, 0)
