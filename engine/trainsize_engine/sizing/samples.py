"""Many samples from the same cells, grown together from one size to the next."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from trainsize_engine.arrays import Floats, Ints
from trainsize_engine.errors import require

_MOST_COUNTS = 150_000_000
_MOST_LISTED_ROWS = 50_000_000
_BLOCK = 1 << 15  # counts or draws handled at once, so that they stay in the cache
_ROWS_PER_CELL = 12  # above this many new rows a cell, drawing counts beats drawing rows


class GrowingSamples:
    """`samples` independent samples with replacement, kept as rows per cell."""

    def __init__(self, counts: Ints, samples: int, rng: np.random.Generator) -> None:
        require(
            samples * len(counts) <= _MOST_COUNTS,
            f"{samples:,} samples of {len(counts):,} combinations would not fit in memory. Use "
            "fewer samples or columns, or ignore more rare cases.",
            "samples",
        )
        self.size = 0
        self.shares = counts / counts.sum()
        self.counts = np.zeros((samples, len(counts)), np.int32)
        self._rows = int(counts.sum())
        self._pool = counts
        self._rng = rng

    def grow(self, size: int) -> Iterator[slice]:
        """Add rows until each sample has `size`, and yield each block of samples when done."""
        added, cells = size - self.size, len(self.shares)
        by_rows = added <= _ROWS_PER_CELL * cells and self._rows <= _MOST_LISTED_ROWS
        step = max(1, _BLOCK // (max(cells, added) if by_rows else cells))
        offsets = np.arange(step)[:, None] * cells
        for start in range(0, len(self.counts), step):
            block = self.counts[start : start + step]
            if by_rows:
                rows = self._rng.integers(self._rows, size=(len(block), added))
                drawn = self._cell_of_row.take(rows) + offsets[: len(block)]
                block += np.bincount(drawn.ravel(), minlength=block.size).reshape(block.shape)
            else:
                block += self._rng.multinomial(added, self.shares, len(block))
            yield slice(start, start + step)
        self.size = size

    @cached_property
    def _cell_of_row(self) -> Ints:
        return np.repeat(
            np.arange(len(self._pool), dtype=np.min_scalar_type(-len(self._pool))), self._pool
        )

    def chi_square(self, block: slice, size: int) -> Floats:
        """χ² = (1/q) Σ M²/p − q for each sample of a block."""
        values: Floats = (
            np.square(self.counts[block], dtype=float) @ (1 / self.shares) / size - size
        )
        return values
