"""Find out whether later rows are harder to predict than shuffled ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.dataset.naming import is_birth_name
from trainsize_engine.dataset.screening import Screen
from trainsize_engine.reading.table import Column, Kind

_LEAST_DROP, _ERRORS = 0.05, 2.5


@dataclass(frozen=True)
class Drift:
    """Rough AUCs, on shuffled rows and on the latest quarter."""

    column: str
    shuffled: float
    later: float


def find_drift(
    columns: Sequence[Column], inputs: Ints, screen: Screen, subjects: Ints | None
) -> Drift | None:
    """`inputs` are places among the screen's `columns`. The first two with dates are tried."""
    dated = [c for c in columns if c.kind is Kind.DATE and not is_birth_name(c.name)]
    for column in dated[:2]:
        days = column.values[screen.rows]
        if np.isnan(days).mean() > 0.2 or np.nanmax(days) - np.nanmin(days) < 2:
            continue
        is_late = days > np.nanquantile(column.values, 0.75)
        fewest = int(np.bincount(screen.labels[is_late], minlength=2).min())
        if fewest < 8 or np.bincount(screen.labels[~is_late], minlength=2).min() < 8:
            continue
        if subjects is not None:
            own = subjects[screen.rows]
            if np.isin(own[~is_late], own[is_late]).mean() > 0.5:
                continue  # testing on the latest rows would leave few subjects to learn from
        shuffled, later = screen.together(inputs), screen.together(inputs, is_late)
        # An AUC's variance is at most A(1 − A) over the smaller class's rows; 0.7 of it is usual.
        error = math.sqrt(max(later * (1 - later), shuffled * (1 - shuffled)) / fewest * 0.7)
        if shuffled >= 0.6 and shuffled - later > max(_LEAST_DROP, _ERRORS * error):
            return Drift(column.name, shuffled, later)
    return None
