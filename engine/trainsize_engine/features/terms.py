"""The terms of a regression: straight effects, contrasts between categories, and curves."""

import numpy as np
from numpy.typing import DTypeLike

from trainsize_engine.core.arrays import Floats, Ints, row_blocks
from trainsize_engine.core.stored import stored

STRAIGHT, CONTRAST, CURVE = range(3)
_WAVES = np.arange(1, 7)
_MOST_CURVED = 30
_MOST_KNOTS = 256
_MOST_TERMS = 1000  # where there are also more rows than this
FARTHEST = 4  # standard deviations


@stored("scale kept curved knots ranks kinds groups", eq=False)
class Terms:
    """Encoded columns and, for those `curved`, the waves √2·cos(kπu)/k of their rank u in [0, 1].

    With equal penalties on them, the waves make a curve a Brownian motion in u (its Karhunen-Loève
    series), which is flat beyond the training rows. A curve has the `ranks` at its `knots`. `kinds`
    and `groups` have an entry for each term: the terms of one category, or of one curve, are a
    group. Where columns are too many, only those `kept` have a straight term.
    """

    scale: Floats
    kept: Ints | None
    curved: Ints
    knots: tuple[Floats, ...]
    ranks: tuple[Floats, ...]
    kinds: Ints
    groups: Ints

    @classmethod
    def of(cls, encoded: Floats, labels: Ints, groups: Ints, curved: bool) -> "Terms":
        """`encoded` has shape (rows, columns), and `groups` says which columns belong together."""
        low, high = encoded.min(axis=0), encoded.max(axis=0)
        is_contrast = np.ones(len(low), bool)
        for rows in row_blocks(encoded):
            is_contrast &= ((encoded[rows] == low) | (encoded[rows] == high)).all(axis=0)
        # A number with two values is scaled like a category with two.
        scale = np.where(is_contrast & (low < 0), np.sqrt(2) / np.maximum(high - low, 1), 1)
        kept = None
        if min(encoded.shape) > _MOST_TERMS:
            kept = np.argsort(-association(encoded, labels), kind="stable")[:_MOST_TERMS]
        bent = np.flatnonzero(~is_contrast) if curved else np.empty(0, np.intp)
        if len(bent) > _MOST_CURVED:
            values = encoded[:, bent]
            telling = association(values, labels) + association(np.abs(values), labels)
            bent = bent[np.argsort(-telling, kind="stable")[:_MOST_CURVED]]
        curves = [_ranks(encoded[:, column]) for column in bent]
        straight = slice(None) if kept is None else kept
        kinds = np.where(is_contrast, CONTRAST, STRAIGHT)[straight]
        return cls(
            scale=scale.astype(np.float32),
            kept=kept,
            curved=bent,
            knots=tuple(knots for knots, _ in curves),
            ranks=tuple(ranks for _, ranks in curves),
            kinds=np.append(kinds, np.full(len(bent) * len(_WAVES), CURVE)),
            groups=np.append(groups[straight], np.repeat(groups.max() + 1 + bent, len(_WAVES))),
        )

    def __call__(self, encoded: Floats, dtype: DTypeLike = np.float64) -> Floats:
        terms = np.empty((len(encoded), len(self.kinds)), dtype)
        first = len(self.kinds) - len(self.curved) * len(_WAVES)
        kept = slice(None) if self.kept is None else self.kept
        angles = np.empty((len(self.curved), len(encoded)), dtype)
        for own, column, knots, ranks in zip(
            angles, self.curved, self.knots, self.ranks, strict=True
        ):
            # In order, the values are looked up three times as fast.
            order = np.argsort(values := encoded[:, column].copy())
            own[order] = np.interp(values[order], knots, np.pi * ranks)
        waves = np.tile(_WAVES.astype(dtype), len(angles))
        for rows in row_blocks(terms):
            straight = encoded[rows, kept] * self.scale[kept]
            np.clip(straight, -FARTHEST, FARTHEST, out=terms[rows, :first])
            turned = angles[:, rows].T.repeat(len(_WAVES), axis=1) * waves
            np.multiply(np.cos(turned, out=turned), 2**0.5 / waves, out=terms[rows, first:])
        return terms


def _ranks(column: Floats) -> tuple[Floats, Floats]:
    """Some of a column's values, and the share of rows below each. Ties count half."""
    values, counts = np.unique(column, return_counts=True)
    kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_KNOTS)).astype(np.intp)
    return values[kept], ((counts.cumsum() - counts / 2) / len(column))[kept]


def association(columns: Floats, labels: Ints) -> Floats:
    """For each column, the share of its variance that lies between the classes (η²)."""
    members = np.eye(labels.max() + 1, dtype=columns.dtype)[labels]
    counts = members.sum(axis=0)[:, None]
    between = counts * (members.T @ columns / counts - columns.mean(axis=0)) ** 2
    shares: Floats = between.sum(axis=0) / (len(columns) * columns.var(axis=0) + 1e-12)
    return shares
