"""The noise of a mean over repeats that share rows.

Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52 (2003): the
variance of the mean of J repeats is about (1/J + test rows / training rows) times theirs.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.arrays import Floats


def inflation(repeats: int, test_over_train: float) -> float:
    """The standard error of the mean, as a multiple of the repeats' standard deviation."""
    return float(np.sqrt(1 / repeats + test_over_train))


@dataclass(frozen=True)
class MeanEstimate:
    """A mean with its standard error and degrees of freedom."""

    mean: float
    error: float
    df: int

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
