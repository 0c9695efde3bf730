"""Forecast a learning curve beyond the rows at hand.

Small networks, fitted to published curves by quantile loss, turn the shape of a curve into the
5%, 50% and 95% points of its true score at up to 16 times its largest size.
`resources/tools/refit_forecast.py` fits them.
"""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.core.stored import stored
from trainsize_engine.stats.curves import smooth
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.network import Layers, apply, read_networks
from trainsize_resources import resource

TIMES: Ints = np.array([1, 2, 4, 8, 16])
QUANTILES = np.array([0.05, 0.5, 0.95])
CALIBRATED = (Metric.ACCURACY, Metric.AUC)
FEWEST_POINTS = 3
_LAGS = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])  # doublings back from the largest size
_EXPONENTS = np.geomspace(0.02, 3, 40)


@stored("largest middle low high", eq=False)
class Forecast:
    """Scores at `TIMES` the `largest` size. A score with no calibration has no band."""

    largest: int
    middle: Floats
    low: Floats | None
    high: Floats | None

    @property
    def sizes(self) -> Ints:
        return np.multiply(self.largest, TIMES, dtype=np.int64)

    def at(self, times: float) -> tuple[float, float | None, float | None]:
        def between(scores: Floats) -> float:
            return float(np.interp(np.log(times), np.log(TIMES), scores))

        low, high = (None if edge is None else between(edge) for edge in (self.low, self.high))
        return between(self.middle), low, high


@dataclass(frozen=True, eq=False)
class Shape:
    """What the networks see of a curve. They answer in multiples of `scale` above `level`."""

    features: Floats
    level: float
    scale: float


def power_law(sizes: Floats | Ints, scores: Floats, times: Floats | Ints) -> Floats:
    """Extend a − b·n^−c, fitted with b ≥ 0, a ≤ 1 and weights in proportion to n.

    For each c of a grid, a and b are weighted least squares. `sizes` and `scores` have shape
    (points,), and the result has that of `times`, the multiples of the last size.
    """
    weights, x = sizes / sizes.sum(), (sizes / sizes[-1]) ** -_EXPONENTS[:, None]
    centred = x - (x @ weights)[:, None]
    b = np.maximum(-(centred * scores) @ weights / (centred**2 @ weights), 0)
    a = scores @ weights + b * (x @ weights)
    b = np.where(a > 1, (x * (1 - scores)) @ weights / (x**2 @ weights), b)
    a = np.minimum(a, 1)
    best = ((a[:, None] - b[:, None] * x - scores) ** 2 @ weights).argmin()
    extended: Floats = a[best] - b[best] * np.asarray(times, float) ** -_EXPONENTS[best]
    return extended


def shape_of(
    sizes: Floats | Ints, scores: Floats, spread: Floats | None, train: Floats | None, is_auc: bool
) -> Shape:
    """The networks' inputs for one curve, whose arrays have shape (points,).

    A difference d of scores enters as asinh(d / scale), so that steep and flat curves look alike.
    """
    back = np.log2(sizes[-1] / sizes)

    def lagged(values: Floats, lags: Floats) -> Floats:
        return np.interp(-lags, -back, values)

    smoothed, law = smooth(scores), power_law(sizes, scores, TIMES[::2])
    level = float(smoothed[-1] + scores[-1] + law[0]) / 3
    recent = np.exp(-back)
    recent /= recent.sum()
    between = np.interp(-back[1:-1], -back[::2], scores[::2]), scores[1:-1]
    rough = float(
        np.abs(np.diff(scores[-5:], 2)).mean() + np.abs(between[0] - between[1])[-3:].mean()
    )
    gain = level - float(lagged(smoothed, np.array([2.0]))[0])
    scale = (
        0.003
        + 0.03 * (1 - level)
        + 0.2 * max(gain, 0)
        + 0.2 * float(law[-1] - law[0])
        + 0.1 * rough
    )
    noise = [0.0, 0.0] if spread is None else [spread[-1], spread @ recent]
    gaps = np.zeros(4) if train is None else lagged(train, np.array([0.0, 1, 2, 4])) - level
    sized = np.array([*(lagged(scores, _LAGS) - level), *(law - level), rough, *noise, *gaps])
    plain = [
        4 * level - 3,
        np.log(1.002 - level) / 2 + 1,
        np.log(scale) + 4,
        np.clip(np.log2(sizes[-1]), 4, 17) / 3 - 3,
        min(back[0], 6) / 3 - 1,
        min(back[-2], 2),
        0 if train is None else np.log(1.002 - train[-1]) / 3 + 1,
        spread is None,
        train is None,
        is_auc,
    ]
    return Shape(np.concatenate([np.arcsinh(sized / scale), plain]), level, scale)


def answers_of(networks: list[Layers], features: Floats) -> Floats:
    """Shape (rows of features, quantiles, multiples)."""
    return np.sort(apply(networks, features).reshape(-1, len(QUANTILES), len(TIMES)), axis=1)


def as_scores(answers: Floats, level: Floats, scale: Floats, widening: Floats) -> Floats:
    """`widening` stretches the band at each multiple to its stated coverage."""
    middle = answers[:, 1:2]
    stretched = middle + widening * (answers - middle)
    scores: Floats = (level[:, None, None] + scale[:, None, None] * stretched).clip(0, 1)
    return scores


def can_forecast(sizes: Floats | Ints) -> bool:
    return len(sizes) >= FEWEST_POINTS and sizes[-1] >= 1.9 * sizes[0]


def forecast(
    sizes: Floats | Ints,
    scores: Floats,
    spread: Floats | None,
    train: Floats | None,
    metric: Metric,
) -> Forecast:
    """level + scale · (the networks' quantiles), for arrays of shape (points,). `sizes` ascend."""
    require(
        can_forecast(sizes),
        f"A forecast needs at least {FEWEST_POINTS} sizes, the largest about twice the smallest "
        "or more.",
        "sizes",
    )
    networks, widening = _fitted()
    is_auc = metric is Metric.AUC
    shape = shape_of(sizes, scores, spread, train, is_auc)
    answers = answers_of(networks, shape.features[None])
    low, middle, high = as_scores(
        answers, np.array([shape.level]), np.array([shape.scale]), widening[int(is_auc)]
    )[0]
    middle = smooth(middle)
    if metric not in CALIBRATED:
        return Forecast(round(sizes[-1]), middle, None, None)
    return Forecast(round(sizes[-1]), middle, np.minimum(low, middle), np.maximum(high, middle))


@cache
def _fitted() -> tuple[list[Layers], Floats]:
    stored = json.loads(resource("forecast.json").read_text("utf-8"))
    return read_networks(stored["networks"]), np.array(stored["widening"])
