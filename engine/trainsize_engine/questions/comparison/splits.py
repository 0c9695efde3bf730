"""Choose the test rows. Every scheme keeps a subject on one side."""

from dataclasses import dataclass, field

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.errors import require
from trainsize_engine.core.stored import stored
from trainsize_engine.features.problem import Problem
from trainsize_engine.questions.comparison.settings import Design, Scheme, Splitting
from trainsize_engine.stats.splits import Ring, shuffle_ring

_HOLD_OUT_FROM = 200_000
_TWICE_UP_TO = 5000
_MOST_SPLITS = 50_000
_BLOCK_TEST_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Splits:
    """All splits of one problem, each made when asked for. `fixed` is a given (train, test)."""

    problem: Problem
    scheme: Scheme
    folds: int
    repeats: int
    test_share: float
    seed: int
    fixed: tuple[Ints, Ints] | None = None
    _rings: dict[int, tuple[Ring, list[int]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.folds * self.repeats

    def __getitem__(self, index: int) -> tuple[Ints, Ints]:
        """Training rows and test rows."""
        if self.fixed is not None:
            return self.fixed
        repeat, fold = divmod(index, self.folds)
        if self.scheme is Scheme.BOOTSTRAP:
            return self._bootstrap(repeat)
        ring, cuts = self._ring(repeat)
        first, last = cuts[fold], cuts[fold + 1]
        if self.scheme not in (Scheme.HOLDOUT, Scheme.BLOCKS):
            return ring.rows(last, first + ring.groups), ring.rows(first, last)
        share = self.test_share if self.scheme is Scheme.HOLDOUT else _BLOCK_TEST_SHARE
        middle = min(ring.after(first, share * len(self.problem) / self.folds), last - 1)
        return ring.rows(middle, last), ring.rows(first, middle)

    def test_rows(self, index: int) -> Ints:
        """Of a fold, without the work of listing its training rows."""
        ring, cuts = self._ring(index // self.folds)
        return ring.rows(cuts[index % self.folds], cuts[index % self.folds + 1])

    def _ring(self, repeat: int) -> tuple[Ring, list[int]]:
        # A cluster's worker may call this from several threads.
        if (known := self._rings.get(repeat)) is None:
            labels, groups = self.problem.examples.labels, self.problem.groups
            ring = shuffle_ring(labels, groups, stream(self.seed, repeat))
            is_each = self.folds == ring.groups
            known = ring, [*range(self.folds + 1)] if is_each else ring.cuts(self.folds)
            self._rings.clear()
            self._rings[repeat] = known
        return known

    def _bootstrap(self, repeat: int) -> tuple[Ints, Ints]:
        rng, count, groups = (
            stream(self.seed, repeat),
            self.problem.group_count,
            self.problem.groups,
        )
        while (draws := np.bincount(rng.integers(count, size=count), minlength=count)).all():
            pass  # nothing was left out to test on
        draws = draws if groups is None else draws[groups]
        return rng.permutation(np.repeat(np.arange(len(draws)), draws)), np.flatnonzero(draws == 0)


def design_of(scheme: Scheme, repeats: int) -> Design:
    if scheme is Scheme.BLOCKS:
        return Design.INDEPENDENT
    is_single = scheme in (Scheme.HOLDOUT, Scheme.BOOTSTRAP) and repeats == 1
    return (
        Design.ONE_SET
        if is_single or scheme in (Scheme.TIME, Scheme.TEST_FILE, Scheme.TEST_FOLDER)
        else Design.OVERLAPPING
    )


@stored("scheme folds repeats why")
class SplitPlan:
    """The scheme with its numbers filled in, and why it was chosen, if the program chose."""

    scheme: Scheme
    folds: int
    repeats: int
    why: str

    @property
    def design(self) -> Design:
        return design_of(self.scheme, self.repeats)


def plan_splits(wanted: Splitting, rows: int, groups: int, has_subjects: bool) -> SplitPlan:
    scheme, why = wanted.scheme, ""
    if scheme is None:
        scheme, why = Scheme.KFOLD, "it tests every row"
        if wanted.test_file or wanted.date_column:
            scheme, why = Scheme.TEST_FILE if wanted.test_file else Scheme.TIME, ""
        elif groups >= _HOLD_OUT_FROM and wanted.folds is None:
            scheme, why = Scheme.HOLDOUT, "with so many rows, one test set is precise enough"
    require(groups >= 2, "All rows are of one subject, so none is left to test on.", "scheme")
    require(
        has_subjects or scheme is not Scheme.LEAVE_GROUP_OUT,
        "No column names subjects. Give one the role Subject, or choose other test rows.",
        "scheme",
    )
    kind = "subjects" if has_subjects else "rows"
    folds, repeats = 1, 1
    if scheme is Scheme.KFOLD:
        folds = wanted.folds or min(10, groups)
        require(folds <= groups, f"There are only {groups:,} {kind}. Use fewer folds.", "folds")
        # More repeats make the corrected test too bold for unsteady models.
        usual = 1 if wanted.folds or folds == groups or rows > _TWICE_UP_TO else 2
        repeats = wanted.repeats or usual
    elif scheme is Scheme.BLOCKS:
        folds = wanted.folds or int(np.clip(groups // 6, 2, 10))
        require(
            2 * folds <= groups, f"There are only {groups:,} {kind}. Use fewer blocks.", "folds"
        )
    elif scheme in (Scheme.LEAVE_ONE_OUT, Scheme.LEAVE_GROUP_OUT):
        folds = groups
    elif scheme in (Scheme.HOLDOUT, Scheme.BOOTSTRAP):
        repeats = wanted.repeats or (1 if scheme is Scheme.HOLDOUT else 50)
    require(
        folds * repeats <= _MOST_SPLITS and rows * repeats <= 200_000_000,
        f"That would take {folds * repeats:,} fits of each model on {rows:,} rows, which is past "
        "the limit. Use cross-validation with fewer folds or repeats.",
        "scheme",
    )
    return SplitPlan(scheme, folds, repeats, why)


def later_rows(dates: Floats, test_share: float, column: str) -> tuple[Ints, Ints]:
    """Earlier rows and later rows. Rows of one date stay together; undated ones are left out."""
    known = np.unique_counts(dates[~np.isnan(dates)])
    require(
        len(known.values) > 1,
        f"{words.quoted(column)} has only one date. Choose another column.",
        "date_column",
    )
    later = 1 - known.counts.cumsum()[:-1] / known.counts.sum()
    last = known.values[np.abs(later - test_share).argmin()]
    return np.flatnonzero(dates <= last), np.flatnonzero(dates > last)


def kept_apart(problem: Problem, train: Ints, test: Ints) -> Ints:
    """The training rows whose subject, or whose copy, is not among the test rows."""
    if problem.groups is not None:
        train = train[~np.isin(problem.groups[train], problem.groups[test])]
    require(len(test), "No test row has a class. Choose other test rows.", "scheme")
    require(
        len(train),
        "Every training row belongs to a subject, or is a copy of a row, that is also tested. "
        "Choose other test rows.",
        "scheme",
    )
    return train
