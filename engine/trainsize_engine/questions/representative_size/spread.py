"""The exact spread of χ² between samples, and the sizes read from it.

For a sample of q rows from k cells with shares p, χ² has mean k − 1 and variance

    2(k − 1) + C/q,    C = Σ 1/p − k² − 2k + 2.
"""

import math
from collections.abc import Callable

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints

UNSEEN_SHARE = 0.01


def spread_limit(cells: int) -> float:
    """√(2(k − 1)), the spread of the χ² distribution with k − 1 degrees of freedom."""
    return math.sqrt(2 * (cells - 1))


def exact_spread(shares: Floats, sizes: Floats | Ints) -> Floats:
    """√(2(k − 1) + C/q) for each size q. `shares` has shape (k,)."""
    return np.sqrt(np.maximum(2 * (len(shares) - 1) + _excess(shares) / sizes, 0))


def plateau_size(shares: Floats, tolerance: float) -> int:
    """The least size from which the spread stays within `tolerance` of its limit.

    ⌈C / (2(k − 1)((1 ± ε)² − 1))⌉, with the sign of C.
    """
    excess = _excess(shares)
    allowed = (1 + math.copysign(tolerance, excess)) ** 2 - 1
    return max(1, math.ceil(excess / (2 * (len(shares) - 1) * allowed)))


def coverage_size(shares: Floats) -> int:
    """The least size at which a sample is expected to meet the cells of 99% of the rows.

    That is the least q with Σ p(1 − p)^q ≤ 0.01.
    """
    distinct, repeats = np.unique(shares, return_counts=True)
    log_miss = np.log1p(-distinct)
    return least_size(lambda q: (repeats * distinct) @ np.exp(q * log_miss) <= UNSEEN_SHARE)


def least_size(is_enough: Callable[[int], object], low: int = 0) -> int:
    """The least size above `low` that is enough, given that all larger ones are too."""
    high = max(2 * low, 1)
    while not is_enough(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def _excess(shares: Floats) -> float:
    cells = len(shares)
    return float((1 / shares).sum()) - cells**2 - 2 * cells + 2
