"""Logistic regression on words or embeddings, with the penalty that held-out rows favour."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.stored import stored
from trainsize_engine.features.encoding import Features
from trainsize_engine.features.problem import stratified_sample
from trainsize_engine.models.classifier import Classifier, Rule, from_log_odds, softmax
from trainsize_engine.models.shrinkage import inverse_root

_FLEXIBILITIES = (1, 5, 25, 125)
_USUAL, _FEWEST_TO_HOLD, _MOST_HELD = 25, 60, 1000
_MEMORY = 6
_CONSTANT = 0.1  # its column's square
_EVENNESS = 10  # how far the whitening of embeddings is drawn toward none


class _Solver:
    """Minimises Σ log-loss + ‖W‖²/2C by L-BFGS, for W = XᵀA with centred X.

    The unknowns A have a row for each training row, however many columns there are (Kimeldorf and
    Wahba, 1971). Each direction D travels with XXᵀD, so a step takes one pass each way over X. A
    constant column leaves the intercept all but free.
    """

    def __init__(self, blocks: Sequence[Any], labels: Ints) -> None:
        self.blocks, classes = blocks, labels.max() + 1
        self.targets = np.eye(classes, dtype=np.float32)[labels][:, int(classes == 2) :]
        self.duals, self.scores = np.zeros((2, *self.targets.shape), np.float32)
        shares = np.bincount(labels) / len(labels)
        self.start = np.log(shares[1:] / shares[0] if classes == 2 else shares).astype(np.float32)

    def weights(self, duals: Floats) -> list[Floats]:
        centred = duals - duals.mean(axis=0)
        return [block.T @ centred for block in self.blocks]

    def scores_of(self, duals: Floats) -> Floats:
        scores = sum(
            block @ own for block, own in zip(self.blocks, self.weights(duals), strict=True)
        )
        return np.asarray(scores - np.mean(scores, axis=0) + _CONSTANT * duals.sum(axis=0))

    def probabilities(self, scores: Floats) -> Floats:
        if scores.shape[1] > 1:
            return softmax(scores + self.start)
        return np.asarray(1 / (1 + np.exp(-(scores + self.start).clip(-60, 60))))

    def solve(self, flexibility: float, counted: Floats, tolerance: float) -> None:
        """Go on from the present answer. `counted` is 1 for each row to learn from, else 0."""
        history: deque[tuple[Floats, Floats, Floats, Floats, float]] = deque(maxlen=_MEMORY)
        last = None
        for _ in range(200):
            shares = self.probabilities(self.scores)
            slope = counted * (shares - self.targets) + self.duals / flexibility
            image = self.scores_of(slope)
            if last and (curve := float(np.vdot(last[0], image - last[3]))) > 0:
                history.append((last[0], last[1], slope - last[2], image - last[3], curve))
            way, moves = _direction(slope, image, history)
            descent = -float(np.vdot(slope, moves))
            if descent <= 0:
                return
            step = self._step(way, moves, flexibility, counted, descent, shares)
            self.duals += step * way
            self.scores += step * moves
            last = step * way, step * moves, slope, image
            if len(history) > 1 and step * descent < tolerance * counted.sum():
                return

    def _step(
        self,
        way: Floats,
        moves: Floats,
        flexibility: float,
        counted: Floats,
        descent: float,
        shares: Floats,
    ) -> float:
        """Newton's step along a line, halved until the slope there has not turned much."""
        pull = shares * moves
        bend = np.vdot(counted * pull, moves) - np.vdot(
            counted, pull.sum(axis=1, keepdims=True) ** 2
        )
        step = descent / max(float(bend + np.vdot(way, moves) / flexibility), 1e-12)
        for _ in range(20):
            errors = counted * (self.probabilities(self.scores + step * moves) - self.targets)
            slope = float(np.vdot(errors + (self.duals + step * way) / flexibility, moves))
            if slope < 0.5 * descent:
                break
            step *= max(descent / (descent + slope), 0.3)
        return step


