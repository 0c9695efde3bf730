"""The size at which a sample represents a population: Algorithm 2 of Baraty and Simovici.

The population is known only through a pool of observations, which must hold `multiple` times
the rows of any sample that it is to judge.
"""

from dataclasses import replace

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.jobs import Job, Update, gathered, part
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.collecting.cecs import cecs, cecs_plateau, cecs_spread
from trainsize_engine.questions.collecting.settings import CollectingSettings
from trainsize_engine.questions.representative_size import (
    Sampler,
    SweepVerdict,
    cell_of_rows,
    coverage_size,
    geometric_sizes,
    sweep_columns,
)

FIRST_SIZE = 10


@stored("size pool cells exact simulated")
class PoolPoint:
    """One step, with the pool and its cells at that moment. `simulated` is NaN if not drawn."""

    size: int
    pool: int
    cells: int
    exact: float
    simulated: float


@stored("pool cells plateau_size coverage_size multiple")
class PoolAnswer:
    """What a pool says. It has no sizes if its cells are too few or too thin."""

    pool: int
    cells: int
    plateau_size: int | None
    coverage_size: int | None
    multiple: int

    @property
    def size(self) -> int | None:
        return max(self.plateau_size or 0, self.coverage_size or 0) or None

    @property
    def pool_needed(self) -> int | None:
        return self.size and self.size * self.multiple

    @property
    def verdict(self) -> SweepVerdict:
        if self.pool_needed is None:
            return SweepVerdict.CANNOT_ANSWER
        return SweepVerdict.SETTLED if self.pool >= self.pool_needed else SweepVerdict.NOT_SETTLED


@stored("settings columns points answer ahead rows_per_subject", eq=False)
class Collecting:
    """`answer` is None until the sweep ends. `ahead` is the exact curve beyond the pool's reach."""

    settings: CollectingSettings
    columns: tuple[str, ...]
    points: tuple[PoolPoint, ...] = ()
    answer: PoolAnswer | None = None
    ahead: tuple[PoolPoint, ...] = ()
    rows_per_subject: float | None = None


def pool_answer(counts: Ints, settings: CollectingSettings) -> PoolAnswer:
    cells = settings.cells(counts)
    if len(cells.counts) < 2 or cells.pooled_rows + cells.lone_rows > cells.rows / 2:
        return PoolAnswer(cells.rows, len(cells.counts), None, None, settings.multiple)
    plateau = cecs_plateau(cells.counts, settings.prior, settings.sweep.tolerance)
    coverage = coverage_size(cells.counts / cells.rows)
    return PoolAnswer(cells.rows, len(cells.counts), plateau, coverage, settings.multiple)


def pool_point(
    counts: Ints, size: int, settings: CollectingSettings, progress: Update, simulate: bool
) -> Job[PoolPoint]:
    cells, sweep = settings.cells(counts), settings.sweep
    yield progress
    simulated = np.nan
    if simulate:
        pairs = Sampler(cells.counts, sweep.samples).measure(
            size, lambda _, draw: cecs(draw(), draw(), size, settings.prior), sweep.seed, size
        )
        simulated = float(np.concatenate((yield from gathered(pairs, progress))).std(ddof=1))
    exact = cecs_spread(cells.counts, size, settings.prior) if len(cells.counts) > 1 else 0
    return PoolPoint(size, cells.rows, len(cells.counts), exact, simulated)


def collect(
    dataset: Dataset, settings: CollectingSettings, earlier: Collecting | None = None
) -> Job[Collecting]:
    """Take the table's rows as the pool, in the order in which they arrived."""
    columns = yield from part(sweep_columns(dataset, settings.sweep), 0, 0.05)
    cell = yield from part(cell_of_rows(dataset, columns, settings.sweep.bins), 0.05, 0.1)
    largest = len(cell) // settings.multiple
    sizes = sorted(set(settings.sweep.sizes or geometric_sizes(FIRST_SIZE, max(largest, 1))))
    counts = np.bincount(cell)
    answer = pool_answer(counts, settings)
    if settings.sweep.columns is None and columns == [dataset.target]:
        answer = replace(answer, plateau_size=None, coverage_size=None)
    names = tuple(column.name for column in columns)
    result = Collecting(settings, names, rows_per_subject=dataset.rows_per_subject)
    reachable = [size for size in sizes if size <= largest and answer.size]
    known = (
        {point.size: point for point in earlier.points}
        if earlier and same_draws(earlier.settings, settings)
        else {}
    )
    seen, taken = np.zeros_like(counts), 0
    for step, size in enumerate(reachable):
        seen += np.bincount(cell[taken : (taken := size * settings.multiple)], minlength=len(seen))
        progress = Update(0.1 + 0.9 * step / len(reachable), f"Pool of {taken:,} rows")
        point = known.get(size) or (
            yield from pool_point(seen, size, settings, progress, settings.sweep.simulate)
        )
        result = replace(result, points=(*result.points, point))
        yield replace(progress, partial=result)
    ahead = []
    if answer.size and answer.size > largest:
        for size in geometric_sizes(max(largest, 1), int(1.1 * answer.size), 15):
            ahead.append(
                (yield from pool_point(counts, size, settings, Update(1, "Looking ahead"), False))
            )
    return replace(result, answer=answer, ahead=tuple(ahead))


def same_draws(first: CollectingSettings, second: CollectingSettings) -> bool:
    return replace(first, sweep=replace(first.sweep, tolerance=second.sweep.tolerance)) == second
