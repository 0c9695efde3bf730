"""Every measure of a classifier, with each prediction's influence on it.

A prediction's influence is how far it pulls the measure: the measure's error is about the mean
of the influences. Sums of them over folds or subjects give errors and tests for any measure,
even where a fold is too small to be scored alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.stats.scores import share_below

# From each class's right predictions, rows and predictions (the last axis): the hits and the
# trials of a share, or a value and None.
Formula = Callable[[Floats, Floats, Floats], tuple[Floats, Floats | None]]


@dataclass(frozen=True, eq=False)
class Measured:
    """`value` is NaN where it is 0/0. `trials` is its denominator, if it is a plain share."""

    value: float
    trials: float | None
    influence: Callable[[], Floats]
    least: float = 0


class Measures:
    """With two classes, sensitivity and its kin are the positive class's. With more they are
    means over the `scored` classes for which they are defined."""

    def __init__(self, truth: Ints, shares: Floats, scored: tuple[int, ...], positive: int) -> None:
        self.truth, self.shares = truth, shares
        self.predicted = shares.argmax(axis=1)
        classes = shares.shape[1]
        self._totals = np.array(
            [
                np.bincount(labels, minlength=classes)
                for labels in (truth[truth == self.predicted], truth, self.predicted)
            ],
            float,
        )
        self._scored = [c for c in scored if self._totals[1, c]]
        self._judged = [positive] if classes == 2 else self._scored

    def of(self, name: str) -> Measured:
        if name == "auc":
            return self._auc
        formula, least = self._formulas[name], -1 if name in ("mcc", "kappa") else 0

        def value_of(totals: Floats) -> Floats:
            with np.errstate(invalid="ignore", divide="ignore"):
                hits, trials = formula(totals[..., 0, :], totals[..., 1, :], totals[..., 2, :])
                return hits if trials is None else hits / trials

        def influence() -> Floats:
            step = 1e-6 * np.maximum(self._totals, 1).ravel()
            moves = np.diag(step).reshape(-1, *self._totals.shape)
            moves *= self._totals > 0  # no prediction counts toward an empty total
            rise = value_of(self._totals + moves) - value_of(self._totals - moves)
            right, actual, called = np.nan_to_num(rise / (2 * step)).reshape(3, -1)
            truth, predicted = self.truth, self.predicted
            pull = (truth == predicted) * right[truth] + actual[truth] + called[predicted]
            centred: Floats = len(truth) * (pull - pull.mean())
            return centred

        with np.errstate(invalid="ignore", divide="ignore"):
            trials = formula(*self._totals)[1]
        size = None if trials is None else float(trials)
        return Measured(float(value_of(self._totals)), size, influence, least)

    @cached_property
    def _formulas(self) -> dict[str, Formula]:
        def total(values: Floats) -> Floats:
            summed: Floats = values.sum(axis=-1, keepdims=True)
            return summed

        def share(hits: Floats, trials: Floats, among: list[int]) -> tuple[Floats, Floats | None]:
            hits, trials = hits[..., among], trials[..., among]
            if len(among) == 1:
                return hits[..., 0], trials[..., 0]
            defined = trials > 0.5
            return np.where(defined, hits / trials, 0).sum(axis=-1) / defined.sum(axis=-1), None

        def f_score(right: Floats, rows: Floats, called: Floats) -> tuple[Floats, None]:
            hits, trials = share(2 * right, rows + called, self._judged)
            return (hits if trials is None else hits / trials), None

        def mcc(right: Floats, rows: Floats, called: Floats) -> tuple[Floats, None]:
            # Each total keeps its own sum, so that the slope by any one of them is well defined.
            spreads = (total(rows) ** 2 - total(rows**2)) * (total(called) ** 2 - total(called**2))
            agreement = total(right) * total(rows) - total(rows * called)
            return (agreement / np.sqrt(spreads))[..., 0], None

        def kappa(right: Floats, rows: Floats, called: Floats) -> tuple[Floats, None]:
            chance = total(rows * called)
            return ((total(right) * total(rows) - chance) / (total(rows) ** 2 - chance))[
                ..., 0
            ], None

        judged, both = self._judged, self._scored if len(self._scored) > 1 else []
        return {
            "accuracy": lambda r, n, c: (r.sum(axis=-1), n.sum(axis=-1)),
            "error": lambda r, n, c: ((n - r).sum(axis=-1), n.sum(axis=-1)),
            "balanced_accuracy": lambda r, n, c: share(r, n, both),
            "sensitivity": lambda r, n, c: share(r, n, judged),
            "specificity": lambda r, n, c: share(total(n) - n - c + r, total(n) - n, judged),
            "precision": lambda r, n, c: share(r, c, judged),
            "npv": lambda r, n, c: share(total(n) - n - c + r, total(n) - c, judged),
            "f_score": f_score,
            "dice": f_score,
            "mcc": mcc,
            "kappa": kappa,
        }

    @cached_property
    def _auc(self) -> Measured:
        """The influences are the placement values of DeLong, DeLong and Clarke-Pearson (1988)."""
        areas, pull, rows = [], np.zeros(len(self.truth)), len(self.truth)
        for judged in self._judged:
            order = np.argsort(self.shares[:, judged])
            scores, is_own = self.shares[order, judged], self.truth[order] == judged
            own, rest = scores[is_own], scores[~is_own]
            if len(own) and len(rest):
                above, below = share_below(own, rest), 1 - share_below(rest, own)
                areas.append(above.mean())
                pull[order[is_own]] += (above - areas[-1]) * rows / len(own)
                pull[order[~is_own]] += (below - areas[-1]) * rows / len(rest)
        value = float(np.mean(areas)) if areas else np.nan
        return Measured(value, None, lambda: pull / max(len(areas), 1))


def part_deviations(influence: Floats, parts: Ints) -> Floats:
    """How far each fold or subject lies from the whole, on the scale of the measure."""
    sizes = np.bincount(parts)
    deviations: Floats = np.bincount(parts, influence)[sizes > 0] / sizes[sizes > 0].mean()
    return deviations


def stratified_error(influence: Floats, truth: Ints) -> float:
    """The standard error with the class sizes held fixed. For AUC it is DeLong's."""
    sizes = np.bincount(truth)
    means = np.bincount(truth, influence) / np.maximum(sizes, 1)
    squares = np.bincount(truth, (influence - means[truth]) ** 2)
    return float(np.sqrt((squares * sizes / np.maximum(sizes - 1, 1)).sum())) / len(truth)
