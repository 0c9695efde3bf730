"""Which model is better: the differences, their tests and the verdict."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.questions.comparison.settings import Inference, Test
from trainsize_engine.stats import score_tables
from trainsize_engine.stats.intervals import normal_quantile
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean, t_test
from trainsize_engine.stats.significance import Significance, corrected

POWER = 0.8


class Outcome(StrEnum):
    BETTER = "better"
    EQUIVALENT = "equivalent"
    NOT_ENOUGH_EVIDENCE = "not-enough-evidence"


@dataclass(frozen=True)
class Pair:
    """`first` scored at least as well as `second`. The first of `tests` decides.

    `cases` counts the rows or data sets behind it, and `left_out` those without both scores.
    """

    first: str
    second: str
    difference: MeanEstimate
    tests: tuple[Significance, ...]
    cases: int
    is_identical: bool
    left_out: int = 0
    corrected_p: float = 1
    outcome: Outcome = Outcome.NOT_ENOUGH_EVIDENCE

    def interval(self, alpha: float) -> tuple[float, float]:
        return self.difference.bound(alpha / 2), self.difference.bound(1 - alpha / 2)

    def cases_to_decide(self, inference: Inference, margin: float | None) -> float:
        """About how many cases would show the difference, or else that it is within δ."""
        gap = abs(self.difference.mean)
        room = max(gap, (margin or 0) - gap)
        z = normal_quantile(1 - inference.alpha / 2) + normal_quantile(POWER)
        needed = self.cases * (z * self.difference.error / room) ** 2 if room else math.inf
        return max(needed, 1.5 * self.cases)


@dataclass(frozen=True)
class Ranking:
    """`scores` runs from the best model down. `overall` tests all at once; its first decides.

    `margin` is δ on the scale of the scores, if that scale is known.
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
        """The leader's pair that settles the verdict: its least decided, then its nearest."""
        own = [pair for pair in self.pairs if pair.first == self.leader]
        return max(own, key=lambda pair: list(Outcome).index(pair.outcome))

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
    order = sorted(scores, key=lambda name: -round(scores[name], 12))
    pairs = [compare(first, second) for first, second in combinations(order, 2)]
    p_values = corrected([pair.tests[0].p for pair in pairs], inference.correction)
    any_differ = not overall or overall[0].p < inference.alpha
    judged = []
    for pair, p in zip(pairs, p_values.tolist(), strict=True):
        low, high = pair.interval(inference.alpha)
        outcome = Outcome.NOT_ENOUGH_EVIDENCE
        # Signed ranks can point the other way than the means, and then favour neither.
        details = pair.tests[0].details
        agrees = pair.difference.mean > 0 and details.get("R+", 0) >= details.get("R−", 0)
        if p < inference.alpha and any_differ and agrees:
            outcome = Outcome.BETTER
        elif low == high == 0 or (margin is not None and -margin < low and high < margin):
            outcome = Outcome.EQUIVALENT
        judged.append(replace(pair, corrected_p=p, outcome=outcome))
    return Ranking({name: scores[name] for name in order}, tuple(judged), tuple(overall), margin)


def rank_table(
    names: Sequence[str], table: Floats, inference: Inference, margin: float | None
) -> Ranking | None:
    """Rank by scores from independent test sets, where higher is better and NaN is missing.

    None if some two models share fewer than two test sets.
    """
    known = (~np.isnan(table)).astype(int)
    if (known.T @ known).min() < 2:
        return None
    whole = table[known.all(axis=1)]
    by_means = inference.test in (Test.PAIRED_T, Test.ANOVA)
    overall: list[Significance] = []
    mean_ranks = None
    if len(names) > 2 and len(whole) > 1:
        friedman, iman_davenport = score_tables.friedman(whole)
        anova = score_tables.repeated_measures_anova(whole)
        overall = (
            [anova, iman_davenport, friedman] if by_means else [iman_davenport, friedman, anova]
        )
        mean_ranks = dict(zip(names, score_tables.mean_ranks(whole).tolist(), strict=True))

    def compare(first: str, second: str) -> Pair:
        both = table[:, names.index(first)] - table[:, names.index(second)]
        differences = both[~np.isnan(both)].round(12)
        estimate = corrected_mean(differences, 0)
        signed_ranks, paired_t = score_tables.wilcoxon(differences), t_test("Paired t", estimate)
        tests = [paired_t, signed_ranks] if by_means else [signed_ranks, paired_t]
        if mean_ranks:
            gap = mean_ranks[first] - mean_ranks[second]
            tests.append(score_tables.rank_test(gap, len(names), len(whole)))
        left_out = len(both) - len(differences)
        return Pair(
            first, second, estimate, tuple(tests), len(differences), not differences.any(), left_out
        )

    means = whole.mean(axis=0) if len(whole) > 1 else np.nanmean(table, axis=0)
    ranking = rank(
        dict(zip(names, means.tolist(), strict=True)), compare, overall, inference, margin
    )
    return replace(ranking, mean_ranks=mean_ranks, ranked_sets=len(whole))
