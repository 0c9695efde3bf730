"""Whether the probabilities can be trusted, and what acting on them gains."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import scipy

from trainsize_engine.cards.card import Card, decimal
from trainsize_engine.cards.chart import MUTED, Axis, Chart, Series, Style
from trainsize_engine.cards.scores import in_sentence
from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.naming import class_name, colours, labels
from trainsize_engine.questions.comparison.probability_cards import (
    band_sentence,
    banded,
    chart_card,
    diagonal,
    edges,
    share_axis,
)
from trainsize_engine.questions.comparison.uncertainty import estimate, two_sided, with_interval
from trainsize_engine.stats.probability_measures import calibration_curve, net_benefit

_POINTS = 25
_FEWEST_EVENTS = 5
_CLOSE_SLOPES, _CLOSE_SHIFT, _CLOSE_GAP = (0.9, 1.1), 0.1, 0.05
_STEPS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05])


def calibration_cards(evaluation: Evaluation, order: Sequence[str]) -> list[Card]:
    """About the first model of `order` that states probabilities, with the others beside it."""
    stating = [key for key in order if evaluation.models[key].calibrated]
    is_positive = evaluation.truth == evaluation.scorer.positive
    if not stating or is_positive.all() or not is_positive.any():
        return []
    cards = [_calibration_card(two_sided(evaluation), stating)]
    if len(evaluation.classes) == 2:
        cards.append(replace(_benefit_card(two_sided(evaluation), stating), under="calibration"))
    return cards


def _stated(evaluation: Evaluation, model: str) -> tuple[Flags, Floats]:
    """Of two classes, the positive one. Of more, the one that each row most likely has."""
    probabilities, positive = evaluation.models[model].probabilities, evaluation.scorer.positive
    if len(evaluation.classes) == 2:
        return evaluation.truth == positive, probabilities[:, positive]
    return evaluation.truth == probabilities.argmax(axis=1), probabilities.max(axis=1)


def _curve(evaluation: Evaluation, model: str, has_band: bool) -> Series | None:
    is_own, stated = _stated(evaluation, model)
    repeats = len(is_own) / evaluation.tested_rows
    if min(is_own.sum(), (~is_own).sum()) < _FEWEST_EVENTS * repeats:
        return None
    # Beyond the scores that both outcomes reach, the spline would be a guess.
    low = max(np.quantile(stated, 0.01), stated[is_own].min())
    high = min(
        max(np.quantile(stated[is_own], 0.95), np.quantile(stated, 0.99)), stated[~is_own].max()
    )
    at = np.unique(np.linspace(low, max(low, high), _POINTS))
    found = calibration_curve(is_own, stated, at)
    is_known = np.isfinite([each.value for each in found])
    found, at = list(compress(found, is_known)), at[is_known]
    seen = scipy.special.expit(np.array([each.value for each in found]))
    series = Series(labels(evaluation)[model], at, seen, colours(evaluation)[model])
    if has_band:
        series = banded(
            series, scipy.special.expit(edges(with_interval(evaluation, m) for m in found))
        )
    return series if len(at) > 1 else None


def _calibration_card(evaluation: Evaluation, models: Sequence[str]) -> Card:
    title, model = "Can the probabilities be trusted?", models[0]
    if (own := _curve(evaluation, model, has_band=True)) is None:
        why = (
            "That takes probabilities that vary, and more rows of each outcome that they overlap "
            "in."
        )
        return Card("calibration", title, ("These rows cannot tell.", why))
    others = filter(None, (_curve(evaluation, key, has_band=False) for key in models[1:]))
    most = min(1.0, 1.25 * max(own.x.max(), own.y.max()))
    series = [
        replace(
            each,
            y=np.where((each.x <= most) & (each.y <= most), each.y, np.nan),
            x=np.minimum(each.x, most),
            high=None if each.high is None else np.minimum(each.high, most),
            low=None if each.low is None else np.minimum(each.low, most),
        )
        for each in (own, *others)
    ]
    name = class_name(evaluation)
    across, up = f"Stated probability of {name}", f"Share that really are {name}"
    if len(evaluation.classes) > 2:
        across, up = "Stated probability of the likeliest class", "Share that are right"
    x, y = share_axis(across, most), share_axis(up, most)
    chart = Chart(x, y, (*series, diagonal("Perfect", most)), is_square=True)
    slope, intercept, brier = (
        "{} ({} to {})".format(
            *(decimal(v, places, "undefined") for v in estimate(evaluation, model, key).figures)
        )
        for key, places in (("calibration_slope", 2), ("calibration_intercept", 2), ("brier", 3))
    )
    method = (
        f"The calibration slope of {in_sentence(own.label)} is {slope}, its intercept {intercept} "
        "and its Brier score "
        f"{brier}. The curve is a logistic regression of the outcome on a natural spline of the "
        "held-out log-odds."
    )
    sentences = [_trust(evaluation, model, own), band_sentence(evaluation, model)]
    return replace(chart_card("calibration", title, sentences, chart), method=method)


def _trust(evaluation: Evaluation, model: str, curve: Series) -> str:
    slope, shift = (
        estimate(evaluation, model, f"calibration_{key}") for key in ("slope", "intercept")
    )
    assert curve.low is not None and curve.high is not None
    faults, (is_own, stated) = [], _stated(evaluation, model)
    if slope.high < 1 and slope.value < _CLOSE_SLOPES[0]:
        faults.append("too extreme: the high ones are too high, and the low ones too low")
    elif slope.low > 1 and slope.value > _CLOSE_SLOPES[1]:
        faults.append("too cautious: the high ones are too low, and the low ones too high")
    is_shifted = shift.low * shift.high > 0 and abs(shift.value) > _CLOSE_SHIFT
    if is_shifted and len(evaluation.classes) == 2:
        way = "low" if shift.value > 0 else "high"
        faults.append(
            f"too {way} on average: {stated.mean():.1%} against a true {is_own.mean():.1%}"
        )
    if faults:
        return f"Not as they stand. They are {'. They are also '.join(faults)}."
    off = np.maximum(curve.low - curve.x, curve.x - curve.high)
    if off.max() > _CLOSE_GAP / 2:
        at = off.argmax()
        return f"Mostly. But a stated {curve.x[at]:.0%} turns out to be about {curve.y[at]:.0%}."
    if slope.low > 0.8 and slope.high < 1.25 and max(-shift.low, shift.high) < 0.25:
        return "Yes. What is stated is close to what happens."
    if is_shifted:
        return "Roughly. Those of some classes are too high on average, and of others too low."
    if slope.low < 0:
        return "These rows cannot show that they mean anything."
    return "They look right, but these rows are too few to be sure."


def _benefit_card(evaluation: Evaluation, models: Sequence[str]) -> Card:
    is_own, stated = _stated(evaluation, models[0])
    prevalence, named = float(is_own.mean()), labels(evaluation)
    most = min(max(float(np.quantile(stated[is_own], 0.9)), 2 * prevalence), 0.95)
    step = _STEPS[min(int(_STEPS.searchsorted(most / 30)), len(_STEPS) - 1)]
    at = (step * np.arange(1, max(int(most / step + 1e-9), 2) + 1)).round(6)
    floor = -0.15 * prevalence  # a line that goes far below would squeeze the others

    def line(label: str, values: Floats, colour: str, style: Style = Style.LINE) -> Series:
        return Series(label, at, np.where(values >= floor, values, np.nan), colour, style)

    series = []
    for model in models:
        found = [net_benefit(*_stated(evaluation, model), threshold) for threshold in at]
        own = np.array([each.value for each in found])
        series.append(line(named[model], own, colours(evaluation)[model]))
        if model == models[0]:
            band = edges(with_interval(evaluation, each) for each in found)
            series[0], gain = banded(series[0], band.clip(floor)), own
    everyone = prevalence - (1 - prevalence) * at / (1 - at)
    series += [
        line("Treat all", everyone, MUTED, Style.DASHED),
        line("Treat none", np.zeros(len(at)), MUTED),
    ]
    useful = at[gain > np.maximum(everyone, 0) + 0.01 * prevalence]
    verdict = "At no threshold does acting on the model beat treating all or none."
    if len(useful):
        low, high = (f"{100 * end:g}%" for end in useful[[0, -1]])
        which = (
            ""
            if np.ptp(useful) < step * (len(useful) - 0.5)
            else "most "
            if np.ptp(useful) < 2 * step * len(useful)
            else "some "
        )
        verdict = (
            f"Acting on the model beats treating all or none at {which}thresholds from {low} to "
            f"{high}."
        )
    x = Axis("Risk at which you would treat (threshold)", percent=True, spans=(0,))
    chart = Chart(x, Axis("Net benefit"), tuple(series))
    sentences = [verdict, band_sentence(evaluation, models[0])]
    method = (
        "Net benefit is the true positives, less the false ones weighted by the threshold's odds, "
        "over all rows."
    )
    card = chart_card("benefit", "Net benefit", sentences, chart)
    return replace(card, method=method, sources=("vickers",))
