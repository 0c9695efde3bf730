"""Predictions, and each one's influence on a measure.

A measure's error is about the mean of its influence values (Hampel, 1974). Sums of them over folds
or subjects give standard errors and tests for any measure, even where a fold is too small to be
scored alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Totals:
    """`counts` is (..., 3, classes): each class's right predictions, rows, and predictions.

    Means over classes cover `scored`. Sensitivity and its kin cover `judged`: the same classes,
    or the positive one of two.
    """

    counts: Floats
    scored: list[int]
    judged: list[int]

    @property
    def margins(self) -> tuple[Floats, Floats, Floats]:
        return self.counts[..., 0, :], self.counts[..., 1, :], self.counts[..., 2, :]


@dataclass(frozen=True, eq=False)
class Predictions:
    """`truth` is (rows,), and `probabilities` (rows, classes).

    Unless a threshold has `called` the classes, each row is given its likeliest one.
    """

    truth: Ints
    probabilities: Floats
    scored: tuple[int, ...]
    positive: int
    called: Ints | None = None

    @property
    def judged(self) -> tuple[int, ...]:
        return (self.positive,) if self.probabilities.shape[1] == 2 else self.scored

    @cached_property
    def predicted(self) -> Ints:
        return self.probabilities.argmax(axis=1) if self.called is None else self.called

    @cached_property
    def totals(self) -> Totals:
        classes = self.probabilities.shape[1]
        kinds = self.truth[self.truth == self.predicted], self.truth, self.predicted
        counts = np.array([np.bincount(labels, minlength=classes) for labels in kinds], float)
        scored = [label for label in self.scored if counts[1, label]]
        return Totals(counts, scored, judged=[self.positive] if classes == 2 else scored)


@dataclass(frozen=True, eq=False)
class Measured:
    """`value` is NaN where it is 0/0. `trials` is its denominator, if it is a plain proportion.

    `least_spread` is the influence values' standard deviation by theory, which few rows understate.
    """

    value: float
    trials: float | None
    influence: Callable[[], Floats]
    least_spread: float = 0


def mean_of(values: Floats) -> Measured:
    return Measured(float(values.mean()), None, lambda: values - values.mean())


# A proportion's hits and trials, or a value and None. Each is (...), like the totals' first axes.
Ratio = tuple[Floats, Floats | None]


def by_delta_method(formula: Callable[[Totals], Ratio]) -> Callable[[Predictions], Measured]:
    """A measure of the totals. A row's influence is n times the slopes by the totals it adds to."""

    def measure(predictions: Predictions) -> Measured:
        totals, truth, predicted = predictions.totals, predictions.truth, predictions.predicted

        def evaluate(counts: Floats) -> Ratio:
            with np.errstate(invalid="ignore", divide="ignore"):
                hits, trials = formula(replace(totals, counts=counts))
                return hits if trials is None else hits / trials, trials

        def influence() -> Floats:
            step = 1e-6 * np.maximum(totals.counts, 1).ravel()
            # No prediction counts toward an empty total.
            moves = np.diag(step).reshape(-1, *totals.counts.shape) * (totals.counts > 0)
            rise = evaluate(totals.counts + moves)[0] - evaluate(totals.counts - moves)[0]
            right, actual, called = np.nan_to_num(rise / (2 * step)).reshape(3, -1)
            slopes = (truth == predicted) * right[truth] + actual[truth] + called[predicted]
            centred: Floats = len(truth) * (slopes - slopes.mean())
            return centred

        value, trials = evaluate(totals.counts)
        return Measured(float(value), None if trials is None else float(trials), influence)

    return measure


def group_deviations(influence: Floats, groups: Ints) -> Floats:
    """How far each fold or subject lies from the whole: its summed influence over the mean size.

    Both arguments are (rows,). The result has an entry for each group that has rows.
    """
    sizes = np.bincount(groups)
    deviations: Floats = np.bincount(groups, influence)[sizes > 0] / sizes[sizes > 0].mean()
    return deviations


def stratified_error(influence: Floats, truth: Ints) -> float:
    """The standard error with the class sizes held fixed: √(Σ n_c s_c²) / n, where s_c² is the
    variance of the influence values in class c. For AUC it is DeLong's."""
    sizes = np.bincount(truth)
    means = np.bincount(truth, influence) / np.maximum(sizes, 1)
    squares = np.bincount(truth, (influence - means[truth]) ** 2)
    return float(np.sqrt((squares * sizes / np.maximum(sizes - 1, 1)).sum())) / len(truth)
