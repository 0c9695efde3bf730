"""The terms of a regression: straight effects, contrasts between categories, and curves."""

import numpy as np
from numpy.typing import DTypeLike

from trainsize_engine.core.arrays import Floats, Ints

STRAIGHT, CONTRAST, CURVE = range(3)
_WAVES = np.arange(1, 7)
_MOST_CURVED = 30
_MOST_KNOTS = 256
_MOST_TERMS = 1000  # where there are also more rows than this
_FARTHEST = 4  # standard deviations


class Terms:
    """Encoded columns and, if `curved`, the waves √2·cos(kπu)/k of each number's rank u in [0, 1].

    With equal penalties on them, the waves make a curve a Brownian motion in u (its Karhunen-Loève
    series), which is flat beyond the training rows. `kinds` and `groups` have an entry for each
    term: the terms of one category, or of one curve, are a group.
    """

    def __init__(self, encoded: Floats, labels: Ints, groups: Ints, curved: bool) -> None:
        """`encoded` has shape (rows, columns), and `groups` says which columns belong together."""
        low, high = encoded.min(axis=0), encoded.max(axis=0)
        is_contrast = ((encoded == low) | (encoded == high)).all(axis=0)
        # A number with two values is scaled like a category with two.
        is_pair = is_contrast & (low < 0)
        self._scale = np.where(is_pair, np.sqrt(2) / np.maximum(high - low, 1), 1).astype(
            np.float32
        )

        self._kept: Ints | slice = slice(None)
        if min(encoded.shape) > _MOST_TERMS:
            self._kept = np.argsort(-_association(encoded, labels), kind="stable")[:_MOST_TERMS]
        bent = np.flatnonzero(~is_contrast) if curved else np.empty(0, np.intp)
        if len(bent) > _MOST_CURVED:
            values = encoded[:, bent]
            telling = _association(values, labels) + _association(np.abs(values), labels)
            bent = bent[np.argsort(-telling, kind="stable")[:_MOST_CURVED]]
        self._ranks = {int(column): _ranks(encoded[:, column]) for column in bent}

        kinds = np.where(is_contrast, CONTRAST, STRAIGHT)[self._kept]
        groups = groups[self._kept]
        self.kinds: Ints = np.append(kinds, np.full(len(bent) * len(_WAVES), CURVE))
        self.groups: Ints = np.append(groups, np.repeat(groups.max() + 1 + bent, len(_WAVES)))

    def __call__(self, encoded: Floats, dtype: DTypeLike = np.float64) -> Floats:
        terms = np.empty((len(encoded), len(self.kinds)), dtype)
        first = len(self.kinds) - len(self._ranks) * len(_WAVES)
        terms[:, :first] = (encoded * self._scale).clip(-_FARTHEST, _FARTHEST)[:, self._kept]
        for column, (values, ranks) in self._ranks.items():
            angles = (np.pi * np.interp(encoded[:, column], values, ranks)).astype(dtype)
            waves = _WAVES.astype(dtype)
            terms[:, first : first + len(waves)] = np.cos(angles[:, None] * waves) * (
                2**0.5 / waves
            )
            first += len(waves)
        return terms


def _ranks(column: Floats) -> tuple[Floats, Floats]:
    """Some of a column's values, and the share of rows below each. Ties count half."""
    values, counts = np.unique(column, return_counts=True)
    kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_KNOTS)).astype(np.intp)
    return values[kept], ((counts.cumsum() - counts / 2) / len(column))[kept]


def _association(columns: Floats, labels: Ints) -> Floats:
    """For each column, the share of its variance that lies between the classes (η²)."""
    members = np.eye(labels.max() + 1, dtype=columns.dtype)[labels]
    counts = members.sum(axis=0)[:, None]
    between = counts * (members.T @ columns / counts - columns.mean(axis=0)) ** 2
    shares: Floats = between.sum(axis=0) / (len(columns) * columns.var(axis=0) + 1e-12)
    return shares
