"""Rows shuffled into a ring, of which every stretch is a stratified random sample.

Folds, hold-outs and nested training samples are all stretches of one ring. A stretch begins
and ends between units, so a subject is never parted.
"""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Ints


@dataclass(frozen=True, eq=False)
class Ring:
    """`order` lists the rows. Unit u takes the places from `starts[u]` to `starts[u + 1]`."""

    order: Ints
    starts: Ints

    @property
    def units(self) -> int:
        return len(self.starts) - 1

    def rows(self, first: int, last: int) -> Ints:
        """The rows of units `first` to `last`, the latter left out. Both may pass the end."""
        return self.order.take(np.arange(self._place(first), self._place(last)), mode="wrap")

    def after(self, first: int, rows: float) -> int:
        """The unit that ends the stretch from `first` with about this many rows."""
        turns, place = divmod(self._place(first) + rows, len(self.order))
        unit = int(np.searchsorted(self.starts, place))
        if unit and place - self.starts[unit - 1] < self.starts[unit] - place:
            unit -= 1
        return max(int(turns) * self.units + unit, first + 1)

    def cuts(self, parts: int) -> list[int]:
        """The units at which to cut the ring into parts of about equal rows, none empty."""
        cuts = [0]
        for done in range(1, parts):
            wanted = done * len(self.order) / parts - self._place(cuts[-1])
            cuts.append(min(self.after(cuts[-1], max(wanted, 0)), self.units - parts + done))
        return [*cuts, self.units]

    def _place(self, unit: int) -> int:
        turns, unit = divmod(unit, self.units)
        return turns * len(self.order) + int(self.starts[unit])


def shuffle_ring(labels: Ints, units: Ints | None, rng: np.random.Generator) -> Ring:
    """`units` must number the units from 0 without gaps."""
    if units is None:
        return Ring(_interleaved(labels, rng), np.arange(len(labels) + 1))
    # A unit with mixed classes counts toward its rarest one.
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    strata = np.full(int(units.max()) + 1, len(rarity))
    np.minimum.at(strata, units, rarity[labels])
    unit_order = _interleaved(strata, rng)
    place = np.empty_like(unit_order)
    place[unit_order] = np.arange(len(unit_order))
    sizes = np.bincount(units)[unit_order]
    return Ring(np.argsort(place[units], kind="stable"), np.concatenate([[0], sizes.cumsum()]))


def _interleaved(strata: Ints, rng: np.random.Generator) -> Ints:
    """A random order in which each stratum is evenly spaced."""
    shuffled = rng.permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled].astype(np.int16), kind="stable")]
    places = [(np.arange(size) + rng.random()) / size for size in np.bincount(strata) if size]
    return by_stratum[np.argsort(np.concatenate(places), kind="stable")]
