"""Formulas for sample sizes that need no data. Sizes are not rounded."""

import math

import numpy as np
import scipy

from trainsize_engine.stats.intervals import normal_quantile

RILEY_SHRINKAGE = 0.9
_RILEY_MARGIN = 0.05


def rows_for_share(share: float, margin: float, confidence: float) -> float:
    """z²p(1 − p)/d², on which Buderer's sizes rest too."""
    return (normal_quantile((1 + confidence) / 2) / margin) ** 2 * share * (1 - share)


def rows_for_wilson(share: float, margin: float, confidence: float) -> float:
    """The rows at which Wilson's interval is twice the margin wide."""
    z2, spread, d2 = normal_quantile((1 + confidence) / 2) ** 2, share * (1 - share), margin**2
    return z2 * (spread - 2 * d2 + math.sqrt(spread**2 + d2 * (1 - 4 * spread))) / (2 * d2)


def connor(
    disagreement: float, difference: float, power: float, alpha: float, sides: int = 2
) -> float:
    """Rows for McNemar's test, where two models disagree on this share of them."""
    null, true = math.sqrt(disagreement), math.sqrt(disagreement - difference**2)
    return (
        (normal_quantile(1 - alpha / sides) * null + normal_quantile(power) * true) / difference
    ) ** 2


def exact_mcnemar_power(
    rows: int, disagreement: float, difference: float, alpha: float, sides: int = 2
) -> float:
    """The power that the exact test really has on so many rows."""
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
    return 1 - math.exp(-2 * float(scipy.special.entr([prevalence, 1 - prevalence]).sum()))


def cox_snell_from_auc(auc: float, prevalence: float) -> float:
    """For a score that is normal with equal spread in both classes."""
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
    """Rows for little shrinkage, for little optimism, and for a precise overall risk."""

    def for_shrinkage(shrinkage: float) -> float:
        return parameters / ((shrinkage - 1) * math.log(1 - cox_snell / shrinkage))

    optimism = cox_snell / (cox_snell + _RILEY_MARGIN * most_cox_snell(prevalence))
    risk = rows_for_share(prevalence, _RILEY_MARGIN, 0.95)
    return for_shrinkage(RILEY_SHRINKAGE), for_shrinkage(optimism), risk


def thompson(alpha: float) -> tuple[float, int]:
    """Rows times margin² for any class shares, and the number of equal classes that is worst."""
    return max(
        (normal_quantile(1 - alpha / (2 * m)) ** 2 * (m - 1) / m**2, m) for m in range(2, 30)
    )
