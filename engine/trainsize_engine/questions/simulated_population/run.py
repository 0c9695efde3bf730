"""Algorithm 2 on a simulated population, and the paper's experiment with classifiers on it."""

import math
from dataclasses import field, replace
from itertools import count

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.common_settings import MAX_SIZE
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.core.stored import stored
from trainsize_engine.models.on_counts import COUNT_MODELS, accuracy_on_counts
from trainsize_engine.questions.collecting import (
    FIRST_SIZE,
    Collecting,
    cecs_limit,
    pool_answer,
    pool_point,
)
from trainsize_engine.questions.representative_size import SweepVerdict, geometric_sizes
from trainsize_engine.questions.simulated_population.settings import PopulationSettings

TRAINING_SAMPLES, TEST_ROWS = 100, 10_000
_GROWTH = 1.25


@stored("values share threshold size")
class RareCell:
    """A cell that drives the size, and the size if `threshold` pooled it with the next rarest."""

    values: tuple[int, ...]
    share: float
    threshold: float
    size: int


@stored("settings collecting rare sizes correct", eq=False)
class Population:
    """`correct` holds, for each model, the share correct by size and by training sample."""

    settings: PopulationSettings
    collecting: Collecting
    rare: RareCell | None = None
    sizes: tuple[int, ...] = ()
    correct: dict[str, Floats] = field(default_factory=dict)


def simulate_population(settings: PopulationSettings) -> Job[Population]:
    split = 0.3 if settings.experiment else 1
    result, counts = yield from part(_grow_pool(settings), 0, split)
    result = replace(result, rare=_rare_cell(settings, counts))
    if not settings.experiment or not result.collecting.answer:
        return result
    rng, shares = stream(settings.collecting.sweep.seed, 0, 1), settings.shares()
    tested = rng.multinomial(TEST_ROWS, shares).reshape(settings.attributes)
    sizes = geometric_sizes(FIRST_SIZE, 2 * (result.collecting.answer.size or TEST_ROWS), 20)
    for step, size in enumerate(sizes):
        samples = rng.multinomial(size, shares, TRAINING_SAMPLES).reshape(-1, *settings.attributes)
        correct = {}
        for name in COUNT_MODELS:
            so_far = result.correct.get(name, np.zeros((0, TRAINING_SAMPLES)))
            correct[name] = np.vstack([so_far, accuracy_on_counts(name, samples, tested)])
        result = replace(result, sizes=tuple(sizes[: step + 1]), correct=correct)
        yield Update(split + (1 - split) * (step + 1) / len(sizes), "Training models", result)
    return result


def _grow_pool(settings: PopulationSettings) -> Job[tuple[Population, Ints]]:
    """The pool is kept as counts, so its size costs nothing."""
    how, shares = settings.collecting, settings.shares()
    rng, counts = stream(how.sweep.seed, 0), np.zeros(len(shares), np.int64)
    sweep = Collecting(how, tuple(f"Attribute {at + 1}" for at in range(len(settings.attributes))))
    # Only to pace the progress bar: the size that the true shares give.
    likely = pool_answer(np.ceil(shares * 1e12).astype(np.int64), how).size or FIRST_SIZE
    for step in count():
        size = round(FIRST_SIZE * _GROWTH**step)
        counts += rng.multinomial(size * how.multiple - counts.sum(), shares)
        fraction = min(math.log(size) / math.log(max(likely, size) * _GROWTH), 1)
        progress = Update(fraction, f"Pool of {counts.sum():,} rows")
        point = yield from pool_point(counts, size, how, progress, how.sweep.simulate)
        sweep = replace(sweep, points=(*sweep.points, point))
        yield replace(progress, partial=Population(settings, sweep))
        is_last = size * _GROWTH > MAX_SIZE
        if (
            is_last
            or abs(point.exact - cecs_limit(point.cells)) <= how.sweep.tolerance * point.exact
        ):
            answer = pool_answer(counts, how)
            is_hopeless = answer.size is None and counts.sum() > 1000 * len(counts)
            if is_last or is_hopeless or answer.verdict is SweepVerdict.SETTLED:
                break
    return Population(settings, replace(sweep, answer=answer)), counts


def _rare_cell(settings: PopulationSettings, counts: Ints) -> RareCell | None:
    """The rarest cell, if pooling it would at least halve the size."""
    how, order = settings.collecting, np.argsort(np.where(counts > 0, counts, counts.max() + 1))
    size, shares = pool_answer(counts, how).size, counts / counts.sum()
    if size is None or len(counts) < 4:
        return None
    second = float(shares[order[1]])
    digits = -math.floor(math.log10(second)) + 1
    threshold = round(second + 10.0**-digits, digits)
    if not how.sweep.outlier_thresholds[0] < threshold < 1:
        return None
    pooled = pool_answer(
        counts, replace(how, sweep=replace(how.sweep, outlier_thresholds=(threshold,)))
    )
    if pooled.size is None or pooled.size > size / 2:
        return None
    values = tuple(int(value) + 1 for value in np.unravel_index(order[0], settings.attributes))
    return RareCell(values, float(shares[order[0]]), threshold, pooled.size)
