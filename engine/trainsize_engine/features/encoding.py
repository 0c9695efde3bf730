"""Imputing, scaling and one-hot coding, learnt from training rows alone."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import DTypeLike

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.features.limits import Limits
from trainsize_engine.features.problem import Examples

DENSE_LEVELS = 64  # a dense matrix has columns for this many values of a category
_FARTHEST = 1e6  # standard deviations; keeps a wild test value finite in float32


class Scaler:
    """Takes numbers to mean 0 and variance 1. Constant columns become 0; NaN stays.

    Extreme cells count as if they lay at their column's limits. With `clips` they are moved there.
    """

    def __init__(self, numbers: Floats, clips: bool = True) -> None:
        self.limits, self._clips = Limits.of(numbers), clips
        numbers = self.limits.clip(numbers)
        absent = np.isnan(numbers)
        self.incomplete = np.flatnonzero(absent.any(axis=0))
        present = np.maximum(len(numbers) - absent.sum(axis=0), 1) if absent.any() else len(numbers)
        self.mean = _zero_filled(numbers).sum(axis=0) / present
        deviations = _zero_filled(numbers - self.mean)
        self.spread = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / present)
        # Rounding leaves a constant column with a spread of a few units in its last place.
        self.varies = self.spread > 1e-11 * np.abs(self.mean)
        self._factor = np.divide(1, self.spread, out=np.zeros_like(self.spread), where=self.varies)

    def __call__(self, numbers: Floats) -> Floats:
        if self._clips:
            numbers = self.limits.clip(numbers)
        scaled: Floats = (numbers - self.mean) * self._factor
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)


class Encoder:
    """Scaled numbers with the mean for gaps, a flag for each gap, and one-hot categories.

    Only the `most_levels` commonest values of a category get a column. The others, and values
    that training never saw, are all zeros.
    """

    def __init__(
        self, train: Examples, most_levels: int | None = DENSE_LEVELS, clips: bool = True
    ) -> None:
        self._numeric = np.flatnonzero(train.levels == 0)
        self._categories = np.flatnonzero(train.levels)
        self._scaler = Scaler(train.inputs[:, self._numeric], clips)
        self._first_level = len(self._numeric) + len(self._scaler.incomplete)
        levels = train.levels[self._categories]
        self._offsets = levels.cumsum() - levels
        counts = np.bincount(self._codes(train.inputs).ravel(), minlength=levels.sum())
        if most_levels is not None:
            for start, size in zip(self._offsets, levels, strict=True):
                if size > most_levels:
                    own = counts[start : start + size]
                    own[np.argsort(-own, kind="stable")[most_levels:]] = 0
        self.width = self._first_level + int(np.count_nonzero(counts))
        # Values without a column are written to a spare one, which is then cut off.
        self._column = np.where(
            counts > 0, self._first_level + (counts > 0).cumsum() - 1, self.width
        )

    def dense(self, inputs: Floats, dtype: DTypeLike = np.float32) -> Floats:
        matrix = np.zeros((len(inputs), self.width + 1), dtype)
        matrix[:, : self._first_level] = self._numbers(inputs)
        row_starts = np.arange(len(inputs))[:, None] * (self.width + 1)
        matrix.ravel()[self._column[self._codes(inputs)] + row_starts] = 1
        return matrix[:, :-1]

    def sparse(self, inputs: Floats) -> Any:
        rows = len(inputs)
        numeric_columns = np.broadcast_to(np.arange(self._first_level), (rows, self._first_level))
        columns = np.hstack([numeric_columns, self._column[self._codes(inputs)]]).astype(np.int32)
        values = np.hstack([self._numbers(inputs), np.ones((rows, len(self._categories)))])
        starts = (np.arange(rows + 1) * columns.shape[1]).astype(np.int32)
        shape = (rows, self.width + 1)
        matrix: Any = scipy.sparse.csr_array((values.ravel(), columns.ravel(), starts), shape)
        return matrix[:, :-1]

    def _numbers(self, inputs: Floats) -> Floats:
        scaled = self._scaler(inputs[:, self._numeric])
        return np.hstack([_zero_filled(scaled), np.isnan(scaled[:, self._scaler.incomplete])])

    def _codes(self, inputs: Floats) -> Ints:
        codes: Ints = inputs[:, self._categories].astype(np.intp) + self._offsets
        return codes


def _zero_filled(numbers: Floats) -> Floats:
    absent = np.isnan(numbers)
    return np.where(absent, 0, numbers) if absent.any() else numbers
