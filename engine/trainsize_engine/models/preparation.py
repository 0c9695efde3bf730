"""Add or drop training rows before a fit. Test rows never come here."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.core.settings import setting
from trainsize_engine.features.encoding import Features, Scaler
from trainsize_engine.features.images import PixelGrid, variants
from trainsize_engine.features.limits import Limits
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.neighbours import near_pairs

NOISY_COPIES = 2
_SMOTE_NEIGHBOURS = 5


class Balance(StrEnum):
    OVERSAMPLE = "oversample"
    UNDERSAMPLE = "undersample"
    SMOTE = "smote"


_FOLD = "Preparation"
_BALANCES = {
    Balance.OVERSAMPLE: "Repeat rare rows (oversample)",
    Balance.UNDERSAMPLE: "Drop common rows (undersample)",
    Balance.SMOTE: "Make up rare rows (SMOTE)",
}


@dataclass(frozen=True)
class Preparation:
    balance: Balance | None = setting(
        "balance",
        None,
        "Uneven classes",
        "Like all preparation, this touches training rows only.",
        choices=_BALANCES,
        unset="Leave them as they are",
        fold=_FOLD,
    )
    noise: float = setting(
        "noise",
        0.0,
        "Add noisy copies of rows",
        "In standard deviations of each column. This seldom helps nearest neighbours.",
        choices={v: f"Noise of {v:g}" if v else "No" for v in (0.0, 0.05, 0.1, 0.25, 0.5)},
        fold=_FOLD,
    )
    images: bool = setting(
        "images",
        False,
        "Manufacture more images",
        "Where the columns are pixels: turned, shifted and thickened copies.",
        control="images",
        fold=_FOLD,
    )
    tune: bool = setting(
        "tune",
        False,
        "Search for the best parameters",
        "A grid search within the training rows.",
        fold=_FOLD,
    )

    def __post_init__(self) -> None:
        require(0 <= self.noise <= 10, "The noise must be from 0 to 10.", "noise")


def prepare(
    train: Examples, how: Preparation, pixels: PixelGrid | None, rng: np.random.Generator
) -> Examples:
    if how.balance is not None:
        train = _balanced(train, how.balance, rng)
    extra: list[Floats] = []
    if how.images and pixels is not None:
        extra += map(pixels.inputs, variants(pixels.images(train.inputs), rng))
    if how.noise:
        spread = np.where(train.levels, 0, Scaler.of(train.inputs).spread)
        extra += [rng.normal(train.inputs, how.noise * spread) for _ in range(NOISY_COPIES)]
    return _extended(train, extra, np.tile(train.labels, len(extra))) if extra else train


def _extended(train: Examples, inputs: list[Floats], labels: Ints) -> Examples:
    every = np.concatenate([train.inputs, *inputs])
    return replace(train, inputs=every, labels=np.concatenate([train.labels, labels]))


def _balanced(train: Examples, balance: Balance, rng: np.random.Generator) -> Examples:
    members = [np.flatnonzero(train.labels == label) for label in np.unique(train.labels)]
    if balance is Balance.UNDERSAMPLE:
        kept = [rng.choice(rows, min(map(len, members)), replace=False) for rows in members]
        return train.take(np.concatenate(kept))
    size = max(map(len, members))
    copied = [rng.integers(len(rows), size=size - len(rows)) for rows in members]
    added = np.concatenate([rows[at] for rows, at in zip(members, copied, strict=True)])
    # Copies of an extreme cell could become too many to be told from ordinary ones.
    tamed = np.where(train.levels != 0, train.inputs, Limits.of(train.inputs).clip(train.inputs))
    inputs = tamed[added]
    if balance is Balance.SMOTE:
        features = Features().fit(train.inputs, train.levels, train.contents)
        partners = [
            rows[_partners(features.transform(train.inputs[rows], train.contents), at, rng)]
            if len(at)
            else at
            for rows, at in zip(members, copied, strict=True)
        ]
        inputs = _between(inputs, tamed[np.concatenate(partners)], train.levels, rng)
    return _extended(train, [inputs], train.labels[added])


def _partners(points: Floats, chosen: Ints, rng: np.random.Generator) -> Ints:
    """For each chosen point, one of its nearest others at random."""
    count = min(_SMOTE_NEIGHBOURS + 1, len(points))
    nearest = [
        found[np.flatnonzero(np.diff(query, prepend=-1))[:, None] + np.arange(count)]
        for query, found, _ in near_pairs(points, points, count)
    ]
    return np.concatenate(nearest)[chosen, rng.integers(min(1, count - 1), count, len(chosen))]


def _between(first: Floats, second: Floats, levels: Ints, rng: np.random.Generator) -> Floats:
    """A point on the line between two rows. Categories and gaps come from the nearer one.

    x = a + u (b − a), with u uniform on [0, 1). Chawla, Bowyer, Hall and Kegelmeyer, "SMOTE",
    Journal of Artificial Intelligence Research 16 (2002). Both have shape (rows, columns).
    """
    way = rng.random((len(first), 1))
    mixed, nearer = first + way * (second - first), np.where(way < 0.5, first, second)
    return np.where((levels != 0) | np.isnan(mixed), nearer, mixed)
