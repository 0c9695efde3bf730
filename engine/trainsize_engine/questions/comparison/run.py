"""Train the models on every split and collect their predictions."""

import math
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.joining import with_rows_of
from trainsize_engine.execution.workers import Failure, Workers
from trainsize_engine.features.images import VARIANTS, pixel_grid
from trainsize_engine.features.problem import Problem, check_learnable, make_problem
from trainsize_engine.models.base import Work
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import NOISY_COPIES, Preparation
from trainsize_engine.models.registry import MODELS
from trainsize_engine.models.training import INNER_FOLDS
from trainsize_engine.questions.comparison.choice import check_test, metric_for
from trainsize_engine.questions.comparison.evaluation import Evaluation, Predicted
from trainsize_engine.questions.comparison.fitting import (
    Fitted,
    SplitTask,
    fit_splits,
    has_shortcut,
)
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Scheme
from trainsize_engine.questions.comparison.splits import (
    SplitPlan,
    Splits,
    kept_apart,
    later_rows,
    plan_splits,
)

_SHORTCUT_GAIN = 10
_TASK_SECONDS = 0.05  # quicker fits are sent several at a time


def plan_for(dataset: Dataset, settings: ComparisonSettings) -> SplitPlan:
    check_learnable(dataset)
    rows = dataset.used_rows
    groups = (
        len(rows) if dataset.groups is None else np.count_nonzero(np.bincount(dataset.groups[rows]))
    )
    wanted = settings.splitting
    plan = plan_splits(wanted, len(rows), int(groups), dataset.subjects is not None)
    is_open = plan.why and not (wanted.folds or wanted.repeats or settings.inference.test)
    if dataset.ordered_by and is_open:
        plan = SplitPlan(Scheme.TIME, 1, 1, "later rows are harder to predict than shuffled ones")
    check_test(settings.inference.test, plan, dataset.subjects is not None)
    return plan


def split_seconds(
    dataset: Dataset, settings: ComparisonSettings, plan: SplitPlan, entry: Entry
) -> float:
    """About how long one split takes for an entry, on one core."""
    rows = len(dataset.used_rows)
    entry = entry.with_default(settings.preparation)
    how, classes = entry.preparation or Preparation(), dataset.require_classes()
    test = rows // plan.folds if plan.folds > 1 else int(rows * settings.splitting.test_share)
    train = 2 * test // 3 if plan.scheme is Scheme.BLOCKS else rows - test
    train *= 1 + NOISY_COPIES * bool(how.noise) + len(VARIANTS) * how.images
    if how.balance:
        each = classes.counts.min() if how.balance == "undersample" else classes.counts.max()
        train = int(train * each * len(classes.names) / rows)
    work = Work.of(dataset.levels, len(classes.names), train, test)
    if has_shortcut(entry, plan.folds, rows):
        return MODELS[entry.model].seconds(work) / _SHORTCUT_GAIN
    points = len(entry.grid())
    return MODELS[entry.model].seconds(work) * (1 + (points > 1) * points * (INNER_FOLDS - 1))


