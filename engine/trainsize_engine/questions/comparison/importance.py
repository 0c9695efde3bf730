"""How far the held-out score falls when a column is shuffled (Breiman, 2001).

Closely related columns are shuffled together, since one would stand in for the other.
"""

from dataclasses import dataclass, replace

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.stored import stored
from trainsize_engine.features.problem import Examples, Problem, stratified_sample
from trainsize_engine.models.base import Work
from trainsize_engine.models.registry import MODELS
from trainsize_engine.models.training import Recipe, Trained, train_entry
from trainsize_engine.questions.comparison.settings import Scheme
from trainsize_engine.questions.comparison.splits import Splits
from trainsize_engine.stats.association import links_to_class
from trainsize_engine.stats.influence import Measured, group_deviations
from trainsize_engine.stats.measures import MEASURES, Metric
from trainsize_engine.stats.overlap import corrected_mean

MOST_SHUFFLED = 40
MOST_TRAINING_ROWS = 100_000
_FOLDS = 5
_PREDICTIONS, _MOST_SHUFFLES = 3000, 10  # for one column, over all folds
_MOST_CELLS = 4_000_000  # likewise
_SECONDS = 10  # estimated, for all shuffled predictions
_SCREENED_ROWS = 2000
# Rows also lend their values to others, which their influence on the drop leaves out.
_WIDENING = 1.1


@stored("columns drop error")
class Drop:
    columns: tuple[str, ...]
    drop: float
    error: float


@stored("model metric drops rows folds shuffles unshuffled", eq=False)
class Importance:
    """`drops` runs from the largest down. So many columns were `unshuffled` in every fold."""

    model: str
    metric: Metric
    drops: tuple[Drop, ...]
    rows: int
    folds: int
    shuffles: int
    unshuffled: int


@dataclass(frozen=True, eq=False)
class ShuffleTask:
    """`groups` has each input's group. At most `rows` test rows of the split are used."""

    recipe: Recipe
    split: int
    groups: Ints
    rows: int
    shuffles: int


@dataclass(frozen=True, eq=False)
class Shuffled:
    """For each group that was shuffled, a value for each test row. Their mean is the drop."""

    test: Ints
    parts: dict[int, Floats]


def shuffling_splits(splits: Splits) -> Splits:
    """A test set that the user fixed stays. Otherwise five folds, so that each can be scored."""
    if splits.fixed is not None or (splits.scheme is Scheme.HOLDOUT and splits.repeats == 1):
        return splits
    folds = min(_FOLDS, splits.problem.group_count)
    return replace(splits, scheme=Scheme.KFOLD, folds=folds, repeats=1, _rings={})


def shuffle_tasks(splits: Splits, recipe: Recipe, groups: Ints) -> list[ShuffleTask]:
    """As many folds as it takes to test 300 of the rarest class, within the limits of time."""
    problem, each = splits.problem, len(splits[0][1])
    rarest = problem.class_counts[list(recipe.scorer.scored)].min() / len(problem)
    work = Work.of(problem.examples.levels, problem.examples.classes, len(problem), 1000)
    seconds = MODELS[recipe.entry.model].seconds
    per_row = (seconds(work) - seconds(replace(work, test=0))) / 1000 + 1e-9
    affordable = _SECONDS / per_row / min(groups.max() + 1, MOST_SHUFFLED)
    affordable = max(min(affordable, _MOST_CELLS / len(groups)), 1000)
    wanted = min(np.clip(300 / rarest, 2 * _PREDICTIONS, 30_000), affordable)
    folds = min(int(np.ceil(wanted / each)), len(splits))
    rows = int(min(each + 1, wanted / folds) if folds < len(splits) else np.ceil(wanted / folds))
    tested = folds * min(rows, each)
    shuffles = int(np.clip(min(_PREDICTIONS, affordable) // tested, 1, _MOST_SHUFFLES))
    return [ShuffleTask(recipe, at, groups, rows, shuffles) for at in range(folds)]


def trained_for(splits: Splits, task: ShuffleTask) -> tuple[Trained, Ints, Ints]:
    """The model, with its training rows and the rows to shuffle."""
    (train, test), labels = splits[task.split], splits.problem.examples.labels
    rng = stream(splits.seed, task.split, 2)
    train = train[stratified_sample(labels[train], MOST_TRAINING_ROWS, rng)]
    test = test[stratified_sample(labels[test], task.rows, rng)]
    return train_entry(splits.problem, train, task.recipe, rng).trained, train, test


def shuffle_columns(splits: Splits, task: ShuffleTask) -> Shuffled:
    (trained, train, test), examples = trained_for(splits, task), splits.problem.examples
    rng, scorer = stream(splits.seed, task.split, 4), task.recipe.scorer

    def measured(inputs: Floats) -> Measured:
        truth = np.resize(examples.labels[test], len(inputs))
        return MEASURES[scorer.metric].of(
            scorer.predictions(truth, *trained.predict(inputs, examples.contents))
        )

    inputs, parts = examples.inputs[test], {}
    if np.isnan((whole := measured(inputs)).value):
        return Shuffled(test[:0], {})
    usual, copies = whole.value + whole.influence(), np.tile(inputs, (task.shuffles, 1))
    screened = train[stratified_sample(examples.labels[train], _SCREENED_ROWS, rng)]
    for group in _likeliest(task.groups, examples.take(screened)):
        own = np.flatnonzero(task.groups == group)
        donors = np.concatenate([rng.permutation(len(test)) for _ in range(task.shuffles)])
        copies[:, own] = inputs[:, own][donors]
        found = measured(copies)
        each_row = found.influence().reshape(task.shuffles, -1).mean(axis=0)
        parts[group] = usual - found.value - each_row
        copies[:, own] = np.tile(inputs[:, own], (task.shuffles, 1))
    return Shuffled(test, parts)


def _likeliest(groups: Ints, train: Examples) -> list[int]:
    """Of many groups, those that say most of the class in the training rows."""
    strength = np.zeros(groups.max() + 1)
    if len(strength) > MOST_SHUFFLED:
        np.maximum.at(strength, groups, links_to_class(train.inputs, train.levels, train.labels))
    return [*map(int, np.argsort(-strength, kind="stable")[:MOST_SHUFFLED])]


def gathered(
    folds: list[Shuffled], task: ShuffleTask, problem: Problem, sources: list[str], model: str
) -> Importance | None:
    """A group counts as making no difference in a fold that did not shuffle it."""
    tested = np.concatenate([fold.test for fold in folds])
    if len(tested) < 2:
        return None
    drops = []
    for group in sorted({group for fold in folds for group in fold.parts}):
        parts = np.concatenate([f.parts.get(group, np.zeros(len(f.test))) for f in folds])
        error = corrected_mean(parts, 0).error
        if problem.groups is not None:
            by_subject = group_deviations(parts - parts.mean(), problem.groups[tested])
            error = max(error, min(corrected_mean(by_subject, 0).error, 1))
        columns = dict.fromkeys(sources[at] for at in np.flatnonzero(task.groups == group))
        drops.append(Drop(tuple(columns), float(parts.mean()), _WIDENING * error))
    return Importance(
        model=model,
        metric=task.recipe.scorer.metric,
        drops=tuple(sorted(drops, key=lambda each: -each.drop)),
        rows=len(tested),
        folds=len(folds),
        shuffles=task.shuffles,
        unshuffled=len(set(sources)) - sum(len(each.columns) for each in drops),
    )
