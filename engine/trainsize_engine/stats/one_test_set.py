"""Tests between models that were scored on the same rows."""

import math

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags
from trainsize_engine.stats.intervals import Bounds
from trainsize_engine.stats.significance import Difference, Significance, bisect


def mcnemar(only_first: int, only_second: int) -> Significance:
    """McNemar's (1947) test, from the b and c rows that only one model got right.

    The statistic is (|b − c| − 1)²/(b + c), and p is exact: twice the tail of Binomial(b + c, ½).
    """
    rows, gap = only_first + only_second, abs(only_first - only_second)
    fewer = min(only_first, only_second)

    def up_to(count: int) -> float:
        return float(scipy.special.bdtr(count, rows, 0.5)) if count >= 0 else 0

    statistic, plain = (max(gap - 1, 0) ** 2 / rows, gap**2 / rows) if rows else (0, 0)
    at_fewer = up_to(fewer) - up_to(fewer - 1)
    details = {
        "chi_square_p": _chi_square_p(statistic, 1),
        "uncorrected": plain,
        "its_p": _chi_square_p(plain, 1),
        "mid_p": 2 * up_to(fewer) - at_fewer if gap else 1 - at_fewer / 2 if rows else 1,
    }
    return Significance("mcnemar", statistic, min(2 * up_to(fewer), 1), details)


def accuracy_difference(only_first: int, only_second: int, rows: int) -> Difference:
    """(b − c)/n, with the melded interval of Fay and Lumbard (2021), which matches the exact p."""

    def interval(alpha: float) -> Bounds:
        return (
            _melded_bound(only_first, only_second, rows, alpha / 2),
            -_melded_bound(only_second, only_first, rows, alpha / 2),
        )

    error = paired_error(only_first, only_second, rows)
    significance = mcnemar(only_first, only_second)
    return Difference((only_first - only_second) / rows, error, significance, interval)


def paired_error(only_first: int, only_second: int, rows: int) -> float:
    """Bonett and Price's (2012) error of (b − c)/n. It adds 1 to b and c, so it is never 0."""
    first, second = (only_first + 1) / (rows + 2), (only_second + 1) / (rows + 2)
    return math.sqrt((first + second - (first - second) ** 2) / (rows + 2))


def _melded_bound(wins: int, losses: int, rows: int, tail: float) -> float:
    """The `tail` quantile of θ(2β − 1): θ is the proportion of rows that differ, β that of wins.

    Each follows the beta distribution of the Clopper-Pearson bound that lowers the product.
    """
    special, apart = scipy.special, wins + losses
    if not wins:
        return -float(special.betaincinv(apart + 1, rows - apart, 1 - tail)) if apart < rows else -1
    is_positive = special.betainc(wins, losses + 1, 0.5) < tail
    z = np.linspace(-6, 6, 241)
    weights, theta = special.softmax(-z * z / 2), np.ones(len(z))
    if is_positive:
        theta = special.betaincinv(apart, rows - apart + 1, special.ndtr(z))
    elif apart < rows:
        theta = special.betaincinv(apart + 1, rows - apart, special.ndtr(z))

    def is_above(bound: float) -> object:
        beta = np.clip((1 + bound / theta) / 2, 0, 1)
        return weights @ special.betainc(wins, losses + 1, beta) >= tail

    return bisect(is_above, 0, 1) if is_positive else bisect(is_above, -1, 0)


def cochran_q(correct: Flags) -> Significance:
    """Cochran's (1950) Q = k(k − 1) Σ (C − C̄)² / Σ R(k − R), on k − 1 degrees of freedom.

    `correct` is (rows, k models), with the sums C down its columns and R along its rows.
    """
    models, by_model, by_row = correct.shape[1], correct.sum(axis=0), correct.sum(axis=1)
    disagreement = float((by_row * (models - by_row)).sum())
    statistic = models**2 * (models - 1) * float(np.var(by_model)) / (disagreement or 1)
    return Significance(
        "cochran", statistic, _chi_square_p(statistic, models - 1), {"df": models - 1}
    )


def _chi_square_p(statistic: float, df: int) -> float:
    return float(scipy.special.chdtrc(df, statistic))