def _direction(slope: Floats, image: Floats, history: Sequence[Any]) -> tuple[Floats, Floats]:
    """The two loops of L-BFGS (Nocedal, 1980), with inner products taken through XXᵀ."""
    way, moves, shares = -slope, -image, []
    for step, _, change, change_image, curve in reversed(history):
        shares.append(share := float(np.vdot(step, moves)) / curve)
        way, moves = way - share * change, moves - share * change_image
    if history:
        scale = history[-1][4] / max(float(np.vdot(history[-1][2], history[-1][3])), 1e-30)
        way, moves = scale * way, scale * moves
    for (step, step_image, change, _, curve), share in zip(history, reversed(shares), strict=True):
        rest = share - float(np.vdot(change, moves)) / curve
        way, moves = way + rest * step, moves + rest * step_image
    return way, moves


def wide_regression(
    blocks: Sequence[Any], labels: Ints, seed: int, flexibility: float = 0, tolerance: float = 2e-3
) -> tuple[list[Floats], Floats]:
    """Each block's weights, and the intercepts. Unless C is given, a held-out fifth picks it."""
    solver, every = _Solver(blocks, labels), np.ones((len(labels), 1), np.float32)
    if not flexibility and len(labels) >= _FEWEST_TO_HOLD:
        held = stratified_sample(labels, min(len(labels) // 5, _MOST_HELD), stream(seed))
        held = held[
            np.bincount(labels)[labels[held]]
            > np.bincount(labels[held], minlength=labels.max() + 1)[labels[held]]
        ]
        counted, least = every.copy(), np.inf
        counted[held] = 0
        for tried in _FLEXIBILITIES if len(held) else ():
            solver.solve(tried, counted, 4 * tolerance)
            errors = np.abs(solver.probabilities(solver.scores[held]) - solver.targets[held])
            loss = -np.log(1.001 - errors.max(axis=1)).mean()
            if loss > least - 0.002:
                break
            flexibility, least = tried, loss
    solver.solve(flexibility or _USUAL, every, tolerance)
    weights = solver.weights(solver.duals)
    scores = sum(block @ own for block, own in zip(blocks, weights, strict=True))
    return weights, solver.start + np.mean(solver.scores - scores, axis=0)


@stored("weights intercepts", eq=False, tag="wide-regression")
class BlockRegression(Rule):
    """The log-odds are the sum of each block times its weights."""

    weights: tuple[Floats, ...]
    intercepts: Floats

    def probabilities(self, encoded: Any) -> Floats:
        parts = (block @ own for block, own in zip(encoded, self.weights, strict=True))
        return from_log_odds(sum(parts, self.intercepts).astype(np.float64))


class OnEmbeddings(Classifier):
    """A text without embeddings is read as words."""

    features = Features(reads="embeddings")

    def _learn(self, encoded: Any, labels: Ints) -> Rule:
        return on_blocks(encoded, labels, self.values["c"], self.seed)


class OnWords(OnEmbeddings):
    features = Features(reads="words")


def on_blocks(
    encoded: Sequence[Any], labels: Ints, flexibility: float, seed: int
) -> BlockRegression:
    """The first block has the other inputs, which are scaled to weigh about as much as a text."""
    others, *contents = encoded
    scale = np.float32(min(0.3, max(others.shape[1], 1) ** -0.5))
    turns = [_whitening(own, labels) if isinstance(own, np.ndarray) else None for own in contents]
    blocks = [
        own if turn is None else own @ turn for own, turn in zip(contents, turns, strict=True)
    ]
    (first, *rest), intercepts = wide_regression(
        [scale * others, *blocks], labels, seed, flexibility
    )
    rest = [own if turn is None else turn @ own for own, turn in zip(rest, turns, strict=True)]
    return BlockRegression((scale * first, *rest), intercepts)


def _whitening(vectors: Floats, labels: Ints) -> Floats:
    """Damps the directions in which rows of one class differ (Hatch, Kajarekar and Stolcke, 2006).

    The rows then lie at a mean squared distance of 1 from their centre.
    """
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    apart = vectors - (members.T @ vectors / members.sum(axis=0)[:, None])[labels]
    scatter = (apart.T @ apart).astype(np.float64)
    scatter += (_EVENNESS * scatter.diagonal().mean() + 1e-6) * np.eye(len(scatter))
    turn = inverse_root(scatter).astype(np.float32)
    spread = (vectors[:: len(vectors) // 1000 + 1] @ turn).var(axis=0).sum()
    return np.asarray(turn / np.sqrt(spread) if spread > 1e-9 else turn)
