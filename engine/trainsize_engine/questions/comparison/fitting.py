"""What a worker does for a comparison: train one entry on some of the splits."""

from dataclasses import dataclass, replace

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.features.images import PixelGrid
from trainsize_engine.features.problem import stratified_sample
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.leave_one_out import LeavesOneOut
from trainsize_engine.models.preparation import Preparation
from trainsize_engine.models.registry import MODELS
from trainsize_engine.models.training import train_entry
from trainsize_engine.questions.comparison.splits import Splits
from trainsize_engine.stats.scores import Scorer

_TRAINING_PREDICTIONS = 5000  # in all splits together


@dataclass(frozen=True, eq=False)
class SplitTask:
    key: str
    entry: Entry
    indexes: tuple[int, ...]
    scorer: Scorer
    pixels: PixelGrid | None


@dataclass(frozen=True, eq=False)
class Fitted:
    test: Ints
    probabilities: Floats
    training: float
    grid_scores: tuple[float, ...]
    converged: bool = True


def has_shortcut(entry: Entry, splits: int, rows: int) -> bool:
    """Whether each split leaves out one row, and the model can do without a fit for each."""
    is_plain = entry.preparation in (None, Preparation()) and len(entry.grid()) == 1
    return splits == rows and is_plain and issubclass(MODELS[entry.model].kind, LeavesOneOut)


def fit_splits(splits: Splits, task: SplitTask) -> list[Fitted]:
    if not has_shortcut(task.entry, splits.folds, len(splits.problem)):
        return [_fit(splits, task, index) for index in task.indexes]
    # One real fit gives the training accuracy, which is all but the same in every split.
    first = _fit(splits, task, task.indexes[0], stands_for=len(task.indexes))
    rows = np.concatenate([splits.test_rows(index) for index in task.indexes])
    examples = splits.problem.examples
    whole = MODELS[task.entry.model].train(examples, task.entry.grid()[0])
    assert isinstance(whole, LeavesOneOut)
    found = whole.leave_one_out(examples.inputs, examples.labels, rows).astype(np.float32)
    return [replace(first, test=rows[[at]], probabilities=found[[at]]) for at in range(len(rows))]


def _fit(splits: Splits, task: SplitTask, index: int, stands_for: int = 1) -> Fitted:
    (train, test), examples = splits[index], splits.problem.examples
    rng = stream(splits.seed, index, 1)
    trained = train_entry(splits.problem, train, task.entry, task.scorer, task.pixels, rng)
    scored = _TRAINING_PREDICTIONS * stands_for // len(splits) + 1
    seen = train[stratified_sample(examples.labels[train], scored, rng)]
    probabilities = trained.classifier.predict_proba(examples.inputs[np.concatenate([test, seen])])
    training = np.mean(probabilities[len(test) :].argmax(axis=1) == examples.labels[seen])
    return Fitted(
        test=test,
        probabilities=probabilities[: len(test)].astype(np.float32),
        training=float(training),
        grid_scores=trained.grid_scores,
        converged=trained.classifier.converged_,
    )
