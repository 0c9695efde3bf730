"""Which columns hold predictions, and how to judge them."""

from dataclasses import dataclass

from trainsize_engine.core.settings import group, setting
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.questions.comparison import (
    VALID_TESTS,
    Design,
    Inference,
    by_setting,
    named_tests,
)
from trainsize_engine.questions.question import all_but_target, metric_setting
from trainsize_engine.stats.measures import Metric


@dataclass(frozen=True)
class PredictionsSettings:
    columns: tuple[str, ...] | None = setting(
        "columns",
        None,
        "Columns of predictions",
        "Predicted classes, or their probabilities.",
        option="predictions",
        control="columns",
        among=all_but_target,
    )
    metric: Metric | None = metric_setting(quick=True)
    inference: Inference = group(
        "inference", Inference, test={"choices": named_tests(VALID_TESTS[Design.ONE_SET])}
    )
    cutoff: Cutoff = group("cutoff", Cutoff)
    by: str | None = by_setting()
