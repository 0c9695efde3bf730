"""Models trained on a whole table, with all that it takes to apply them to another file."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.schema import Schema
from trainsize_engine.features.encoding import OneHot
from trainsize_engine.features.problem import Examples, input_matrix
from trainsize_engine.models.training import Trained
from trainsize_engine.reading.table import Column

_LEEWAY = 0.1  # of the interquartile range, beyond the least and the greatest value
_QUARTILE_ROWS = 20_000


@stored("low high had_gaps values", eq=False)
class Seen:
    """The ranges of the numbers in training, and the categories' `values` that occurred."""

    low: Floats
    high: Floats
    had_gaps: Flags
    values: OneHot

    @classmethod
    def of(cls, examples: Examples) -> "Seen":
        levels = examples.levels
        numbers = examples.inputs[:, levels == 0]
        some = np.sort(numbers[:: len(numbers) // _QUARTILE_ROWS + 1], axis=0)
        places = (~np.isnan(some)).sum(axis=0) * np.array([[1], [3]]) // 4
        leeway = _LEEWAY * np.ptp(np.take_along_axis(some, places, axis=0), axis=0)
        return cls(
            low=np.fmin.reduce(numbers) - leeway,
            high=np.fmax.reduce(numbers) + leeway,
            had_gaps=np.asarray(np.isnan(numbers).any(axis=0)),
            values=OneHot.of(examples.inputs[:, levels > 0], levels[levels > 0], sys.maxsize),
        )


@dataclass(frozen=True, eq=False)
class NewRows:
    """`inputs` and the kinds of surprise have shape (rows, inputs)."""

    inputs: Floats
    is_beyond: Flags
    is_new: Flags
    is_lacking: Flags
    is_empty: Flags  # a text or picture, where there are no other kinds of input


@stored("schema choices levels seen rows models", eq=False)
class Kept:
    """The first of the `models` is the recommended one. All learnt from so many `rows`.

    Each category has one more of its `levels` than in the table, for a value that is new.
    """

    schema: Schema
    choices: dict[str, tuple[str, ...]]
    levels: Ints
    seen: Seen
    rows: int
    models: dict[str, Trained]

    @classmethod
    def of(cls, dataset: Dataset, examples: Examples, models: dict[str, Trained]) -> "Kept":
        return cls(
            schema=Schema.of(dataset).for_predicting(),
            choices=dataset.listed_choices,
            levels=examples.levels,
            seen=Seen.of(examples),
            rows=len(examples.labels),
            models=models,
        )

    def inputs_of(self, columns: Sequence[Column], rows: Ints) -> NewRows:
        """`columns` are the inputs of a table that was read through the schema."""
        is_coded, is_number = self.levels > 0, self.levels == 0
        inputs = input_matrix(columns, rows)
        is_gap, gap_code = np.isnan(inputs), self.levels[is_coded] - 2
        gaps = np.array([column.distinct for column in columns])
        is_gap[:, is_coded] = inputs[:, is_coded] == gaps[is_coded]
        codes = np.where(inputs[:, is_coded] < gap_code, inputs[:, is_coded], gap_code + 1)
        inputs[:, is_coded] = codes = np.where(is_gap[:, is_coded], gap_code, codes)
        seen, numbers = self.seen, inputs[:, is_number]
        is_unseen, is_beyond = np.zeros((2, *inputs.shape), bool)
        is_unseen[:, is_coded] = ~seen.values.has_column[codes.astype(int) + seen.values.offsets]
        is_unseen[:, is_number] = is_gap[:, is_number] & ~seen.had_gaps
        is_beyond[:, is_number] = (numbers < seen.low) | (numbers > seen.high)
        is_empty = (inputs == gaps) & (self.levels < 0).all()
        return NewRows(inputs, is_beyond, is_unseen & ~is_gap, is_unseen & is_gap, is_empty)


def with_room_for_new_values(examples: Examples) -> Examples:
    return replace(examples, levels=examples.levels + (examples.levels > 0))
