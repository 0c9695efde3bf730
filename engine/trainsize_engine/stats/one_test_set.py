"""Tests between models that were scored on the same rows."""

import math

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags
from trainsize_engine.stats.overlap import MeanEstimate
from trainsize_engine.stats.significance import Significance


def mcnemar(only_first: int, only_second: int) -> Significance:
    """From the rows that only one model got right: (|b − c| − 1)²/(b + c), with the exact p."""
    rows, gap = only_first + only_second, abs(only_first - only_second)
    fewer = min(only_first, only_second)

    def up_to(count: int) -> float:
        return float(scipy.special.bdtr(count, rows, 0.5)) if count >= 0 else 0

    statistic, plain = (max(gap - 1, 0) ** 2 / rows, gap**2 / rows) if rows else (0, 0)
    at_fewer = up_to(fewer) - up_to(fewer - 1)
    details = {
        "p from χ²": _chi_square_p(statistic, 1),
        "uncorrected χ²": plain,
        "its p": _chi_square_p(plain, 1),
        "mid-p": 2 * up_to(fewer) - at_fewer if gap else 1 - at_fewer / 2 * (rows > 0),
    }
    return Significance("McNemar", statistic, min(2 * up_to(fewer), 1), details)


def accuracy_difference(only_first: int, only_second: int, rows: int) -> MeanEstimate:
    """The error is Bonett and Price's (2012), which is not 0 where models never disagree."""
    first, second = (only_first + 1) / (rows + 2), (only_second + 1) / (rows + 2)
    error = math.sqrt((first + second - (first - second) ** 2) / (rows + 2))
    return MeanEstimate((only_first - only_second) / rows, error, math.inf)


def cochran_q(correct: Flags) -> Significance:
    """Whether any of several models, the columns, is right more often than another."""
    models, by_model, by_row = correct.shape[1], correct.sum(axis=0), correct.sum(axis=1)
    disagreement = float((by_row * (models - by_row)).sum())
    statistic = models**2 * (models - 1) * float(np.var(by_model)) / (disagreement or 1)
    return Significance(
        "Cochran's Q", statistic, _chi_square_p(statistic, models - 1), {"df": models - 1}
    )


def _chi_square_p(statistic: float, df: int) -> float:
    return float(scipy.special.chdtrc(df, statistic))
