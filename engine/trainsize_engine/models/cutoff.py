"""What the user asks of the threshold between two classes."""

from dataclasses import dataclass

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import SCORE
from trainsize_engine.core.settings import declared, setting
from trainsize_engine.stats import thresholds

_FOLD = "Misses and false alarms"


@dataclass(frozen=True)
class Cutoff:
    """With nothing set, each row gets its likeliest class."""

    min_sensitivity: float | None = setting(
        "min_sensitivity",
        None,
        "Find at least (sensitivity)",
        "The share of positive rows that must be found.",
        notation=SCORE,
        unset="Such as 90%",
        fold=_FOLD,
    )
    costs: tuple[float, ...] | None = setting(
        "costs",
        None,
        "Or the costs of a false alarm and a miss",
        "1, 5 means that a miss is five times as bad.",
        unset="Such as 1, 5",
        fold=_FOLD,
    )
    threshold: float | None = setting(
        "threshold",
        None,
        "Or a threshold fixed in advance",
        "A row is called positive from this probability on.",
        notation=SCORE,
        unset="Such as 20%",
        fold=_FOLD,
    )

    def __post_init__(self) -> None:
        require(
            len(self.asked) < 2,
            "Give only one of a sensitivity, costs and a threshold.",
            next(reversed(self.asked), None),
        )
        require(
            self.min_sensitivity is None or 0 < self.min_sensitivity <= 1,
            "The sensitivity must be above 0% and at most 100%.",
            "min_sensitivity",
        )
        require(
            self.costs is None or (len(self.costs) == 2 and min(self.costs) > 0),
            "Give two costs above 0: that of a false alarm, then that of a miss, such as 1, 5.",
            "costs",
        )
        require(
            self.threshold is None or 0 < self.threshold < 1,
            "The threshold must be above 0% and below 100%.",
            "threshold",
        )

    @property
    def asked(self) -> list[str]:
        return [each.name for each in declared(self) if each.value_in(self) is not None]

    @property
    def is_learnt(self) -> bool:
        return bool(self.asked) and self.threshold is None

    def check_classes(self, classes: int) -> None:
        require(
            classes == 2 or not self.asked,
            f"A threshold needs two classes, and there are {classes}. Merge classes, or leave "
            "this empty.",
            next(iter(self.asked), None),
        )

    def pick(self, scores: Floats, is_positive: Flags) -> float | None:
        """From the positive class's probabilities for rows that the model did not learn from."""
        if self.min_sensitivity is not None:
            return thresholds.for_sensitivity(scores[is_positive], self.min_sensitivity)
        if self.costs is not None:
            return thresholds.for_costs(scores, is_positive, *self.costs)
        return self.threshold
