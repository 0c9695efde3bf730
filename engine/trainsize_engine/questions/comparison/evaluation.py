"""The predictions of some models for rows that they did not learn from."""

from dataclasses import dataclass, field

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    Counts,
    Design,
    PredictionsSettings,
)
from trainsize_engine.questions.comparison.splits import SplitPlan
from trainsize_engine.stats.measures import Measures
from trainsize_engine.stats.scores import Scorer


@dataclass(frozen=True, eq=False)
class Predicted:
    """One model's class shares for each prediction.

    `ranks` is false where only classes were given, and `calibrated` where the shares order the
    rows but are no probabilities. `training` and `grid_scores` have a row for each split.
    """

    label: str
    colour: str
    shares: Floats
    ranks: bool = True
    calibrated: bool = True
    training: Floats | None = None
    grid: tuple[dict[str, float], ...] = ()
    grid_scores: Floats | None = None


@dataclass(frozen=True)
class View:
    """Which confusion matrix is shown, and how. It does not bear on the verdict."""

    model: str | None = None
    threshold: float | None = None
    as_percent: bool = False


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`truth`, `rows`, `splits` and `units` have an entry for each prediction.

    `rows` points into the table, or into the test file with the checksum `test_file`. Where
    only right and wrong were counted there are no `classes`.
    """

    settings: ComparisonSettings | PredictionsSettings | Counts
    classes: tuple[str, ...]
    scorer: Scorer
    truth: Ints
    rows: Ints | None
    models: dict[str, Predicted]
    splits: Ints | None = None
    units: Ints | None = None
    has_subjects: bool = False
    plan: SplitPlan | None = None
    test_over_train: float = 0.0
    test_file: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    complete: bool = True
    view: View = field(default_factory=View)

    @property
    def design(self) -> Design:
        return self.plan.design if self.plan else Design.ONE_SET

    @property
    def tested_rows(self) -> int:
        """Rows, not predictions: repeats test a row again without making it two."""
        return (
            len(self.truth) if self.rows is None else int(np.count_nonzero(np.bincount(self.rows)))
        )

    @property
    def rows_per_subject(self) -> float | None:
        if self.units is None or not self.has_subjects:
            return None
        return self.tested_rows / len(np.unique(self.units))

    def measures(self, model: str, among: Flags | slice = slice(None)) -> Measures:
        shares = self.models[model].shares[among]
        return Measures(self.truth[among], shares, self.scorer.scored, self.scorer.positive)

    def predicted(self, model: str, threshold: float | None = None) -> Ints:
        shares, positive = self.models[model].shares, self.scorer.positive
        if threshold is None or len(self.classes) != 2:
            return np.argmax(shares, axis=1)  # type: ignore[no-any-return]
        return np.where(shares[:, positive] >= threshold, positive, 1 - positive)
