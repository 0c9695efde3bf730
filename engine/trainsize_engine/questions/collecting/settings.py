"""The pool and the prior of the second algorithm."""

from dataclasses import dataclass

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import require
from trainsize_engine.core.settings import group, setting
from trainsize_engine.questions.collecting.cecs import MOST_CELLS
from trainsize_engine.questions.representative_size import Cells, SweepSettings, pool

_POOL = "Pool and prior"


@dataclass(frozen=True)
class CollectingSettings:
    sweep: SweepSettings = group(
        "sweep", SweepSettings, outlier_thresholds={"help": "They count as one combination."}
    )
    multiple: int = setting(
        "multiple",
        10,
        "Pool per sample row (m)",
        "The pool must be this many times a sample to judge it.",
        fold=_POOL,
    )
    prior: float = setting(
        "prior",
        2.0,
        "Prior rows per combination (μ)",
        "Above 1. It keeps an unseen combination from counting as impossible.",
        fold=_POOL,
    )

    def __post_init__(self) -> None:
        require(
            2 <= self.multiple <= 1000, "The pool must be 2 to 1,000 times a sample.", "multiple"
        )
        require(
            1.001 <= self.prior <= 1000,
            "The prior must be above 1 (from 1.001 to 1,000): at 1 or less the expected χ² is "
            "infinite.",
            "prior",
        )
        require(
            len(self.sweep.outlier_thresholds) == 1,
            "Give one outlier threshold here.",
            "outlier_thresholds",
        )

    def cells(self, counts: Ints) -> Cells:
        cells = pool(counts, self.sweep.outlier_thresholds[0])
        require(
            len(cells.counts) <= MOST_CELLS,
            f"There are more than the limit of {MOST_CELLS:,} combinations. Use fewer columns, or "
            "ignore more rare cases.",
            "outlier_thresholds",
        )
        return cells
