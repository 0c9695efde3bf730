"""A Bayesian network: naive Bayes with a learnt tree of links between the inputs.

Friedman, Geiger and Goldszmidt, "Bayesian Network Classifiers", Machine Learning 29 (1997).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.classes import quantile_edges
from trainsize_engine.features.encoding import UNCHANGED
from trainsize_engine.models.classifier import Classifier, Rule, softmax
from trainsize_engine.models.naive_bayes import log_likelihoods

_MOST_LEVELS = 32
_MOST_LINKED_LEVELS = 1200  # the search for links takes the square of this


class BayesNet(Classifier):
    """Numbers are cut at the training quantiles, and rare categories share one code."""

    features = UNCHANGED

    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        codings: list[Any] = []
        spans = np.minimum(self.encoder_.levels, _MOST_LEVELS + 1)
        for at, (column, levels) in enumerate(zip(encoded.T, self.encoder_.levels, strict=True)):
            if levels:
                counts = np.bincount(column.astype(np.intp), minlength=levels)
                coding = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), _MOST_LEVELS)
            else:
                coding = np.append(quantile_edges(column, int(self.values["bins"])), np.inf)
                spans[at] = len(coding) + 1
            codings.append(coding)
        members = np.eye(labels.max() + 1)[labels]
        network = Network.of(_codes(encoded, codings), spans, members, self.values["smoothing"])
        return CodedNetwork(tuple(codings), network)


@stored("parents log_prior log_tables", eq=False)
class Network:
    """P(c | x) ∝ n_c Π_j P(x_j | parent of x_j, c), learnt from counts."""

    parents: Ints
    log_prior: Floats
    log_tables: tuple[Floats, ...]

    @classmethod
    def of(cls, codes: Ints, spans: Ints, counts: Floats, smoothing: float) -> "Network":
        """P(v | u, c) = (n_uvc + 5α P(v | c)) / (n_uc + 5α), for a parent's value u.

        So where u is rare, it leans on the table without it. `codes` has shape (rows, columns),
        with values below `spans`, and `counts`, of shape (rows, classes), says how often each row
        was seen in each class.
        """
        parents, log_tables = _parents(codes, spans, counts), []
        for child, parent in enumerate(parents):
            own = _tally(codes[:, child], spans[child], counts)
            table = np.exp(log_likelihoods(own, smoothing))[None]
            if parent >= 0:
                pairs = codes[:, parent] * spans[child] + codes[:, child]
                joint = _tally(pairs, spans[parent] * spans[child], counts).reshape(-1, *own.shape)
                weight = 5 * smoothing
                table = (joint + weight * table) / (joint.sum(axis=1, keepdims=True) + weight)
            log_tables.append(np.where(own.any(axis=1, keepdims=True), np.log(table), 0))
        return cls(parents, np.log(np.maximum(counts.sum(axis=0), 1e-300)), tuple(log_tables))

    def probabilities(self, codes: Ints) -> Floats:
        scores = np.tile(self.log_prior, (len(codes), 1))
        for child, (parent, table) in enumerate(zip(self.parents, self.log_tables, strict=True)):
            scores += table[codes[:, parent] if parent >= 0 else 0, codes[:, child]]
        return softmax(scores)


@stored("codings network", eq=False, tag="network")
class CodedNetwork(Rule):
    """`codings` holds, for each column, the edges of its ranges or the code of each category."""

    codings: tuple[Floats | Ints, ...]
    network: Network

    def probabilities(self, encoded: Any) -> Floats:
        return self.network.probabilities(_codes(encoded, self.codings))


def _codes(encoded: Floats, codings: Sequence[Floats | Ints]) -> Ints:
    each = zip(encoded.T, codings, strict=True)
    return np.transpose(
        [by.searchsorted(x) if by.dtype.kind == "f" else by[x.astype(int)] for x, by in each]
    )


def _tally(codes: Ints, span: int, counts: Floats | Ints) -> Floats:
    return np.column_stack([np.bincount(codes, weights, span) for weights in counts.T])


def _parents(codes: Ints, spans: Ints, counts: Floats | Ints) -> Ints:
    """Each column's parent, or -1, in the tree with the greatest Σ I(X_i; X_j | class)."""
    linked = np.arange(len(spans))
    if spans.sum() > _MOST_LINKED_LEVELS:
        telling = [_information(_tally(codes[:, at], spans[at], counts)).sum() for at in linked]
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
        terms = _information(pairs)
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


def _information(table: Floats) -> Floats:
    """The terms n_ij log(n_ij n / (n_i n_j)), whose sum is n times the mutual information."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / max(table.sum(), 1)
    return scipy.special.rel_entr(table, expected)