def evaluate(
    dataset: Dataset,
    settings: ComparisonSettings,
    workers: Workers,
    earlier: Evaluation | None = None,
) -> Job[Evaluation]:
    """Predictions that `earlier` holds for the same data and splits are not made again."""
    plan = plan_for(dataset, settings)
    yield Update(0, "Preparing the rows")
    entries = {entry.key: entry for entry in settings.models}
    seconds = {key: split_seconds(dataset, settings, plan, entry) for key, entry in entries.items()}
    uses_images = any((e.preparation or settings.preparation).images for e in entries.values())
    pixels = pixel_grid(dataset) if uses_images else None
    splits, blank = yield from part(_set_up(dataset, settings, plan), 0, 0.02)
    collected = _Collected(splits, blank, settings, entries)
    collected.reuse(earlier, dataset.table.rows)

    tasks = []
    for key, entry in entries.items():
        wanted = [index for index in range(len(splits)) if index not in collected.fits[key]]
        step = max(1, min(int(_TASK_SECONDS / seconds[key]), len(splits) // 10))
        prepared = entry.with_default(settings.preparation)
        tasks += [
            SplitTask(key, prepared, tuple(wanted[at : at + step]), blank.scorer, pixels)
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
                    partial = collected.evaluation(dataset.table.rows)
                    due = start + 20 * (time.monotonic() - start)
                yield Update(0.02 + 0.98 * done / total, "Training models", partial)
    result = collected.evaluation(dataset.table.rows)
    assert result is not None
    return replace(result, complete=True)


def _set_up(
    dataset: Dataset, settings: ComparisonSettings, plan: SplitPlan
) -> Job[tuple[Splits, Evaluation]]:
    """The splits, and an evaluation with everything but the predictions."""
    wanted, own_rows, checksum = settings.splitting, dataset.table.rows, None
    fixed: tuple[Ints, Ints] | None = None
    notes = []
    if plan.scheme is Scheme.TEST_FILE:
        require(wanted.test_file, "Choose the file that holds the test rows.", "test_file")
        known, said = dataset.require_classes().names, len(dataset.table.notes) + 1
        dataset = yield from with_rows_of(dataset, Path(str(wanted.test_file)))
        checksum = dataset.table.batches[-1]
        notes += [note.text for note in dataset.table.notes[said:]]
        new = [name for name in dataset.require_classes().names if name not in known]
        if new:
            notes.append(
                f"Class {words.names(new)} is only in the test file, so it is never predicted."
            )
    problem = make_problem(dataset)
    if plan.scheme is Scheme.TEST_FILE:
        fixed = np.flatnonzero(problem.rows < own_rows), np.flatnonzero(problem.rows >= own_rows)
    if plan.scheme is Scheme.TIME:
        name = wanted.date_column or dataset.ordered_by
        require(name, "Choose the column that holds the dates.", "date_column")
        dates = dataset.table.column(str(name))
        require(dates.is_numeric, f"{words.quoted(dates.name)} holds no dates.", "date_column")
        fixed = later_rows(dates.values[problem.rows], wanted.test_share, dates.name)
        last = dates.spell(dates.values[problem.rows[fixed[0]]].max())
        notes.append(f"The test rows are those after {last}.")
        if undated := len(problem) - sum(map(len, fixed)):
            notes.append(f"Left out {words.count(undated, 'row')} without a date.")
    if fixed is not None:
        train = kept_apart(problem, *fixed)
        if dropped := len(fixed[0]) - len(train):
            whose = "subjects that are" if dataset.subjects else "copies of rows that are"
            notes.append(f"Left out {words.count(dropped, 'training row')}: {whose} also tested.")
        fixed = train, fixed[1]
    splits = Splits(
        problem, plan.scheme, plan.folds, plan.repeats, wanted.test_share, wanted.seed, fixed
    )
    names = dataset.require_classes().names
    blank = Evaluation(
        settings.inference,
        names,
        problem.scorer(metric_for(settings.inference.test, settings.metric)),
        np.zeros(0, int),
        None,
        {},
        has_subjects=dataset.subjects is not None,
        plan=plan,
        test_over_train=_test_over_train(splits),
        test_file=checksum,
        notes=(*notes, *_thin_classes(problem, names, plan)),
        complete=False,
        settings=settings,
    )
    return splits, blank


def _test_over_train(splits: Splits) -> float:
    if splits.scheme is Scheme.BOOTSTRAP:
        return 1 / (math.e - 1)  # the rows left out, over the distinct rows drawn
    if splits.scheme is Scheme.HOLDOUT:
        return splits.test_share / (1 - splits.test_share)
    return 1 / (splits.folds - 1) if splits.folds > 1 and splits.scheme is not Scheme.BLOCKS else 0


def _thin_classes(problem: Problem, names: tuple[str, ...], plan: SplitPlan) -> list[str]:
    fewest = plan.folds if plan.scheme in (Scheme.KFOLD, Scheme.BLOCKS) else 2
    thin = [
        f"{words.quoted(name)} ({words.count(int(rows), 'row')})"
        for name, rows in zip(names, problem.class_counts, strict=True)
        if rows < fewest
    ]
    return [f"Too few rows to be in every split: class {words.listed(thin)}."] if thin else []


class _Collected:
    """The fits that have arrived."""

    def __init__(
        self,
        splits: Splits,
        blank: Evaluation,
        settings: ComparisonSettings,
        entries: dict[str, Entry],
    ) -> None:
        self.splits, self.blank, self.settings, self.entries = splits, blank, settings, entries
        self.fits: dict[str, dict[int, Fitted]] = {key: {} for key in entries}
        self.failures: dict[str, str] = {}
        self.has_news = False

    def add(self, task: SplitTask, fits: list[Fitted] | Failure) -> None:
        if task.key not in self.fits:
            return
        self.has_news = True
        if not isinstance(fits, Failure):
            self.fits[task.key].update(zip(task.indexes, fits, strict=True))
            return
        del self.fits[task.key]
        label = self.entries[task.key].label
        self.failures[task.key] = fits.reason
        if not self.fits:
            raise InputError(f"{label} could not be trained: {fits.reason}.")

    def reuse(self, earlier: Evaluation | None, own_rows: int) -> None:
        if earlier is None or (before := earlier.settings) is None:
            return
        same = (self.settings.splitting, self.settings.preparation, self.blank.test_file)
        if (before.splitting, before.preparation, earlier.test_file) != same:
            return
        assert earlier.splits is not None and earlier.rows is not None
        indexes, starts = np.unique(earlier.splits, return_index=True)
        rows = earlier.rows + own_rows * (earlier.test_file is not None)
        tests = np.split(np.searchsorted(self.splits.problem.rows, rows), starts[1:])
        for key, known in earlier.models.items():
            if key not in self.fits or (known.grid and earlier.scorer != self.blank.scorer):
                continue
            assert known.training is not None and known.grid_scores is not None
            parts = zip(
                tests,
                np.split(known.probabilities, starts[1:]),
                known.training,
                known.grid_scores,
                strict=True,
            )
            self.fits[key] = {
                int(index): Fitted(
                    test, probabilities, training, tuple(scores), index not in known.unconverged
                )
                for index, (test, probabilities, training, scores) in zip(
                    indexes, parts, strict=True
                )
            }
        self.blank, self.has_news = replace(self.blank, view=earlier.view), True

    def evaluation(self, own_rows: int) -> Evaluation | None:
        """From the splits that every model has finished."""
        self.has_news = False
        ready = sorted(set.intersection(*(set(fits) for fits in self.fits.values())))
        if not ready:
            return None
        models = {}
        for key, fits in self.fits.items():
            entry = self.entries[key]
            grid = entry.with_default(self.settings.preparation).grid()
            models[key] = Predicted(
                np.concatenate([fits[index].probabilities for index in ready]),
                calibrated=MODELS[entry.model].gives_probabilities,
                training=np.array([fits[index].training for index in ready]),
                grid=tuple(grid) if len(grid) > 1 else (),
                grid_scores=np.array([fits[index].grid_scores for index in ready]),
                unconverged=tuple(index for index in ready if not fits[index].converged),
            )
        tests = [fits[index].test for index in ready]
        problem, tested = self.splits.problem, np.concatenate(tests)
        return replace(
            self.blank,
            truth=problem.examples.labels[tested].astype(np.int16),
            rows=problem.rows[tested] - own_rows * (self.blank.test_file is not None),
            splits=np.repeat(ready, [len(test) for test in tests]),
            groups=None if problem.groups is None else problem.groups[tested],
            models=models,
            failures=dict(self.failures),
        )
