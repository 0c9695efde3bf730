"""How sure each measure of each model is."""

import math
from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.settings import Design
from trainsize_engine.stats.intervals import Bounds, IntervalMethod, interval, normal_quantile
from trainsize_engine.stats.measures import Measured, Measures, part_deviations
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean

MEASURES = (
    *("accuracy", "error", "balanced_accuracy", "sensitivity", "specificity", "precision", "npv"),
    *("f_score", "dice", "mcc", "kappa", "auc"),
)


@dataclass(frozen=True)
class Estimate:
    """All NaN where the measure is 0/0."""

    value: float
    low: float
    high: float


def measures_of(evaluation: Evaluation, model: str) -> tuple[str, ...]:
    if not evaluation.classes:
        return "accuracy", "error"
    return tuple(name for name in MEASURES if name != "auc" or evaluation.models[model].ranks)


def estimate(evaluation: Evaluation, measures: Measures, name: str) -> Estimate:
    """The widest of the intervals that rows, subjects and splits each give."""
    measured = measures.of(name)
    if math.isnan(measured.value):
        return Estimate(math.nan, math.nan, math.nan)
    influence, rows = measured.influence(), evaluation.tested_rows
    repeats = len(influence) / rows
    if measured.trials is not None:
        trials = measured.trials / repeats
    else:
        trials = _equivalent_trials(measured, float(influence.std()) / math.sqrt(rows), evaluation)
    candidates = [trials]
    level = evaluation.settings.inference.level
    for spread in _spreads(evaluation, influence):
        # A t interval, as the error that would give a normal interval of its width.
        error = spread.bound(1 - level.tail) / normal_quantile(1 - level.tail)
        candidates.append(_equivalent_trials(measured, error, evaluation, otherwise=trials))
    return Estimate(measured.value, *_bounds(evaluation, measured, min(candidates)))


def _spreads(evaluation: Evaluation, influence: Floats) -> list[MeanEstimate]:
    spreads = []
    if evaluation.units is not None:
        spreads.append(corrected_mean(part_deviations(influence, evaluation.units), 0))
    if evaluation.design is not Design.ONE_SET and evaluation.splits is not None:
        by_split = part_deviations(influence, evaluation.splits)
        if len(by_split) > 1:
            # Nadeau and Bengio's 1/J + ratio gives 99% coverage with a single repeat, where it
            # counts the test rows' noise twice. So 1/J is capped at its value for about five.
            each, ratio = 1 / len(by_split), evaluation.test_over_train
            share = max(each, ratio + min(each, ratio / 5))
            df = math.inf if evaluation.design is Design.OVERLAPPING else len(by_split) - 1
            spreads.append(MeanEstimate(0, float(by_split.std(ddof=1)) * math.sqrt(share), df))
    return spreads


def _equivalent_trials(
    measured: Measured, error: float, evaluation: Evaluation, otherwise: float | None = None
) -> float:
    """The number of trials at which a plain share would be as uncertain."""
    span = 1 - measured.least
    share = (measured.value - measured.least) / span
    if error > 1e-7 and 0 < share < 1:
        return max(share * (1 - share) / (error / span) ** 2, 1e-6)
    if otherwise is not None:
        return otherwise
    # A perfect score shows no spread, and is as sure as its smallest class allows.
    sizes = np.bincount(evaluation.truth) * evaluation.tested_rows / len(evaluation.truth)
    return float(sizes[sizes > 0].min())


def _bounds(evaluation: Evaluation, measured: Measured, trials: float) -> Bounds:
    inference, least = evaluation.settings.inference, measured.least
    share = min(max((measured.value - least) / (1 - least), 0), 1)
    method = inference.interval
    if measured.trials is None and method is IntervalMethod.CLOPPER_PEARSON:
        method = IntervalMethod.WILSON
    low, high = interval(share * trials, trials, inference.level, method)
    return least + (1 - least) * low, least + (1 - least) * high
