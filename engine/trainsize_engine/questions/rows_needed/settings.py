"""Which models to train, and how near their best is near enough."""

from dataclasses import dataclass

from trainsize_engine.core.common_settings import (
    RANDOMNESS,
    check_seed,
    check_sizes,
    check_within,
    margin_setting,
    seed_setting,
)
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import SCORE
from trainsize_engine.core.settings import group, setting
from trainsize_engine.models.registry import DEFAULT_MODELS, check_models, default_models
from trainsize_engine.questions.question import metric_setting
from trainsize_engine.questions.representative_size import SweepSettings
from trainsize_engine.stats.measures import Metric


@dataclass(frozen=True)
class CurveSettings:
    metric: Metric | None = metric_setting()
    within: float = margin_setting(
        "Close enough to the best (δ)",
        "How much of the score you will give up for a smaller table. A point is one percent.",
    )
    models: tuple[str, ...] = setting(
        "models",
        DEFAULT_MODELS,
        "Models to check",
        "Each model gets a curve.",
        control="models",
        suits=default_models,
    )
    sizes: tuple[int, ...] | None = setting(
        "sizes", None, "Training sizes", "For example 100,300.", unset="Automatic", fold=RANDOMNESS
    )
    repeats: int | None = setting(
        "repeats",
        None,
        "Repeats",
        "Each repeat draws new training and test rows.",
        unset="Until the answer is steady",
        fold=RANDOMNESS,
    )
    test_rows: int | None = setting(
        "test_rows",
        None,
        "Test rows",
        "Rows kept aside to score the models.",
        unset="Up to a fifth of the table",
        fold=RANDOMNESS,
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        check_models(self.models)
        check_within(self.within)
        check_sizes(self.sizes, most=200)
        require(
            self.repeats is None or 1 <= self.repeats <= 1000, "Use 1 to 1,000 repeats.", "repeats"
        )
        require(
            self.test_rows is None or self.test_rows >= 2, "Use at least 2 test rows.", "test_rows"
        )
        check_seed(self.seed)


_GOAL = "A wanted score, and costs"


@dataclass(frozen=True)
class Goal:
    """The score that the user wants, and what a row costs."""

    wanted: float | None = setting(
        "wanted",
        None,
        "The score I want",
        "In the score that models are judged by.",
        typed=SCORE,
        unset="Such as 90% or 0.9",
        fold=_GOAL,
        quick=True,
    )
    cost_per_row: float | None = setting(
        "cost_per_row",
        None,
        "A row costs",
        "In money, minutes or any other unit.",
        unset="Optional",
        fold=_GOAL,
        quick=True,
    )

    def __post_init__(self) -> None:
        require(
            self.wanted is None or 0 < self.wanted <= 1,
            "The wanted score must be above 0 and at most 1, or 100%.",
            "wanted",
        )
        require(
            self.cost_per_row is None or self.cost_per_row > 0,
            "The cost must be above 0.",
            "cost_per_row",
        )


@dataclass(frozen=True)
class SizingSettings:
    goal: Goal = group("goal", Goal)
    curves: CurveSettings = group("curves", CurveSettings)
    sweep: SweepSettings = group("sweep", SweepSettings, sizes={"option": "sweep-sizes"})
    pilot: bool = setting(
        "pilot", False, "Forecast even where the rows are enough", fold=_GOAL, quick=True
    )
