"""Confidence intervals for a proportion."""

import math
from dataclasses import dataclass
from enum import StrEnum

import scipy

from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import PERCENT
from trainsize_engine.core.settings import setting

Bounds = tuple[float, float]


class Side(StrEnum):
    BOTH = "two-sided"
    LOWER = "lower"
    UPPER = "upper"


class IntervalMethod(StrEnum):
    WILSON = "wilson"
    CLOPPER_PEARSON = "clopper-pearson"
    NORMAL = "normal"


INFERENCE = "Intervals and tests"
INTERVAL_NAMES = {
    IntervalMethod.WILSON: "Wilson",
    IntervalMethod.CLOPPER_PEARSON: "Clopper-Pearson",
    IntervalMethod.NORMAL: "Textbook normal",
}
_SIDES = {Side.BOTH: "Both (two-sided)", Side.LOWER: "Lower only", Side.UPPER: "Upper only"}


def confidence_setting(**details: object) -> float:
    meaning = "How often such an interval holds the true value."
    return setting("confidence", 0.95, "Confidence", meaning, typed=PERCENT, **details)


@dataclass(frozen=True)
class Level:
    """A confidence level. A one-sided interval gives only its lower or its upper bound."""

    confidence: float = confidence_setting(fold=INFERENCE, quick=True)
    side: Side = setting(
        "side", Side.BOTH, "Bounds of each measure", choices=_SIDES, fold=INFERENCE, quick=True
    )

    def __post_init__(self) -> None:
        check_confidence(self.confidence)

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / (2 if self.side is Side.BOTH else 1)

    def keep(self, low: float, high: float, least: float = 0) -> Bounds:
        """The bounds that this level asks for, within `least` to 1."""
        return (
            least if self.side is Side.UPPER else max(low, least),
            1 if self.side is Side.LOWER else min(high, 1),
        )


def check_confidence(confidence: float) -> None:
    require(0.5 < confidence < 1, "The confidence must be above 50% and below 100%.", "confidence")


def normal_quantile(probability: float) -> float:
    return float(scipy.special.ndtri(probability))


def wilson(hits: float, trials: float, level: Level) -> Bounds:
    """Wilson's (1927) score interval: (x + z²/2 ± z √(x(n − x)/n + z²/4)) / (n + z²)."""
    z = normal_quantile(1 - level.tail)
    centre = (hits + z * z / 2) / (trials + z * z)
    half = z * math.sqrt(max(hits * (trials - hits), 0) / trials + z * z / 4) / (trials + z * z)
    return level.keep(0 if hits <= 0 else centre - half, 1 if hits >= trials else centre + half)


def clopper_pearson(hits: float, trials: float, level: Level) -> Bounds:
    """Clopper and Pearson's (1934) bounds: of Beta(x, n − x + 1) and Beta(x + 1, n − x)."""
    quantile, misses = scipy.special.betaincinv, trials - hits
    low = float(quantile(hits, misses + 1, level.tail)) if hits > 0 else 0
    high = float(quantile(hits + 1, misses, 1 - level.tail)) if misses > 0 else 1
    return level.keep(low, high)


def normal(hits: float, trials: float, level: Level) -> Bounds:
    """The textbook e ± z·√(e(1 − e)/n)."""
    share = hits / trials
    half = normal_quantile(1 - level.tail) * math.sqrt(share * (1 - share) / trials)
    return level.keep(share - half, share + half)


def normal_is_valid(hits: float, trials: float) -> bool:
    return hits * (trials - hits) / trials >= 5


def interval(hits: float, trials: float, level: Level, method: IntervalMethod) -> Bounds:
    """Wilson's interval stands in where the textbook one is not valid."""
    if method is IntervalMethod.CLOPPER_PEARSON:
        return clopper_pearson(hits, trials, level)
    if method is IntervalMethod.NORMAL and normal_is_valid(hits, trials):
        return normal(hits, trials, level)
    return wilson(hits, trials, level)
