"""What a worker does for a comparison: train one entry on some of the splits."""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.features.problem import stratified_sample
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.leave_one_out import LeavesOneOut
from trainsize_engine.models.preparation import Preparation
from trainsize_engine.models.registry import MODELS
from trainsize_engine.models.training import Recipe, train_entry
from trainsize_engine.questions.comparison.splits import Splits

_TRAINING_PREDICTIONS = 5000  # in all splits together


@dataclass(frozen=True, eq=False)
class SplitTask:
    key: str
    recipe: Recipe
    indexes: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Fitted:
    test: Ints
    probabilities: Floats
    called: Ints
    threshold: float | None
    training: float
    grid_scores: tuple[float, ...]
    converged: bool = True


def has_shortcut(entry: Entry, cutoff: Cutoff, splits: int, rows: int) -> bool:
    """Whether each split leaves out one row, and the model can do without a fit for each."""
    is_plain = entry.preparation in (None, Preparation()) and len(entry.grid()) == 1
    leaves_one_out = issubclass(MODELS[entry.model].kind, LeavesOneOut)
    return splits == rows and is_plain and leaves_one_out and not cutoff.asked


def fit_splits(splits: Splits, task: SplitTask) -> list[Fitted]:
    entry = task.recipe.entry
    is_quick = has_shortcut(entry, task.recipe.cutoff, splits.folds, len(splits.problem))
    if not is_quick or splits.problem.examples.contents:
        return [_fit(splits, task, index) for index in task.indexes]
    # One real fit gives the training accuracy, which is all but the same in every split.
    first = _fit(splits, task, task.indexes[0], stands_for=len(task.indexes))
    rows = np.concatenate([splits.test_rows(index) for index in task.indexes])
    examples = splits.problem.examples
    whole = MODELS[entry.model].train(examples, entry.grid()[0])
    assert isinstance(whole, LeavesOneOut)
    found = whole.leave_one_out(examples.inputs, examples.labels, rows).astype(np.float32)
    each = zip(rows[:, None], found[:, None], found.argmax(axis=1)[:, None], strict=True)
    return [Fitted(*own, None, first.training, ()) for own in each]


def _fit(splits: Splits, task: SplitTask, index: int, stands_for: int = 1) -> Fitted:
    (train, test), examples = splits[index], splits.problem.examples
    rng = stream(splits.seed, index, 1)
    training = train_entry(splits.problem, train, task.recipe, rng)
    scored = _TRAINING_PREDICTIONS * stands_for // len(splits) + 1
    seen = train[stratified_sample(examples.labels[train], scored, rng)]
    probabilities, called = training.trained.predict(
        examples.inputs[np.concatenate([test, seen])], examples.contents
    )
    return Fitted(
        test=test,
        probabilities=probabilities[: len(test)].astype(np.float32),
        called=called[: len(test)].astype(np.int16),
        threshold=training.trained.threshold,
        training=float(np.mean(called[len(test) :] == examples.labels[seen])),
        grid_scores=training.grid_scores,
        converged=training.converged,
    )
