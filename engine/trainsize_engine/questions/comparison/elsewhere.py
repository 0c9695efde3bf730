"""Results made elsewhere: columns of predictions, tables of scores, and typed counts."""

import re
from dataclasses import dataclass

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats, Ints, compact
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.dataset import identity
from trainsize_engine.dataset.classes import scorable
from trainsize_engine.dataset.dataset import Classes, Dataset, Role
from trainsize_engine.models.registry import PALETTE
from trainsize_engine.questions.comparison.choice import check_test, metric_for
from trainsize_engine.questions.comparison.evaluation import Evaluation, Predicted
from trainsize_engine.questions.comparison.ranking import Ranking, rank_table
from trainsize_engine.questions.comparison.settings import (
    Counts,
    Design,
    ErrorCounts,
    MatrixCounts,
    PredictionsSettings,
    ScoresSettings,
)
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.table import Column, Kind
from trainsize_engine.stats.scores import Metric, Scorer

_MOST_MODELS = 30
_PREDICTION_NAME = re.compile(r"(?i)(?<![a-z])(pred|model|classifier|tru(e|th)|actual|gold)")
_YES = {"1", "yes", "true", "y", "positive", "pos"}


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """A row for each data set and a column for each model, NaN where a score is missing."""

    settings: ScoresSettings
    names: tuple[str, ...]
    scores: Floats

    @property
    def are_fractions(self) -> bool:
        return bool(np.nanmin(self.scores) >= 0 and np.nanmax(self.scores) <= 1)

    def ranking(self) -> Ranking:
        """Where lower is better, its scores are negated."""
        inference, sign = self.settings.inference, -1 if self.settings.lower_is_better else 1
        margin = inference.within if self.are_fractions else None
        ranking = rank_table(self.names, sign * self.scores, inference, margin)
        if ranking is None:
            raise InputError("Every two models need scores on at least two of the same data sets.")
        return ranking


def read_scores(dataset: Dataset, settings: ScoresSettings) -> ScoreTable:
    check_test(settings.inference.test, Design.INDEPENDENT)
    table = dataset.table
    columns = [table.column(name) for name in dict.fromkeys(settings.columns or ())] or [
        column
        for column in table.columns
        if column.kind is Kind.NUMBER
        and not identity.is_row_id(column)
        and not np.array_equal(column.values, np.arange(1, table.rows + 1))
    ]
    for column in columns:
        require(column.is_numeric, f"{words.quoted(column.name)} holds no scores.", "columns")
    require(
        2 <= len(columns) <= _MOST_MODELS,
        f"Choose 2 to {_MOST_MODELS} columns of scores, one for each model.",
        "columns",
    )
    scores = np.column_stack([column.values for column in columns])
    result = ScoreTable(settings, tuple(column.name for column in columns), scores)
    result.ranking()
    return result


def read_predictions(dataset: Dataset, settings: PredictionsSettings) -> Evaluation:
    check_test(settings.inference.test, Design.ONE_SET, dataset.subjects is not None)
    classes, target = dataset.require_classes(), dataset.target
    columns = [dataset.table.column(name) for name in dict.fromkeys(settings.columns or ())] or [
        column
        for column in dataset.table.columns
        if dataset.roles[column.name] not in (Role.TARGET, Role.GROUP)
        and _looks_predicted(column, dataset)
    ]
    require(
        1 <= len(columns) <= _MOST_MODELS,
        f"Choose 1 to {_MOST_MODELS} columns that hold predicted classes or probabilities.",
        "columns",
    )
    assert target is not None
    require(
        target not in columns,
        f"{words.quoted(target.name)} is taken as the true class, so it cannot be a prediction. "
        "Choose the column of true classes as the one to predict.",
        "columns",
    )
    usable = np.all([classes.codes >= 0, *(~column.is_missing() for column in columns)], axis=0)
    rows = np.flatnonzero(usable)
    require(len(rows), "No row has both a true class and every prediction.", "columns")
    notes = [f"The true classes are in {words.quoted(target.name)}."]
    if len(rows) < len(usable):
        left_out = words.count(len(usable) - len(rows), "row")
        notes.append(f"Left out {left_out} without a true class or a prediction.")

    names = list(classes.names)
    labels = {
        c.name: _as_classes(c, dataset, names, notes) for c in columns if _is_labels(c, dataset)
    }
    models = {}
    for at, column in enumerate(columns):
        colour = PALETTE[at % len(PALETTE)]
        if column.name in labels:
            shares = np.eye(len(names), dtype=np.float32)[labels[column.name][rows]]
            models[column.name] = Predicted(column.name, colour, shares, False, False)
        else:
            require(len(names) == 2, _no_predictions(column, classes), "columns")
            models[column.name] = _as_scores(column, rows, dataset, colour, notes)
    all_rank = all(model.ranks for model in models.values())
    metric = metric_for(settings.inference.test, settings.metric)
    require(
        all_rank or metric is not Metric.AUC,
        "AUC needs probabilities or scores, and some columns hold only classes.",
        "metric",
    )
    truth = classes.codes[rows]
    scored = scorable(np.bincount(truth, minlength=len(names)))
    metric = metric or (Metric.AUC if all_rank else Metric.ACCURACY)
    group = next(iter(dataset.with_role(Role.GROUP)), None)
    return Evaluation(
        settings,
        tuple(names),
        Scorer(metric, len(names), scored, classes.positive),
        truth,
        rows,
        models,
        units=compact(identity.subject_codes(group)[rows], len(usable))[0] if group else None,
        has_subjects=group is not None,
        notes=tuple(notes),
    )


