"""Train the models on every split and collect their predictions."""

import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.execution.workers import Failure, Workers
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.comparison.evaluation import Evaluation, Predicted
from trainsize_engine.questions.comparison.fitting import (
    Fitted,
    SplitTask,
    fit_splits,
)
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.setting_up import SetUp, set_up
from trainsize_engine.questions.comparison.settings import ComparisonSettings

_TASK_SECONDS = 0.05  # quicker fits are sent several at a time


def evaluate(
    dataset: Dataset,
    settings: ComparisonSettings,
    workers: Workers,
    earlier: Evaluation | None = None,
) -> Job[Evaluation]:
    """The predictions alone."""
    ready = yield from part(set_up(dataset, settings), 0, 0.02)
    return (yield from part(predict_splits(ready, workers, earlier), 0.02, 1))


def predict_splits(ready: SetUp, workers: Workers, earlier: Evaluation | None) -> Job[Evaluation]:
    """Predictions that `earlier` holds for the same data and splits are not made again."""
    splits, seconds, collected = ready.splits, ready.seconds, _Collected(ready)
    collected.reuse(earlier)
    tasks = []
    for key, recipe in ready.recipes.items():
        wanted = [index for index in range(len(splits)) if index not in collected.fits[key]]
        step = max(1, min(int(_TASK_SECONDS / seconds[key]), len(splits) // 4))
        tasks += [
            SplitTask(key, recipe, tuple(wanted[at : at + step]))
            for at in range(0, len(wanted), step)
        ]
    if tasks:
        tasks.sort(key=lambda task: (task.indexes[0], -seconds[task.key]))
        total, done, due = sum(seconds[t.key] * len(t.indexes) for t in tasks), 0.0, 0.0
        with (
            workers.share(splits) as shared,
            closing(workers.run(fit_splits, shared, tasks)) as run,
        ):
            for finished in run:
                for task, fits in finished:
                    done += seconds[task.key] * len(task.indexes)
                    collected.add(task, fits)
                partial = None
                if collected.has_news and (start := time.monotonic()) > due:
                    partial = collected.evaluation()
                    due = start + 20 * (time.monotonic() - start)
                yield Update(done / total, "Training models", partial)
    result = collected.evaluation()
    assert result is not None
    return replace(result, complete=True)


class _Stack:
    """So many blocks of rows, end to end. Results so far share it, and so cost no more memory."""

    def __init__(self, expected: int) -> None:
        self.blocks, self._expected = 0, expected
        self.rows = self._room = np.empty((0, 0), np.float32)

    def add(self, block: Floats) -> Floats:
        """The block in its new place."""
        start, end = len(self.rows), len(self.rows) + len(block)
        self.blocks += 1
        if end > len(self._room):
            more = int(1.1 * (self._expected - self.blocks) * end / self.blocks)
            self._room = np.empty((end + more, block.shape[1]), np.float32)
            self._room[:start] = self.rows.reshape(start, block.shape[1])
        self._room[start:end] = block
        self.rows = self._room[:end]
        return self.rows[start:]


class _Collected:
    """The fits that have arrived."""

    def __init__(self, ready: SetUp) -> None:
        self.ready, self.blank = ready, ready.blank
        self.fits: dict[str, dict[int, Fitted]] = {key: {} for key in ready.recipes}
        self.failures: dict[str, str] = {}
        self._stacks: dict[str, _Stack] = defaultdict(lambda: _Stack(len(ready.splits)))
        self.has_news = False

    def add(self, task: SplitTask, fits: list[Fitted] | Failure) -> None:
        if task.key not in self.fits:
            return
        self.has_news = True
        if not isinstance(fits, Failure):
            self.fits[task.key].update(zip(task.indexes, fits, strict=True))
            return
        del self.fits[task.key]
        self.failures[task.key] = fits.reason
        if not self.fits:
            raise InputError(f"{labels(self.blank)[task.key]} could not be trained: {fits.reason}.")

    def reuse(self, earlier: Evaluation | None) -> None:
        if earlier is None or not self.blank.is_trained_like(earlier):
            return
        assert earlier.splits is not None
        indexes, starts = np.unique(earlier.splits, return_index=True)
        tested = np.searchsorted(self.ready.splits.problem.rows, self.ready.table_rows(earlier))
        spans = [*map(slice, starts, [*starts[1:], None])]
        for key, known in earlier.models.items():
            if key not in self.fits or (known.grid and earlier.scorer != self.blank.scorer):
                continue
            assert known.training is not None and known.grid_scores is not None
            self.fits[key] = {
                int(index): Fitted(
                    test=tested[span],
                    probabilities=known.probabilities[span],
                    called=earlier.predicted(key)[span],
                    threshold=None if known.thresholds is None else known.thresholds[at],
                    training=known.training[at],
                    grid_scores=tuple(known.grid_scores[at]),
                    converged=index not in known.unconverged,
                )
                for at, (index, span) in enumerate(zip(indexes, spans, strict=True))
            }
        self.blank, self.has_news = replace(self.blank, view=earlier.view), True

    def evaluation(self) -> Evaluation | None:
        """From the first splits, as far as every model has finished them."""
        self.has_news = False
        finished = set.intersection(*(set(fits) for fits in self.fits.values()))
        done = list(takewhile(finished.__contains__, count()))
        if not done:
            return None
        models = {}
        for key, by_index in self.fits.items():
            stack = self._stacks[key]
            for index in done[stack.blocks :]:
                fit = by_index[index]
                by_index[index] = replace(fit, probabilities=stack.add(fit.probabilities))
            entry, fits = self.ready.recipes[key].entry, [by_index[index] for index in done]
            has_threshold = fits[0].threshold is not None
            is_called = has_threshold or (entry.preparation and entry.preparation.balance)
            models[key] = Predicted(
                stack.rows,
                calibrated=MODELS[entry.model].gives_probabilities,
                training=np.array([fit.training for fit in fits]),
                grid=tuple(entry.grid()) if len(entry.grid()) > 1 else (),
                grid_scores=np.array([fit.grid_scores for fit in fits]),
                unconverged=tuple(index for index in done if not by_index[index].converged),
                called=np.concatenate([fit.called for fit in fits]) if is_called else None,
                thresholds=np.array([fit.threshold for fit in fits]) if has_threshold else None,
            )
        problem, tested = self.ready.splits.problem, np.concatenate([fit.test for fit in fits])
        return replace(
            self.blank,
            truth=problem.examples.labels[tested].astype(np.int16),
            rows=problem.rows[tested] - self.ready.own_rows * (self.blank.test_file is not None),
            splits=np.repeat(done, [len(fit.test) for fit in fits]),
            groups=None if problem.groups is None else problem.groups[tested],
            models=models,
            failures=dict(self.failures),
        )
