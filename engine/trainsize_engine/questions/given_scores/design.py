"""Find out what the rows of a table of scores are: separate data sets, or folds of one."""

import re
from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.reading.table import Column, Table

_FOLD = re.compile(r"(?i)(fold|split|resampl|(?<![a-z])cv(?![a-z]))")
_REPEAT = re.compile(r"(?i)(rep(eat|etition|licate)?|run|iter(ation)?|seed)[\W_]*(id|no|nr)?")
_DATA_SET = re.compile(r"(?i)data|task|problem|cohort|corpus|benchmark|study")
_MOST_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Labels:
    """The columns that say what each row is."""

    fold: Column | None
    repeat: Column | None
    data_set: Column | None

    @classmethod
    def of(cls, table: Table) -> "Labels":
        # A column such as "cv accuracy" holds scores.
        columns = [c for c in table.columns if not (c.is_numeric and np.nansum(c.values % 1))]
        columns = [column for column in columns if column.distinct > 1]
        repeat = next((c for c in columns if _REPEAT.fullmatch(c.name)), None)
        fold = next((c for c in columns if _names_folds(c)), None)
        others = [c for c in columns if c not in (fold, repeat)]
        named = [c for c in others if _DATA_SET.search(c.name)]
        return cls(fold, repeat, next(iter(named or [*filter(_holds_names, others)]), None))

    def folds(self, rows: int) -> int:
        """The folds in one repeat, as labelled, or else as is usual for so many rows."""
        found = rows // self.repeat.distinct if self.repeat and not self.fold else rows
        if self.fold:
            names = self.fold.level_names()
            numbers = [re.search(r"(?i)fold\W*(\d+)", name) for name in names]
            found = len({n[1] if n else name for n, name in zip(numbers, names, strict=True)})
            if self.repeat and found == rows:
                found //= self.repeat.distinct
        if 2 <= found <= (_MOST_FOLDS if self.fold else 10):
            return found
        return next((usual for usual in (10, 5) if rows % usual == 0), rows)


def look_like_data_sets(scores: Floats) -> bool:
    """For unlabelled (rows, models) scores. Taking folds for data sets gives false alarms, and
    the reverse only caution, so data sets must show themselves.

    They differ much in difficulty, and for all models alike. Small folds can do so too, but their
    accuracies are counts over nearly one size.
    """
    whole = scores[~np.isnan(scores).any(axis=1)]
    if len(whole) < 3:
        return False
    largest = np.abs(whole).max()
    whole = whole / (1 if largest <= 1 else max(100, largest))
    between, centred = whole.mean(axis=1).var(ddof=1), whole - whole.mean(axis=0)
    within = centred.var(axis=1, ddof=1).mean()
    sizes = np.arange(5, 50)[:, None]
    fits = np.abs(whole.ravel() - np.round(whole.ravel() * sizes) / sizes) < 6e-4
    are_counts = (fits[:-1] | fits[1:]).all(axis=1).any()
    return bool(between > 0.05**2 and between > 5 * within and not are_counts)


def _names_folds(column: Column) -> bool:
    first = [] if column.labels is None else column.labels[:5].to_pylist()
    return bool(_FOLD.search(column.name) or (first and all(map(_FOLD.search, first))))


def _holds_names(column: Column) -> bool:
    """Whether it has names such as iris and wine, and not r1 and r2."""
    names = [] if column.labels is None else column.labels[:50].to_pylist()
    return len({re.sub(r"\d", "", name) for name in names}) > 1
