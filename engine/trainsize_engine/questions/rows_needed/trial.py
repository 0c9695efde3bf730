"""One point of a learning curve: train on a sample, and score on rows outside it."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from trainsize_engine.core.arrays import Ints, stream
from trainsize_engine.features.problem import Problem, stratified_sample
from trainsize_engine.models.registry import MODELS
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import Scorer
from trainsize_engine.stats.splits import Ring, shuffle_ring

ROUND = 5  # repeats whose test rows are different fifths of one shuffle
_TRAINING_ROWS_SCORED = 500


@dataclass(frozen=True)
class Trial:
    model: str
    repeat: int
    size: int
    test_rows: int
    scorer: Scorer
    seed: int


@dataclass(frozen=True)
class TrialScores:
    test: float
    train: float
    guessing: float
    test_auc: float
    train_auc: float
    converged: bool = True


def split(problem: Problem, trial: Trial) -> tuple[Ints, Ints]:
    """Training and test rows. Within a repeat, each sample holds the smaller ones."""
    round_number, fold = divmod(trial.repeat, ROUND)
    ring = _ring(problem, trial.seed, round_number)
    start = ring.after(0, fold * len(problem) / ROUND) if fold else 0
    middle = min(ring.after(start, trial.test_rows), start + ring.groups - 1)
    end = min(ring.after(middle, trial.size), start + ring.groups)
    return ring.rows(middle, end), ring.rows(start, middle)


def run_trial(problem: Problem, trial: Trial) -> TrialScores:
    train_rows, test_rows = split(problem, trial)
    train, test = problem.examples.take(train_rows), problem.examples.take(test_rows)
    rng = stream(trial.seed, trial.repeat, trial.size)
    classifier = MODELS[trial.model].train(train, seed=int(rng.integers(2**31)))
    seen = train_rows[:0]
    if trial.repeat < ROUND:
        seen = stratified_sample(train.labels, _TRAINING_ROWS_SCORED, rng)
    probabilities = classifier.predict_proba(np.concatenate([test.inputs, train.inputs[seen]]))
    on_test, on_train = np.split(probabilities, [len(test_rows)])

    def scored(scorer: Scorer) -> tuple[float, float]:
        on_seen = scorer(train.labels[seen], on_train) if len(seen) else np.nan
        return scorer(test.labels, on_test), on_seen

    shown, by_auc = scored(trial.scorer), replace(trial.scorer, metric=Metric.AUC)
    aucs = shown if trial.scorer == by_auc else scored(by_auc)
    return TrialScores(
        test=shown[0],
        train=shown[1],
        test_auc=aucs[0],
        train_auc=aucs[1],
        guessing=trial.scorer.guessing(test.labels, int(problem.class_counts.argmax())),
        converged=classifier.converged_,
    )


# A plain cache would keep a finished run's rows mapped in each worker.
_rings: WeakKeyDictionary[Problem, dict[tuple[int, int], Ring]] = WeakKeyDictionary()


def _ring(problem: Problem, seed: int, round_number: int) -> Ring:
    """Trials come round by round, so the latest shuffle is kept."""
    key = seed, round_number
    if key not in (known := _rings.get(problem, {})):
        ring = shuffle_ring(problem.examples.labels, problem.groups, stream(*key))
        _rings[problem] = known = {key: ring}
    return known[key]
