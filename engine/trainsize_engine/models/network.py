"""A Bayesian network: naive Bayes with a learnt tree of links between the inputs.

Friedman, Geiger and Goldszmidt, "Bayesian Network Classifiers", Machine Learning 29 (1997).
"""

from collections.abc import Callable

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.dataset.classes import quantile_edges
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Predict, Values, softmax

_MOST_LEVELS = 32
_MOST_LINKED_LEVELS = 1200  # the search for links takes the square of this


def fit_network(train: Examples, values: Values, seed: int) -> Predict:
    coders = [
        _coder(column, levels, int(values["bins"]))
        for column, levels in zip(train.inputs.T, train.levels, strict=True)
    ]

    def discrete(inputs: Floats) -> Ints:
        return np.column_stack([code(c) for (code, _), c in zip(coders, inputs.T, strict=True)])

    spans = np.array([span for _, span in coders])
    rows = np.eye(train.classes)[train.labels]
    predict = learn_network(discrete(train.inputs), spans, rows, values["smoothing"])
    return lambda inputs: predict(discrete(inputs))


def learn_network(
    codes: Ints, spans: Ints, counts: Floats | Ints, smoothing: float
) -> Callable[[Ints], Floats]:
    """`counts` says how often each row of codes was seen in each class."""
    parents = _parents(codes, spans, counts)
    tables = []
    for child, parent in enumerate(parents):
        own = _tally(codes[:, child], spans[child], counts)
        seen = own.sum(axis=1, keepdims=True) > 0
        alone = seen * (own + smoothing) / (own.sum(axis=0) + smoothing * seen.sum())
        table = alone[None]
        if parent >= 0:
            pairs = codes[:, parent] * spans[child] + codes[:, child]
            joint = _tally(pairs, spans[parent] * spans[child], counts)
            joint = joint.reshape(spans[parent], spans[child], -1)
            # Where a parent's value is rare, lean on the table without it.
            table = (joint + 5 * smoothing * alone) / (
                joint.sum(axis=1, keepdims=True) + 5 * smoothing
            )
        tables.append(np.log(np.where(seen, table, 1)))
    prior = np.log(np.maximum(counts.sum(axis=0), 1e-300))

    def predict(asked: Ints) -> Floats:
        scores = np.tile(prior, (len(asked), 1))
        for child, (parent, table) in enumerate(zip(parents, tables, strict=True)):
            scores += table[asked[:, parent] if parent >= 0 else 0, asked[:, child]]
        return softmax(scores)

    return predict


def _coder(column: Floats, levels: int, bins: int) -> tuple[Callable[[Floats], Ints], int]:
    """Numbers are cut at the training quantiles, and rare categories share one code."""
    if not levels:
        edges = np.append(quantile_edges(column, bins), np.inf)
        return lambda values: np.searchsorted(edges, values), len(edges) + 1
    counts = np.bincount(column.astype(np.intp), minlength=levels)
    code = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _MOST_LEVELS)
    return lambda values: code[values.astype(np.intp)], min(levels, _MOST_LEVELS + 1)


def _tally(codes: Ints, span: int, counts: Floats | Ints) -> Floats:
    return np.column_stack([np.bincount(codes, weights, span) for weights in counts.T])


def _parents(codes: Ints, spans: Ints, counts: Floats | Ints) -> Ints:
    """The tree with the most information between inputs, given the class. -1 is no parent."""
    linked = np.arange(len(spans))
    if spans.sum() > _MOST_LINKED_LEVELS:
        telling = [_information(_tally(codes[:, at], spans[at], counts)) for at in linked]
        linked = np.argsort(telling)[::-1]
        linked = linked[spans[linked].cumsum() <= _MOST_LINKED_LEVELS]
    starts = spans[linked].cumsum() - spans[linked]
    information = np.zeros((len(linked), len(linked)))
    for weights in counts.T:
        rows = np.flatnonzero(weights)
        pairs = np.zeros((spans[linked].sum(),) * 2)
        for block in np.array_split(rows, len(rows) // 4096 + 1):
            hot = np.zeros((len(block), len(pairs)), np.float32)
            hot[np.arange(len(block))[:, None], codes[block][:, linked] + starts] = 1
            pairs += hot.T @ (hot * weights[block, None].astype(np.float32))
        expected = np.outer(np.diag(pairs), np.diag(pairs)) / max(weights.sum(), 1)
        terms = scipy.special.rel_entr(pairs, expected)
        information += np.add.reduceat(np.add.reduceat(terms, starts, axis=0), starts, axis=1)

    # Prim's algorithm. Rounding keeps ties from hanging on the order of the sums.
    information = information.round(6)
    parents, nearest = np.full(len(spans), -1), np.zeros(len(linked), np.intp)
    outside = np.arange(len(linked)) > 0
    while outside.any():
        strength = np.where(outside, information[nearest, np.arange(len(linked))], -np.inf)
        joined = int(strength.argmax())
        parents[linked[joined]], outside[joined] = linked[nearest[joined]], False
        nearest[information[joined] > strength] = joined
    return parents


def _information(table: Floats) -> float:
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(scipy.special.rel_entr(table, expected).sum())
