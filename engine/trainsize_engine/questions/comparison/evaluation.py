"""The predictions of some models for rows that they did not learn from."""

from dataclasses import field, replace
from functools import cache, cached_property

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Doubt
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Design, Inference
from trainsize_engine.questions.comparison.splits import SplitPlan
from trainsize_engine.stats.influence import Measured, Predictions
from trainsize_engine.stats.measures import MEASURES, Metric
from trainsize_engine.stats.scores import Scorer


@stored("probabilities ranks calibrated training grid grid_scores unconverged", eq=False)
class Predicted:
    """One model's class probabilities, (predictions, classes).

    `ranks` is false where only classes were given, and `calibrated` where the values order the
    rows but are no probabilities. `training` and `grid_scores` have a row for each split.
    """

    probabilities: Floats
    ranks: bool = True
    calibrated: bool = True
    training: Floats | None = None
    grid: tuple[dict[str, float], ...] = ()
    grid_scores: Floats | None = None
    unconverged: tuple[int, ...] = ()  # the splits whose fit stopped short


@stored("topic columns metric usual other")
class OtherScore:
    """A model's score as things stand, and if an open doubt were answered in the other way.

    For the `topic` “with” or “without” the `columns` are put in or left out. For “later” the
    latest rows by that column are tested.
    """

    topic: str
    columns: tuple[str, ...]
    metric: Metric
    usual: float
    other: float


@stored("model threshold as_percent")
class View:
    """Which confusion matrix is shown, and how. It does not bear on the verdict."""

    model: str | None = None
    threshold: float | None = None
    as_percent: bool = False


@stored(
    "inference classes scorer truth rows models splits units has_subjects plan test_over_train",
    "test_file failures notes complete view settings doubts other_scores",
    eq=False,
)
class Evaluation:
    """`truth`, `rows`, `splits` and `groups` have an entry for each prediction.

    `rows` points into the table, or into the test file with the checksum `test_file`. Where
    only right and wrong were counted there are no `classes`, and where the models were trained
    elsewhere no `settings`.
    """

    inference: Inference
    classes: tuple[str, ...]
    scorer: Scorer
    truth: Ints
    rows: Ints | None
    models: dict[str, Predicted]
    splits: Ints | None = None
    groups: Ints | None = None
    has_subjects: bool = False
    plan: SplitPlan | None = None
    test_over_train: float = 0.0
    test_file: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    complete: bool = True
    view: View = field(default_factory=View)
    settings: ComparisonSettings | None = None
    doubts: tuple[Doubt, ...] = ()  # about how given predictions were read
    other_scores: tuple[OtherScore, ...] = ()

    @property
    def design(self) -> Design:
        return self.plan.design if self.plan else Design.ONE_SET

    @cached_property
    def tested_rows(self) -> int:
        """Rows, not predictions: repeats test a row again without making it two."""
        return (
            len(self.truth) if self.rows is None else int(np.count_nonzero(np.bincount(self.rows)))
        )

    @property
    def rows_per_subject(self) -> float | None:
        if self.groups is None or not self.has_subjects:
            return None
        return self.tested_rows / len(np.unique(self.groups))

    def measured(self, model: str, measure: str) -> Measured:
        """Cards ask for the same measures many times, so values and influences are kept."""
        if (model, measure) not in self._measured:
            found = MEASURES[measure].of(self.predictions[model])
            is_reused = measure in (self.scorer.metric, "auc")
            kept = replace(found, influence=cache(found.influence)) if is_reused else found
            self._measured[model, measure] = kept
        return self._measured[model, measure]

    def score(self, model: str) -> float:
        return self.measured(model, self.scorer.metric).value

    def predicted(self, model: str, threshold: float | None = None) -> Ints:
        own, positive = self.predictions[model], self.scorer.positive
        if threshold is None or len(self.classes) != 2:
            return own.predicted
        return np.where(own.probabilities[:, positive] >= threshold, positive, 1 - positive)

    @cached_property
    def predictions(self) -> dict[str, Predictions]:
        return {
            name: self.scorer.predictions(self.truth, model.probabilities)
            for name, model in self.models.items()
        }

    @cached_property
    def _measured(self) -> dict[tuple[str, str], Measured]:
        return {}
