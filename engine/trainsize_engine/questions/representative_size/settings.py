"""Which cells a sample must meet, and how closely."""

from dataclasses import dataclass

from trainsize_engine.core.common_settings import check_seed, check_sizes, seed_setting
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import PERCENT, RARITIES
from trainsize_engine.core.settings import setting
from trainsize_engine.questions.question import all_but_target

CELLS = "Combinations and rare cases"


@dataclass(frozen=True)
class SweepSettings:
    columns: tuple[str, ...] | None = setting(
        "columns",
        None,
        "Columns to combine",
        "A sample must meet their combinations of values. The column to predict is always one.",
        control="columns",
        among=all_but_target,
        fold=CELLS,
    )
    bins: int = setting(
        "bins",
        4,
        "Cut numbers into ranges",
        "Each range holds about as many rows as the others.",
        fold=CELLS,
    )
    outlier_thresholds: tuple[float, ...] = setting(
        "outlier_thresholds",
        (0.001,),
        "Ignore cases rarer than (λ)",
        "They count as one combination. Each value gets a curve, and the first gives the answer.",
        option="outlier-threshold",
        typed=RARITIES,
        fold=CELLS,
    )
    tolerance: float = setting(
        "tolerance",
        0.005,
        "Settled within (ε)",
        "How near the spread must stay to where it ends.",
        typed=PERCENT,
        fold=CELLS,
        quick=True,
    )
    samples: int = setting(
        "samples",
        1000,
        "Simulated samples (z)",
        "More put the dots closer to the exact line.",
        fold=CELLS,
    )
    simulate: bool = setting("simulate", True, "Draw the simulated points", in_window=False)
    sizes: tuple[int, ...] | None = setting(
        "sizes", None, "Sizes to simulate", "For example 100,1000.", unset="Automatic", fold=CELLS
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        require(2 <= self.bins <= 100, "Cut numbers into 2 to 100 ranges.", "bins")
        require(
            1 <= len(self.outlier_thresholds) <= 8
            and all(0 <= value < 1 for value in self.outlier_thresholds),
            "Give 1 to 8 outlier thresholds, each at least 0 and below 1.",
            "outlier_thresholds",
        )
        require(
            1e-5 <= self.tolerance < 1,
            "The tolerance must be at least 0.00001 and below 1.",
            "tolerance",
        )
        require(2 <= self.samples <= 10**6, "Draw 2 to 1,000,000 samples.", "samples")
        check_sizes(self.sizes, most=10_000)
        check_seed(self.seed)
