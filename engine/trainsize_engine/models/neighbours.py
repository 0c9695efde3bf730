"""Nearest neighbours. Rows tied at the last neighbour's distance all vote."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, distinct_rows
from trainsize_engine.core.stored import stored
from trainsize_engine.features.encoding import DENSE_LEVELS
from trainsize_engine.models.classifier import Rule
from trainsize_engine.models.leave_one_out import LeavesOneOut

_BLOCK = 1 << 20  # distances held at once
_SLAB = 1 << 13  # points met at once, so that their distances stay in the cache
TIE = 2e-5  # what float32 rounding can put between equal distances of scaled rows


@stored("points counts neighbours", eq=False, tag="neighbours")
class Voters(Rule):
    """P(c | x) is the proportion of class c among the k rows nearest to x, by Euclidean distance.

    Equal rows are one of the `points`. `counts` has shape (points, classes).
    """

    points: Floats
    counts: Ints
    neighbours: int

    def probabilities(self, encoded: Any) -> Floats:
        asked, answer = distinct_rows(encoded)
        pairs = near_pairs(encoded[asked], self.points, self.neighbours)
        votes = [vote(query, far, self.counts[at], self.neighbours) for query, at, far in pairs]
        return np.concatenate(votes)[answer]


class Neighbours(LeavesOneOut):
    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        (firsts, point), classes = distinct_rows(encoded), labels.max() + 1
        counts = np.bincount(point * classes + labels, minlength=len(firsts) * classes)
        count = int(neighbour_count(self.values["neighbours"], len(labels)))
        return Voters(encoded[firsts], counts.reshape(-1, classes), count)

    def _without_each(self, powers: Floats, others: Floats, labels: Ints, rows: Ints) -> Floats:
        """Without a row, its numbers have another variance, and gaps another mean."""
        if self.levels.max() > DENSE_LEVELS:  # it may also change which values have a column
            return np.full((len(rows), labels.max() + 1), np.nan)
        known, z, squares = powers
        mean, variance = self._scale_without(powers, rows)
        x = np.where(known[rows], z[rows], mean)
        # Squared distances, less a constant of the asked row. The rest of the features are 0 or 1.
        asked = np.hstack([-2 * x / variance, 1 / variance, mean * (mean - 2 * x) / variance])
        distances = asked @ np.hstack([z, squares, 1 - known]).T
        distances += (1 - 2 * others[rows]) @ others.T
        distances[np.arange(len(rows)), rows] = np.inf
        count = int(neighbour_count(self.values["neighbours"], len(labels) - 1))
        is_near = distances <= np.partition(distances, count - 1)[:, count - 1, None] + TIE
        query, found = np.divmod(np.flatnonzero(is_near), len(labels))
        found = found[np.lexsort((distances[query, found], query))]
        members = np.eye(labels.max() + 1)[labels[found]]
        return vote(query, distances[query, found], members, count)


def neighbour_count(wanted: float, rows: int | Floats) -> Ints:
    """At most half of the rows: if all of them voted, every answer would be the same."""
    return np.asarray(np.clip(rows // 2, 1, wanted), np.intp)


def vote(
    query: Ints, distance: Floats | Ints, counts: Floats | Ints, neighbours: int | Ints
) -> Floats:
    """Class proportions among the rows within the least distance that holds `neighbours` rows.

    `query` and `distance` have shape (pairs,), ordered by query and then by distance. `counts`
    has the rows at each, with shape (..., pairs, classes). The result is (..., queries, classes).
    """
    starts, rows = np.flatnonzero(np.diff(query, prepend=-1)), np.einsum("...c->...", counts)
    nearer = rows.cumsum(axis=-1) - rows
    is_needed = nearer - nearer[..., starts[query]] < neighbours
    reach = np.maximum.reduceat(np.where(is_needed, distance, -np.inf), starts, axis=-1)
    is_voting = distance <= reach[..., query] + TIE
    votes = np.add.reduceat(np.where(is_voting[..., None], counts, 0), starts, axis=-2)
    return np.asarray(votes / votes.sum(axis=-1, keepdims=True))


def near_pairs(queries: Floats, points: Floats, count: int) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each block of queries, pairs that include every query's `count` nearest points.

    Yields the query's place in its block, the point, and their squared distance less a constant
    of the query, ordered by query and then by distance.

    Points are dealt into bundles. The nearest member of each bundle takes one fast pass to
    find, and only bundles among the `count` best so far need a closer look.
    """
    count = min(count, len(points))
    slabs = np.array_split(np.arange(len(points)), -(-len(points) // max(_SLAB, 8 * count)))
    depth = int(np.clip(np.sqrt(len(points) / count / 4), 1, min(32, len(slabs[-1]) // count)))
    bundles = -(-len(slabs[0]) // depth)
    width = depth * bundles
    # |q - p|² = |q|² - 2 q·p + |p|² comes from one product. Padding lies out of reach.
    targets = np.zeros((len(slabs), points.shape[1] + 1, width), np.float32)
    targets[:, -1] = 1e30
    for target, slab in zip(targets, slabs, strict=True):
        own = points[slab[0] : slab[-1] + 1]
        target[:-1, : len(own)] = -2 * own.T
        target[-1, : len(own)] = np.einsum("ij,ij->i", own, own)
    step = int(np.clip(_BLOCK // width, 64, 1024))
    buffer = np.empty((min(step, len(queries)), width), np.float32)
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        block = np.hstack([block, np.ones((len(block), 1), np.float32)])
        best, pairs = np.empty((len(block), 0), np.float32), []
        for target, slab in zip(targets, slabs, strict=True):
            distances = np.matmul(block, target, out=buffer[: len(block)])
            nearest = distances.reshape(len(block), depth, bundles).min(axis=1)
            best = np.partition(np.hstack([best, nearest]), count - 1, axis=1)[:, :count]
            limit = best[:, -1] + np.float32(TIE)
            query, bundle = np.divmod(np.flatnonzero(nearest <= limit[:, None]), bundles)
            places = (query * width + bundle)[:, None] + bundles * np.arange(depth)
            places = places[distances.take(places) <= limit[query, None]]
            pairs.append((places // width, places % width + slab[0], distances.take(places)))
        query, found, distance = map(np.concatenate, zip(*pairs, strict=True))
        order = np.flatnonzero(distance <= limit[query])
        order = order[np.argsort(distance[order])]
        order = order[np.argsort(query[order].astype(np.int16), kind="stable")]
        yield query[order], found[order], distance[order]
