"""The cases described by class, as the first table of a clinical paper does."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import CONTENTS, Dataset
from trainsize_engine.reading.table import Column, Kind

MOST_COLUMNS = 60
_MOST_CLASSES, _MOST_LEVELS, _FEW_NUMBERS = 6, 8, 5
_FEWEST_NAMED = 5  # rows; a rarer value could point to a person


@stored("name is_date quartiles levels counts missing", eq=False)
class Described:
    """A measurement has `quartiles` (groups, 3), and anything else `counts` (groups, levels + 1).

    The last count is that of all other values.
    """

    name: str
    is_date: bool
    quartiles: Floats | None
    levels: tuple[str, ...]
    counts: Ints | None
    missing: Ints


@stored("groups sizes subjects unlabelled incomplete columns omitted", eq=False)
class Cases:
    """The groups are all rows, and then each of the named classes if they are few."""

    groups: tuple[str, ...]
    sizes: Ints
    subjects: int | None
    unlabelled: int
    incomplete: int
    columns: tuple[Described, ...]
    omitted: int


def describe_cases(dataset: Dataset) -> Job[Cases]:
    classes, rows = dataset.require_classes(), dataset.used_rows
    named = classes.names if len(classes.names) <= _MOST_CLASSES else ()
    groups = [rows, *(np.flatnonzero(classes.codes == at) for at in range(len(named)))]
    columns = [column for column in dataset.inputs if column.kind not in CONTENTS]
    described, has_gap = [], np.zeros(dataset.table.rows, bool)
    for at, column in enumerate(columns):
        has_gap |= column.is_missing()
        if at < MOST_COLUMNS:
            yield Update(at / MOST_COLUMNS, "Describing the cases")
            described.append(_described(column, groups))
    return Cases(
        groups=named,
        sizes=np.array([*map(len, groups)]),
        subjects=dataset.subjects,
        unlabelled=dataset.table.rows - len(rows),
        incomplete=int(has_gap[rows].sum()),
        columns=tuple(described),
        omitted=len(columns) - len(described),
    )


def _described(column: Column, groups: list[Ints]) -> Described:
    is_missing = column.is_missing()
    known = [rows[~is_missing[rows]] if column.missing else rows for rows in groups]
    missing = np.array([len(rows) - len(own) for rows, own in zip(groups, known, strict=True)])
    if column.is_numeric and column.distinct > _FEW_NUMBERS:
        quartiles = [
            np.quantile(column.values[rows] if len(rows) else [np.nan], [0.25, 0.5, 0.75])
            for rows in known
        ]
        is_date = column.kind is Kind.DATE
        return Described(column.name, is_date, np.array(quartiles), (), None, missing)
    counts = np.array([np.bincount(column.codes(rows), None, column.distinct) for rows in known])
    commonest = np.sort(np.argsort(-counts[0], kind="stable")[:_MOST_LEVELS])
    shown, names = commonest[counts[0, commonest] >= _FEWEST_NAMED], column.level_names()
    counts = np.c_[counts[:, shown], counts.sum(axis=1) - counts[:, shown].sum(axis=1)]
    return Described(column.name, False, None, tuple(names[at] for at in shown), counts, missing)
