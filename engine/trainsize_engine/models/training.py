"""Train an entry on some rows: search its grid, prepare the rows, fit, and pick its threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, compact
from trainsize_engine.core.stored import stored
from trainsize_engine.features.contents import Contents
from trainsize_engine.features.images import PixelGrid
from trainsize_engine.features.problem import Examples, Problem
from trainsize_engine.models.classifier import Classifier, Fit
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Preparation, prepare
from trainsize_engine.models.registry import MODELS
from trainsize_engine.stats.scores import Scorer
from trainsize_engine.stats.splits import shuffle_ring

_SEARCH_FOLDS, _THRESHOLD_FOLDS = 3, 5


@stored("fit positive weights threshold", eq=False)
class Trained:
    """A fit, with the `weights` that undo what balancing did to its probabilities.

    A row is called `positive` from the `threshold` on, or else gets the fit's likeliest class.
    """

    fit: Fit
    positive: int
    weights: Floats | None = None
    threshold: float | None = None

    def predict(self, inputs: Floats, contents: Sequence[Contents] = ()) -> tuple[Floats, Ints]:
        """Probabilities of shape (rows, classes), and each row's class."""
        stated = self.fit.predict_proba(inputs, contents)
        probabilities = stated if self.weights is None else _reweighted(stated, self.weights)
        if self.threshold is None:
            return probabilities, stated.argmax(axis=1)
        return probabilities, called_from(probabilities, self.positive, self.threshold)

    def as_numbers(self) -> "Trained":
        return replace(self, fit=replace(self.fit, rule=self.fit.rule.as_numbers()))


@dataclass(frozen=True)
class Training:
    """`grid_scores` has the inner score of each point of the grid, if one was searched."""

    trained: Trained
    grid_scores: tuple[float, ...]
    converged: bool


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a fit needs beside its rows."""

    entry: Entry
    scorer: Scorer
    cutoff: Cutoff = field(default_factory=Cutoff)
    pixels: PixelGrid | None = None


def called_from(probabilities: Floats, positive: int, threshold: float) -> Ints:
    return np.where(probabilities[:, positive] >= threshold, positive, 1 - positive)


def inner_folds(entry: Entry, cutoff: Cutoff) -> int:
    """How many folds of the training rows it takes to search, correct or pick a threshold."""
    if cutoff.is_learnt:
        return _THRESHOLD_FOLDS
    return _SEARCH_FOLDS if len(entry.grid()) > 1 or _is_distorted(entry) else 0


def best_point(grid_scores: tuple[float, ...]) -> int:
    return int(np.argmax(np.nan_to_num(grid_scores, nan=-1)))


def train_entry(problem: Problem, rows: Ints, recipe: Recipe, rng: np.random.Generator) -> Training:
    """Nothing outside `rows` is looked at."""
    entry, positive = recipe.entry, recipe.scorer.positive
    model, grid, how = MODELS[entry.model], entry.grid(), entry.preparation or Preparation()
    train, seed = problem.examples.take(rows), int(rng.integers(2**31))

    def fit(examples: Examples, points: list[dict[str, float]]) -> list[Classifier]:
        prepared = prepare(examples, how, recipe.pixels, rng)
        return [model.train(prepared, point, seed) for point in points]

    scores: tuple[float, ...] = ()
    best, weights, threshold = 0, None, recipe.cutoff.threshold
    if folds := inner_folds(entry, recipe.cutoff):
        # A row that the bootstrap drew twice is one group, like a subject.
        groups, _ = compact(rows if problem.groups is None else problem.groups[rows], len(problem))
        ring = shuffle_ring(train.labels, groups, rng)
        held_out = np.full((len(grid), len(rows), train.classes), 1 / train.classes)
        for first, last in pairwise(ring.cuts(min(folds, ring.groups))):
            held, rest = ring.rows(first, last), ring.rows(last, first + ring.groups)
            for at, fitted in enumerate(fit(train.take(rest), grid) if len(rest) else ()):
                held_out[at, held] = fitted.predict_proba(train.inputs[held])
        if len(grid) > 1:
            scores = tuple(recipe.scorer(train.labels, each) for each in held_out)
            best = best_point(scores)
        if _is_distorted(entry):
            weights = _restoring_weights(held_out[best], train.labels)
            held_out[best] = _reweighted(held_out[best], weights)
        threshold = recipe.cutoff.pick(held_out[best, :, positive], train.labels == positive)
        if threshold is None and weights is not None and train.classes == 2:
            threshold = float(weights[positive] / weights.sum())  # where the fit says a half
    (classifier,) = fit(train, [grid[best]])
    trained = Trained(classifier.fit_, positive, weights, threshold)
    return Training(trained, scores, classifier.converged_)


def _is_distorted(entry: Entry) -> bool:
    is_balanced = entry.preparation is not None and entry.preparation.balance is not None
    return is_balanced and MODELS[entry.model].gives_probabilities


def _restoring_weights(held_out: Floats, labels: Ints) -> Floats:
    """Weights at which each class's mean held-out probability is its share, by iterative scaling.

    For a regression they are near the shares themselves (Elkan, 2001). Flexible models learn
    repeated rows by heart, and need less. Those that state 0 or 1 cannot be corrected fully.
    """
    shares = (np.bincount(labels, minlength=held_out.shape[1]) + 1e-9) / len(labels)
    weights, least = np.ones(len(shares)), (shares / shares.max()) ** 2
    for _ in range(50):
        weights *= shares / (_reweighted(held_out, weights).mean(axis=0) + 1e-12)
        weights = (weights / weights[shares.argmax()]).clip(least, 2)
    return weights


def _reweighted(probabilities: Floats, weights: Floats) -> Floats:
    weighted = probabilities * weights
    return np.asarray(weighted / weighted.sum(axis=1, keepdims=True))
