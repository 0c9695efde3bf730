"""A rough, instant model of the classes, for deciding what to ask. No result comes from it.

It is naive Bayes on binned columns of a sample with classes of about equal size. All scores are
AUCs on rows that it did not learn from, as the mean of each class against the rest.
"""

from collections.abc import Sequence

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints, compact, stream
from trainsize_engine.reading.table import Column

_MOST_ROWS, _MOST_CELLS, _MOST_CLASSES = 2400, 1_000_000, 6
_BINS = 32  # the last one is for gaps
_FOLDS = 4


class Screen:
    """`rows` are the sampled ones. `classes` and `groups` cover the table, -1 for no class."""

    def __init__(self, columns: Sequence[Column], classes: Ints, groups: Ints | None) -> None:
        rng, counts = stream(0), np.bincount(classes[classes >= 0])
        kept = [own for own in np.argsort(-counts)[:_MOST_CLASSES] if counts[own] >= 2 * _FOLDS]
        each = np.clip(_MOST_CELLS // max(len(columns), 1), 120, _MOST_ROWS) // max(len(kept), 1)
        drawn = [
            rng.choice(np.flatnonzero(classes == own), min(each, counts[own]), replace=False)
            for own in kept
        ]
        self.is_usable = len(kept) > 1 and bool(columns)
        if not self.is_usable:
            return
        self.rows = np.concatenate(drawn)
        self.labels = np.repeat(np.arange(len(kept)), [*map(len, drawn)])
        self.bins = _binned(columns, self.rows)
        turns = np.arange(len(self.rows))
        self.folds = (
            turns if groups is None else compact(groups[self.rows], len(classes))[0]
        ) % _FOLDS

    def alone(self) -> Floats:
        """Each column's own score, of shape (columns,)."""
        total, parts = self._counts(slice(None)), []
        for fold in range(_FOLDS):
            tested = self._counts(self.folds == fold)
            parts.append(_binned_auc(_log_odds(total - tested), tested))
        return np.asarray(np.mean(parts, axis=0))

    def together(self, columns: Ints, tested: Flags | None = None) -> float:
        """The score of these columns, cross-validated or on the `tested` rows.

        Naive Bayes counts related columns twice, so it is the best of a few numbers of columns.
        """
        splits = [self.folds == fold for fold in range(_FOLDS)] if tested is None else [tested]
        scores = []
        for test in splits:
            counts = self._counts(~test)[columns]
            odds = _log_odds(counts)
            best = np.argsort(-_binned_auc(odds, counts))[:30]
            sums = odds[best, self.bins[test][:, columns[best]]].cumsum(axis=1)
            sizes = np.minimum([0, 2, 9, 29], len(best) - 1)
            scores.append([mean_auc(sums[:, size], self.labels[test]) for size in sizes])
        return float(np.mean(scores, axis=0).max())

    def _counts(self, rows: Flags | slice) -> Ints:
        """Of shape (columns, bins, classes)."""
        columns, classes = self.bins.shape[1], int(self.labels[-1]) + 1
        cells = (self.bins[rows] + _BINS * np.arange(columns)) * classes + self.labels[rows, None]
        counts = np.bincount(cells.ravel(), minlength=columns * _BINS * classes)
        return counts.reshape(columns, _BINS, classes)


def auc(scores: Floats, is_own: Flags) -> float:
    """The chance that a row of the class outscores one of the rest; ½ if either is absent."""
    own, rest = scores[is_own], np.sort(scores[~is_own])
    below = np.searchsorted(rest, own, "left") + np.searchsorted(rest, own, "right")
    return float(below.mean() / (2 * len(rest))) if len(own) and len(rest) else 0.5


def mean_auc(scores: Floats, labels: Ints) -> float:
    """`scores` is (rows, classes)."""
    return float(np.mean([auc(own, labels == at) for at, own in enumerate(scores.T)]))


def _binned(columns: Sequence[Column], rows: Ints) -> Ints:
    """Of shape (rows, columns): numbers in ranges of equal size, and the commonest labels."""
    values = np.array([column.values[rows] for column in columns], float)
    parts = int(np.clip(np.sqrt(len(rows)) / 1.5, 3, 16))
    known = (~np.isnan(values)).sum(axis=1, keepdims=True)
    edges = np.take_along_axis(np.sort(values), known * np.arange(1, parts) // parts, axis=1)
    # A value on an edge has a bin of its own, so that ties such as many zeros stand apart.
    bins = sum((values > e).astype(np.int8) + (values >= e) for e in edges.T[:, :, None])
    bins = np.where(np.isnan(values), _BINS - 1, bins)
    few = [at for at, c in enumerate(columns) if not c.is_numeric or c.distinct <= parts]
    if len(columns) > 2000:  # ranges are good enough for so many
        few = [at for at in few if not columns[at].is_numeric]
    for at in few:
        _, codes, counts = np.unique(values[at], return_inverse=True, return_counts=True)
        bins[at] = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _BINS - 1)[codes]
    return np.asarray(bins.T, np.intp)


def _log_odds(counts: Ints) -> Floats:
    """How much likelier each bin is in a class than in the rest."""
    rest = counts.sum(axis=2, keepdims=True) - counts
    usual = (counts[0].sum(axis=0) + 1) / (counts[0].sum() + 2)
    return np.asarray(np.log((counts / usual + 2) / (rest / (1 - usual) + 2)))


def _binned_auc(odds: Floats, counts: Ints) -> Floats:
    """Each column's score when rows, with these counts, are ranked by their bins' odds."""
    rest = counts.sum(axis=2, keepdims=True) - counts
    order = np.argsort(odds, axis=1)
    own, others = (np.take_along_axis(each, order, axis=1) for each in (counts, rest))
    pairs = own.sum(axis=1) * others.sum(axis=1)
    wins = (own * (others.cumsum(axis=1) - others / 2)).sum(axis=1)
    return np.asarray(np.where(pairs > 0, wins / np.maximum(pairs, 1), 0.5).mean(axis=1))
