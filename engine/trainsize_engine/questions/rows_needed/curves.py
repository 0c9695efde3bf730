"""Learning curves: their settings, and the scores measured for them."""

from dataclasses import field

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.trial import TrialScores
from trainsize_engine.stats.measures import Metric


@stored("test train unconverged", eq=False)
class Curve:
    """One model's scores on test and on training rows, by repeat and size. NaN was not run.

    `unconverged` lists the repeat and the size of each fit that stopped short.
    """

    test: Floats
    train: Floats
    unconverged: tuple[tuple[int, int], ...] = ()

    @property
    def reach(self) -> int:
        """How many sizes, from the smallest, have a score."""
        return int(np.argmin(np.append(self.repeats > 0, False)))

    @property
    def repeats(self) -> Ints:
        counts: Ints = np.count_nonzero(~np.isnan(self.test), axis=0)
        return counts

    def mean(self) -> Floats:
        means: Floats = np.nanmean(self.test[:, : self.reach], axis=0)
        return means

    def spread(self) -> Floats:
        squares = np.nansum((self.test[:, : self.reach] - self.mean()) ** 2, axis=0)
        spreads: Floats = np.sqrt(squares / np.maximum(self.repeats[: self.reach] - 1, 1))
        return spreads

    def whole_repeats(self, reach: int) -> Ints:
        """The repeats that have a score at each of the first `reach` sizes."""
        return np.flatnonzero(~np.isnan(self.test[:, :reach]).any(axis=1))


@stored(
    "settings metric rows sampled_rows test_rows subjects sizes by_model guessing contenders",
    "positive unscored failures obstacle levelled_off complete",
    eq=False,
)
class Curves:
    """`contenders` are the models that can still decide the answer; the rest were dropped.

    `sampled_rows` is below `rows` where the table is too large to use whole. `obstacle` says
    why the data can give no verdict, whatever the scores.
    """

    settings: CurveSettings
    metric: Metric
    rows: int
    sampled_rows: int
    test_rows: int
    subjects: int | None
    sizes: Ints
    by_model: dict[str, Curve]
    guessing: Floats
    contenders: tuple[str, ...]
    positive: str | None = None
    unscored: tuple[str, ...] = ()
    failures: dict[str, str] = field(default_factory=dict)
    obstacle: str | None = None
    levelled_off: bool = False
    complete: bool = False

    @property
    def reach(self) -> int:
        return max((self.by_model[name].reach for name in self.contenders), default=0)

    @property
    def test_over_train(self) -> float:
        return self.test_rows / (self.sampled_rows - self.test_rows)

    def known(self, model: str, repeat: int, size: int) -> TrialScores | None:
        """The test, training and guessing scores of one fit, if it has been made."""
        curve, at = self.by_model.get(model), int(np.searchsorted(self.sizes, size))
        if curve is None or repeat >= len(curve.test) or size not in self.sizes[at : at + 1]:
            return None
        test, train = curve.test[repeat, at], curve.train[repeat, at]
        converged = (repeat, size) not in curve.unconverged
        return (
            None if np.isnan(test) else TrialScores(test, train, self.guessing[repeat], converged)
        )

    @property
    def guess(self) -> float | None:
        known = self.guessing[~np.isnan(self.guessing)]
        return float(known.mean()) if len(known) else None
