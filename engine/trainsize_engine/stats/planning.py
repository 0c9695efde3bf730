"""Formulas for sample sizes that need no data. Sizes are not rounded."""

import math

import numpy as np
import scipy

from trainsize_engine.stats.intervals import normal_quantile

RILEY_SHRINKAGE = 0.9
_RILEY_MARGIN = 0.05


def rows_for_share(share: float, margin: float, confidence: float) -> float:
    """z²p(1 − p)/d² for a proportion p and a margin d. Buderer's (1996) sizes rest on it."""
    return (normal_quantile((1 + confidence) / 2) / margin) ** 2 * share * (1 - share)


def rows_for_wilson(share: float, margin: float, confidence: float) -> float:
    """The rows at which Wilson's (1927) interval is 2d wide.

    With v = p(1 − p), that is z² (v − 2d² + √(v² + d²(1 − 4v))) / 2d².
    """
    z2, spread, d2 = normal_quantile((1 + confidence) / 2) ** 2, share * (1 - share), margin**2
    return z2 * (spread - 2 * d2 + math.sqrt(spread**2 + d2 * (1 - 4 * spread))) / (2 * d2)


def connor(
    disagreement: float, difference: float, power: float, alpha: float, sides: int = 2
) -> float:
    """Connor's (1987) rows for McNemar's test: (z_α √ψ + z_β √(ψ − δ²))² / δ².

    ψ is the proportion of rows on which two models disagree, and δ their difference.
    """
    null, true = math.sqrt(disagreement), math.sqrt(disagreement - difference**2)
    return (
        (normal_quantile(1 - alpha / sides) * null + normal_quantile(power) * true) / difference
    ) ** 2


def exact_mcnemar_power(
    rows: int, disagreement: float, difference: float, alpha: float, sides: int = 2
) -> float:
    """The exact test's power: its chance to reject, averaged over the Binomial(n, ψ) rows that
    differ."""
    special, centre = scipy.special, rows * disagreement
    reach = 8 * math.sqrt(centre) + 8
    stride = max(1, int(reach / 400)) | 1
    apart = np.arange(max(int(centre - reach), 1), min(int(centre + reach), rows) + 1, stride)
    chance = stride * (
        special.bdtr(apart, rows, disagreement) - special.bdtr(apart - 1, rows, disagreement)
    )
    # The most wins of the weaker model that are still significant.
    most = (
        np.floor(apart / 2 - normal_quantile(1 - alpha / sides) * np.sqrt(apart) / 2).astype(int)
        + 1
    )
    for _ in range(4):
        most -= (most >= 0) & (special.bdtr(most.clip(0, apart), apart, 0.5) > alpha / sides)
    weaker = (disagreement - difference) / (2 * disagreement)
    tails = sum(special.bdtr(most.clip(0), apart, share) for share in (weaker, 1 - weaker)[:sides])
    return float(chance @ np.where(most >= 0, tails, 0))


def most_cox_snell(prevalence: float) -> float:
    """The largest Cox-Snell R², 1 − exp(−2H), where H is the entropy of the outcome."""
    return 1 - math.exp(-2 * float(scipy.special.entr([prevalence, 1 - prevalence]).sum()))


def cox_snell_from_auc(auc: float, prevalence: float) -> float:
    """1 − exp(−2I), where I is the mutual information of the outcome and a score that is normal
    with equal spread in both classes, whose means are √2 Φ⁻¹(AUC) apart."""
    gap, z = math.sqrt(2) * normal_quantile(auc), np.linspace(-12, 20, 3201)
    without, with_outcome = (
        share * np.exp(-((z - centre) ** 2) / 2) / math.sqrt(2 * math.pi)
        for share, centre in ((1 - prevalence, 0), (prevalence, gap))
    )
    both = without + with_outcome
    information = scipy.special.rel_entr(without, both * (1 - prevalence))
    information += scipy.special.rel_entr(with_outcome, both * prevalence)
    return 1 - math.exp(-2 * float(np.trapezoid(information, z)))


def riley(cox_snell: float, parameters: int, prevalence: float) -> tuple[float, float, float]:
    """The rows for each criterion of Riley and others (2019), with P parameters.

    A shrinkage factor S takes P / ((S − 1) ln(1 − R²/S)) rows. The first criterion sets S = 0.9,
    and the second S = R² / (R² + 0.05 max R²). The third estimates the prevalence to ±0.05.
    """

    def for_shrinkage(shrinkage: float) -> float:
        return parameters / ((shrinkage - 1) * math.log(1 - cox_snell / shrinkage))

    optimism = cox_snell / (cox_snell + _RILEY_MARGIN * most_cox_snell(prevalence))
    risk = rows_for_share(prevalence, _RILEY_MARGIN, 0.95)
    return for_shrinkage(RILEY_SHRINKAGE), for_shrinkage(optimism), risk


def thompson(alpha: float) -> tuple[float, int]:
    """Thompson's (1987) rows times margin², max z²(1 − α/2m) (m − 1)/m², and the worst m."""
    return max(
        (normal_quantile(1 - alpha / (2 * m)) ** 2 * (m - 1) / m**2, m) for m in range(2, 30)
    )


def rows_for_observed_over_expected(prevalence: float, width: float, confidence: float) -> float:
    """(1 − φ) / (φ s²), where s is the error of ln(O/E) at which its interval about 1 is so wide.

    This and the next two are from Riley and others, Statistics in Medicine 40 (2021).
    """
    error = math.asinh(width / 2) / normal_quantile((1 + confidence) / 2)
    return (1 - prevalence) / (prevalence * error**2)


def rows_for_slope(auc: float, prevalence: float, width: float, confidence: float) -> float:
    """I₀₀ / (s² (I₀₀ I₁₁ − I₀₁²)), with the information I of one row about intercept and slope.

    The log-odds are taken as calibrated, and as normal in both classes with the variance
    v = 2 Φ⁻¹(AUC)². Their means are then logit φ ∓ v/2.
    """
    spread, z = math.sqrt(2) * normal_quantile(auc), np.linspace(-8, 8, 801)
    means = scipy.special.logit(prevalence) + np.array([[-0.5], [0.5]]) * spread**2
    scores = means + spread * z
    weights = np.array([[1 - prevalence], [prevalence]]) * scipy.special.softmax(-z * z / 2)
    weights *= scipy.special.expit(scores) * scipy.special.expit(-scores)
    information = np.sum(weights * (scores - np.average(scores, weights=weights)) ** 2)
    return float((2 * normal_quantile((1 + confidence) / 2) / width) ** 2 / information)


def rows_for_auc(auc: float, prevalence: float, width: float, confidence: float) -> float:
    """The n at which s² = C(1 − C)(1 + (n/2 − 1)k) / (n² φ(1 − φ)), Newcombe's variance.

    There k = (1 − C)/(2 − C) + C/(1 + C).
    """
    error = width / (2 * normal_quantile((1 + confidence) / 2))
    k = (1 - auc) / (2 - auc) + auc / (1 + auc)
    a = error**2 * prevalence * (1 - prevalence) / (auc * (1 - auc))
    return (k / 2 + math.sqrt(k * k / 4 + 4 * a * (1 - k))) / (2 * a)
