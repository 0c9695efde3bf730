"""The features step: a coding for each kind of column, learnt from training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.features.contents import Coding, Contents
from trainsize_engine.features.limits import Limits

DENSE_LEVELS = 64  # a dense matrix has columns for this many values of a category
_WIDEST_SUMMARY = 100
_FARTHEST = 1e6  # standard deviations; keeps a wild value finite in float32


@stored("limits clips mean spread flagged", eq=False)
class Scaler:
    """z = (x − mean) / standard deviation. Constant columns have a `spread` of 0, and become 0.

    Extreme cells count as if they lay at their column's limits, and with `clips` they are moved
    there. The `flagged` columns had gaps in training.
    """

    limits: Limits
    clips: bool
    mean: Floats
    spread: Floats
    flagged: Ints

    @classmethod
    def of(cls, columns: Floats, clips: bool = True) -> "Scaler":
        limits = Limits.of(columns)
        numbers, absent = limits.clip(columns), np.isnan(columns)
        gaps = absent.sum(axis=0)
        known = np.maximum(len(numbers) - gaps, 1)
        numbers[absent] = 0
        mean = numbers.sum(axis=0) / known
        numbers -= mean
        numbers[absent] = 0
        spread = np.sqrt(np.einsum("ij,ij->j", numbers, numbers) / known)
        # Rounding leaves a constant column with a spread of a few units in its last place.
        spread[spread <= 1e-11 * np.abs(mean)] = 0
        return cls(limits, clips, mean, spread, np.flatnonzero(gaps))

    @property
    def varies(self) -> Flags:
        return self.spread > 0

    def scale(self, columns: Floats) -> Floats:
        """Gaps stay gaps."""
        scaled = self.limits.clip(columns) if self.clips else columns.astype(np.float64)
        scaled -= self.mean
        scaled /= np.where(self.varies, self.spread, np.inf)
        return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)

    def filled(self, columns: Floats) -> list[Any]:
        """The scaled numbers with 0 for a gap, and a 0/1 flag for each flagged column."""
        scaled = self.scale(columns)
        absent = np.isnan(scaled)
        scaled[absent] = 0
        return [scaled, absent[:, self.flagged]]


@stored("offsets has_column", eq=False)
class OneHot:
    """A sparse 0/1 column for each of a category's commonest values.

    Other values, and those that training never saw, are all zeros. The values of all categories
    are numbered in one run, in which each starts at its place in `offsets`.
    """

    offsets: Ints
    has_column: Flags

    @classmethod
    def of(cls, columns: Floats, levels: Ints, most_levels: int) -> "OneHot":
        offsets = levels.cumsum() - levels
        counts = np.bincount(np.ravel(columns.astype(np.intp) + offsets), minlength=levels.sum())
        for start, size in np.c_[offsets, levels][levels > most_levels]:
            own = counts[start : start + size]
            own[np.argsort(-own, kind="stable")[most_levels:]] = 0
        return cls(offsets, counts > 0)

    @property
    def owners(self) -> Ints:
        """The category of each 0/1 column."""
        return self.offsets.searchsorted(np.flatnonzero(self.has_column), "right") - 1

    def transform(self, columns: Floats) -> Any:
        codes = np.ravel(columns.astype(np.intp) + self.offsets)
        places = np.maximum(self.has_column.cumsum(dtype=np.int32) - 1, 0)[codes]
        starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
        ones = self.has_column.astype(np.float32)[codes]
        shape = len(columns), np.count_nonzero(self.has_column)
        return scipy.sparse.csr_array((ones, places, starts), shape)


@stored("input_levels scaler fills one_hot is_double is_sparse codings", eq=False)
class Encoder:
    """From inputs to what a model sees: the numbers, their flags, and then the categories.

    Without a `scaler` numbers stay as they are, and without `one_hot` categories stay codes. The
    summaries of texts and pictures count as further numbers. If those are not summarised, the
    result is a list: all else, and then each one's own block.
    """

    input_levels: Ints
    scaler: Scaler | None
    fills: bool
    one_hot: OneHot | None
    is_double: bool
    is_sparse: bool
    codings: tuple[Coding, ...] = ()

    @property
    def groups(self) -> Ints:
        """A number for each encoded column, which those that code one category share."""
        numbers = np.count_nonzero(self.input_levels == 0)
        numbers += sum(each.axes.shape[1] for each in self.codings if each.axes is not None)
        numbers += len(self.scaler.flagged) if self.scaler and self.fills else 0
        categories = np.arange(np.count_nonzero(self.input_levels > 0))
        owners = self.one_hot.owners if self.one_hot else categories
        return np.append(np.arange(numbers), numbers + owners)

    @property
    def levels(self) -> Ints:
        """Those of the encoded columns, as `Examples.levels` describes the inputs."""
        coded = self.input_levels[:0] if self.one_hot else self.input_levels[self.input_levels > 0]
        return np.append(np.zeros(len(self.groups) - len(coded), np.intp), coded)

    def transform(self, inputs: Floats, contents: Sequence[Contents] = ()) -> Any:
        numbers, categories, whole = _by_kind(inputs, self.input_levels, self.codings, contents)
        blocks: list[Any] = [numbers]
        if self.scaler:
            blocks = self.scaler.filled(numbers) if self.fills else [self.scaler.scale(numbers)]
        blocks.append(self.one_hot.transform(categories) if self.one_hot else categories)
        dtype = np.float64 if self.is_double else np.float32
        if self.is_sparse:
            return scipy.sparse.hstack(list(map(scipy.sparse.csr_array, blocks)), "csr", dtype)
        if self.one_hot:  # straight into their places, since they are most of the columns
            ones, first = blocks.pop(), sum(block.shape[1] for block in blocks)
            parts = ones.data.astype(dtype), ones.indices + first, ones.indptr
            dense = scipy.sparse.csr_array(parts, (len(inputs), first + ones.shape[1])).toarray()
            np.concatenate(blocks, axis=1, out=dense[:, :first])
        else:
            dense = np.hstack(blocks, dtype=dtype)
        return [dense, *whole] if whole else dense


@dataclass(frozen=True, kw_only=True)
class Features:
    """What a model asks of the features step. With no `most_levels`, categories stay codes.

    Texts and pictures are summarised, unless it `reads` their words or their embeddings whole.
    """

    scales: bool = True
    clips: bool = True
    fills: bool = True
    most_levels: int | None = DENSE_LEVELS
    is_double: bool = False
    may_be_sparse: bool = False
    reads: Literal["words", "embeddings"] | None = None

    def fit(self, inputs: Floats, levels: Ints, contents: Sequence[Contents] = ()) -> Encoder:
        # Beside other inputs, a long summary would drown them.
        width = len(inputs) // 4 if (levels < 0).all() else min(len(inputs) // 40, 30)
        width = 0 if self.reads else int(np.clip(width, 2, _WIDEST_SUMMARY))
        each = zip(contents, inputs[:, levels < 0].T.astype(np.intp), strict=True)
        codings = tuple(Coding.of(own, codes, self.reads == "words", width) for own, codes in each)
        numbers, categories, _ = _by_kind(inputs, levels, codings if width else (), contents)
        one_hot, width = None, len(levels)
        if self.most_levels:
            one_hot = OneHot.of(categories, levels[levels > 0], self.most_levels)
            width = numbers.shape[1] + int(one_hot.has_column.sum())
        return Encoder(
            input_levels=levels,
            scaler=Scaler.of(numbers, self.clips) if self.scales else None,
            fills=self.fills,
            one_hot=one_hot,
            is_double=self.is_double,
            is_sparse=self.may_be_sparse and width > max(200, 3 * len(levels)),
            codings=codings,
        )


UNCHANGED = Features(scales=False, most_levels=None, is_double=True)


def _by_kind(
    inputs: Floats, levels: Ints, codings: Sequence[Coding], contents: Sequence[Contents]
) -> tuple[Floats, Floats, list[Any]]:
    """The numbers with any summaries, the categories, and the contents that are read whole."""
    numbers, categories = inputs[:, levels == 0] if levels.any() else inputs, inputs[:, levels > 0]
    each = zip(codings, contents, inputs[:, levels < 0].T.astype(np.intp), strict=False)
    blocks = [coding.transform(own, codes) for coding, own, codes in each]
    if blocks and codings[0].axes is not None:
        return np.hstack([numbers, *blocks]), categories, []
    return numbers, categories, blocks
