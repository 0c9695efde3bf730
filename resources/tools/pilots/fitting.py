"""Fit the networks that project a small table's curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pilots.samples import Sample, Truth
from quantile_network import fit_network
from trainsize_engine.core.arrays import Flags, Floats, Ints, stream
from trainsize_engine.models.registry import DEFAULT_MODELS
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.projection import (
    HORIZON,
    LIKELY,
    SIZES,
    Fitted,
    describe,
    squeezed,
)
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.network import Layers, apply

FOLDS, NETWORKS, HIDDEN, STEPS, DECAY, JITTER = 5, 3, (24,), 4000, 0.5, 0.3
_SPAN_INPUTS = 6  # the last inputs, which say what is asked and get no noise


@dataclass(frozen=True, eq=False)
class Lessons:
    """A row for each pair of sizes of each view of a sample. `sample` is its place in the list."""

    features: Floats
    target: Floats
    weight: Floats
    sample: Ints


def _views(sample: Sample, rng: np.random.Generator) -> Iterator[tuple[Curves, Truth, float]]:
    """The sample under each score, and once with other models or as an older study kept it."""
    for metric in Metric:
        yield sample.curves(metric), sample.truth(metric), 4 if metric is Metric.AUC else 1
    metric = list(Metric)[rng.choice([0, 1, 1, 2, 3])]
    models = rng.permutation(DEFAULT_MODELS)[: rng.integers(1, 3)].tolist()
    yield sample.curves(metric, models), sample.truth(metric, models), 0.7
    metric = list(Metric)[rng.choice([0, 1])]
    bare = replace(sample.curves(metric, DEFAULT_MODELS[:2]), auc_by_model={}, makeup=None)
    yield bare, sample.truth(metric, DEFAULT_MODELS[:2]), 0.3


def lessons_of(samples: Sequence[Sample]) -> Lessons:
    """Large families count for less, so that none dominates."""
    rng, parts = stream(0), []
    families = [sample.task.family for sample in samples]
    for at, sample in enumerate(samples):
        if sample.part.startswith("noise"):
            continue
        for curves, truth, weight in _views(sample, rng):
            if curves.reach < len(curves.sizes):
                continue
            anywhere = np.exp(rng.uniform(np.log(SIZES[1]), np.log(HORIZON), 12))
            ahead = np.exp(rng.uniform(np.log(curves.rows), np.log(HORIZON), 4))
            starts, ends = np.append(anywhere, [curves.rows] * 5), np.append([HORIZON] * 13, ahead)
            weight /= families.count(sample.task.family) ** 0.5
            target = squeezed(truth.at(ends) - truth.at(starts))
            parts.append((describe(curves, starts, ends), target, [weight] * 17, [at] * 17))
    return Lessons(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def fit(lessons: Lessons, among: Flags) -> list[Layers]:
    """`among` picks samples."""
    kept = among[lessons.sample]
    jitter = np.full(lessons.features.shape[1], JITTER, np.float32)
    jitter[: len(Metric)] = jitter[-_SPAN_INPUTS:] = 0
    return [
        fit_network(
            lessons.features[kept],
            lessons.target[kept, None],
            lessons.weight[kept, None] / lessons.weight.mean(),
            LIKELY,
            hidden=HIDDEN,
            steps=STEPS,
            decay=DECAY,
            rng=stream(seed),
            jitter=jitter,
        )
        for seed in range(NETWORKS)
    ]


def cross_fit(lessons: Lessons, samples: Sequence[Sample]) -> tuple[dict[str, Fitted], float]:
    """For each family, a fit that left it out; and the widening that all of those call for.

    The widening is the stretch at which the band holds 80% of unseen gains. A family's own comes
    from the other folds.
    """
    names, family = np.unique_inverse([sample.task.family for sample in samples])
    fold_of = stream(1).permutation(len(names)) % FOLDS
    fold = fold_of[family][lessons.sample]
    networks = [fit(lessons, fold_of[family] != held) for held in range(FOLDS)]
    answers = np.empty((len(fold), len(LIKELY)))
    for held, own in enumerate(networks):
        answers[fold == held] = np.sort(apply(own, lessons.features[fold == held]))
    low, middle, high = answers.T
    miss = lessons.target - middle
    needed = np.abs(miss) / (np.where(miss > 0, high - middle, middle - low) + 1e-9)

    def widening(among: Flags) -> float:
        weights, held = lessons.weight[among], np.ptp(LIKELY)
        return float(np.quantile(needed[among], held, weights=weights, method="inverted_cdf"))

    fits = [(own, widening(fold != held)) for held, own in enumerate(networks)]
    return {str(n): fits[k] for n, k in zip(names, fold_of, strict=True)}, widening(fold >= 0)
