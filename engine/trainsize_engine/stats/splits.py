"""Rows shuffled into a ring, of which every stretch is a stratified random sample.

Folds, hold-outs and nested training samples are all stretches of one ring. A stretch begins
and ends between groups, so a subject is never parted.
"""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Ints


@dataclass(frozen=True, eq=False)
class Ring:
    """`order` lists the rows. Group g takes the places `starts[g]` to `starts[g + 1]`."""

    order: Ints
    starts: Ints

    @property
    def groups(self) -> int:
        return len(self.starts) - 1

    def rows(self, first: int, last: int) -> Ints:
        """The rows of groups `first` to `last`, the latter left out. Both may pass the end."""
        return self.order.take(np.arange(self._place(first), self._place(last)), mode="wrap")

    def after(self, first: int, rows: float) -> int:
        """The group that ends the stretch from `first` with about this many rows."""
        turns, place = divmod(self._place(first) + rows, len(self.order))
        group = int(np.searchsorted(self.starts, place))
        if group and place - self.starts[group - 1] < self.starts[group] - place:
            group -= 1
        return max(int(turns) * self.groups + group, first + 1)

    def cuts(self, parts: int) -> list[int]:
        """The groups at which to cut the ring into parts of about equal rows, none empty."""
        cuts = [0]
        for done in range(1, parts):
            wanted = done * len(self.order) / parts - self._place(cuts[-1])
            cuts.append(min(self.after(cuts[-1], max(wanted, 0)), self.groups - parts + done))
        return [*cuts, self.groups]

    def _place(self, group: int) -> int:
        turns, group = divmod(group, self.groups)
        return turns * len(self.order) + int(self.starts[group])


def shuffle_ring(labels: Ints, groups: Ints | None, rng: np.random.Generator) -> Ring:
    """`groups` must number the groups from 0 without gaps."""
    if groups is None:
        return Ring(_interleaved(labels, rng), np.arange(len(labels) + 1))
    # A group with mixed classes counts toward its rarest one.
    rarity = np.argsort(np.argsort(np.bincount(labels), kind="stable"))
    strata = np.full(int(groups.max()) + 1, len(rarity))
    np.minimum.at(strata, groups, rarity[labels])
    group_order = _interleaved(strata, rng)
    place = np.empty_like(group_order)
    place[group_order] = np.arange(len(group_order))
    sizes = np.bincount(groups)[group_order]
    return Ring(np.argsort(place[groups], kind="stable"), np.concatenate([[0], sizes.cumsum()]))


def _interleaved(strata: Ints, rng: np.random.Generator) -> Ints:
    """A random order in which each stratum is evenly spaced."""
    shuffled = rng.permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled].astype(np.int16), kind="stable")]
    places = [(np.arange(size) + rng.random()) / size for size in np.bincount(strata) if size]
    return by_stratum[np.argsort(np.concatenate(places), kind="stable")]
