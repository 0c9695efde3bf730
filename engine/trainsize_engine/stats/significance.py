"""The result of a test, and corrections for making several."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Floats


@dataclass(frozen=True)
class Significance:
    """A two-sided test. `details` holds the figures that usually go with it."""

    name: str
    statistic: float
    p: float
    details: dict[str, float] = field(default_factory=dict)


class Correction(StrEnum):
    HOLM = "holm"
    BONFERRONI = "bonferroni"


def corrected(p_values: list[float], correction: Correction) -> Floats:
    values: Floats = np.array(p_values)
    if correction is Correction.BONFERRONI:
        return np.minimum(len(values) * values, 1)
    order = np.argsort(values)
    values[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(values, 1)
