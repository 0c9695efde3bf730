"""Which columns say much the same as each other."""

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.jobs import Job, Update

CLOSE = 0.8
_MOST_LEVELS = 20
_BLOCK = 500


def related_groups(columns: Floats, levels: Ints, sources: Ints) -> Job[Ints]:
    """A number for each column, shared with those that are closely related to it or to them.

    Columns with one number in `sources` always share it. Closeness is Spearman's correlation, the
    correlation ratio or Cramér's V, by the columns' kinds. Each is √(‖AᵀB‖² / min(a, b)) for bases
    A and B of a and b dimensions, less the ab/n of chance (Bergsma, 2013).
    """
    bases = [*map(basis, columns.T, levels)]
    widths = np.array([own.shape[1] for own in bases])
    dimensions, starts = np.maximum(widths - 1, 1), np.append(0, widths.cumsum())
    every = np.hstack(bases, dtype=np.float32)
    _, firsts, source = np.unique(sources, return_index=True, return_inverse=True)
    links = [np.array([np.arange(len(levels)), firsts[source]])]
    for first in range(0, len(levels), _BLOCK):
        yield Update(first / len(levels), "Looking for related columns")
        last, start = min(first + _BLOCK, len(levels)), starts[first]
        shared = np.square(every[:, start : starts[last]].T @ every[:, start:])
        if widths.max() > 1:
            shared = np.add.reduceat(shared, starts[first:last] - start, axis=0)
            shared = np.add.reduceat(shared, starts[first:-1] - start, axis=1)
        pairs = np.array(np.nonzero(shared >= CLOSE**2))
        ours, theirs = dimensions[pairs + first]
        chance, most = ours * theirs / len(columns), np.minimum(ours, theirs)
        is_close = shared[*pairs] - chance >= CLOSE**2 * np.maximum(most - chance, 0.5)
        links.append(pairs[:, is_close] + first)
    ends = np.hstack(links)
    graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (len(levels),) * 2)
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def basis(column: Floats, levels: int) -> Floats:
    """(rows, width) Q, of which QQᵀ projects on a number's ranks or on a category's values."""
    if levels < 0:  # texts and pictures are like no other column
        return np.zeros((len(column), 1))
    _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if levels:
        codes = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _MOST_LEVELS)[codes]
        members = np.eye(codes.max() + 1)[codes]
        return np.asarray((members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0)))
    is_known = ~np.isnan(column)
    ranks = np.where(is_known, (counts.cumsum() - counts / 2)[codes] - is_known.sum() / 2, 0)
    return np.asarray(ranks[:, None] / (np.linalg.norm(ranks) or 1))


def links_to_class(columns: Floats, levels: Ints, labels: Ints) -> Floats:
    """How much each column says of the class on its own, beyond chance. Shape (columns,)."""
    classes, found = basis(labels.astype(float), 1), np.empty(len(levels))
    for at, own in enumerate(map(basis, columns.T, levels)):
        chance = max(own.shape[1] - 1, 1) * (classes.shape[1] - 1) / len(labels)
        found[at] = np.square(own.T @ classes).sum() - chance if levels[at] >= 0 else np.inf
    return found
