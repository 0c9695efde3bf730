"""Forecast the learning curves that a table holds."""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.settings import setting
from trainsize_engine.core.stored import stored
from trainsize_engine.questions.forecast.extrapolation import TIMES, Forecast, forecast
from trainsize_engine.reading.table import Column, Table
from trainsize_engine.stats.measures import METRIC_CHOICES, Metric


@dataclass(frozen=True)
class ForecastSettings:
    times: tuple[float, ...] = setting(
        "times", (4.0, 16.0), "Times the largest size", "From 1 to 16."
    )
    metric: Metric = setting(
        "metric",
        Metric.ACCURACY,
        "The scores are",
        "Only accuracy and AUC get a band.",
        choices=METRIC_CHOICES,
    )

    def __post_init__(self) -> None:
        require(
            self.times and all(1 <= times <= TIMES[-1] for times in self.times),
            f"A forecast reaches from 1 to {TIMES[-1]} times the largest size.",
            "times",
        )


@stored("name sizes scores forecast", eq=False)
class GivenCurve:
    name: str | None
    sizes: Floats
    scores: Floats
    forecast: Forecast


@stored("settings curves", eq=False)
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
