"""How sure each measure of each model is."""

import math
from dataclasses import dataclass, replace

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation, per_evaluation
from trainsize_engine.questions.comparison.settings import Design
from trainsize_engine.stats.influence import Measured, group_deviations
from trainsize_engine.stats.intervals import IntervalMethod, Level, Side, interval, normal_quantile
from trainsize_engine.stats.measures import MEASURES
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean


@dataclass(frozen=True)
class Estimate:
    """All NaN where the measure is 0/0."""

    value: float
    low: float
    high: float
    error: float = math.nan

    @property
    def figures(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high


def estimates(evaluation: Evaluation, model: str) -> dict[str, Estimate]:
    """Every measure that the model's predictions allow."""
    return {
        name: estimate(evaluation, model, name)
        for name in MEASURES
        if can_measure(evaluation, model, name)
    }


def two_sided(evaluation: Evaluation) -> Evaluation:
    """For bands, which have two edges whatever bounds the measures are given."""
    inference = evaluation.inference
    if inference.level.side is Side.BOTH:
        return evaluation
    return replace(
        evaluation, inference=replace(inference, level=Level(inference.level.confidence))
    )


def can_measure(evaluation: Evaluation, model: str, name: str) -> bool:
    own, measure = evaluation.models[model], MEASURES[name]
    return bool(
        (evaluation.classes or not measure.needs_classes)
        and (own.ranks or not measure.needs_ranks)
        and (own.calibrated or not measure.needs_probabilities)
        and (evaluation.is_settled or not measure.is_slow)
    )


@per_evaluation
def estimate(evaluation: Evaluation, model: str, name: str) -> Estimate:
    measure = MEASURES[name]
    return with_interval(evaluation, evaluation.measured(model, name), measure.low, measure.high)


def with_interval(
    evaluation: Evaluation, measured: Measured, least: float = -math.inf, most: float = math.inf
) -> Estimate:
    """The widest of the intervals that rows, subjects and splits each give.

    A measure from `least` to `most` is rescaled to a proportion p of that range. A standard error s
    then counts as p(1 − p)/s² trials, and the fewest trials give a binomial interval (Korn and
    Graubard, 1998). A measure without bounds gets the normal interval.
    """
    if math.isnan(measured.value):
        return Estimate(math.nan, math.nan, math.nan)
    influence, rows = measured.influence(), evaluation.tested_rows
    level, method, span = evaluation.inference.level, evaluation.inference.interval, most - least
    z = normal_quantile(1 - level.tail)
    by_rows = max(float(influence.std()), measured.least_spread) / math.sqrt(rows)
    # A t interval, as the error that would give a normal interval of its width.
    errors = [spread.bound(1 - level.tail) / z for spread in _spreads(evaluation, influence)]
    if math.isinf(span):
        error = max([by_rows, *filter(math.isfinite, errors)])
        low = least if level.side is Side.UPPER else measured.value - z * error
        high = most if level.side is Side.LOWER else measured.value + z * error
        return Estimate(measured.value, low, high, error)
    proportion = min(max((measured.value - least) / span, 0), 1)

    def as_trials(error: float) -> float | None:
        is_known = error > 1e-7 and 0 < proportion < 1
        return max(proportion * (1 - proportion) / (error / span) ** 2, 1e-6) if is_known else None

    if measured.trials is not None:
        trials = measured.trials * rows / len(influence)
    else:
        # A perfect score shows no spread, and is as sure as its smallest class allows.
        sizes = np.bincount(evaluation.truth) * rows / len(influence)
        trials = as_trials(by_rows) or sizes[sizes > 0].min()
        method = IntervalMethod.WILSON if method is IntervalMethod.CLOPPER_PEARSON else method
    trials = min([trials, *filter(None, map(as_trials, errors))])
    low, high = interval(proportion * trials, trials, level, method)
    steadied = (proportion * trials + 1) / (trials + 2)
    error = span * math.sqrt(steadied * (1 - steadied) / trials)
    return Estimate(measured.value, least + span * low, least + span * high, error)


def _spreads(evaluation: Evaluation, influence: Floats) -> list[MeanEstimate]:
    spreads = []
    if evaluation.groups is not None:
        spreads.append(corrected_mean(group_deviations(influence, evaluation.groups), 0))
    if evaluation.design is not Design.ONE_SET and evaluation.splits is not None:
        by_split = group_deviations(influence, evaluation.splits)
        if len(by_split) > 1:
            # Nadeau and Bengio's 1/J + ratio gives 99% coverage with a single repeat, where it
            # counts the test rows' noise twice. So 1/J is capped at its value for about five.
            each, ratio = 1 / len(by_split), evaluation.test_over_train
            share = max(each, ratio + min(each, ratio / 5))
            df = math.inf if evaluation.design is Design.OVERLAPPING else len(by_split) - 1
            spreads.append(MeanEstimate(0, float(by_split.std(ddof=1)) * math.sqrt(share), df))
    return spreads
