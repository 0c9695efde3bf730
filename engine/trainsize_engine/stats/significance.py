"""The result of a test, and corrections for making several."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.intervals import Bounds


@dataclass(frozen=True)
class Significance:
    """A two-sided test, named by a key. `details` holds the figures that usually go with it."""

    test: str
    statistic: float
    p: float
    details: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Difference:
    """An estimate with its standard error, its test, and the intervals that invert that test.

    `interval(α)` excludes 0 exactly where the test's p is below α.
    """

    value: float
    error: float
    significance: Significance
    interval: Callable[[float], Bounds]


class Correction(StrEnum):
    HOLM = "holm"
    BONFERRONI = "bonferroni"


def corrected(p_values: list[float], correction: Correction) -> Floats:
    """Of m values, Bonferroni's is m·p. Holm's (1979) is the largest (m − j + 1)·p_(j) so far."""
    values: Floats = np.array(p_values)
    if correction is Correction.BONFERRONI:
        return np.minimum(len(values) * values, 1)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(values, 1)


def corrected_levels(p_values: list[float], correction: Correction, alpha: float) -> Floats:
    """The level at which each test is decided: α over the hypotheses that then still stand."""
    if correction is Correction.BONFERRONI:
        return np.full(len(p_values), alpha / len(p_values))
    rejected = np.count_nonzero(corrected(p_values, correction) < alpha)
    earlier = (np.array(p_values)[:, None] > p_values).sum(axis=1)
    levels: Floats = alpha / (len(p_values) - np.minimum(earlier, rejected))
    return levels


def bisect(is_above: Callable[[float], object], low: float, high: float) -> float:
    """Where a condition that fails at `low` starts to hold."""
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (low, middle) if is_above(middle) else (middle, high)
    return high
