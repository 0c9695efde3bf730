"""What more rows would buy: forecasts from our own curves, and from curves in a table."""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.questions.forecast.extrapolation import (
    TIMES,
    Forecast,
    can_forecast,
    forecast,
)
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.verdict import judge, size_reaching
from trainsize_engine.reading.table import Column, Table
from trainsize_engine.stats.scores import Metric


@dataclass(frozen=True)
class Goal:
    """The score that the user wants, and what a row costs."""

    wanted: float | None = None
    cost_per_row: float | None = None

    def __post_init__(self) -> None:
        require(
            self.wanted is None or 0 < self.wanted <= 1,
            "The wanted score must be above 0 and at most 1, or 100%.",
            "wanted",
        )
        require(
            self.cost_per_row is None or self.cost_per_row > 0,
            "The cost must be above 0.",
            "cost_per_row",
        )


@dataclass(frozen=True, eq=False)
class Outlook:
    """The forecast for the best model."""

    model: str
    forecast: Forecast


def outlook_of(curves: Curves) -> Outlook | None:
    """None where no model clearly beats guessing, or the curve is too short."""
    answer = judge(curves)
    if answer is None or not answer.has_signal or curves.obstacle or answer.verdict == "no-signal":
        return None
    curve = curves.by_model[answer.best_model]
    sizes, train = curves.sizes[: curve.reach], curve.train[:, : curve.reach]
    if not can_forecast(sizes):
        return None
    training = np.nanmean(train, axis=0) if np.isfinite(train).any(axis=0).all() else None
    return Outlook(
        answer.best_model, forecast(sizes, curve.mean(), curve.spread(), training, curves.metric)
    )


def rows_for(scores: Floats | None, sizes: Ints, wanted: float) -> int | None:
    """Where a line of a forecast first reaches a score, if it does."""
    if scores is None:
        return None
    rows = float(size_reaching(np.maximum.accumulate(scores), sizes, np.array(wanted)))
    return min(words.round_up(rows), int(sizes[-1])) if np.isfinite(rows) else None


@dataclass(frozen=True)
class ForecastSettings:
    times: tuple[float, ...] = (4.0, 16.0)
    metric: Metric = Metric.ACCURACY

    def __post_init__(self) -> None:
        require(
            self.times and all(1 <= times <= TIMES[-1] for times in self.times),
            f"A forecast reaches from 1 to {TIMES[-1]} times the largest size.",
            "times",
        )


@dataclass(frozen=True, eq=False)
class GivenCurve:
    name: str | None
    sizes: Floats
    scores: Floats
    forecast: Forecast


@dataclass(frozen=True, eq=False)
class Forecasts:
    settings: ForecastSettings
    curves: tuple[GivenCurve, ...]


def forecast_table(table: Table, settings: ForecastSettings) -> Forecasts:
    """From the columns size and score, and any of curve, sd and train."""
    present = {column.name.casefold(): column for column in table.columns}
    sizes, scores = (_numbers(table.column(name)) for name in ("size", "score"))
    spread, train = (
        _numbers(present[n]) if n in present and present[n].distinct else None
        for n in ("sd", "train")
    )
    require(not (sizes < 1).any(), "Every size must be at least 1 row.")
    for values in (scores, spread, train):
        require(
            values is None or not ((values < 0) | (values > 1)).any(),
            "Scores must be fractions from 0 to 1, such as 0.85.",
        )
    naming = present.get("curve")
    codes = np.zeros(table.rows, int) if naming is None else naming.codes()
    names = [None] if naming is None else [*naming.level_names(), ""]
    usable = np.flatnonzero(~np.isnan(sizes + scores))
    require(len(usable), "No row has both a size and a score.")
    usable = usable[np.argsort(codes[usable], kind="stable")]
    curves = []
    for rows in sorted(np.split(usable, np.flatnonzero(np.diff(codes[usable])) + 1), key=min):
        name = names[codes[rows[0]]]
        distinct, step = np.unique(sizes[rows], return_inverse=True)
        mean, own_spread, own_train = (
            None
            if values is None or np.isnan(values[rows]).any()
            else np.bincount(step, values[rows]) / np.bincount(step)
            for values in (scores, spread, train)
        )
        assert mean is not None
        try:
            ahead = forecast(distinct, mean, own_spread, own_train, settings.metric)
        except InputError as error:
            raise InputError(
                f"Curve {words.quoted(name)}: {error}" if name else str(error)
            ) from error
        curves.append(GivenCurve(name, distinct, mean, ahead))
    return Forecasts(settings, tuple(curves))


def _numbers(column: Column) -> Floats:
    require(column.is_numeric, f"{words.quoted(column.name)} must hold numbers.")
    return column.values