def holds_predictions(dataset: Dataset) -> bool:
    """Whether the table, by its names and its values, is true classes beside predictions."""
    columns = dataset.table.columns
    if dataset.classes is None or dataset.target_fault or len(columns) > _MOST_MODELS:
        return False
    others = [
        column
        for column in columns
        if dataset.roles[column.name] not in (Role.TARGET, Role.GROUP)
        and column.kind is not Kind.TEXT
        and not (
            column.distinct == dataset.table.rows and dataset.roles[column.name] is Role.IGNORED
        )
    ]
    is_named_so = any(_PREDICTION_NAME.search(column.name) for column in columns)
    return is_named_so and bool(others) and all(_looks_predicted(c, dataset) for c in others)


def _class_of_levels(column: Column, dataset: Dataset, names: list[str]) -> list[int | None]:
    known = {name.casefold(): at for at, name in enumerate(names)}
    known |= {old.casefold(): known[new.casefold()] for old, new in dataset.choices.merged.items()}
    return [known.get(level.casefold()) for level in column.level_names()]


def _is_labels(column: Column, dataset: Dataset) -> bool:
    if not column.is_numeric:
        return True
    if column.distinct > MAX_CLASSES:
        return False
    names = list(dataset.require_classes().names)
    found = [at is not None for at in _class_of_levels(column, dataset, names)]
    return all(found) or (len(names) > 2 and any(found) and not np.nansum(column.values % 1))


def _looks_predicted(column: Column, dataset: Dataset) -> bool:
    names = list(dataset.require_classes().names)
    if 0 < column.distinct <= len(names) and None not in _class_of_levels(column, dataset, names):
        return True
    is_share = (
        column.kind is Kind.NUMBER
        and 0 <= np.nanmin(column.values) <= np.nanmax(column.values) <= 1
    )
    return bool(len(names) == 2 and is_share and column.distinct > 2)


def _as_classes(column: Column, dataset: Dataset, names: list[str], notes: list[str]) -> Ints:
    """Each row's predicted class. Classes that are never true are added to `names`."""
    require(
        column.distinct <= MAX_CLASSES,
        _no_predictions(column, dataset.require_classes()),
        "columns",
    )
    found = _class_of_levels(column, dataset, names)
    require(
        any(at is not None for at in found),
        _no_predictions(column, dataset.require_classes()),
        "columns",
    )
    new = [level for level, at in zip(column.level_names(), found, strict=True) if at is None]
    if new:
        names += new
        notes.append(
            f"{words.quoted(column.name)} predicts {words.names(new)}, which is never true."
        )
    codes: Ints = np.array([*_class_of_levels(column, dataset, names), 0])[column.codes()]
    return codes


def _no_predictions(column: Column, classes: Classes) -> str:
    return (
        f"{words.quoted(column.name)} holds none of the classes {words.names(classes.names)}. "
        "Spell predictions as the true classes are spelled."
    )


def _as_scores(
    column: Column, rows: Ints, dataset: Dataset, colour: str, notes: list[str]
) -> Predicted:
    classes = dataset.require_classes()
    folded = [name.casefold() for name in classes.names]
    parts = re.findall(r"[^\W_]+", column.name.casefold())
    # A number in a column's name more often counts the models than names a class.
    named = [
        at
        for at, name in enumerate(folded)
        if name in parts and len(name) > 1 and not name.isdigit()
    ]
    usual = [at for at, name in enumerate(folded) if name in _YES]
    chosen = [classes.positive] if dataset.choices.positive else []
    meant = (named[:1] * (len(named) == 1) or usual or chosen or [classes.positive])[0]
    values = column.values[rows]
    is_probability = bool(values.min() >= 0 and values.max() <= 1)
    kind = "the probability of" if is_probability else "a score, cut at 0, for"
    notes.append(
        f"{words.quoted(column.name)} is read as {kind} {words.quoted(classes.names[meant])}."
    )
    share = values if is_probability else 0.5 + values / (2 + 2 * np.abs(values))
    shares = np.column_stack([share, 1 - share] if meant == 0 else [1 - share, share])
    return Predicted(column.name, colour, shares, calibrated=is_probability)


def read_counts(counts: Counts) -> Evaluation:
    """Counts as the predictions that they count."""
    classes: tuple[str, ...] = ()
    if isinstance(counts, MatrixCounts):
        size = len(counts.matrix)
        usual = (
            ("Positive", "Negative") if size == 2 else tuple(f"Class {n + 1}" for n in range(size))
        )
        classes = counts.classes or usual
        truth, predicted = np.divmod(np.repeat(np.arange(size**2), np.ravel(counts.matrix)), size)
        by_model = {"The model": predicted}
    elif isinstance(counts, ErrorCounts):
        truth = np.zeros(counts.rows, np.intp)
        by_model = {"The model": (np.arange(counts.rows) < counts.errors).astype(np.intp)}
    else:
        cells = [counts.both_right, counts.only_first, counts.only_second, counts.both_wrong]
        truth = np.zeros(sum(cells), np.intp)
        by_model = {
            "Model A": np.repeat([0, 0, 1, 1], cells),
            "Model B": np.repeat([0, 1, 0, 1], cells),
        }
    size = max(len(classes), 2)
    models = {
        name: Predicted(name, colour, np.eye(size, dtype=np.float32)[predicted], False, False)
        for (name, predicted), colour in zip(by_model.items(), PALETTE, strict=False)
    }
    scorer = Scorer(Metric.ACCURACY, size, tuple(range(size)), 0)
    return Evaluation(counts, classes, scorer, truth, None, models)
