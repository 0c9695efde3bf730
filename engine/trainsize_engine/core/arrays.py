"""Names for the arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def compact(codes: Ints, span: int) -> tuple[Ints, int]:
    """Renumber codes in 0..span-1 as 0..k-1, keeping their order, and return k too."""
    if span > 4 * len(codes):
        distinct, renumbered = np.unique(codes, return_inverse=True)
        return renumbered, len(distinct)
    rank = np.cumsum(np.bincount(codes, minlength=max(span, 1)) > 0)
    return rank[codes] - 1, int(rank[-1])


def cross(first: Ints, first_span: int, second: Ints, second_span: int) -> tuple[Ints, int]:
    """One code for each pair of codes that occurs."""
    return compact(first.astype(np.int64) * second_span + second, first_span * second_span)


def entropy(codes: Ints) -> float:
    shares = np.bincount(codes) / len(codes)
    shares = shares[shares > 0]
    return float(-(shares * np.log(shares)).sum())


def stream(seed: int, *key: int) -> np.random.Generator:
    """The random numbers of one task. They depend on the seed and the key alone."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def distinct_rows(matrix: Floats) -> tuple[Ints, Ints]:
    """One row's index for each distinct row, and which of those every row equals.

    Rows are told apart by a 64-bit hash, which is much faster than comparing them.
    """
    whole = np.ascontiguousarray(matrix, matrix.dtype if matrix.shape[1] % 2 == 0 else np.float64)
    bits = whole.view(np.uint64)
    odd = stream(0).integers(0, 2**63, bits.shape[1], np.uint64) * np.uint64(2) + np.uint64(1)
    mixed = bits * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    _, firsts, which = np.unique(mixed @ odd, return_index=True, return_inverse=True)
    return firsts, which


def row_blocks(matrix: Floats) -> list[slice]:
    """Stretches of its rows that fit in a processor's cache, where arithmetic is much faster."""
    step = 2**16 // max(matrix.shape[1], 1) + 1
    return [slice(start, start + step) for start in range(0, len(matrix), step)]
