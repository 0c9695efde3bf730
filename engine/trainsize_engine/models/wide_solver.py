"""Fit a logistic regression to blocks of very many columns, dense or sparse."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.models.classifier import softmax

_MEMORY, _HISTORY_BYTES = 6, 2**26
_CONSTANT = 0.3


class WideSolver:
    """Minimises Σ log-loss + ‖W‖²/2C by L-BFGS, for centred X.

    X is the blocks side by side, each times its square matrix in `turns` if it has one.
    A point is W itself, of shape (1, columns + 1, outputs). Where columns far outnumber rows it is
    the pair A and XXᵀA, of shape (2, rows, outputs), with W = XᵀA (Kimeldorf and Wahba, 1971).
    Either way a step takes one pass each way over X. A constant column leaves the intercept all
    but free.
    """

    def __init__(self, blocks: Sequence[Any], labels: Ints, turns: Mapping[int, Floats]) -> None:
        self.blocks, self.turns, classes = blocks, turns, labels.max() + 1
        outputs, rows = (
            (1, np.flatnonzero(labels)) if classes == 2 else (classes, np.arange(len(labels)))
        )
        self.ones = rows, labels[rows] - (classes == 2)  # where the targets are 1
        self.ends = np.cumsum([block.shape[1] for block in blocks])
        self.is_dual = self.ends[-1] > 2 * len(labels)
        shape = (2, len(labels)) if self.is_dual else (1, self.ends[-1] + 1)
        self.point = np.zeros((*shape, outputs), np.float32)
        self.scores = np.zeros((len(labels), outputs), np.float32)
        shares = np.bincount(labels) / len(labels)
        self.start = np.log(shares[1:] / shares[0] if classes == 2 else shares).astype(np.float32)

    def answer(self) -> tuple[list[Floats], Floats]:
        """Each block's weights, and the intercepts."""
        own = self._backward(self.point[0].copy()) if self.is_dual else self.point[0]
        weights = self._by_block(own)
        first = sum(block[:100] @ own for block, own in zip(self.blocks, weights, strict=True))
        return weights, self.start + np.mean(self.scores[:100] - first, axis=0)

    def _backward(self, by_row: Floats) -> Floats:
        """It uses up `by_row`. Arrays of that size are most of a large fit's memory."""
        total = by_row.sum(axis=0)
        by_row -= total / len(by_row)
        parts = [block.T @ by_row for block in self.blocks]
        for at, turn in self.turns.items():
            parts[at] = turn.T @ parts[at]
        return np.vstack([*parts, _CONSTANT * total])

    def _by_block(self, weights: Floats) -> list[Floats]:
        parts = np.split(weights, self.ends)[:-1]
        return [self.turns[at] @ own if at in self.turns else own for at, own in enumerate(parts)]

    def _forward(self, weights: Floats) -> Floats:
        parts = zip(self.blocks, self._by_block(weights), strict=True)
        scores: Any = reduce(iadd, (block @ own for block, own in parts if own.size))
        scores += _CONSTANT * weights[-1] - scores.mean(axis=0)
        return np.asarray(scores)

    def _probabilities(self, moves: Floats, step: float, out: Floats | None = None) -> Floats:
        scores = np.multiply(moves, np.float32(step), out=out)
        scores += self.scores
        scores += self.start
        if scores.shape[1] > 1:
            return softmax(scores, out=scores)
        return np.asarray(1 / (1 + np.exp(-scores.clip(-60, 60))))

    def _slope(self, shares: Floats, counted: Floats, flexibility: float) -> Floats:
        errors = counted * shares
        errors[self.ones] -= counted[self.ones[0], 0]
        if self.is_dual:
            slope = np.stack([errors, self._forward(self._backward(errors.copy()))])
        else:
            slope = self._backward(errors)[None]
        slope += self.point / flexibility
        return slope

    def solve(self, flexibility: float, counted: Floats, tolerance: float) -> None:
        """Go on from the present answer. `counted` is 1 for each row to learn from, else 0."""
        memory = int(np.clip(_HISTORY_BYTES // (2 * self.point.nbytes), 2, _MEMORY))
        history: deque[tuple[Floats, Floats, float]] = deque(maxlen=memory)
        way, last_slope = None, self.point
        shares = self._probabilities(self.scores, 0)
        for _ in range(200):
            slope = self._slope(shares, counted, flexibility)
            if way is not None and (curve := _inner(way, change := slope - last_slope)) > 0:
                history.append((way, change, curve))
            way, last_slope = _direction(slope, history), slope
            descent = -_inner(slope, way)
            if descent <= 0:
                return
            moves = way[1] if self.is_dual else self._forward(way[0])
            step, shares = self._step(way, moves, flexibility, counted, descent, shares)
            way *= step
            self.scores += way[1] if self.is_dual else np.multiply(moves, step, out=moves)
            del moves
            self.point += way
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
    ) -> tuple[float, Floats]:
        """Newton's step along a line, halved until the slope there has not turned much.

        The probabilities at its end come with it, and use up the `shares` at its start.
        """
        along, length = _inner(self.point, way) / flexibility, _inner(way, way) / flexibility
        along -= float(counted[self.ones[0], 0] @ moves[self.ones])
        means, squares = np.vecdot(shares, moves), np.einsum("ij,ij,ij->i", shares, moves, moves)
        step = descent / max(float(counted[:, 0] @ (squares - means**2)) + length, 1e-12)
        for _ in range(20):
            shares = self._probabilities(moves, step, out=shares)
            slope = float(counted[:, 0] @ np.vecdot(shares, moves))
            slope += along + step * length
            if slope < 0.5 * descent:
                break
            step *= max(descent / (descent + slope), 0.3)
        return step, shares


def _inner(first: Floats, second: Floats) -> float:
    """The inner product of the weights that two points stand for."""
    return float(np.vdot(first[0], second[-1]))


def _direction(slope: Floats, history: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """The two loops of L-BFGS (Nocedal, 1980)."""
    way, shares = -slope, []
    for step, change, curve in reversed(history):
        shares.append(share := _inner(step, way) / curve)
        way -= share * change
    if history:
        _, change, curve = history[-1]
        way *= curve / max(_inner(change, change), 1e-30)
    for (step, change, curve), share in zip(history, reversed(shares), strict=True):
        way += (share - _inner(change, way) / curve) * step
    return way
