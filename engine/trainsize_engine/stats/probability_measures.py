"""Measures of predicted probabilities, each with its influence values.

With more than two classes, a measure of one class against the rest is the mean over the classes.
"""

from collections.abc import Callable

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.stats.influence import Measured, Predictions, mean_of
from trainsize_engine.stats.logistic import LogisticFit, fit_logistic, log_odds

_UNDETERMINED = 100  # a standard error, in log-odds
OneClass = Callable[[Flags, Floats], Measured]


def _each_class(measure: OneClass) -> Callable[[Predictions], Measured]:
    def over_classes(predictions: Predictions) -> Measured:
        found = [
            measure(is_own, predictions.probabilities[:, label])
            for label in predictions.judged
            if (is_own := predictions.truth == label).any() and not is_own.all()
        ]
        found = [each for each in found if np.isfinite(each.value)]
        if len(found) == 1:
            return found[0]
        mean = sum(each.value for each in found) / len(found) if found else np.nan
        return Measured(mean, None, lambda: np.mean([each.influence() for each in found], axis=0))

    return over_classes


def brier(predictions: Predictions) -> Measured:
    """Brier's (1950) mean of Σ (p − y)² over the classes; for two classes, over one of them."""
    probabilities, rows = predictions.probabilities, np.arange(len(predictions.truth))
    squares = np.square(probabilities, dtype=np.float64).sum(axis=1)
    squares += 1 - 2 * probabilities[rows, predictions.truth].astype(np.float64)
    return mean_of(squares.clip(0) / (2 if probabilities.shape[1] == 2 else 1))


@_each_class
def average_precision(is_own: Flags, scores: Floats) -> Measured:
    """The mean, over the class's P rows, of the precision π among the N rows scoring as much.

    Row j has the influence n/P · (y_j (π_j − AP) + Σ (y_j − π_i)/N_i), summed over the class's rows
    i that score no more than j.
    """
    _, place, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    own, called = np.bincount(place, is_own), sizes.cumsum()
    precision = own.cumsum() / called
    value = float(own @ precision / own.sum())

    def influence() -> Floats:
        gain, loss = ((own * each / called)[::-1].cumsum()[::-1] for each in (1, precision))
        slopes = is_own * (precision - value + gain)[place] - loss[place]
        return np.asarray(slopes * len(scores) / own.sum())

    # It is no surer than a proportion of the class's rows (Boyd, Eng and Page, 2013).
    return Measured(value, None, influence, (max(value * (1 - value), 0) / is_own.mean()) ** 0.5)


@_each_class
def calibration_slope(is_own: Flags, probabilities: Floats) -> Measured:
    """b in logit P(y) = a + b · logit p (Cox, 1958). Below 1, probabilities are too extreme."""
    design = np.column_stack([np.ones(len(is_own)), log_odds(probabilities)])
    return measured_contrast(fit_logistic(design, is_own), np.array([0, 1]))


@_each_class
def calibration_intercept(is_own: Flags, probabilities: Floats) -> Measured:
    """a in logit P(y) = a + logit p. Below 0, probabilities are too high."""
    fit = fit_logistic(np.ones((len(is_own), 1)), is_own, log_odds(probabilities))
    return measured_contrast(fit, np.ones(1))


def measured_contrast(fit: LogisticFit, contrast: Floats) -> Measured:
    """Undefined where the rows do not determine it, as when a score parts the classes."""
    error = fit.error(contrast)
    value = float(contrast @ fit.weights) if error < _UNDETERMINED else np.nan
    least_spread = error * len(fit.design) ** 0.5
    return Measured(value, None, lambda: fit.influence(contrast), least_spread)


def calibration_curve(is_own: Flags, probabilities: Floats, at: Floats) -> list[Measured]:
    """The true log-odds of rows that are given each probability in `at`.

    It is logistic regression on a natural cubic spline of logit p (Hastie, Tibshirani and Friedman,
    2009, section 5.2.1). The 3 to 5 knots are quantiles in which both classes weigh the same, so
    that a rare class has as much say as a common one.
    """
    scores, rarer = log_odds(probabilities), min(is_own.sum(), (~is_own).sum())
    levels = np.linspace(0.1, 0.9, 3 if rarer < 150 else 4 if rarer < 1500 else 5)
    weights = 1 / np.where(is_own, is_own.sum(), (~is_own).sum())
    knots = np.unique(np.quantile(scores, levels, weights=weights, method="inverted_cdf"))

    def basis(x: Floats) -> Floats:
        cubes = np.maximum(x[:, None] - knots, 0) ** 3 / (np.ptp(knots) or 1)
        slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        return np.column_stack([np.ones(len(x)), x, slopes[:, :-1] - slopes[:, -1:]])

    fit = fit_logistic(basis(scores), is_own)
    return [measured_contrast(fit, contrast) for contrast in basis(log_odds(at))]


def proportion(hits: Flags, among: Flags) -> Measured:
    """The share of hits among some rows."""
    trials = int(np.count_nonzero(among))
    value = np.count_nonzero(hits & among) / trials if trials else np.nan
    return Measured(value, trials, lambda: among * (hits - value) * (len(hits) / trials))


def net_benefit(is_own: Flags, probabilities: Floats, threshold: float) -> Measured:
    """(TP − FP · t/(1 − t)) / n, when rows from probability t on are treated.

    Vickers and Elkin, "Decision Curve Analysis", Medical Decision Making 26 (2006).
    """
    worth = np.where(is_own, 1, -threshold / (1 - threshold))
    return mean_of(np.where(probabilities >= threshold, worth, 0))


def log_lift(is_own: Flags, is_called: Flags) -> Measured:
    """The logarithm of the precision over the prevalence."""
    precision, prevalence = proportion(is_own, is_called), mean_of(is_own.astype(float))
    return Measured(
        float(np.log(precision.value / prevalence.value)) if precision.value else np.nan,
        None,
        lambda: precision.influence() / precision.value - prevalence.influence() / prevalence.value,
    )
