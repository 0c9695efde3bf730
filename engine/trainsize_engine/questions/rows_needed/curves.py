"""Learning curves: their settings, and the scores measured for them."""

from dataclasses import dataclass, field

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.checks import check_seed, check_sizes, check_within
from trainsize_engine.core.errors import require
from trainsize_engine.models.registry import DEFAULT_MODELS, check_models
from trainsize_engine.stats.scores import Metric


@dataclass(frozen=True)
class CurveSettings:
    """Whatever is None is chosen for the table. `within` is δ, as a fraction."""

    models: tuple[str, ...] = DEFAULT_MODELS
    metric: Metric | None = None
    within: float = 0.01
    sizes: tuple[int, ...] | None = None
    repeats: int | None = None
    test_rows: int | None = None
    seed: int = 0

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


@dataclass(frozen=True, eq=False)
class Curve:
    """One model's scores on test and on training rows, by repeat and size. NaN was not run."""

    test: Floats
    train: Floats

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


@dataclass(frozen=True, eq=False)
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

    def known(self, model: str, repeat: int, size: int) -> tuple[float, float, float] | None:
        """The test, training and guessing scores of one fit, if it has been made."""
        curve, at = self.by_model.get(model), int(np.searchsorted(self.sizes, size))
        if curve is None or repeat >= len(curve.test) or size not in self.sizes[at : at + 1]:
            return None
        scores = curve.test[repeat, at], curve.train[repeat, at], self.guessing[repeat]
        return None if np.isnan(scores[0]) else scores

    @property
    def guess(self) -> float | None:
        known = self.guessing[~np.isnan(self.guessing)]
        return float(known.mean()) if len(known) else None
