"""The exact spread of the expected χ² of one sample given another (the CECS).

With prior Dirichlet(μ) and independent samples S and T of q rows,

    CECS = ((q + μk − 1)/q) Σ S² g − q,    g = 1/(T + μ − 1).

Its variance is a small difference of terms near q², so it is built from covariances, which are
near q. Those of g come from the binomial expansion

    Cov(gᵢ, gⱼ) = Σᵣ (−1)ʳ Kᵣ(pᵢ) Kᵣ(pⱼ),    Kᵣ(p) = √C(q, r) pʳ |E Δʳg| over Binomial(q − r, p),

and each expectation is a smooth integral. This holds for any μ above 1, takes time linear in
the number of cells, and is good to six digits up to a billion rows.
"""

import math

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.questions.representative_size import least_size, spread_limit

MOST_CELLS = 10_000
_TERMS = 14
_STEP = 0.25  # of the trapezoid rule, in the logarithm


def cecs_limit(cells: int) -> float:
    return 2 * spread_limit(cells)


def cecs(sample: Ints, given: Ints, size: int, prior: float) -> Floats:
    """For counts along the last axis that each add up to `size`."""
    counts, ratios = sample.astype(float), given.astype(float)
    ratios += prior - 1
    total = np.vecdot(counts, np.divide(counts, ratios, out=ratios))
    values: Floats = (size + prior * sample.shape[-1] - 1) / size * total - size
    return values


def cecs_spread(counts: Ints, size: int, prior: float) -> float:
    distinct, weights = np.unique(counts, return_counts=True)
    p, q, offset = distinct / counts.sum(), float(size), prior - 1

    # 1/x = ∫ exp(−sx) ds, so E g = ∫ exp(−s·offset) E exp(−sT) ds.
    s = np.exp(np.arange(-36 - math.log(q + offset), math.log(40 / offset), _STEP))
    taken = -np.expm1(-s)
    lost = np.outer(p, taken)
    integrand = np.exp(q * np.log1p(-lost) - offset * s) * (s * _STEP)
    mean_g, mean_square_g = integrand.sum(axis=1), integrand @ s

    f2 = q * (q - 1)
    f3, f4 = f2 * (q - 2), f2 * (q - 2) * (q - 3)

    def over_pairs(v: Floats, both: float, either: float, neither: float) -> float:
        """Σ over i ≠ j of vᵢvⱼ pᵢpⱼ (both·pᵢpⱼ + either·(pᵢ + pⱼ) + neither)."""
        first, second = weights @ (v * p), weights @ (v * p * p)
        same = weights @ ((v * p) ** 2 * (both * p * p + 2 * either * p + neither))
        return float(both * second**2 + 2 * either * first * second + neither * first**2 - same)

    variance = over_pairs(mean_g, f2 * (6 - 4 * q), -2 * f2, -q)
    series, odds = np.zeros(len(p)), lost / (1 - lost)
    for r in range(1, min(_TERMS, size) + 1):
        integrand *= odds
        integrand *= math.sqrt((q - r + 1) / r)
        term = integrand.sum(axis=1)
        variance += (-1) ** r * over_pairs(term, f4, f3, f2)
        series += term**2 * ((1 - p) / p) ** r
    # The plain difference loses digits in full cells, just where the series is quick.
    variance_g = np.where(q * p > 1000, series, mean_square_g - mean_g**2)
    mean_s2 = f2 * p**2 + q * p
    variance_s2 = (
        f2 * (6 - 4 * q) * p**4 + f2 * (4 * q - 12) * p**3 + (7 * f2 - q * q) * p**2 + q * p
    )
    variance += float(weights @ (variance_s2 * mean_square_g + mean_s2**2 * variance_g))
    return (q + prior * len(counts) - 1) / q * math.sqrt(max(variance, 0))


def cecs_plateau(counts: Ints, prior: float, tolerance: float) -> int:
    """The least size from which the spread stays within `tolerance` of its limit.

    The spread crosses its limit on the way up, so the search comes down from above.
    """

    def is_near(size: int) -> bool:
        return abs(cecs_spread(counts, size, prior) / cecs_limit(len(counts)) - 1) <= tolerance

    high = math.ceil(30 * prior * counts.sum() / counts.min())
    while not is_near(high) and high < 10**11:
        high *= 2
    while high > 1 and is_near(low := int(high / 1.4)):
        high = low
    return 1 if high == 1 else least_size(lambda size: size >= high or is_near(size), low)
