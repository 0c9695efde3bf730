"""Find columns that give the target away."""

from collections.abc import Sequence

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints, compact, cross, stream
from trainsize_engine.reading.table import Column

_FEWEST_ROWS = 30  # below this, a perfect match can be chance
_PROBE_ROWS = 5000


def find_giveaways(features: Sequence[Column], classes: Ints) -> dict[str, str]:
    """The columns that restate the target, alone or together, each with its reason."""
    rows = np.flatnonzero(classes >= 0)
    if len(rows) < _FEWEST_ROWS:
        return {}
    probe = rows if len(rows) <= _PROBE_ROWS else stream(0).choice(rows, _PROBE_ROWS)
    suspects = [c for c in features if _relation(c, classes, probe)]
    relations = {c: _relation(c, classes, rows) for c in suspects}
    found = {c.name: "restates the target" for c in suspects if relations[c] == "restates"}
    parts = [c for c in suspects if relations[c] == "follows"]
    labels, class_count = compact(classes[rows], int(classes.max()) + 1)
    joint, span = np.zeros(len(rows), np.intp), 1
    for column in parts:
        joint, span = cross(joint, span, column.codes(rows), column.distinct + 1)  # type: ignore[assignment]
    if parts and span == class_count and _determines(joint, labels):
        for column in parts:
            others = words.names(c.name for c in parts if c is not column)
            found[column.name] = f"gives the target away, together with {others}"
    return found


def _relation(column: Column, classes: Ints, rows: Ints) -> str | None:
    """ "restates" if the column is the target by other names; "follows" if the target fixes it."""
    labels = classes[rows]
    if column.missing:
        # A date of death, say, is filled in for one class only.
        absent = column.is_missing()[rows].astype(np.intp)
        if _determines(absent, labels) and absent.min() < absent.max():
            return "restates"
    class_count = int(labels.max()) + 1
    if column.distinct > (class_count if column.is_numeric else len(rows) / 5):
        return None
    codes = column.codes(rows)
    filled = codes < column.distinct
    same_count = column.distinct <= class_count
    if _determines(codes, labels) and (same_count or len(rows) >= 100):
        return "restates"
    if filled.mean() > 0.5 and column.distinct == class_count and filled.sum() >= _FEWEST_ROWS:
        shown, truth = codes[filled], labels[filled]
        if _determines(shown, truth) and _determines(truth, shown):
            return "restates"
    return "follows" if _determines(labels, codes) else None


def _determines(cause: Ints, effect: Ints) -> bool:
    table = np.zeros(int(cause.max()) + 1, effect.dtype)
    table[cause] = effect
    return bool((table[cause] == effect).all())
