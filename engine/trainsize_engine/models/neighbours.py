"""Nearest neighbours. Rows tied at the last neighbour's distance all vote."""

from collections.abc import Iterator

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, distinct_rows
from trainsize_engine.features.encoding import Encoder
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Predict, Values

_BLOCK = 1 << 20  # distances held at once
_SLAB = 1 << 13  # points met at once, so that their distances stay in the cache
TIE = 2e-5  # what float32 rounding can put between equal distances of scaled rows


def fit_neighbours(train: Examples, values: Values, seed: int) -> Predict:
    encoder = Encoder(train)
    # Equal rows are one point with a count for each class.
    firsts, point = distinct_rows(train.inputs)
    counts = np.bincount(
        point * train.classes + train.labels, minlength=len(firsts) * train.classes
    )
    points = encoder.dense(train.inputs[firsts])

    def predict(inputs: Floats) -> Floats:
        asked, answer = distinct_rows(inputs)
        return vote(
            encoder.dense(inputs[asked]),
            points,
            counts.reshape(-1, train.classes),
            int(neighbour_count(values["neighbours"], len(train.labels))),
        )[answer]

    return predict


def neighbour_count(wanted: float, rows: int | Floats) -> Ints:
    """At most half of the rows: if all of them voted, every answer would be the same."""
    return np.asarray(np.clip(rows // 2, 1, wanted), np.intp)


def vote(queries: Floats, points: Floats, counts: Ints, neighbours: int) -> Floats:
    """Each query's class shares among its neighbours, given each point's rows per class."""
    votes = []
    weights = counts.sum(axis=1)
    for query, found, distance in near_pairs(queries, points, neighbours):
        # Keep the points up to the distance at which enough rows have been met.
        starts = np.flatnonzero(np.diff(query, prepend=-1))
        met = weights[found].cumsum()
        enough = np.searchsorted(met, met[starts] - weights[found[starts]] + neighbours)
        last = np.minimum(enough, np.append(starts[1:], len(query)) - 1)
        voting = distance <= distance[last][query] + TIE
        votes.append(np.add.reduceat(counts[found] * voting[:, None], starts))
    total = np.concatenate(votes)
    shares: Floats = total / total.sum(axis=1, keepdims=True)
    return shares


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
        target[:-1, : len(own)], target[-1, : len(own)] = (
            -2 * own.T,
            np.einsum("ij,ij->i", own, own),
        )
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
