"""Tests on a table of scores with a row for each independent test set and a column a model.

Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7 (2006).
"""

import math
from typing import Literal

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats
from trainsize_engine.stats.intervals import Bounds, normal_quantile
from trainsize_engine.stats.significance import Difference, Significance, bisect

_EXACT_UP_TO = 300
_PLACES = 12  # floating point must not split ties
_TINY = 1e-12  # stands for “just past 0”


def ranks(values: Floats) -> Floats:
    """Along the last axis, 1 for the least. Ties share the mean of their ranks."""
    return np.asarray(scipy.stats.rankdata(values.round(_PLACES), axis=-1), float)


def wilcoxon(
    differences: Floats, zeros: Literal["wilcox", "pratt", "zsplit"] = "wilcox"
) -> Significance:
    """Wilcoxon's (1945) signed-rank test: the lesser of the sums of positive and negative ranks.

    `differences` is (sets,). Zeros are dropped before ranking, after it, or split evenly. Up to
    300 sets p is exact, with ties too.
    """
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
        p = min(2 * float(_null_distribution(2 * signed)[round(2 * min(plus, minus))]), 1)
    details = {"plus": plus + spare, "minus": minus + spare, "normal_p": normal_p}
    return Significance("wilcoxon", min(plus, minus) + spare, p, details)


def hodges_lehmann(differences: Floats) -> Difference:
    """The shift that the signed-rank test estimates (Hodges and Lehmann, 1963), with its interval.

    The estimate is the median of the averages of all pairs of (sets,) differences. The interval
    drops from either end as many averages as the test's critical value.
    """
    ordered, sets = np.sort(differences.round(_PLACES)), len(differences)
    pairs, test = sets * (sets + 1) // 2, wilcoxon(differences)
    leads = test.details["plus"] >= test.details["minus"]

    def average(place: int) -> float:
        """The average at this place in their order, from 1."""

        def is_above(value: float) -> object:
            partners = np.searchsorted(ordered, 2 * value - ordered, "right") - np.arange(sets)
            return partners.clip(0).sum() >= place

        return round(bisect(is_above, ordered[0], ordered[-1]), _PLACES)

    def interval(alpha: float) -> Bounds:
        if not ordered.any():
            return 0, 0
        if sets <= _EXACT_UP_TO:
            dropped = int(np.searchsorted(_null_distribution(np.arange(1.0, sets + 1)), alpha / 2))
        else:
            spread = math.sqrt(pairs * (2 * sets + 1) / 12)
            dropped = int(pairs / 2 + normal_quantile(alpha / 2) * spread)
        low, high = (
            (average(dropped), average(pairs + 1 - dropped)) if dropped else (-np.inf, np.inf)
        )
        # The test drops zeros and shares tied ranks, so it alone can say whether 0 is inside.
        if test.p >= alpha:
            return min(low, 0), max(high, 0)
        return (
            (max(low, _TINY), max(high, _TINY)) if leads else (min(low, -_TINY), min(high, -_TINY))
        )

    value = (average((pairs + 1) // 2) + average(pairs // 2 + 1)) / 2
    value = max(value, 0) if leads else min(value, 0)
    return Difference(value, float(differences.std(ddof=1)) / math.sqrt(sets), test, interval)


def _null_distribution(whole_ranks: Floats) -> Floats:
    """The chance of each sum of ranks or less, over all ways to flip their signs."""
    chances = np.ones(1)
    for rank in whole_ranks.astype(int):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances.cumsum()


def mean_ranks(scores: Floats) -> Floats:
    """Each model's mean rank over (sets, models) scores, with 1 for the highest."""
    means: Floats = ranks(-scores).mean(axis=0)
    return means


def friedman(scores: Floats) -> tuple[Significance, Significance]:
    """Friedman's (1937) χ², and Iman and Davenport's (1980) less cautious F from it.

    For (N sets, k models) scores with mean ranks R, χ² = 12N Σ (R − (k + 1)/2)² / (k(k + 1)),
    and F = (N − 1)χ² / (N(k − 1) − χ²).
    """
    rows, models = scores.shape
    ranked = ranks(-scores) - (models + 1) / 2
    between = rows * float((ranked.mean(axis=0) ** 2).sum())
    statistic = 12 * between / (models * (models + 1))
    with_ties = rows * (models - 1) * between / (float((ranked**2).sum()) or 1)
    details = {
        "df": models - 1,
        "tie_corrected": with_ties,
        "its_p": float(scipy.special.chdtrc(models - 1, with_ties)),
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
            "friedman", statistic, float(scipy.special.chdtrc(models - 1, statistic)), details
        ),
        Significance(
            "iman-davenport", f, f_p, {"df": models - 1, "error_df": (models - 1) * (rows - 1)}
        ),
    )


def repeated_measures_anova(scores: Floats) -> Significance:
    """F = (N − 1) SS(models) / SS(residuals) for (N sets, k models) scores.

    Greenhouse and Geisser's (1959) ε shrinks the degrees of freedom where sphericity fails.
    """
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
        "error_df": error_df,
        "epsilon": epsilon,
        "its_p": float(scipy.special.fdtrc(epsilon * df, epsilon * error_df, f)),
    }
    p = float(scipy.special.fdtrc(df, error_df, f))
    return Significance("anova", f, p, details)


def rank_error(models: int, rows: int) -> float:
    """The standard error of a difference of two mean ranks: √(k(k + 1) / 6N)."""
    return math.sqrt(models * (models + 1) / (6 * rows))


def rank_test(rank_difference: float, models: int, rows: int) -> Significance:
    """Demšar's z: a difference of two mean ranks over its standard error."""
    z = abs(rank_difference) / rank_error(models, rows)
    return Significance("mean-ranks", z, _normal_p(z))


def nemenyi_q(models: int, alpha: float) -> float:
    """The studentised range's 1 − α quantile at infinite degrees of freedom, over √2."""
    return float(scipy.stats.studentized_range.ppf(1 - alpha, models, np.inf)) / math.sqrt(2)


def bonferroni_dunn_q(models: int, alpha: float) -> float:
    """The normal quantile for k − 1 two-sided comparisons with one control (Dunn, 1961)."""
    return normal_quantile(1 - alpha / (2 * (models - 1)))


def _normal_p(z: float) -> float:
    return 2 * float(scipy.special.ndtr(-abs(z)))
