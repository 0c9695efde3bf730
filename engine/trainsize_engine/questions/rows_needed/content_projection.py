"""What the curves of texts and pictures would go on to do.

Their errors keep falling by a steady factor with each doubling, long after a table's have stopped.
`tests/benchmarks/contents.py` fits the constants.
"""

from typing import NamedTuple

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.rows_needed.curves import Curves

_LEAD = 0.02
_LEAST_ERROR = 0.005


class Law(NamedTuple):
    """A doubling takes `rate` × (the recent pace) ^ `power` off the logarithm of the error."""

    rate: float
    power: float


LAW = Law(0.158, 0.256)
_BAND = np.exp(np.array([[-1.0], [0], [1]]))  # times the pace, for the 10%, 50% and 90% points
SIZE_DOUBT = 1.6  # an 80% range reaches at least this factor to each side of the number


def learns_from_contents(curves: Curves) -> bool:
    """Whether a model that reads texts or pictures is clearly ahead of those that do not."""
    last = {name: curves.by_model[name].mean()[-1] for name in curves.leaders}
    reading = [score for name, score in last.items() if MODELS[name].needs]
    others = [score for name, score in last.items() if not MODELS[name].needs]
    return bool(reading) and bool(max(reading) > max(others, default=-1) + _LEAD)


def content_gains(sizes: Floats, best: Floats, starts: Floats, ends: Floats, law: Law) -> Floats:
    """Shape (3, starts), from the `best` scores at the measured `sizes`."""
    steps, error = np.log2(sizes), 1 - best[-1] + _LEAST_ERROR
    recent = (best[-1] - np.interp(steps[-1] - 2, steps, best)) / 2
    pace = _BAND * law.rate * (recent / (error + _LEAST_ERROR) + 0.05) ** law.power

    def score(rows: Floats) -> Floats:
        ahead = np.maximum(np.log2(rows) - steps[-1], 0)
        return np.asarray(np.interp(np.log2(rows), steps, best) - error * np.expm1(-pace * ahead))

    return np.asarray(np.maximum(score(ends) - score(starts), 0))
