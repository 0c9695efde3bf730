"""How the predictions move with one column: its partial dependence (Friedman, 2001)."""

from collections.abc import Sequence

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import CONTENTS, Dataset
from trainsize_engine.features.problem import Examples, stratified_sample
from trainsize_engine.models.training import Trained
from trainsize_engine.reading.table import Kind
from trainsize_engine.stats.association import links_to_class

_STEPS, _MOST_LEVELS, _FEWEST_ROWS = 13, 8, 5
_DONORS, _MOST_CELLS = 5000, 500_000


@stored("column companions values names probabilities is_date", eq=False)
class Effect:
    """The mean probabilities, (steps, classes), at a number's `values` or a category's `names`."""

    column: str
    companions: int
    values: Floats
    names: tuple[str, ...]
    probabilities: Floats
    is_date: bool


def effect_of(
    group: Sequence[str], dataset: Dataset, examples: Examples, trained: Trained
) -> Effect | None:
    """That of the group's most telling input.

    The rest of the group moves with it, as in real rows with such a value.
    """
    rng, own = stream(0), np.flatnonzero(np.isin(dataset.input_sources, group))
    donors = stratified_sample(examples.labels, _DONORS, rng)
    given = examples.inputs[np.ix_(donors, own)]
    lead = int(links_to_class(given, examples.levels[own], examples.labels[donors]).argmax())
    column, values = dataset.inputs[own[lead]], given[:, lead]
    steps = _number_steps(values) if column.is_numeric else _commonest(values)
    if len(steps) < 2 or column.kind in CONTENTS:
        return None
    size = np.clip(_MOST_CELLS // (len(examples.levels) + 400 * examples.classes), 30, 300)
    rows, means = examples.inputs[stratified_sample(examples.labels, size, rng)], []
    for step in steps:
        distance = np.nan_to_num(np.abs(values - step), nan=np.inf)
        reach = np.quantile(distance, 0.5 / _STEPS, method="lower") if column.is_numeric else 0
        rows[:, own] = np.resize(
            given[rng.permutation(np.flatnonzero(distance <= reach))], (len(rows), len(own))
        )
        rows[:, own[lead]] = step
        means.append(trained.predict(rows, examples.contents)[0].mean(axis=0))
    labels = [] if column.is_numeric else [*column.level_names(), "(missing)"]
    return Effect(
        column=column.name,
        companions=len(group) - 1,
        values=steps.astype(float),
        names=tuple(labels[int(step)] for step in steps if labels),
        probabilities=np.array(means),
        is_date=column.kind is Kind.DATE,
    )


def _number_steps(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    if len(distinct := np.unique(known)) <= _STEPS:
        return distinct
    return np.unique(np.quantile(known, np.linspace(0.02, 0.98, _STEPS), method="nearest"))


def _commonest(codes: Floats) -> Ints:
    counts = np.bincount(codes.astype(np.intp))
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    return commonest[counts[commonest] >= _FEWEST_ROWS]
