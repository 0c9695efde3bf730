"""Score a table's columns of predicted classes or probabilities."""

import re
from dataclasses import replace

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints, compact
from trainsize_engine.core.errors import require
from trainsize_engine.dataset import identity
from trainsize_engine.dataset.classes import class_after_merging, scorable
from trainsize_engine.dataset.dataset import Classes, Dataset, Role
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.questions.comparison import (
    Design,
    Evaluation,
    Predicted,
    check_test,
    metric_for,
)
from trainsize_engine.questions.given_predictions.settings import PredictionsSettings
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.loading import read_as
from trainsize_engine.reading.table import Column, Kind
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer

_MOST_MODELS = 30
_PREDICTION_NAME = re.compile(r"(?i)(?<![a-z])(pred|model|classifier|tru(e|th)|actual|gold)")
_YES = {"1", "yes", "true", "y", "positive", "pos"}


def read_predictions(dataset: Dataset, settings: PredictionsSettings) -> Evaluation:
    check_test(settings.inference.test, Design.ONE_SET, dataset.subjects is not None)
    dataset.require_classes()
    target = dataset.target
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
    dataset, columns = _with_exact_classes(dataset, columns)
    classes = dataset.require_classes()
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
    for column in columns:
        if column.name in labels:
            certain = np.eye(len(names), dtype=np.float32)[labels[column.name][rows]]
            models[column.name] = Predicted(certain, ranks=False, calibrated=False)
        else:
            require(len(names) == 2, _no_predictions(column, classes), "columns")
            models[column.name] = _as_scores(column, rows, dataset, notes)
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
        settings.inference,
        tuple(names),
        Scorer(metric, len(names), scored, classes.positive),
        truth,
        rows,
        models,
        groups=compact(identity.subject_codes(group)[rows], len(usable))[0] if group else None,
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


def _with_exact_classes(dataset: Dataset, columns: list[Column]) -> tuple[Dataset, list[Column]]:
    """Programs spell a class in one way. So two spellings that are both predicted, and both
    true, are two classes."""
    table, target = dataset.table, dataset.target
    assert target is not None

    def exact(column: Column) -> Column:
        return (
            column if column.is_numeric else read_as(table, column, column.kind, merge_case=False)
        )

    spelled, columns = exact(target), [*map(exact, columns)]
    if spelled.distinct > target.distinct:
        true = set(spelled.level_names())
        predicted = [true.intersection(c.level_names()) for c in columns if not c.is_numeric]
        if any(len({name.casefold() for name in own}) < len(own) for own in predicted):
            choices = replace(dataset.choices, roles=dataset.roles)
            dataset = arrange(table.with_columns([spelled]), choices)
    return dataset, columns


def _class_of_levels(column: Column, dataset: Dataset, names: list[str]) -> list[int | None]:
    assert dataset.target is not None
    known = {name: name for name in names}
    if dataset.choices.merged and not dataset.choices.cut_into:
        known |= class_after_merging(dataset.target.level_names(), dataset.choices.merged)
    found = (words.matching(level, known) for level in column.level_names())
    return [None if name is None else names.index(known[name]) for name in found]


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
    if 0 < column.distinct <= len(names):
        known = {name.casefold() for name in names}
        found = zip(column.level_names(), _class_of_levels(column, dataset, names), strict=True)
        if all(at is not None or level.casefold() in known for level, at in found):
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


def _as_scores(column: Column, rows: Ints, dataset: Dataset, notes: list[str]) -> Predicted:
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
    meant = ((named if len(named) == 1 else []) or usual or chosen or [classes.positive])[0]
    values = column.values[rows]
    is_probability = bool(values.min() >= 0 and values.max() <= 1)
    kind = "the probability of" if is_probability else "a score, cut at 0, for"
    notes.append(
        f"{words.quoted(column.name)} is read as {kind} {words.quoted(classes.names[meant])}."
    )
    own = values if is_probability else 0.5 + values / (2 + 2 * np.abs(values))
    probabilities = np.column_stack([own, 1 - own] if meant == 0 else [1 - own, own])
    return Predicted(probabilities, calibrated=is_probability)
