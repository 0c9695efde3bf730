"""The population to simulate."""

import math
from dataclasses import dataclass

from trainsize_engine.core.arrays import Floats, stream
from trainsize_engine.core.common_settings import check_seed
from trainsize_engine.core.errors import require
from trainsize_engine.core.settings import group, setting
from trainsize_engine.questions.collecting import MOST_CELLS, CollectingSettings
from trainsize_engine.questions.representative_size import SweepSettings

_MOST_EXPERIMENT_CELLS = 500


@dataclass(frozen=True)
class PopulationSettings:
    attributes: tuple[int, ...] = setting(
        "attributes",
        (2, 2, 3, 2),
        "Values of each attribute",
        "2,2,3,2 is four attributes with 24 combinations. In the experiment the last is the class.",
    )
    population_seed: int = setting(
        "population_seed", 0, "Population number (seed)", "Each number gives other shares."
    )
    experiment: bool = setting("experiment", False, "Also train the paper's three classifiers")
    collecting: CollectingSettings = group(
        "collecting",
        lambda: CollectingSettings(SweepSettings(outlier_thresholds=(0.0,))),
        without=("columns", "bins", "sizes"),
    )

    def __post_init__(self) -> None:
        most = _MOST_EXPERIMENT_CELLS if self.experiment else MOST_CELLS
        require(
            len(self.attributes) > self.experiment and min(self.attributes) >= 2,
            f"Give at least {'two attributes' if self.experiment else 'one attribute'}, each with "
            "2 or more values.",
            "attributes",
        )
        require(
            math.prod(self.attributes) <= most,
            f"That makes more than the limit of {most:,} combinations.",
            "attributes",
        )
        check_seed(self.population_seed, "population_seed")

    def shares(self) -> Floats:
        weights = stream(self.population_seed).random(math.prod(self.attributes))
        shares: Floats = weights / weights.sum()
        return shares
