"""Clusters of texts or pictures, which stand in a cell where a number's range would."""

import warnings
from weakref import WeakKeyDictionary

import numpy as np
import scipy

from trainsize_engine.core.arrays import Ints, stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.features.contents import Coding, contents_of
from trainsize_engine.reading.table import Column

_WIDTH, _MOST_FITTED, _ROUNDS = 30, 4000, 20
_known: WeakKeyDictionary[Dataset, dict[tuple[str, int], Ints]] = WeakKeyDictionary()


def clusters(dataset: Dataset, column: Column, count: int) -> Ints:
    """Each label's cluster, and `count` for a gap: k-means on principal components."""
    known = _known.setdefault(dataset, {})
    if (column.name, count) not in known:
        (contents,) = finish(contents_of(dataset.table, [column]))
        rng, codes = stream(0), np.arange(column.distinct)
        some = rng.permutation(codes)[:_MOST_FITTED]
        coding = Coding.of(contents, some, as_words=False, width=_WIDTH)
        blocks = np.array_split(codes, len(codes) // 10_000 + 1)
        points = np.concatenate([coding.transform(contents, block) for block in blocks])
        points = np.c_[
            points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9), np.ones(len(points))
        ]
        with warnings.catch_warnings(action="ignore"):  # of a cluster that came out empty
            centres, _ = scipy.cluster.vq.kmeans2(points[some], points[some[:count]], _ROUNDS)
        known[column.name, count] = np.append(scipy.cluster.vq.vq(points, centres)[0], count)
    return known[column.name, count]
