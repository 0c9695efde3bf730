"""The noise of a mean over repeats that share rows.

Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52 (2003): the
variance of the mean of J repeats is about (1/J + test rows / training rows) times theirs.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.intervals import Bounds
from trainsize_engine.stats.significance import Difference, Significance


def inflation(repeats: int, test_over_train: float) -> float:
    """The standard error of the mean, as a multiple of the repeats' standard deviation."""
    return float(np.sqrt(1 / repeats + test_over_train))


@dataclass(frozen=True)
class MeanEstimate:
    """A mean with its standard error and degrees of freedom."""

    mean: float
    error: float
    df: float

    @property
    def t(self) -> float:
        if self.error > 1e-12:
            return self.mean / self.error
        return 0.0 if abs(self.mean) < 1e-12 else float(np.copysign(np.inf, self.mean))

    def p_greater(self) -> float:
        """One-sided p against a mean of zero or less."""
        return float(scipy.special.stdtr(self.df, -self.t))

    def bound(self, quantile: float) -> float:
        return self.mean + float(scipy.special.stdtrit(self.df, quantile)) * self.error


def corrected_mean(values: Floats, test_over_train: float) -> MeanEstimate:
    """The mean of (J,) values, with J − 1 degrees. A ratio of 0 takes them as independent."""
    if len(values) < 2:
        return MeanEstimate(float(values.mean()), np.inf, 1)
    error = float(values.std(ddof=1)) * inflation(len(values), test_over_train)
    return MeanEstimate(float(values.mean()), error, len(values) - 1)


def t_test(test: str, estimate: MeanEstimate) -> Difference:
    """t = mean / error, and the interval mean ± t(1 − α/2) · error. Infinite df make it a z."""
    details = {"df": estimate.df} if np.isfinite(estimate.df) else {}
    p = 2 * float(scipy.special.stdtr(estimate.df, -abs(estimate.t)))

    def interval(alpha: float) -> Bounds:
        return estimate.bound(alpha / 2), estimate.bound(1 - alpha / 2)

    significance = Significance(test, estimate.t, p, details)
    return Difference(estimate.mean, estimate.error, significance, interval)


def five_by_two(differences: Floats, least_error: float = 1e-9) -> Difference:
    """Alpaydin's (1999) F = mean d² / mean s², on 10 and 5 degrees, with Dietterich's (1998) t.

    `differences` is (5 repeats, 2 folds), and s² each repeat's variance. The interval holds the
    shifts of d that F does not reject.
    """
    variance = max(float(differences.var(axis=1, ddof=1).mean()), least_error**2)
    mean, f = float(differences.mean()), float((differences**2).mean()) / variance
    first = t_test("", MeanEstimate(float(differences[0, 0]), variance**0.5, 5)).significance

    def interval(alpha: float) -> Bounds:
        room = float(scipy.special.fdtri(10, 5, 1 - alpha) * variance - differences.var())
        return mean - max(room, 0) ** 0.5, mean + max(room, 0) ** 0.5

    details = {"dietterich_t": first.statistic, "its_p": first.p}
    significance = Significance("5x2", f, float(scipy.special.fdtrc(10, 5, f)), details)
    return Difference(mean, variance**0.5, significance, interval)
