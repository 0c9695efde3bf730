"""Train an entry on some rows: search its grid, prepare the rows, and fit."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from trainsize_engine.core.arrays import Ints, compact
from trainsize_engine.features.images import PixelGrid
from trainsize_engine.features.problem import Examples, Problem
from trainsize_engine.models.classifier import Classifier
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Preparation, prepare
from trainsize_engine.models.registry import MODELS
from trainsize_engine.stats.scores import Scorer
from trainsize_engine.stats.splits import shuffle_ring

INNER_FOLDS = 3


@dataclass(frozen=True)
class Trained:
    """`grid_scores` has the inner score of each point of the grid, if one was searched."""

    classifier: Classifier
    grid_scores: tuple[float, ...]


def best_point(grid_scores: tuple[float, ...]) -> int:
    return int(np.argmax(np.nan_to_num(grid_scores, nan=-1)))


def train_entry(
    problem: Problem,
    rows: Ints,
    entry: Entry,
    scorer: Scorer,
    pixels: PixelGrid | None,
    rng: np.random.Generator,
) -> Trained:
    """Nothing outside `rows` is looked at."""
    model, grid, how = MODELS[entry.model], entry.grid(), entry.preparation or Preparation()
    train, seed = problem.examples.take(rows), int(rng.integers(2**31))

    def fit(examples: Examples, points: list[dict[str, float]]) -> list[Classifier]:
        prepared = prepare(examples, how, pixels, rng)
        return [model.train(prepared, point, seed) for point in points]

    scores: tuple[float, ...] = ()
    if len(grid) > 1:
        # A row that the bootstrap drew twice is one group, like a subject.
        groups, _ = compact(rows if problem.groups is None else problem.groups[rows], len(problem))
        ring = shuffle_ring(train.labels, groups, rng)
        probabilities = np.zeros((len(grid), len(rows), train.classes), np.float32)
        for first, last in pairwise(ring.cuts(min(INNER_FOLDS, ring.groups))):
            held, rest = ring.rows(first, last), ring.rows(last, first + ring.groups)
            for at, fitted in enumerate(fit(train.take(rest), grid) if len(rest) else ()):
                probabilities[at, held] = fitted.predict_proba(train.inputs[held])
        scores = tuple(scorer(train.labels, each) for each in probabilities)
    return Trained(fit(train, [grid[best_point(scores) if scores else 0]])[0], scores)
