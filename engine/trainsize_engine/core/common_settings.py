"""Settings that several questions have, and their checks."""

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.settings import setting

MAX_SIZE = 10**9
RANDOMNESS = "Repeats and random seed"


def check_sizes(sizes: tuple[int, ...] | None, most: int) -> None:
    require(
        sizes is None or (0 < len(sizes) <= most and 1 <= min(sizes) <= max(sizes) <= MAX_SIZE),
        f"Give 1 to {most:,} sizes, each from 1 to {MAX_SIZE:,} rows.",
        "sizes",
    )


def check_seed(seed: int, field: str = "seed") -> None:
    require(0 <= seed < 2**31, f"The seed must be from 0 to {2**31 - 1:,}.", field)


def check_within(within: float) -> None:
    require(
        0 < within < 0.5,
        "The margin is a fraction above 0 and below 0.5: one point is 0.01.",
        "within",
    )


def seed_setting(fold: str = RANDOMNESS) -> int:
    return setting("seed", 0, "Random seed", "The same seed gives the same result.", fold=fold)


def margin_setting(label: str, help: str, fold: str = "") -> float:
    margins = {v: f"Within {words.points(v)}" for v in (0.0025, 0.005, 0.01, 0.02, 0.03, 0.05)}
    return setting("within", 0.01, label, help, choices=margins, fold=fold, quick=True)
