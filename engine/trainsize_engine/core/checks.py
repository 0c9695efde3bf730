"""Checks on the settings that several analyses have."""

from trainsize_engine.core.errors import require

MAX_SIZE = 10**9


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
