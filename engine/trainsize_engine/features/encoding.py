"""The features step: one transformer for each kind of column, learnt from training rows alone."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.features.limits import Limits

DENSE_LEVELS = 64  # a dense matrix has columns for this many values of a category
_FARTHEST = 1e6  # standard deviations; keeps a wild value finite in float32


class Transformer:
    """Turns the columns of one kind into a dense or sparse block. This one leaves them as they are.

    `levels_` describes the block's columns, as `Examples.levels` does those of the inputs. Columns
    with one number in `groups_` code the same thing.
    """

    def fit(self, columns: Floats, levels: Ints) -> Self:
        self.levels_, self.groups_ = levels, np.arange(len(levels))
        return self

    def transform(self, columns: Floats) -> Any:
        return columns


@dataclass(eq=False)
class Scaler(Transformer):
    """z = (x − mean) / standard deviation. Constant columns become 0.

    Extreme cells count as if they lay at their column's limits, and with `clips` they are moved
    there. A gap becomes 0, and a column that had gaps in training gets a 0/1 flag.
    """

    clips: bool = True

    def fit(self, columns: Floats, levels: Ints) -> Self:
        self.limits_ = Limits.of(columns)
        numbers, absent = self.limits_.clip(columns), np.isnan(columns)
        known = np.maximum(len(numbers) - absent.sum(axis=0), 1)
        self.mean_ = numbers.sum(axis=0, where=~absent) / known
        numbers -= self.mean_
        numbers[absent] = 0
        self.spread_ = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / known)
        # Rounding leaves a constant column with a spread of a few units in its last place.
        self.varies_ = self.spread_ > 1e-11 * np.abs(self.mean_)
        self.flagged_ = np.flatnonzero(absent.any(axis=0))
        self.levels_ = np.zeros(len(levels) + len(self.flagged_), np.intp)
        self.groups_ = np.arange(len(self.levels_))
        return self

    def scale(self, columns: Floats) -> Floats:
        scaled: Floats = (self.limits_.clip(columns) if self.clips else columns) - self.mean_
        scaled /= np.where(self.varies_, self.spread_, np.inf)
        scaled[np.isnan(scaled)] = 0
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

    def transform(self, columns: Floats) -> Floats:
        scaled, flags = self.scale(columns), np.isnan(columns[:, self.flagged_])
        return np.hstack([scaled, flags]) if flags.size else scaled


@dataclass(eq=False)
class OneHot(Transformer):
    """A sparse 0/1 column for each of a category's `most_levels` commonest values.

    Other values, and those that training never saw, are all zeros.
    """

    most_levels: int = DENSE_LEVELS

    def fit(self, columns: Floats, levels: Ints) -> Self:
        self.offsets_ = levels.cumsum() - levels
        counts = np.bincount(self._codes(columns), minlength=levels.sum())
        for start, size in np.c_[self.offsets_, levels][levels > self.most_levels]:
            own = counts[start : start + size]
            own[np.argsort(-own, kind="stable")[self.most_levels :]] = 0
        self.has_column_ = counts > 0
        self.levels_ = np.zeros(np.count_nonzero(counts), np.intp)
        self.groups_ = np.repeat(np.arange(len(levels)), levels)[self.has_column_]
        return self

    def transform(self, columns: Floats) -> Any:
        codes = self._codes(columns)
        places = np.maximum(self.has_column_.cumsum(dtype=np.int32) - 1, 0)[codes]
        starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
        ones = self.has_column_.astype(np.float32)[codes]
        return scipy.sparse.csr_array((ones, places, starts), (len(columns), len(self.levels_)))

    def _codes(self, columns: Floats) -> Ints:
        return np.ravel(columns.astype(np.intp) + self.offsets_)


@dataclass(eq=False)
class Features:
    """Each kind of column through its transformer, with the blocks side by side."""

    numbers: Transformer = field(default_factory=Scaler)
    categories: Transformer = field(default_factory=OneHot)
    dtype: type = np.float32
    may_be_sparse: bool = False

    def fit(self, inputs: Floats, levels: Ints) -> Self:
        kinds = (levels == 0, self.numbers), (levels > 0, self.categories)
        self.steps_ = [(own, step.fit(inputs[:, own], levels[own])) for own, step in kinds]
        self.levels_ = np.concatenate([step.levels_ for _, step in self.steps_])
        first, second = (step.groups_ for _, step in self.steps_)
        self.groups_ = np.append(first, len(first) + second)
        self.is_sparse_ = self.may_be_sparse and len(self.levels_) > max(200, 3 * len(levels))
        return self

    def transform(self, inputs: Floats) -> Any:
        blocks = [step.transform(inputs[:, own]) for own, step in self.steps_]
        if self.is_sparse_:
            return scipy.sparse.hstack(list(map(scipy.sparse.csr_array, blocks)), "csr", self.dtype)
        dense = [block if isinstance(block, np.ndarray) else block.toarray() for block in blocks]
        return np.hstack(dense, dtype=self.dtype)


UNCHANGED = Features(numbers=Transformer(), categories=Transformer(), dtype=np.float64)
