"""Score a table's columns of predicted classes or probabilities."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints, compact, stream
from trainsize_engine.core.errors import require
from trainsize_engine.dataset import identity
from trainsize_engine.dataset.classes import scorable
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.dataset.predictions import Forecaster, read_models
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.training import called_from
from trainsize_engine.questions.comparison import (
    Design,
    Evaluation,
    Predicted,
    Subgroups,
    check_test,
    metric_for,
)
from trainsize_engine.questions.given_predictions.settings import PredictionsSettings
from trainsize_engine.questions.given_predictions.stacked import side_by_side
from trainsize_engine.questions.question import all_but_target
from trainsize_engine.reading.loading import read_as
from trainsize_engine.reading.table import Column
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer
from trainsize_engine.stats.splits import Ring, shuffle_ring

_MOST_MODELS, _PARTS = 30, 10


def read_predictions(dataset: Dataset, settings: PredictionsSettings) -> Evaluation:
    dataset.require_classes()
    target, chosen = dataset.target, dict.fromkeys(settings.columns or ())
    assert target is not None
    others = [c for c in all_but_target(dataset) if dataset.roles[c.name] is not Role.GROUP]
    left_out = {name for name, role in dataset.choices.roles.items() if role is Role.IGNORED}
    by = dataset.table.column(settings.by) if settings.by else None
    left_out |= {by.name} if by else set()
    columns = [*map(dataset.table.column, chosen)] or [c for c in others if c.name not in left_out]
    require(
        target not in columns,
        f"{words.quoted(target.name)} is taken as the true class, so it cannot be a prediction. "
        "Choose the column of true classes as the one to predict.",
        "columns",
    )
    dataset, columns = _with_exact_classes(dataset, columns)
    classes = dataset.require_classes()
    found = read_models(columns, dataset.target or target, classes, dataset.choices, bool(chosen))
    require(
        not (chosen and found.unused),
        f"{words.names(found.unused)} holds none of the classes {words.names(classes.names)}, nor "
        "a probability for each. Spell predictions as the true classes are spelled.",
        "columns",
    )
    found.models = side_by_side(dataset, found.models)
    require(
        1 <= len(found.models) <= _MOST_MODELS,
        f"Choose the columns of 1 to {_MOST_MODELS} models: predicted classes or probabilities.",
        "columns",
    )
    usable = np.all([classes.codes >= 0, *(model.is_known for model in found.models)], axis=0)
    rows = np.flatnonzero(usable)
    require(len(rows), "No row has both a true class and every prediction.", "columns")
    notes = [f"The true classes are in {words.quoted(target.name)}."]
    if lacking := len(usable) // found.models[0].copies - len(rows):
        dropped = words.count(lacking, "row")
        notes.append(f"Left out {dropped} without a true class or a prediction.")
    names = list(classes.names)
    for model in found.models:
        notes += filter(None, [model.note])
        if new := [label for label in model.labels if label not in names]:
            names += new
            notes.append(
                f"{words.quoted(model.name)} predicts {words.names(new)}, which is never true."
            )
    used = {name for model in found.models for name in model.columns}
    if unused := [column.name for column in columns if column.name not in used]:
        notes.append(f"Not used, since they hold no predictions: {words.names(unused, 30)}.")

    models = {model.name: _predicted(model, rows, names) for model in found.models}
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
    groups, count = (
        compact(identity.subject_codes(group)[rows], len(usable)) if group else (None, 0)
    )
    has_subjects = 0 < count < len(rows)
    check_test(settings.inference.test, Design.ONE_SET, has_subjects)
    if settings.cutoff.asked:
        settings.cutoff.check_classes(len(names))
        require(
            any(model.ranks for model in models.values()),
            "A threshold needs probabilities or scores, and these columns hold only classes.",
            settings.cutoff.asked[0],
        )
        ring = shuffle_ring(truth, groups, stream(0))
        models = {
            name: _with_threshold(own, settings.cutoff, truth, classes.positive, ring)
            if own.ranks
            else own
            for name, own in models.items()
        }
    return Evaluation(
        settings.inference,
        tuple(names),
        Scorer(metric, len(names), scored, classes.positive),
        truth,
        rows,
        models,
        groups=groups if has_subjects else None,
        has_subjects=has_subjects,
        notes=tuple(dict.fromkeys(notes)),
        doubts=tuple(found.doubts),
        cutoff=settings.cutoff,
        subgroups=Subgroups.of(by, rows) if by else None,
    )


def _with_threshold(
    own: Predicted, cutoff: Cutoff, truth: Ints, positive: int, ring: Ring
) -> Predicted:
    """There are no training rows, so each tenth of the rows gets a threshold from the others."""
    called, thresholds = np.empty(len(truth), np.int16), []
    for first, last in pairwise(ring.cuts(min(_PARTS, ring.groups))):
        held, rest = ring.rows(first, last), ring.rows(last, first + ring.groups)
        threshold = cutoff.pick(own.probabilities[rest, positive], truth[rest] == positive)
        assert threshold is not None
        called[held] = called_from(own.probabilities[held], positive, threshold)
        thresholds.append(threshold)
    return replace(own, called=called, thresholds=np.array(thresholds))


def _predicted(model: Forecaster, rows: Ints, names: list[str]) -> Predicted:
    if model.probabilities is not None:
        never_true = len(names) - model.probabilities.shape[1]
        probabilities = np.pad(model.probabilities[rows], ((0, 0), (0, never_true)))
        return Predicted(probabilities, calibrated=model.calibrated)
    assert model.codes is not None
    places = np.array([names.index(label) for label in model.labels])[model.codes[rows]]
    return Predicted(np.eye(len(names), dtype=np.float32)[places], ranks=False, calibrated=False)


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
