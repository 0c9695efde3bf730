"""Nearest neighbours. Rows tied at the last neighbour's distance all vote."""

from collections.abc import Iterator

import numpy as np

from trainsize_engine.arrays import Floats, Ints, distinct_rows
from trainsize_engine.learning.encoding import Encoder
from trainsize_engine.learning.models.base import Predict, Values
from trainsize_engine.learning.problem import Examples

_BLOCK = 1 << 21  # distances held at once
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
            int(values["neighbours"]),
        )[answer]

    return predict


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
    find, and only the `count` best bundles need a closer look.
    """
    count = min(count, len(points))
    depth = int(np.clip(np.sqrt(len(points) / count / 4), 1, 32))
    bundles = -(-len(points) // depth)
    # |q - p|² = |q|² - 2 q·p + |p|² comes from one product. Padding lies out of reach.
    targets = np.zeros((points.shape[1] + 1, depth * bundles), np.float32)
    targets[:-1, : len(points)] = -2 * points.T
    targets[-1, : len(points)] = np.einsum("ij,ij->i", points, points)
    targets[-1, len(points) :] = 1e30
    step = int(np.clip(_BLOCK // targets.shape[1], 64, 1024))
    buffer = np.empty((min(step, len(queries)), targets.shape[1]), np.float32)
    for start in range(0, len(queries), step):
        block = queries[start : start + step]
        block = np.hstack([block, np.ones((len(block), 1), np.float32)])
        distances = np.matmul(block, targets, out=buffer[: len(block)])
        nearest = distances.reshape(len(block), depth, bundles).min(axis=1)
        limit = np.partition(nearest, count - 1, axis=1)[:, count - 1] + np.float32(TIE)
        query, bundle = np.divmod(np.flatnonzero(nearest <= limit[:, None]), bundles)
        places = (query * targets.shape[1] + bundle)[:, None] + bundles * np.arange(depth)
        places = places[distances.take(places) <= limit[query, None]]
        query, found = np.divmod(places, targets.shape[1])
        distance = distances.take(places)
        order = np.argsort(distance)
        order = order[np.argsort(query[order].astype(np.int16), kind="stable")]
        yield query[order], found[order], distance[order]
