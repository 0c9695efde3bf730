"""Before any fit: the plan, its cost, and the splits."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Ints
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.joining import with_rows_of
from trainsize_engine.features.images import VARIANTS, pixel_grid
from trainsize_engine.features.problem import Problem, check_learnable, make_problem, prepared
from trainsize_engine.models.base import Work
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import NOISY_COPIES, Preparation
from trainsize_engine.models.registry import MODELS, check_trainable
from trainsize_engine.models.training import Recipe, inner_folds
from trainsize_engine.questions.comparison.choice import check_test, metric_for
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.fitting import (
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
from trainsize_engine.reading.picture_folders import TEST
from trainsize_engine.reading.table import Kind
from trainsize_engine.stats.measures import Metric

_SHORTCUT_GAIN = 10


@dataclass(frozen=True, eq=False)
class SetUp:
    """`blank` lacks only the predictions. In `dataset`, a test file's rows follow `own_rows`."""

    dataset: Dataset
    own_rows: int
    settings: ComparisonSettings
    splits: Splits
    blank: Evaluation
    recipes: dict[str, Recipe]
    seconds: dict[str, float]

    def table_rows(self, evaluation: Evaluation) -> Ints:
        """Where each of its predictions lies in `dataset`."""
        assert evaluation.rows is not None
        return evaluation.rows + self.own_rows * (evaluation.test_file is not None)


def group_count(dataset: Dataset) -> int:
    """How many of the rows in use, or of their groups, a split can part."""
    rows = dataset.used_rows
    if dataset.groups is None:
        return len(rows)
    return int(np.count_nonzero(np.bincount(dataset.groups[rows])))


def plan_for(dataset: Dataset, settings: ComparisonSettings) -> SplitPlan:
    check_learnable(dataset)
    if settings.by:
        dataset.table.column(settings.by)
    rows = dataset.used_rows
    wanted = settings.splitting
    plan = plan_splits(wanted, len(rows), group_count(dataset), dataset.subjects is not None)
    is_open = plan.why and not (wanted.folds or wanted.repeats or settings.inference.test)
    if dataset.ordered_by and is_open:
        plan = SplitPlan(Scheme.TIME, 1, 1, "later rows are harder to predict than shuffled ones")
    if (
        is_open
        and (is_test := _in_test_folder(dataset)) is not None
        and 0 < is_test[rows].sum() < len(rows)
    ):
        plan = SplitPlan(
            Scheme.TEST_FOLDER, 1, 1, "the pictures came in folders for training and testing"
        )
    check_test(settings.inference.test, plan, dataset.subjects is not None)
    return plan


def _in_test_folder(dataset: Dataset) -> Flags | None:
    for name in (name for name, mark in dataset.table.marks.items() if mark == "part"):
        column = dataset.table.column(name)
        is_test = np.array([*(level == TEST for level in column.level_names()), False])
        return np.asarray(is_test[column.values])
    return None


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
    if has_shortcut(entry, settings.cutoff, plan.folds, rows) and not dataset.contents:
        return MODELS[entry.model].seconds(work) / _SHORTCUT_GAIN
    inner = len(entry.grid()) * max(inner_folds(entry, settings.cutoff) - 1, 0)
    return MODELS[entry.model].seconds(work) * (1 + inner)


def set_up(dataset: Dataset, settings: ComparisonSettings) -> Job[SetUp]:
    plan = plan_for(dataset, settings)
    yield Update(0, "Preparing the rows")
    seconds = {e.key: split_seconds(dataset, settings, plan, e) for e in settings.models}
    entries = {entry.key: entry.with_default(settings.preparation) for entry in settings.models}
    uses_images = any(e.preparation and e.preparation.images for e in entries.values())
    pixels = pixel_grid(dataset) if uses_images else None
    wanted, own_rows, checksum = settings.splitting, dataset.table.rows, None
    fixed: tuple[Ints, Ints] | None = None
    notes, until = [], ""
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
    yield from prepared(dataset)
    check_trainable((entry.model for entry in settings.models), dataset)
    problem = make_problem(dataset)
    if plan.scheme is Scheme.TEST_FOLDER:
        if (is_test := _in_test_folder(dataset)) is None:
            raise InputError("There are no folders named train and test.", "scheme")
        fixed = np.flatnonzero(~is_test[problem.rows]), np.flatnonzero(is_test[problem.rows])
    if plan.scheme is Scheme.TEST_FILE:
        fixed = np.flatnonzero(problem.rows < own_rows), np.flatnonzero(problem.rows >= own_rows)
    if plan.scheme is Scheme.TIME:
        dated = [column.name for column in dataset.table.columns if column.kind is Kind.DATE]
        name = wanted.date_column or dataset.ordered_by or (len(dated) == 1 and dated[0])
        require(name, "Choose the column that says which rows came later.", "date_column")
        dates = dataset.table.column(str(name))
        require(dates.is_numeric, f"{words.quoted(dates.name)} holds no dates.", "date_column")
        fixed = later_rows(dates.values[problem.rows], wanted.test_share, dates.name)
        last = dates.spell(dates.values[problem.rows[fixed[0]]].max())
        until = f"{last} in {words.quoted(dates.name)}"
        notes.append(f"The test rows are those after {until}.")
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
    settings.cutoff.check_classes(len(names))
    metric = metric_for(settings.inference.test, settings.metric)
    blank = Evaluation(
        settings.inference,
        names,
        problem.scorer(metric or (Metric.AUC if settings.cutoff.asked else None)),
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
        cutoff=settings.cutoff,
        trained_until=until,
        embedded_by=dataset.embedded_by,
        target=dataset.target.name
        if dataset.target and dataset.table.has_header and not dataset.table.pictures
        else "",
    )
    recipes = {key: Recipe(e, blank.scorer, settings.cutoff, pixels) for key, e in entries.items()}
    return SetUp(dataset, own_rows, settings, splits, blank, recipes, seconds)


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
