"""Limits that keep a few wild cells from setting the scale of a whole column."""

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.stored import stored

_GAP = 3


@stored("low high is_mostly_constant", eq=False)
class Limits:
    """Each column's range of ordinary values, with a margin. All fields have shape (columns,).

    Order a column's values by their distance d from its median. They are extreme from the first
    gap d[j+1] > 3 d[j] that leaves at most n/10 + 1 of them beyond it, and at most half of
    those with d > 0. A long tail has no such gap, so it stays as it is.
    """

    low: Floats
    high: Floats
    is_mostly_constant: Flags

    @classmethod
    def of(cls, numbers: Floats) -> "Limits":
        """`numbers` has shape (rows, columns), with NaN where missing."""
        ordered, columns = np.array(numbers.T, order="C"), np.arange(numbers.shape[1])
        ordered.sort()
        known = np.full(len(ordered), len(numbers))
        gapped = np.isnan(ordered[:, -1])
        known[gapped] -= np.isnan(ordered[gapped]).sum(axis=1)
        median = ordered[columns, (known - 1) // 2, None]
        differing = known - np.count_nonzero(ordered == median, axis=1)
        most = np.minimum(known // 10 + 1, differing // 2)
        # The farthest values are among those at the two ends.
        steps = np.arange(most.max(initial=0) + 1)
        ends = ordered[:, steps], ordered[columns[:, None], known[:, None] - 1 - steps]
        below, above = median - ends[0], ends[1] - median
        farthest = -np.sort(-np.hstack([below, above]))[:, : len(steps)]
        is_gap = (farthest[:, :-1] > _GAP * farthest[:, 1:]) & (steps[1:] <= most[:, None])
        extremes = np.where(is_gap, steps[1:], 0).max(axis=1, initial=0)
        reach = farthest[columns, extremes, None]
        low = np.nan_to_num(ends[0][columns, (below > reach).sum(axis=1)])
        high = np.nan_to_num(ends[1][columns, (above > reach).sum(axis=1)])
        # Extreme cells stay apart from the rest, but near. Else only later rows meet the limits.
        margin = np.where(extremes > 0, 0.25, 1) * (high - low)
        return cls(low - margin, high + margin, is_mostly_constant=differing <= known / 10)

    def clip(self, numbers: Floats) -> Floats:
        return numbers.clip(self.low, self.high)


def moves_limits(numbers: Floats, rows: Ints) -> Flags:
    """For each of `rows`, whether limits learnt without it would treat any cell differently.

    Every column of `numbers` must hold at least two values.
    """
    ordered, whole = np.sort(numbers.T), Limits.of(numbers)
    last, columns = (~np.isnan(ordered)).sum(axis=1) - 1, np.arange(len(ordered))
    # A value close to both of its neighbours borders no gap, and leaving it out opens none.
    # So any one of a run of such values stands for them all.
    distance = np.abs(ordered[:, 1:-1] - ordered[columns, last // 2, None])
    is_crowded = np.pad(ordered[:, 2:] - ordered[:, :-2] <= distance / 2, ((0, 0), (1, 1)))
    places = np.arange(ordered.size).reshape(ordered.shape)
    first = np.maximum.accumulate(np.where(is_crowded & np.roll(is_crowded, 1), 0, places), axis=1)
    ranks = np.array(list(map(np.searchsorted, ordered, numbers[rows].T)), np.intp)
    tried, which = np.unique_inverse(first[columns[:, None], ranks.reshape(-1, len(rows))])
    column, rank = np.divmod(tried, len(numbers))
    others, ends = ordered[column], np.array([ordered[column, 0], ordered[column, last[column]]])
    others[np.arange(len(tried)), rank] = np.nan
    without = Limits.of(others.T)
    differs = (without.clip(ends) != ends.clip(whole.low[column], whole.high[column])).any(axis=0)
    differs |= without.is_mostly_constant != whole.is_mostly_constant[column]
    return np.asarray(differs[which].any(axis=0))
