"""Which model is better: the differences, their tests and the verdict."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.comparison.settings import Inference, Test
from trainsize_engine.stats import score_tables
from trainsize_engine.stats.intervals import Bounds, normal_quantile
from trainsize_engine.stats.overlap import corrected_mean, t_test
from trainsize_engine.stats.significance import (
    Difference,
    Significance,
    corrected,
    corrected_levels,
)

POWER = 0.8


class Outcome(StrEnum):
    BETTER = "better"
    EQUIVALENT = "equivalent"
    NOT_ENOUGH_EVIDENCE = "not-enough-evidence"


@dataclass(frozen=True)
class Pair:
    """`first` leads `second` or ties. The test of `difference` decides, and gives `interval`.

    `cases` counts the rows or data sets behind it, and `left_out` those without both scores.
    """

    first: str
    second: str
    difference: Difference
    other_tests: tuple[Significance, ...]
    cases: int
    is_identical: bool
    left_out: int = 0
    corrected_p: float = 1
    interval: Bounds = (-math.inf, math.inf)
    outcome: Outcome = Outcome.NOT_ENOUGH_EVIDENCE

    @property
    def tests(self) -> tuple[Significance, ...]:
        return self.difference.significance, *self.other_tests

    def cases_to_decide(self, inference: Inference, margin: float | None) -> float:
        """About how many cases would show the difference, or else that it is within δ.

        That is n((z_α + z_β) · error / room)², with the room to 0 or to δ.
        """
        room = max(self.difference.value, (margin or 0) - self.difference.value)
        z = normal_quantile(1 - inference.alpha / 2) + normal_quantile(POWER)
        needed = self.cases * (z * self.difference.error / room) ** 2 if room else math.inf
        return max(needed, 1.5 * self.cases)


@dataclass(frozen=True)
class Ranking:
    """`scores` runs from the best model down. `overall` tests all at once.

    `margin` is δ on the scale of the scores, if that is known to be 0 to 1.
    """

    scores: dict[str, float]
    pairs: tuple[Pair, ...]
    overall: tuple[Significance, ...]
    margin: float | None
    mean_ranks: dict[str, float] | None = None
    ranked_sets: int = 0

    @property
    def leader(self) -> str:
        return next(iter(self.scores))

    @property
    def closest(self) -> Pair:
        """The leader's pair that settles the verdict: the nearest that it did not win, if any."""
        own = [pair for pair in self.pairs if self.leader in (pair.first, pair.second)]
        return max(own, key=lambda pair: pair.outcome is not Outcome.BETTER)

    @property
    def outcome(self) -> Outcome:
        return self.closest.outcome


def rank(
    scores: dict[str, float],
    compare: Callable[[str, str], Pair],
    overall: Sequence[Significance],
    inference: Inference,
    margin: float | None,
) -> Ranking:
    """Each interval is at the level at which the correction decides its pair, so the two agree."""
    order = sorted(scores, key=lambda name: -round(scores[name], 12))
    pairs = [compare(first, second) for first, second in combinations(order, 2)]
    # Signed ranks can point the other way than the means.
    pairs = [compare(p.second, p.first) if p.difference.value < -1e-11 else p for p in pairs]
    leads = Counter(pair.first for pair in pairs)
    order.sort(key=lambda name: -leads[name])
    pairs.sort(key=lambda pair: sorted(map(order.index, (pair.first, pair.second))))
    plain = [pair.tests[0].p for pair in pairs]
    p_values = corrected(plain, inference.correction).tolist()
    levels = corrected_levels(plain, inference.correction, inference.alpha).tolist()
    judged, widest = [], math.inf if margin is None else 1.0
    for pair, p, level in zip(pairs, p_values, levels, strict=True):
        low, high = np.clip(pair.difference.interval(level), -widest, widest).tolist()
        outcome = Outcome.NOT_ENOUGH_EVIDENCE
        if low > 0:
            outcome = Outcome.BETTER
        elif low == high == 0 or (margin is not None and -margin < low and high < margin):
            outcome = Outcome.EQUIVALENT
        judged.append(replace(pair, corrected_p=p, interval=(low, high), outcome=outcome))
    return Ranking({name: scores[name] for name in order}, tuple(judged), tuple(overall), margin)


def rank_table(
    names: Sequence[str],
    table: Floats,
    inference: Inference,
    margin: float | None,
    folds: int | None = None,
) -> Ranking | None:
    """Rank by (test sets, models) scores, where higher is better and NaN is missing.

    The test sets are independent, unless they come from cross-validation in so many `folds`. None
    if some two models share fewer than two of them.
    """
    known = (~np.isnan(table)).astype(int)
    if (known.T @ known).min() < 2:
        return None
    whole = table[known.all(axis=1)]
    by_means = inference.test in (Test.PAIRED_T, Test.ANOVA)
    overall: list[Significance] = []
    mean_ranks = None
    if len(names) > 2 and len(whole) > 1 and not folds:
        friedman, iman_davenport = score_tables.friedman(whole)
        anova = score_tables.repeated_measures_anova(whole)
        overall = (
            [anova, iman_davenport, friedman] if by_means else [iman_davenport, friedman, anova]
        )
        mean_ranks = dict(zip(names, score_tables.mean_ranks(whole).tolist(), strict=True))

    def compare(first: str, second: str) -> Pair:
        both = table[:, names.index(first)] - table[:, names.index(second)]
        differences = both[~np.isnan(both)].round(12)
        if folds:
            found = [t_test(Test.CORRECTED_T, corrected_mean(differences, 1 / (folds - 1)))]
        else:
            found = [score_tables.hodges_lehmann(differences)]
            found.insert(
                0 if by_means else 1, t_test(Test.PAIRED_T, corrected_mean(differences, 0))
            )
        others = [each.significance for each in found[1:]]
        if mean_ranks:
            gap = mean_ranks[first] - mean_ranks[second]
            others.append(score_tables.rank_test(gap, len(names), len(whole)))
        return Pair(
            first,
            second,
            found[0],
            tuple(others),
            cases=len(differences),
            is_identical=not differences.any(),
            left_out=len(both) - len(differences),
        )

    means = whole.mean(axis=0) if len(whole) > 1 else np.nanmean(table, axis=0)
    scores = dict(zip(names, means.tolist(), strict=True))
    ranking = rank(scores, compare, overall, inference, margin)
    return replace(ranking, mean_ranks=mean_ranks, ranked_sets=len(whole))
