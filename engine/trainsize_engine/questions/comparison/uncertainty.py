"""How sure each measure of each model is."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.settings import Design
from trainsize_engine.stats.influence import Measured, group_deviations
from trainsize_engine.stats.intervals import IntervalMethod, interval, normal_quantile
from trainsize_engine.stats.measures import MEASURES, Measure
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean


@dataclass(frozen=True)
class Estimate:
    """All NaN where the measure is 0/0."""

    value: float
    low: float
    high: float


_known: WeakKeyDictionary[Evaluation, dict[tuple[str, str], Estimate]] = WeakKeyDictionary()


def estimates(evaluation: Evaluation, model: str) -> dict[str, Estimate]:
    """Every measure that the model's predictions allow."""
    return {
        name: estimate(evaluation, model, name)
        for name, measure in MEASURES.items()
        if (evaluation.classes or not measure.needs_classes)
        and (evaluation.models[model].ranks or not measure.needs_ranks)
    }


def estimate(evaluation: Evaluation, model: str, name: str) -> Estimate:
    """The widest of the intervals that rows, subjects and splits each give.

    The measure is rescaled to a proportion p of its range. A standard error s then counts as
    p(1 − p)/s² trials, and the fewest trials give a binomial interval (Korn and Graubard, 1998).
    """
    known = _known.setdefault(evaluation, {})
    if (model, name) not in known:
        known[model, name] = _estimate(evaluation, evaluation.measured(model, name), MEASURES[name])
    return known[model, name]


def _estimate(evaluation: Evaluation, measured: Measured, measure: Measure) -> Estimate:
    if math.isnan(measured.value):
        return Estimate(math.nan, math.nan, math.nan)
    influence, rows, level = (
        measured.influence(),
        evaluation.tested_rows,
        evaluation.inference.level,
    )
    span, method = measure.high - measure.low, evaluation.inference.interval
    proportion = min(max((measured.value - measure.low) / span, 0), 1)

    def as_trials(error: float) -> float | None:
        is_known = error > 1e-7 and 0 < proportion < 1
        return max(proportion * (1 - proportion) / (error / span) ** 2, 1e-6) if is_known else None

    if measured.trials is not None:
        trials = measured.trials * rows / len(influence)
    else:
        # A perfect score shows no spread, and is as sure as its smallest class allows.
        sizes = np.bincount(evaluation.truth) * rows / len(influence)
        trials = as_trials(float(influence.std()) / math.sqrt(rows)) or sizes[sizes > 0].min()
        method = IntervalMethod.WILSON if method is IntervalMethod.CLOPPER_PEARSON else method
    for spread in _spreads(evaluation, influence):
        # A t interval, as the error that would give a normal interval of its width.
        error = spread.bound(1 - level.tail) / normal_quantile(1 - level.tail)
        trials = min(trials, as_trials(error) or trials)
    low, high = interval(proportion * trials, trials, level, method)
    return Estimate(measured.value, measure.low + span * low, measure.low + span * high)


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
