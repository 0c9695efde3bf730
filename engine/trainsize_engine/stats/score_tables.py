"""Tests on a table of scores with a row for each independent test set and a column a model.

Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7 (2006).
"""

import math
from typing import Literal

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.intervals import normal_quantile
from trainsize_engine.stats.significance import Significance

_EXACT_UP_TO = 300
_PLACES = 12  # floating point must not split ties


def ranks(values: Floats) -> Floats:
    """1 for the least. Ties share the mean of their ranks."""
    _, level, counts = np.unique(values.round(_PLACES), return_inverse=True, return_counts=True)
    shared: Floats = (counts.cumsum() - (counts - 1) / 2)[level]
    return shared


def wilcoxon(
    differences: Floats, zeros: Literal["wilcox", "pratt", "zsplit"] = "wilcox"
) -> Significance:
    """The signed-rank test. Zeros are dropped before ranking, after it, or split evenly."""
    differences = differences.round(_PLACES)
    if zeros == "wilcox":
        differences = differences[differences != 0]
    rank = ranks(np.abs(differences))
    signed = rank[differences != 0]
    spare = rank[differences == 0].sum() / 2 if zeros == "zsplit" else 0
    plus, minus = (float(rank[side].sum()) for side in (differences > 0, differences < 0))
    spread = math.sqrt(((rank if zeros == "zsplit" else signed) ** 2).sum())
    p = normal_p = _normal_p((plus - minus) / spread) if spread else 1
    if len(signed) <= _EXACT_UP_TO:
        # The chance of each sum of doubled ranks, over all ways to flip the signs.
        chances = np.ones(1)
        for doubled in (2 * signed).astype(int):
            chances = (np.pad(chances, (0, doubled)) + np.pad(chances, (doubled, 0))) / 2
        p = min(2 * float(chances[: round(2 * min(plus, minus)) + 1].sum()), 1)
    details = {"R+": plus + spare, "R−": minus + spare, "normal p": normal_p}
    return Significance("Wilcoxon signed-rank", min(plus, minus) + spare, p, details)


def mean_ranks(scores: Floats) -> Floats:
    """1 for the highest score."""
    means: Floats = np.mean([ranks(-row) for row in scores], axis=0)
    return means


def friedman(scores: Floats) -> tuple[Significance, Significance]:
    """Friedman's χ², and Iman and Davenport's less cautious F from it."""
    rows, models = scores.shape
    ranked = np.array([ranks(-row) for row in scores]) - (models + 1) / 2
    between = rows * float((ranked.mean(axis=0) ** 2).sum())
    statistic = 12 * between / (models * (models + 1))
    with_ties = rows * (models - 1) * between / (float((ranked**2).sum()) or 1)
    details = {
        "df": models - 1,
        "χ² corrected for ties": with_ties,
        "its p": float(scipy.special.chdtrc(models - 1, with_ties)),
    }
    left = rows * (models - 1) - statistic
    if left > 1e-9:
        f = (rows - 1) * statistic / left
        f_p = float(scipy.special.fdtrc(models - 1, (models - 1) * (rows - 1), f))
    else:
        # Every row ranks the models alike, and the chance of that is known exactly.
        f, f_p = math.inf, math.exp(-(rows - 1) * math.lgamma(models + 1))
    return (
        Significance(
            "Friedman", statistic, float(scipy.special.chdtrc(models - 1, statistic)), details
        ),
        Significance(
            "Iman-Davenport", f, f_p, {"df": models - 1, "error df": (models - 1) * (rows - 1)}
        ),
    )


def repeated_measures_anova(scores: Floats) -> Significance:
    rows, models = scores.shape
    centred = scores - scores.mean(axis=1, keepdims=True)
    residuals = (centred - centred.mean(axis=0)).round(_PLACES)
    between, within = rows * float((centred.mean(axis=0) ** 2).sum()), float((residuals**2).sum())
    f = (rows - 1) * between / within if within else math.inf if between > 1e-20 else 0
    products = residuals.T @ residuals
    epsilon = within**2 / ((models - 1) * float((products**2).sum())) if within else 1
    df, error_df = models - 1, (models - 1) * (rows - 1)
    details = {
        "df": df,
        "error df": error_df,
        "Greenhouse-Geisser ε": epsilon,
        "its p": float(scipy.special.fdtrc(epsilon * df, epsilon * error_df, f)),
    }
    p = float(scipy.special.fdtrc(df, error_df, f))
    return Significance("Repeated-measures ANOVA", f, p, details)


def rank_error(models: int, rows: int) -> float:
    """The standard error of a difference of two mean ranks."""
    return math.sqrt(models * (models + 1) / (6 * rows))


def rank_test(rank_difference: float, models: int, rows: int) -> Significance:
    z = abs(rank_difference) / rank_error(models, rows)
    return Significance("Mean ranks", z, _normal_p(z))


def nemenyi_q(models: int, alpha: float) -> float:
    """The quantile of the range of normal values, over √2."""
    z = np.linspace(-9, 9, 1801)
    density, below = np.exp(-z * z / 2) / math.sqrt(2 * math.pi), scipy.special.ndtr(z)
    low, high = 0.0, 12.0
    for _ in range(45):
        width = (low + high) / 2
        within = models * np.trapezoid(
            density * (scipy.special.ndtr(z + width) - below) ** (models - 1), z
        )
        low, high = (width, high) if within < 1 - alpha else (low, width)
    return high / math.sqrt(2)


def bonferroni_dunn_q(models: int, alpha: float) -> float:
    return normal_quantile(1 - alpha / (2 * (models - 1)))


def _normal_p(z: float) -> float:
    return 2 * float(scipy.special.ndtr(-abs(z)))
