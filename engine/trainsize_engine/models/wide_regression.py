"""Logistic regression on words or embeddings, with the penalty that held-out rows favour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.memory import give_back
from trainsize_engine.core.stored import stored
from trainsize_engine.features.encoding import Features
from trainsize_engine.features.problem import stratified_sample
from trainsize_engine.models.classifier import Classifier, Rule, from_log_odds
from trainsize_engine.models.likeness import Likeness
from trainsize_engine.models.shrinkage import inverse_root
from trainsize_engine.models.wide_solver import WideSolver

_FLEXIBILITIES = (1, 5, 25, 125)
_USUAL, _FEWEST_TO_HOLD, _MOST_HELD = 25, 60, 1000
_TOLERANCE, _MANY_ROWS = 2e-3, 30_000
_EVENNESS = 10  # how far the whitening of embeddings is drawn toward none
# The weights of the regression's log-odds and of the likeness. The first is the usual one.
_BLENDS = ((0.7, 6.0), (0.5, 12.0), (1.0, 0.0))


@stored(
    "weights intercepts likeness likeness_block likeness_weight", eq=False, tag="wide-regression"
)
class BlockRegression(Rule):
    """The log-odds are the sum of each block times its weights, and of one block's likeness."""

    weights: tuple[Floats, ...]
    intercepts: Floats
    likeness: Likeness | None = None
    likeness_block: int = 0
    likeness_weight: float = 0.0

    def probabilities(self, encoded: Any) -> Floats:
        parts = (block @ own for block, own in zip(encoded, self.weights, strict=True))
        log_odds = sum(parts, self.intercepts).astype(np.float64)
        if self.likeness:
            log_odds += self.likeness_weight * self.likeness.log_odds(encoded[self.likeness_block])
        return from_log_odds(log_odds)


class OnEmbeddings(Classifier):
    """A text without embeddings is read as words."""

    features = Features(reads="embeddings")

    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        return on_blocks(encoded, labels, self.values["c"], self.seed, uses_likeness=True)


class OnWords(OnEmbeddings):
    features = Features(reads="words")


def on_blocks(
    encoded: Sequence[Any], labels: Ints, flexibility: float, seed: int, uses_likeness: bool = False
) -> BlockRegression:
    """The first block has the other inputs, which are scaled to weigh about as much as a text.

    A held-out fifth picks C, unless it is given, and the weight of the first embeddings' likeness.
    """
    if len(labels) > _MANY_ROWS:
        give_back()  # what the features step and earlier fits have left
    embedded = [at for at, own in enumerate(encoded) if at and isinstance(own, np.ndarray)]
    scale = np.float32(min(0.3, max(encoded[0].shape[1], 1) ** -0.5))
    turns = {at: _whitening(encoded[at], labels) for at in embedded}
    solver = WideSolver([scale * encoded[0], *encoded[1:]], labels, turns)
    held = _held_out(labels, seed)
    uses_likeness = uses_likeness and bool(embedded)
    held_odds: Floats = np.empty(0)
    if len(held) and (uses_likeness or not flexibility):
        flexibility, held_odds = _best_flexibility(solver, labels, held, flexibility)
    solver.solve(flexibility or _USUAL, np.ones((len(labels), 1), np.float32), _TOLERANCE)
    weights, intercepts = solver.answer()
    weights[0] = scale * weights[0]
    if not uses_likeness:
        return BlockRegression(tuple(weights), intercepts)

    at, every = embedded[0], np.arange(len(labels))
    share, weight = _BLENDS[0]
    if len(held):
        rest = Likeness.of(encoded[at], turns[at], labels, np.delete(every, held))
        alike = rest.log_odds(encoded[at][held])
        share, weight = min(
            _BLENDS, key=lambda b: _loss(b[0] * held_odds + b[1] * alike, labels[held])
        )
    likeness = Likeness.of(encoded[at], turns[at], labels, every) if weight else None
    weights = [share * own for own in weights]
    return BlockRegression(tuple(weights), share * intercepts, likeness, at, weight)


def _held_out(labels: Ints, seed: int) -> Ints:
    """A fifth of the rows, but never all of a class."""
    size = min(len(labels) // 5, _MOST_HELD)
    if len(labels) < _FEWEST_TO_HOLD:
        return labels[:0]
    held, counts = stratified_sample(labels, size, stream(seed)), np.bincount(labels)
    return held[(counts > np.bincount(labels[held], minlength=len(counts)))[labels[held]]]


def _best_flexibility(
    solver: WideSolver, labels: Ints, held: Ints, given: float
) -> tuple[float, Floats]:
    """C, and the log-odds that it gives the `held` rows when they are not learnt from."""
    counted = np.ones((len(labels), 1), np.float32)
    counted[held] = 0
    best, least = (given, np.empty(0, np.float32)), np.inf
    for tried in (given,) if given else _FLEXIBILITIES:
        solver.solve(tried, counted, 4 * _TOLERANCE)
        log_odds = solver.scores[held] + solver.start
        if (loss := _loss(log_odds, labels[held])) > least - 0.002:
            break
        best, least = (tried, log_odds), loss
    return best


def _loss(log_odds: Floats, labels: Ints) -> float:
    return float(-np.log(0.001 + from_log_odds(log_odds)[np.arange(len(labels)), labels]).mean())


def _whitening(vectors: Floats, labels: Ints) -> Floats:
    """Damps the directions in which rows of one class differ (Hatch, Kajarekar and Stolcke, 2006).

    The rows then lie at a mean squared distance of 1 from their centre.
    """
    weights = (1 / np.bincount(labels)[labels]).astype(np.float32)
    means = scipy.sparse.csr_array((weights, (labels, np.arange(len(labels))))) @ vectors
    some = slice(None, None, len(vectors) // 10_000 + 1)
    apart = vectors[some] - means[labels[some]]
    scatter = (apart.T @ apart).astype(np.float64)
    scatter += (_EVENNESS * scatter.diagonal().mean() + 1e-6) * np.eye(len(scatter))
    turn = inverse_root(scatter).astype(np.float32)
    spread = (vectors[:: len(vectors) // 1000 + 1] @ turn).var(axis=0).sum()
    return np.asarray(turn / np.sqrt(spread) if spread > 1e-9 else turn)
