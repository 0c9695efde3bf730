"""Learning curves: their settings, and the scores measured for them."""

from dataclasses import field, replace

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.core.words import round_up
from trainsize_engine.questions.rows_needed.makeup import Makeup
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

    def first(self, repeats: int) -> "Curve":
        return replace(self, test=self.test[:repeats].copy(), train=self.train[:repeats].copy())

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
    "positive unscored failures obstacle levelled_off complete auc_by_model makeup link_p",
    eq=False,
)
class Curves:
    """`contenders` are the models that can still decide the answer; the rest were dropped.

    `sampled_rows` is below `rows` where the table is too large to use whole. `obstacle` says
    why the data can give no verdict, whatever the scores. `link_p` is there where the scores alone
    leave it open whether there is anything to learn.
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
    auc_by_model: dict[str, Curve] = field(default_factory=dict)
    makeup: Makeup | None = None
    link_p: float | None = None

    @property
    def aucs(self) -> dict[str, Curve]:
        """The same fits scored by AUC. Empty where a study kept only another score."""
        return self.by_model if self.metric is Metric.AUC else self.auc_by_model

    @property
    def leaders(self) -> list[str]:
        """The models that have reached the largest size."""
        sound = (name for name in self.by_model if name not in self.failures)
        return [name for name in sound if self.by_model[name].reach == self.reach]

    @property
    def rows_in_use(self) -> int:
        """The table's rows, or a quarter more than the largest size if that is well short."""
        largest = int(self.sizes[self.reach - 1])
        return self.rows if largest >= 0.7 * self.rows else round(1.25 * largest)

    def rarest_among(self, rows: int) -> int:
        """How many of so many rows would be of the rarest class, at the table's share."""
        assert self.makeup is not None
        return round_up(rows * min(self.makeup.class_counts) / self.rows)

    @property
    def spans_a_doubling(self) -> bool:
        return bool(self.sizes[0] <= 0.55 * self.sizes[self.reach - 1])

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
        if np.isnan(curve.test[repeat, at]) or model not in self.aucs:
            return None
        return TrialScores(
            test=curve.test[repeat, at],
            train=curve.train[repeat, at],
            guessing=self.guessing[repeat],
            test_auc=self.aucs[model].test[repeat, at],
            train_auc=self.aucs[model].train[repeat, at],
            converged=(repeat, size) not in curve.unconverged,
        )

    @property
    def guess(self) -> float | None:
        known = self.guessing[~np.isnan(self.guessing)]
        return float(known.mean()) if len(known) else None
