"""Read a table of scores, with a column for each model."""

import re
from functools import cached_property

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset import identity
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.comparison import (
    VALID_TESTS,
    Design,
    Ranking,
    check_test,
    rank_table,
)
from trainsize_engine.questions.given_scores.design import Labels, look_like_data_sets
from trainsize_engine.questions.given_scores.settings import RowsAre, ScoresSettings
from trainsize_engine.reading.table import Column, Kind

_MOST_MODELS = 30
_LOWER_NAME = re.compile(
    r"(?i)err|loss|misclass|brier|deviance|(?<![a-z])(r?mse|mae|[wc]er)(?![a-z])"
)
_NO_SCORE_NAME = re.compile(
    r"(?i)(?<![a-z])(rows|size|samples|instances|cases|features|attributes|columns|classes|seed"
    r"|time|seconds|year|sd|std|se|n|count)(?![a-z0-9])"
)


@stored("settings names scores folds is_guessed averaged unused", eq=False)
class ScoreTable:
    """`scores` is (test sets, models), NaN where missing.

    The test sets are independent, or come from cross-validation in so many `folds`. That
    `is_guessed` where nothing but the scores showed it. Each may be the mean of `averaged` rows.
    """

    settings: ScoresSettings
    names: tuple[str, ...]
    scores: Floats
    folds: int | None = None
    is_guessed: bool = False
    averaged: int = 0
    unused: tuple[str, ...] = ()

    @property
    def lower_is_better(self) -> bool:
        said = self.settings.lower_is_better
        return all(map(_LOWER_NAME.search, self.names)) if said is None else said

    @cached_property
    def ranking(self) -> Ranking:
        """Where lower is better, its scores are negated."""
        inference, sign = self.settings.inference, -1 if self.lower_is_better else 1
        are_fractions = not ((self.scores < 0) | (self.scores > 1)).any()
        margin = inference.within if are_fractions else None
        ranking = rank_table(self.names, sign * self.scores, inference, margin, self.folds)
        if ranking is None:
            raise InputError("Every two models need scores in at least two of the same rows.")
        return ranking


def read_scores(dataset: Dataset, settings: ScoresSettings) -> ScoreTable:
    table, labels = dataset.table, Labels.of(dataset.table)
    numbers = [
        column
        for column in table.columns
        if column.kind is Kind.NUMBER
        and column not in vars(labels).values()
        and not identity.is_row_id(column)
        and not (table.rows > 2 and (np.diff(column.values) == 1).all())
    ]
    columns = [*map(table.column, dict.fromkeys(settings.columns or ()))] or _scores_among(numbers)
    for column in columns:
        require(column.is_numeric, f"{words.quoted(column.name)} holds no scores.", "columns")
    require(
        2 <= len(columns) <= _MOST_MODELS,
        f"Choose 2 to {_MOST_MODELS} columns of scores, one for each model.",
        "columns",
    )
    scores, test = np.column_stack([column.values for column in columns]), settings.inference.test
    rows_are = settings.rows_are or (RowsAre.FOLDS if settings.folds else None)
    if rows_are is None and labels.data_set:
        rows_are, scores = RowsAre.DATA_SETS, _means_by(labels.data_set, scores)
    elif rows_are is None and (labels.fold or labels.repeat):
        rows_are = RowsAre.FOLDS
    elif rows_are is None and test:
        rows_are = RowsAre.DATA_SETS if test in VALID_TESTS[Design.INDEPENDENT] else RowsAre.FOLDS
    are_folds = rows_are is RowsAre.FOLDS if rows_are else not look_like_data_sets(scores)
    check_test(test, Design.OVERLAPPING if are_folds else Design.INDEPENDENT)
    result = ScoreTable(
        settings,
        tuple(column.name for column in columns),
        scores,
        folds=settings.folds or max(labels.folds(table.rows), 2) if are_folds else None,
        is_guessed=rows_are is None,
        averaged=table.rows if len(scores) < table.rows else 0,
        unused=() if settings.columns else tuple(c.name for c in numbers if c not in columns),
    )
    _ = result.ranking  # so that too few rows are refused here
    return result


def _scores_among(numbers: list[Column]) -> list[Column]:
    """Not a data set's size, a time taken or a spread: by name, and by the scale of the rest."""
    named = [column for column in numbers if not _NO_SCORE_NAME.search(column.name)]
    columns = named if len(named) > 1 else numbers
    largest = [float(np.nanmax(np.abs(column.values), initial=0)) for column in columns]
    fractions = [c for c, most in zip(columns, largest, strict=True) if most <= 1]
    if len(fractions) > 1 and not any(1 < most < 5 for most in largest):
        return fractions
    percentages = [c for c, most in zip(columns, largest, strict=True) if most <= 100]
    is_split = len(percentages) > 1 and not any(100 < most < 200 for most in largest)
    return percentages if is_split else columns


def _means_by(data_set: Column, scores: Floats) -> Floats:
    """The rows of one data set are not independent of each other, so they count once."""
    codes, known = identity.subject_codes(data_set, within_ids=False), ~np.isnan(scores)
    sums, counts = (
        np.column_stack([np.bincount(codes, column) for column in values.T])
        for values in (np.where(known, scores, 0), known)
    )
    return sums / np.where(counts > 0, counts, np.nan)
