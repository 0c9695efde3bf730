"""Which columns say much the same as each other, and whether any says something of the class."""

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.jobs import Job, Update

CLOSE = 0.8
_MOST_LEVELS = 20
_BLOCK = 500
_SHUFFLES, _SHUFFLED_CELLS = 2000, 2**22
_STRAIGHT, _BENT = 3, 1  # the χ² that a telling column is expected to add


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


def class_link_p(columns: Floats, levels: Ints, labels: Ints) -> Job[float]:
    """How often shuffled classes are as closely linked to the columns as the real ones.

    Each column's ranks, their square, or its categories have a score statistic χ² with d degrees of
    freedom, and the Bayes factor B = (1 + g)^(−d/2) · exp(χ²g / 2(1 + g)). The test is of
    Σ log(1 − π + πB), with π for three telling ones. So it sees one strong column and many faint
    ones alike, and needs no rows held out.
    """
    classes, rows = basis(labels.astype(float), 1).astype(np.float32), np.arange(len(labels))
    orders = np.vstack([rows, stream(0).permuted(np.tile(rows, (_SHUFFLES - 1, 1)), axis=1)])
    stretches = np.array_split(orders, classes.size * _SHUFFLES // _SHUFFLED_CELLS + 1)
    share = min(0.3, 3 / (len(levels) + np.count_nonzero(levels == 0)))
    evidence = np.zeros(_SHUFFLES)
    for first in range(0, len(levels), 100):
        yield Update(first / len(levels), "Looking for a link to the class")
        own = zip(columns.T[first : first + 100], levels[first:], strict=False)
        bases, expected = zip(*(term for each in own for term in _terms(*each)), strict=True)
        widths, every = np.array([b.shape[1] for b in bases]), np.hstack(bases, dtype=np.float32)
        squares = np.hstack(
            [np.square(np.tensordot(every.T, classes[some.T], 1)).sum(axis=2) for some in stretches]
        )
        squares = np.add.reduceat(squares, widths.cumsum() - widths)
        df = np.maximum(widths - 1, 1)[:, None] * (classes.shape[1] - 1)
        chi_square = df * squares / (squares[:, 1:].mean(axis=1, keepdims=True) + 1e-12)
        g = np.array(expected)[:, None] / np.where(widths[:, None] > 1, np.sqrt(df), 1)
        log_factors = (chi_square * g / (1 + g) - df * np.log1p(g)) / 2
        evidence += np.logaddexp(np.log1p(-share), np.log(share) + log_factors).sum(axis=0)
    return float(np.mean(evidence >= evidence[0] - 1e-6))


def _terms(column: Floats, levels: int) -> list[tuple[Floats, int]]:
    straight = basis(column, levels)
    if levels or len(np.unique(straight)) < 4:
        return [(straight, _STRAIGHT)]
    bent = straight**2 - np.mean(straight**2)
    return [(straight, _STRAIGHT), (bent - straight * np.vdot(straight, bent), _BENT)]
