"""A data set as the arrays that models learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, compact, stream
from trainsize_engine.core.errors import require
from trainsize_engine.core.jobs import Job, finish
from trainsize_engine.dataset.classes import scorable
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.features.contents import Contents, contents_of
from trainsize_engine.reading.table import Column
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer, default_metric

_LARGEST_NUMBER = 1e100  # beyond this, sums of squares overflow


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows to learn from.

    A column of `inputs` holds numbers (NaN where missing) if its entry in `levels` is 0, and
    category codes below that entry if it is greater. If it is -1, they are codes into the next of
    the `contents`.
    """

    inputs: Floats
    labels: Ints
    levels: Ints
    classes: int
    contents: tuple[Contents, ...] = ()

    def take(self, rows: Ints | slice) -> "Examples":
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows])


@dataclass(frozen=True, eq=False)
class Problem:
    """`groups` numbers the sets of rows that no split may part. `rows` points into the table."""

    examples: Examples
    positive: int
    groups: Ints | None
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.examples.labels, minlength=self.examples.classes)

    @property
    def group_count(self) -> int:
        return len(self) if self.groups is None else int(self.groups.max()) + 1

    def scorer(self, metric: Metric | None) -> Scorer:
        scored = scorable(self.class_counts)
        metric = metric or default_metric(self.class_counts[list(scored)])
        return Scorer(metric, self.examples.classes, scored, self.positive)


def check_learnable(dataset: Dataset, needs_target: bool = True) -> None:
    require(dataset.table.rows > 1, "There is only one row of data. Open a table with more rows.")
    if needs_target or dataset.target:
        dataset.require_classes()
    require(
        dataset.with_role(Role.FEATURE),
        "No usable column is left to learn from: all are IDs, names, constant or "
        "ignored. Use one of them as an input, or open a table with more columns.",
    )


def prepared(dataset: Dataset) -> Job[None]:
    """Do the slow part of `make_problem`, with a chance to stop."""
    yield from contents_of(dataset.table, dataset.contents)


def make_problem(dataset: Dataset, most_rows: int | None = None, seed: int = 0) -> Problem:
    """The rows that have a class, or about `most_rows` of them drawn at random."""
    check_learnable(dataset)
    classes, features = dataset.require_classes(), dataset.inputs
    rows = dataset.used_rows
    if most_rows is not None and len(rows) > most_rows:
        drawn = stream(seed).random(dataset.table.rows) < most_rows / len(rows)
        rows = rows[drawn[rows if dataset.groups is None else dataset.groups[rows]]]
    inputs = input_matrix(features, rows)
    groups = (
        None if dataset.groups is None else compact(dataset.groups[rows], dataset.table.rows)[0]
    )
    examples = Examples(
        inputs,
        classes.codes[rows].astype(np.intp),
        dataset.levels,
        len(classes.names),
        finish(contents_of(dataset.table, dataset.contents)),
    )
    return Problem(examples, classes.positive, groups, rows)


def input_matrix(columns: Sequence[Column], rows: Ints) -> Floats:
    """As `Examples.inputs`."""
    inputs = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), 20_000):
        block = rows[start : start + 20_000]
        values = np.array([c.values[block] if c.is_numeric else c.codes(block) for c in columns])
        inputs[start : start + len(block)] = values.T.clip(-_LARGEST_NUMBER, _LARGEST_NUMBER)
    return inputs


def stratified_sample(labels: Ints, size: int, rng: np.random.Generator) -> Ints:
    """At most `size` distinct places in `labels`, in which each class has its proportion.

    The rows, ordered by class, are cut into `size` even runs, and one is drawn from each.
    """
    if size >= len(labels):
        return np.arange(len(labels))
    edges = ((np.arange(size + 1) + rng.random()) * len(labels) / size).astype(np.intp)
    by_class = np.argsort(labels.astype(np.int16), kind="stable")
    return by_class.take(rng.integers(edges[:-1], edges[1:]), mode="wrap")
