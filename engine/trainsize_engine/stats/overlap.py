"""The noise of a mean over repeats that share rows.

Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52 (2003): the
variance of the mean of J repeats is about (1/J + test rows / training rows) times theirs.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.significance import Significance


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
    """With a ratio of 0 this is the plain mean of independent values."""
    if len(values) < 2:
        return MeanEstimate(float(values.mean()), np.inf, 1)
    error = float(values.std(ddof=1)) * inflation(len(values), test_over_train)
    return MeanEstimate(float(values.mean()), error, len(values) - 1)


def t_test(name: str, estimate: MeanEstimate) -> Significance:
    details = {"df": estimate.df} if np.isfinite(estimate.df) else {}
    p = 2 * float(scipy.special.stdtr(estimate.df, -abs(estimate.t)))
    return Significance(name, estimate.t, p, details)


def five_by_two(differences: Floats) -> Significance:
    """Alpaydin's (1999) combined F for five repeats of two folds, with Dietterich's t."""
    variance = float(differences.var(axis=1, ddof=1).mean())
    first = t_test("", MeanEstimate(float(differences[0, 0]), variance**0.5, 5))
    squares = float((differences**2).mean())
    f = squares / variance if variance else np.inf if squares else 0
    details = {"Dietterich's t": first.statistic, "its p": first.p}
    return Significance("5×2 cross-validated F", f, float(scipy.special.fdtrc(10, 5, f)), details)
